//! Aleph, through `run_aleph.pl`.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::numbers;
use crate::job::Job;
use crate::measure::Printed;
use crate::results::{Figures, write};
use crate::setup::Tool;

/// Learns from one stem, and scores the rules on the examples of another.
pub fn learn(train: &Path, test: &Path) -> Job {
    Job::new(Tool::Aleph, read).arg(train).arg(test)
}

/// A run for each fold. Aleph wants one stem, so the other folds are joined at `scratch`.
pub fn cv(task: &Path, folds: &[PathBuf], scratch: &Path) -> Vec<Job> {
    let run = |held_out: &PathBuf| {
        let others: Vec<PathBuf> = folds.iter().filter(|it| *it != held_out).cloned().collect();
        let (background, stem) = (task.with_added_extension("b"), scratch.to_owned());
        learn(scratch, held_out).after(Rc::new(move || {
            write(&stem.with_added_extension("b"), fs::read(&background)?)?;
            for extension in ["f", "n"] {
                let parts =
                    others.iter().map(|fold| fs::read(fold.with_added_extension(extension)));
                let joined = parts.collect::<Result<Vec<_>, _>>()?.join(&b'\n');
                write(&stem.with_added_extension(extension), joined)?;
            }
            Ok(())
        }))
    };
    folds.iter().map(run).collect()
}

fn read(Printed { stdout, .. }: &Printed) -> Result<Figures> {
    let last = stdout.lines().next_back().context("no output")?;
    Ok(numbers(&serde_json::from_str(last)?))
}
