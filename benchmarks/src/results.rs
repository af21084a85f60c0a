//! Measurements, each saved in a file of its own as soon as it is taken.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::job::Job;

/// The counts that a run reports, such as `tp` and `length`.
pub type Figures = BTreeMap<String, f64>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Measurement {
    pub arguments: String,
    /// The checksum of ulearn's binary, or empty for a peer.
    pub build: String,
    pub hardware: String,
    pub seconds: f64,
    pub megabytes: f64,
    pub timed_out: bool,
    pub figures: Figures,
}

impl Measurement {
    /// Two jobs run one after the other, as the folds of a cross-validation are.
    pub fn then(mut self, next: Measurement) -> Measurement {
        self.seconds += next.seconds;
        self.megabytes = self.megabytes.max(next.megabytes);
        self.timed_out |= next.timed_out;
        for (name, figure) in next.figures {
            *self.figures.entry(name).or_default() += figure;
        }
        self
    }
}

/// The processor, the number of cores and the system.
pub fn hardware() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let processor = model.map_or(std::env::consts::ARCH, |(_, name)| name.trim());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{processor}, {cores} cores, {}", std::env::consts::OS)
}

/// The folder of measurements.
pub struct Results(PathBuf);

/// The place of one job's measurement.
pub struct Slot(PathBuf);

impl Results {
    pub fn new(folder: PathBuf) -> Self {
        Results(folder)
    }

    pub fn slot(&self, group: &str, task: &str, system: &str, part: usize) -> Slot {
        Slot(self.0.join(group).join(task).join(format!("{system}.{part}.json")))
    }

    /// The measurements of a system's jobs on a task, or none unless all have been taken.
    pub fn all(&self, group: &str, task: &str, system: &str, jobs: &[Job]) -> Vec<Measurement> {
        let load = |(part, job)| self.slot(group, task, system, part).load(job);
        Option::unwrap_or_default(jobs.iter().enumerate().map(load).collect())
    }
}

impl Slot {
    /// A file that was cut short, or that is of other arguments, counts as no measurement.
    pub fn load(&self, job: &Job) -> Option<Measurement> {
        let saved: Measurement = serde_json::from_slice(&fs::read(&self.0).ok()?).ok()?;
        (saved.arguments == job.arguments()).then_some(saved)
    }

    pub fn save(&self, measurement: &Measurement) -> Result<()> {
        write(&self.0, serde_json::to_string_pretty(measurement)?)
    }

    pub fn clear(&self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// Writes a file, and makes the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, contents)).with_context(|| format!("cannot write {path:?}"))
}
