//! ulearn, through its JSON output.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{numbers, succeeded};
use crate::job::Job;
use crate::measure::Printed;
use crate::operation::{EXAMPLE, Feature, Input, NOISY_EFFORT, Operation, TARGET, name};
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

/// The command line offers every operation.
pub fn job(operation: &Operation) -> Option<Job> {
    let Operation { feature, input, path, learned, noisy } = operation;
    let (job, name) = (Job::new(Tool::Ulearn, succeeded), name(*feature));
    let (learn, own) = (job.clone().arg("learn").arg(path), job.arg(&name));
    Some(match (feature, input) {
        (Feature::Shortest, _) if *noisy => {
            learn.args(["--noisy", &format!("--set=effort={NOISY_EFFORT}")])
        }
        (Feature::Shortest, _) => learn.args(["--learner", &name]),
        (Feature::Layered | Feature::Tune, _) => learn.arg(format!("--{name}")),
        (Feature::Rules | Feature::Scorecard | Feature::Tree | Feature::Boosted, _) => {
            learn.args(["--form", &name])
        }
        (Feature::Learn | Feature::Cv | Feature::Check, _) => own.arg(path),
        (Feature::Compare, _) => own.arg(path).args(["--with=--form rules", "--with=--form tree"]),
        (Feature::Export, Input::Tables) => own.arg(learned).args(["--format", "sql"]),
        (Feature::Test | Feature::Predict | Feature::Export, _) => own.arg(learned).arg(path),
        (Feature::Explain, Input::Prolog) => {
            own.arg(path).args(["--example", EXAMPLE, "--theory"]).arg(learned)
        }
        (Feature::Explain, Input::Tables) => {
            own.arg(path).args(["--row", "1", "--model"]).arg(learned)
        }
        (Feature::Features, _) => own.arg(path).arg("--model").arg(learned),
        (Feature::Stream, _) => own.arg(path).args(["--learner", "progol", "--changes"]),
        (Feature::Speedup, _) => own.arg(path).arg(operation.slow()).args(["--target", TARGET]),
    })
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
