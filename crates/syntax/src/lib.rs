//! Prolog terms, and the way from text to terms and back.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod atom;
mod cancel;
mod clause;
mod order;
mod term;

pub use atom::{Atom, Predicate};
pub use cancel::{Cancel, Stop};
pub use clause::Clause;
pub use term::{Compound, Term, Var};
