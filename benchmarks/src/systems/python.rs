//! ulearn as a Python package, through `call.py`.

use super::succeeded;
use crate::job::Job;
use crate::operation::{EXAMPLE, Feature, Input, Operation};
use crate::setup::Tool;

/// Nothing, if the package does not offer it.
pub fn job(operation: &Operation) -> Option<Job> {
    let is_missing = match operation.feature {
        Feature::Stream | Feature::Speedup => true,
        Feature::Features => operation.input == Input::Prolog,
        _ => false,
    };
    let job = Job::new(Tool::Python, succeeded).args(operation.arguments());
    (!is_missing).then(|| job.args(["--example", EXAMPLE]))
}
