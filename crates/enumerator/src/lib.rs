//! Logic programs in order of length: the sets E_1, E_2, ... of the U-learning model.
//!
//! A program is written as a string of [`Symbol`]s in prefix order, with the variables of each
//! clause numbered by first appearance, so renamings share one string. A [`Language`] is a
//! deterministic automaton over those strings, and its programs of one length are the paths of a
//! small acyclic graph. Listing walks the paths, counting sums over them, and drawing follows the
//! counts down. An [`Enumeration`] cuts that order into the sets E_i.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod alphabet;
mod cursor;
mod enumeration;
mod grammar;
mod graph;
mod language;
mod modes;
mod symbol;

pub use alphabet::Alphabet;
pub use cursor::Cursor;
pub use dashu_int::UBig as Count;
pub use enumeration::{Enumeration, Family, Set, Sets};
pub use language::{Language, LanguageError, Measure, Metric};
pub use modes::Modes;
pub use symbol::{Function, Spelling, Symbol};
