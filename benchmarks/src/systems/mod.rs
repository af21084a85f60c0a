//! How each system is asked to do a job, and how its answer is read.

pub mod aleph;
pub mod popper;
pub mod swipl;
pub mod ulearn;

use serde_json::Value;

use crate::results::Figures;

/// The numbers that a JSON object holds directly.
fn numbers(object: &Value) -> Figures {
    let fields = object.as_object().into_iter().flatten();
    fields.filter_map(|(name, value)| Some((name.clone(), value.as_f64()?))).collect()
}
