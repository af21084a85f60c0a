//! Prolog terms, and the way from text to terms and back.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod atom;
mod cancel;
mod chars;
mod clause;
mod operators;
mod order;
mod read;
mod source;
mod term;
mod write;

pub use atom::{Atom, Predicate};
pub use cancel::{Cancel, Stop};
pub use clause::Clause;
pub use operators::{MAX_PRIORITY, OpKind, Operator, OperatorError, Operators};
pub use read::{
    DoubleQuotes, MAX_NESTING, Read, Reader, first_outside_comments, read_number, read_term,
};
pub use source::{Position, Span, SyntaxError};
pub use term::{Compound, Term, Var};
pub use write::WriteOptions;
