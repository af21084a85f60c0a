//! How each system is asked to do a job, and how its answer is read.

pub mod aleph;
pub mod library;
pub mod popper;
pub mod python;
pub mod swipl;
pub mod ulearn;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::measure::Printed;
use crate::results::Figures;

/// For a job that need only succeed.
fn succeeded(printed: &Printed) -> Result<Figures> {
    ensure!(printed.succeeded, "it failed");
    Ok(Figures::new())
}

/// The numbers that a JSON object holds directly.
fn numbers(object: &Value) -> Figures {
    let fields = object.as_object().into_iter().flatten();
    fields.filter_map(|(name, value)| Some((name.clone(), value.as_f64()?))).collect()
}
