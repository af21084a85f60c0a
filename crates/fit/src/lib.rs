//! Rules, scorecards, trees and boosting over any source of features, and tuning them.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod beam;
mod choice;
mod gain;
mod pooled;
mod rules;
mod scorecard;
mod training;
mod tree;
mod tuning;
mod validation;

use choice::Path;
pub use choice::{Entry, as_set};
pub use pooled::{OUT_OF_TIME, Pooled, Pooling, Rival, TOO_FEW, Tuned, flat_rules, untuned};
pub use rules::flattened;
pub use training::{Fit, Training, class_weights};
pub use tuning::{Fitted, Tuner};
use ulearn_learner::Choice;
pub use validation::{FLAT_MARGIN, Outcome, Validation};
