//! Studies of learners and their theories.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod cv;
pub mod explain;
mod figures;
pub mod prior;
pub mod samples;
pub mod teacher;

pub use cv::{
    Clock, FoldResult, Folds, FoldsError, Groups, Recurring, Validation, cross_validate,
    fold_files, read_folds,
};
pub use figures::Figures;
pub use ulearn_model::{Judgement as Verdict, Prediction, Predictor, judgements as verdicts};
