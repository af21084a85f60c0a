//! What task files may assume beyond standard Prolog: operators, flags and encodings.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use ulearn_syntax::{
    Atom, DoubleQuotes, OpKind, Operators, Read, Reader, SyntaxError, Term, WriteOptions,
};

use crate::Diagnostic;

/// The standard operators, and `#` as Aleph and Progol have it.
static MODE_OPERATORS: LazyLock<Operators> = LazyLock::new(|| {
    let mut operators = Operators::default();
    operators.define(500, OpKind::Fy, Atom::new("#")).expect("`#` may be an operator");
    operators
});

/// A term as the user would write it in a task file, cut short if it is long.
pub(crate) fn show(term: &Term) -> String {
    const LONGEST: usize = 200;
    let options = WriteOptions { operators: &MODE_OPERATORS, ..WriteOptions::default() };
    let text = term.display(&options).to_string();
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// All that decides how text is read at some point in a file.
#[derive(Clone)]
pub(crate) struct Syntax {
    pub operators: Operators,
    double_quotes: DoubleQuotes,
    /// Whether `?` may end a clause, as in Progol. It may until the task makes it an operator.
    question_ends: bool,
    /// Whether a full stop may touch the next clause, as in Progol.
    tight_stops: bool,
}

impl Default for Syntax {
    fn default() -> Self {
        Syntax {
            operators: MODE_OPERATORS.clone(),
            double_quotes: DoubleQuotes::default(),
            question_ends: true,
            tight_stops: false,
        }
    }
}

impl Syntax {
    #[inline]
    pub fn read(&self, reader: &mut Reader) -> Option<Result<Read, SyntaxError>> {
        reader.set_double_quotes(self.double_quotes);
        reader.set_question_ends(self.question_ends);
        reader.set_tight_stops(self.tight_stops);
        reader.next(&self.operators)
    }

    /// Acts on the arguments of `op/3`.
    pub fn define(&mut self, args: &[Term]) -> Result<(), Diagnostic> {
        let malformed = || {
            Diagnostic::error("this is not an operator's definition")
                .help("give a priority, a kind and a name, as in `op(700, xfx, likes)`".to_owned())
        };
        let [Term::Int(priority), Term::Atom(kind), names] = args else { return Err(malformed()) };
        let priority = u16::try_from(*priority).map_err(|_| malformed())?;
        let kind = OpKind::from_name(kind.as_str()).ok_or_else(malformed)?;
        for name in names.list_items().unwrap_or_else(|| vec![names]) {
            let Term::Atom(name) = name else { return Err(malformed()) };
            self.question_ends &= name.as_str() != "?";
            let defined = self.operators.define(priority, kind, name.clone());
            defined.map_err(|error| Diagnostic::error(error.to_string()))?;
        }
        Ok(())
    }

    pub fn set_double_quotes(&mut self, value: &Term) -> Result<(), Diagnostic> {
        let meaning = value.name().and_then(|name| DoubleQuotes::from_name(name.as_str()));
        self.double_quotes = meaning.ok_or_else(|| {
            Diagnostic::error(format!("`double_quotes` cannot be `{}`", show(value)))
                .help("it takes one of `codes`, `chars`, `atom`, `string`".to_owned())
        })?;
        Ok(())
    }

    fn define_all(&mut self, table: &[(u16, OpKind, &str)]) {
        for &(priority, kind, names) in table {
            for name in names.split(' ') {
                self.operators.define(priority, kind, name).expect("these may be operators");
            }
        }
    }

    /// Defines the operators of `library(clpfd)`.
    pub fn use_clpfd(&mut self) {
        self.define_all(&[
            (760, OpKind::Yfx, "#<==>"),
            (750, OpKind::Xfy, "#==>"),
            (750, OpKind::Yfx, "#<=="),
            (740, OpKind::Yfx, r"#\/"),
            (730, OpKind::Yfx, r"#\"),
            (720, OpKind::Yfx, r"#/\"),
            (710, OpKind::Fy, r"#\"),
            (700, OpKind::Xfx, r"#= #\= #< #> #=< #>= in ins"),
            (450, OpKind::Xfx, ".."),
        ]);
    }

    /// Reads what Progol reads and standard Prolog does not, such as `not p` and `L =< X =< H`.
    pub fn use_progol(&mut self) {
        self.tight_stops = true;
        self.define_all(&[
            (900, OpKind::Fy, "not"),
            (700, OpKind::Xfy, "< =< > >="),
            (700, OpKind::Xfx, "+/-"),
        ]);
    }
}

/// The encoding that SWI-Prolog calls by this name, or nothing for the default.
pub(crate) fn encoding_named(name: &Term) -> Result<Option<&'static Encoding>, Diagnostic> {
    let name = show(name);
    let label = match name.trim_matches('\'') {
        "text" | "default" => return Ok(None),
        "iso_latin_1" | "octet" => "latin1",
        "unicode_le" | "utf16le" => "utf-16le",
        "unicode_be" | "utf16be" => "utf-16be",
        label => label,
    };
    crate::decoding::encoding(Some(label)).map(Some)
}

/// The clauses in a text that is part of ulearn.
pub(crate) fn library(text: &str) -> impl Iterator<Item = Term> {
    let mut reader = Reader::new(text);
    std::iter::from_fn(move || reader.next(Operators::standard()))
        .map(|read| read.expect("the libraries are well formed").term)
}
