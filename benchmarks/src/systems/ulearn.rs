//! ulearn, through its JSON output.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::numbers;
use crate::job::Job;
use crate::measure::Printed;
use crate::results::Figures;
use crate::setup::Tool;

/// Any command whose figures stand at the top of its output, or under `train` or `test`.
pub fn command(name: &str) -> Job {
    Job::new(Tool::Ulearn, read).args([name, "--json"])
}

pub fn learn(task: &Path) -> Job {
    command("learn").arg(task)
}

pub fn cv(task: &Path, folds: &Path) -> Job {
    command("cv").arg(task).arg("--folds").arg(folds)
}

/// Steps are counted as always, under a bound that no benchmark reaches.
pub fn prove(program: &Path, goal: &str) -> Job {
    command("query").arg(program).args(["-g", goal, "--bound", "1000000000000"])
}

fn read(Printed { stdout, .. }: &Printed) -> Result<Figures> {
    let output: Value = serde_json::from_str(stdout)?;
    let outcome = output["outcome"].as_str().unwrap_or("proved");
    ensure!(outcome == "proved", "the goal's outcome is `{outcome}`");
    let layers = output["layers"].as_array().into_iter().flatten();
    let trained_on = layers.filter_map(|layer| layer["trained_on"].as_f64()).reduce(|a, b| a + b);
    let figures = [&output, &output["train"], &output["test"]].into_iter().flat_map(numbers);
    let folds = output["folds"].as_array().into_iter().flatten();
    let mut sizes = Vec::from_iter(folds.filter_map(|fold| fold["conditions"].as_f64()));
    sizes.sort_by(f64::total_cmp);
    let derived = [("trained_on", trained_on), ("conditions", sizes.get(sizes.len() / 2).copied())];
    let derived = derived.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    Ok(figures.chain(derived).collect())
}
