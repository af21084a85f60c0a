//! What models are built from: tests with their answers for every example, the [`FeatureSource`] that
//! offers them, and the source for Prolog tasks.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod bins;
mod candidates;
mod flags;
mod pool;
mod source;

pub use bins::{Binned, Question, Questions};
pub use candidates::{Candidates, Conjunction, Head, NEGATION_SIZE, Stratum, Sums, Test, weigh};
pub use pool::{Catalogue, Pool, Style};
pub use source::{FeatureSource, Offer};
