//! The groups of benchmarks. Each is one table, with a row for each task.

mod generated;
mod growth;
mod learning;
mod proving;
mod tables;

use anyhow::Result;

use crate::job::Job;
use crate::setup::Setup;
use crate::table::Column;

pub const GROUPS: &[Group] = &[
    learning::LEARN,
    learning::CV,
    learning::LADDER,
    learning::THREADS,
    learning::POPPER,
    proving::RESOLVER,
    proving::LOAD,
    generated::SCALE,
    generated::LAYERED,
    generated::ENUMERATE,
    learning::TUNE,
    tables::TABLES,
    tables::ROWS,
    tables::DATABASES,
    tables::ORDERS,
    growth::FEATURES,
    growth::GROWTH,
];

pub struct Group {
    pub name: &'static str,
    /// What is compared. The first is the one whose speed-up is shown.
    pub systems: &'static [&'static str],
    pub columns: &'static [Column],
    pub comparison: Comparison,
    pub rows: fn(&Setup) -> Result<Vec<Row>>,
}

/// The ratios that a table ends with.
pub enum Comparison {
    None,
    /// The second system's time over the first's.
    SpeedUp,
    /// Each row's time and memory over those of the row before.
    Growth,
    /// Each system has two jobs, and the second has ten times the input.
    Tenfold,
}

pub struct Row {
    pub task: String,
    /// For each system, the jobs that together do the task.
    pub jobs: Vec<Vec<Job>>,
}

impl Row {
    pub fn new(task: impl Into<String>, jobs: impl Into<Vec<Vec<Job>>>) -> Row {
        Row { task: task.into(), jobs: jobs.into() }
    }

    /// A row in which each system has one job.
    pub fn single(task: impl Into<String>, jobs: impl IntoIterator<Item = Job>) -> Row {
        Row::new(task, jobs.into_iter().map(|job| vec![job]).collect::<Vec<_>>())
    }
}

/// The last part of a path, without its extension.
pub fn stem_of(path: &std::path::Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
