//! Which examples a clause covers, fast.
//!
//! A clause's body falls into *parts* that share no variable whose value is still open, and its
//! cover is the intersection of theirs. Parts recur far more often than clauses do, so
//! [`Coverage`] keeps the cover of each as bitsets, filled on demand and shared by all threads.
//! [`certify`] is the slow, plain route by which results are checked before they are shown.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod body;
mod cache;
mod call;
mod ceiling;
mod column;
mod comparison;
mod cover;
mod engine;
mod fingerprint;
mod head;
mod join;
pub mod margin;
mod memo;
mod order;
mod part;
mod plan;
mod ranking;
pub mod saturation;
mod table;
mod threshold;
mod worker;

pub use body::Body;
pub use call::{Arg, Literal, Relation};
pub use comparison::Comparison;
pub use cover::{Cover, ExampleSet, ones};
pub use engine::{Coverage, Session, Shortcuts};
pub use memo::Answers;
pub use part::{Doubt, PartId};
pub use ranking::{Extreme, Ranked, Scale, number};
pub use ulearn_model::Counts;
pub use worker::{Demand, Worker};
