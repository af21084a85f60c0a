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
mod verdicts;

pub use cv::{FoldResult, Folds, FoldsError, Validation, cross_validate, fold_files, read_folds};
pub use measures::Measures;
pub use predict::{Instance, Prediction, Predictor};
pub use verdicts::{Verdict, verdicts};
