//! Terms as machine words, and the tables that hold what does not fit in one.

mod cell;
mod facts;
mod ground;
mod symbols;
mod values;

pub(crate) use cell::{Cell, Kind, Tag, mix};
pub use facts::{FactIndex, FactTable};
pub(crate) use ground::{Nodes, fold_term};
pub(crate) use symbols::{Pool, Symbols, Tier, atom};
pub use values::{Value, Values};
