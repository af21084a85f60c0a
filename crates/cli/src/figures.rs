//! Counts and outcomes, in words and as JSON.

use ulearn_resolver::Outcome;

/// `1 step`, `2 steps`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The outcome, as the JSON key `outcome` gives it.
pub fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Proved => "proved",
        Outcome::Failed => "failed",
        Outcome::Exhausted => "exhausted",
        Outcome::Error => "error",
    }
}
