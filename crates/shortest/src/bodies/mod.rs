//! Clause bodies grown a literal at a time, each met once however it is renamed or reordered.
//!
//! A body's *canonical* spelling is the least of all the orders in which its literals can run, with
//! variables numbered as they appear. Every prefix of a canonical spelling is canonical, so a search
//! that only ever extends a [`Draft`] canonically meets each clause exactly once, and can drop a
//! prefix together with everything that would have grown from it.

mod canonical;
mod draft;
mod literal;
mod menu;
mod reach;
mod vocabulary;

pub use draft::Draft;
pub use literal::{Literal, MAX_ARITY, MAX_VARS, VarSet, members};
pub use menu::{Menu, Menus};
pub use vocabulary::{Head, Kind, Limits, Shape, Vocabulary};
