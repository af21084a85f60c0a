//! From text to terms, as SWI-Prolog 9 reads them.

mod lexer;
mod number;
mod parser;
mod quoted;

use lexer::{Lexer, Token};
use parser::Parser;

use crate::{Atom, Operators, Span, SyntaxError, Term};

/// The most brackets that may be open at once. Lists and operator chains may be of any length.
pub const MAX_NESTING: usize = 100_000;

/// A term as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read {
    /// Its variables are numbered from zero, in order of first appearance.
    pub term: Term,
    /// Each variable's name, by number. Each `_` is a variable of its own.
    pub names: Vec<Atom>,
    /// From its first token to its full stop.
    pub span: Span,
}

/// What text in double quotes stands for: the `double_quotes` flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DoubleQuotes {
    /// A string.
    #[default]
    String,
    /// A list of character codes.
    Codes,
    /// A list of one-character atoms.
    Chars,
    /// An atom.
    Atom,
}

impl DoubleQuotes {
    /// The meaning that `set_prolog_flag/2` calls by this name.
    pub fn from_name(name: &str) -> Option<DoubleQuotes> {
        match name {
            "string" => Some(DoubleQuotes::String),
            "codes" => Some(DoubleQuotes::Codes),
            "chars" => Some(DoubleQuotes::Chars),
            "atom" => Some(DoubleQuotes::Atom),
            _ => None,
        }
    }
}

/// Reads the clauses of a text one by one.
pub struct Reader<'a>(Parser<'a>);

impl<'a> Reader<'a> {
    /// A reader at the start of the text. A first line that begins with `#!` is skipped.
    pub fn new(text: &'a str) -> Self {
        let start = if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 };
        Reader(Parser::new(Lexer::new(text, start)))
    }

    /// Sets what double quotes mean from here on.
    pub fn set_double_quotes(&mut self, meaning: DoubleQuotes) {
        self.0.double_quotes = meaning;
    }

    /// Sets whether `?` ends a clause as a full stop does, as it does in Progol's files.
    pub fn set_question_ends(&mut self, ends: bool) {
        self.0.question_ends = ends;
    }

    /// Sets whether a full stop may touch the name that begins the next clause, as in Progol.
    pub fn set_tight_stops(&mut self, tight: bool) {
        self.0.tight_stops = tight;
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> usize {
        self.0.lexer.offset()
    }

    /// The next clause, or nothing at the end of the text. After an error, reading goes on from
    /// the end of the faulty clause.
    pub fn next(&mut self, operators: &Operators) -> Option<Result<Read, SyntaxError>> {
        self.0.clause(operators).map_err(|error| self.0.recover(*error)).transpose()
    }
}

/// Reads a text that holds one term, with or without a full stop.
pub fn read_term(text: &str, operators: &Operators) -> Result<Read, SyntaxError> {
    let mut parser = Parser::new(Lexer::new(text, 0));
    parser.stop_is_optional = true;
    let read = parser.clause(operators).map_err(|error| parser.recover(*error))?;
    let after = parser.lexer.next().map_err(|error| *error)?;
    let message = match (read, after) {
        (Some(read), Token::EndOfText) => return Ok(read),
        (Some(_), _) => "expected one term, but more follows its full stop",
        (None, _) => "expected a term, but there is none",
    };
    Err(*SyntaxError::at(parser.lexer.span(), message))
}

/// The first of these ascending offsets into the text that lies outside its comments.
pub fn first_outside_comments(text: &str, offsets: impl Iterator<Item = usize>) -> Option<usize> {
    let mut lexer = Lexer::new(text, 0);
    for offset in offsets {
        while lexer.offset() <= offset {
            if matches!(lexer.next(), Ok(Token::EndOfText)) {
                return None;
            }
        }
        if lexer.span().start <= offset {
            return Some(offset);
        }
    }
    None
}

/// Reads a text that is one number, with an optional sign and layout before it.
pub fn read_number(text: &str) -> Option<Term> {
    let text = text.trim_start();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    match number::number(digits) {
        Ok(("", value)) if text.starts_with('-') => Some(number::negate(value)),
        Ok(("", value)) => Some(value),
        _ => None,
    }
    .filter(|value| !number::overflowed(value, digits))
}
