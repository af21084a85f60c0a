//! A command to be timed, and how its result is read.

use std::ffi::{OsStr, OsString};
use std::rc::Rc;

use anyhow::{Context, Result};

use crate::measure::{self, Limits, Printed, Run};
use crate::results::{Figures, Measurement, hardware};
use crate::setup::{Launcher, Setup, Tool};

/// A job is repeated until this many seconds have gone on it.
const ENOUGH_SECONDS: f64 = 5.0;

/// Makes a job's input files. It runs only if the job does, and is not timed.
pub type Prepare = Rc<dyn Fn() -> Result<()>>;

#[derive(Clone)]
pub struct Job {
    pub tool: Tool,
    args: Vec<OsString>,
    /// Takes the figures from the output, or says why the run does not count.
    read: fn(&Printed) -> Result<Figures>,
    prepare: Vec<Prepare>,
    /// The seconds after which it counts as unfinished.
    timeout: Option<u64>,
    limits: Limits,
}

impl Job {
    pub fn new(tool: Tool, read: fn(&Printed) -> Result<Figures>) -> Job {
        let (args, prepare, timeout, limits) = Default::default();
        Job { tool, args, read, prepare, timeout, limits }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Job {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Job {
        args.into_iter().fold(self, Job::arg)
    }

    /// Adds a step that comes before those already there.
    pub fn after(mut self, prepare: Prepare) -> Job {
        self.prepare.insert(0, prepare);
        self
    }

    /// Passes `--timeout`, which ulearn and Popper both take. A run is killed at twice this time.
    pub fn timeout(mut self, seconds: u64) -> Job {
        (self.timeout, self.limits.seconds) = (Some(seconds), Some(2 * seconds));
        self.args(["--timeout", &seconds.to_string()])
    }

    /// Gives it so much address space, and kills it after so long.
    pub fn capped(self, bytes: u64, seconds: u64) -> Job {
        let limits = Limits { seconds: Some(seconds), bytes: Some(bytes) };
        Job { timeout: Some(seconds), limits, ..self }
    }

    /// What a saved measurement must match to stand for this job.
    pub fn arguments(&self) -> String {
        self.args.join(OsStr::new(" ")).display().to_string()
    }

    /// The median time and the greatest memory of several runs, with the last one's figures.
    pub fn measure(&self, launcher: &Launcher, setup: &Setup) -> Result<Measurement> {
        self.prepare.iter().try_for_each(|prepare| prepare())?;
        let (command, logs) =
            ([&launcher.command[..], &self.args].concat(), setup.output.join("last"));
        let (mut runs, mut figures) = (Vec::<Run>::new(), Figures::new());
        while runs.len() < setup.runs as usize
            && runs.iter().map(|run| run.seconds).sum::<f64>() < ENOUGH_SECONDS
        {
            let run = measure::run(&command, self.limits, &logs)?;
            if !run.killed {
                let printed = Printed::in_folder(&run, &logs)?;
                figures = (self.read)(&printed).with_context(|| {
                    format!(
                        "no result from {command:?}, which said: {:.600}",
                        printed.stderr.trim()
                    )
                })?;
            }
            runs.push(run);
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let seconds = runs[runs.len() / 2].seconds;
        Ok(Measurement {
            arguments: self.arguments(),
            build: launcher.build.clone(),
            hardware: hardware(),
            seconds,
            megabytes: runs.iter().map(|run| run.megabytes).fold(0.0, f64::max),
            timed_out: self.timeout.is_some_and(|timeout| seconds >= timeout as f64),
            figures,
        })
    }
}
