//! Popper, through the summary that it prints.

use std::path::Path;

use anyhow::{Context, Result};

use crate::job::Job;
use crate::measure::Printed;
use crate::results::Figures;
use crate::setup::Tool;

pub fn learn(task: &Path) -> Job {
    Job::new(Tool::Popper, read).arg(task)
}

/// The summary is a line such as `Precision:1.00 Recall:1.00 TP:3 FN:0 TN:0 FP:0 Size:6`.
fn read(Printed { stdout, stderr, .. }: &Printed) -> Result<Figures> {
    let log = format!("{stderr}\n{stdout}");
    if log.contains("NO SOLUTION") {
        return Ok(Figures::new());
    }
    let summary = log.lines().rfind(|line| line.contains("Precision:")).context("no summary")?;
    let figure = |word: &str| {
        let (name, value) = word.split_once(':')?;
        Some((name.to_lowercase().replace("size", "length"), value.parse().ok()?))
    };
    Ok(summary.split_whitespace().filter_map(figure).collect())
}
