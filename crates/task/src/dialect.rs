//! What task files may assume beyond standard Prolog: operators, flags and small libraries.

use std::sync::LazyLock;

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
}

impl Default for Syntax {
    fn default() -> Self {
        Syntax {
            operators: MODE_OPERATORS.clone(),
            double_quotes: DoubleQuotes::default(),
            question_ends: true,
        }
    }
}

impl Syntax {
    #[inline]
    pub fn read(&self, reader: &mut Reader) -> Option<Result<Read, SyntaxError>> {
        reader.set_double_quotes(self.double_quotes);
        reader.set_question_ends(self.question_ends);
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

    /// Acts on `set_prolog_flag/2`. Only `double_quotes` bears on reading.
    pub fn set_flag(&mut self, flag: &Term, value: &Term) -> Result<(), Diagnostic> {
        if flag.parts() == Some(("double_quotes", &[])) {
            let meaning = value.name().and_then(|name| DoubleQuotes::from_name(name.as_str()));
            self.double_quotes = meaning.ok_or_else(|| {
                Diagnostic::error(format!("`double_quotes` cannot be `{}`", show(value)))
                    .help("it takes one of `codes`, `chars`, `atom`, `string`".to_owned())
            })?;
        }
        Ok(())
    }

    /// Defines the operators of `library(clpfd)`'s comparisons.
    pub fn use_clpfd(&mut self) {
        for name in ["#=", "#\\=", "#<", "#>", "#=<", "#>="] {
            let defined = self.operators.define(700, OpKind::Xfx, Atom::new(name));
            defined.expect("these may be operators");
        }
    }
}

/// Progol's built-ins that standard Prolog lacks.
pub(crate) const PROGOL_LIBRARY: &str = r"
    any(_).
    constant(X) :- atomic(X).
    int(X) :- integer(X).
    nat(X) :- integer(X), X >= 0.
    otherwise.
    in(X, (A, B)) :- !, (X = A ; in(X, B)).
    in(X, X).
";

/// Helpers of Aleph's that tasks call, since they share its namespace.
pub(crate) const ALEPH_LIBRARY: &str = r"
    aleph_member(X, List) :- member(X, List).
    aleph_delete(X, List, Rest) :- select(X, List, Rest).
    aleph_random(X) :- X is random_float.
";

/// Lets the search call Progol's `prune(Head, Body)` as Aleph's `prune(Clause)`.
pub(crate) const PROGOL_PRUNE: &str = r"
    prune((Head :- Body)) :- !, prune(Head, Body).
    prune(Head) :- prune(Head, true).
";

/// The comparisons of `library(clpfd)`, as far as arithmetic can decide them. A goal that would
/// have to wait for a binding raises an instantiation error.
pub(crate) const CLPFD_LIBRARY: &str = r"
    #=(X, Y) :- ( var(X) -> X is Y ; var(Y) -> Y is X ; X =:= Y ).
    #\=(X, Y) :- X =\= Y.
    #<(X, Y) :- X < Y.
    #>(X, Y) :- X > Y.
    #=<(X, Y) :- X =< Y.
    #>=(X, Y) :- X >= Y.
";

/// The clauses of one of the libraries above.
pub(crate) fn library(text: &str) -> impl Iterator<Item = Term> {
    let mut reader = Reader::new(text);
    std::iter::from_fn(move || reader.next(Operators::standard()))
        .map(|read| read.expect("the libraries are well formed").term)
}
