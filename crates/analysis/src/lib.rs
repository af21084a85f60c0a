//! Studies of learners and their theories.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod cv;
pub mod explain;
mod figures;
mod measures;
mod predict;
pub mod prior;
mod rows;
pub mod samples;
pub mod teacher;
mod verdicts;

pub use cv::{
    Clock, FoldResult, Folds, FoldsError, Groups, Recurring, Validation, cross_validate,
    fold_files, read_folds,
};
pub use figures::Figures;
pub use measures::Measures;
pub use predict::{Instance, Prediction, Predictor};
pub use rows::RowTally;
pub use verdicts::{Verdict, verdicts};
