//! Studies of learners and their theories.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod cv;
pub mod explain;
mod measures;
mod predict;
pub mod prior;
pub mod samples;
pub mod teacher;

pub use cv::{FoldResult, Folds, FoldsError, Validation, cross_validate, read_folds};
pub use measures::Measures;
pub use predict::{Instance, Prediction, Predictor};
