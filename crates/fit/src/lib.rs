//! Rules and scorecards, chosen as a whole from a pool of features.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod form;
mod scorecard;
mod select;
mod tune;

pub use form::Pooled;
pub use tune::{Tolerant, Tuned};
