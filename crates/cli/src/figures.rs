//! Counts and outcomes, in words and as JSON.

use ulearn_resolver::Outcome;
pub use ulearn_task::counted;

/// The outcome, as the JSON key `outcome` gives it.
pub fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Proved => "proved",
        Outcome::Failed => "failed",
        Outcome::Exhausted => "exhausted",
        Outcome::Error => "error",
    }
}
