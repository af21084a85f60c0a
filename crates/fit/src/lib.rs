//! Rules and scorecards, chosen as a whole from a pool of features.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod beam;
mod form;
mod scorecard;
mod select;
pub mod tune;

pub use form::{Pooled, Pooling};
pub use tune::Tuned;
