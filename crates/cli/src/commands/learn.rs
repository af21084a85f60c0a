//! `ulearn learn`.

use std::path::PathBuf;

use clap::Args;
use ulearn_learn::Problem;

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::flags::TaskFlags;
use crate::learner::LearnerFlags;
use crate::output::two_files;
use crate::progress::watched;
use crate::report::{self, ReportFlag, learn_page};
use crate::summary::Summary;

/// Learn a theory from examples and background knowledge
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn learn examples/family
  ulearn learn examples/trains/trains --set clauselength=5 -o theory.pl
  ulearn learn background.pl --pos yes.pl --neg no.pl --timeout 60 --json")]
pub struct Learn {
    /// Write the theory to this file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    learner: LearnerFlags,
}

impl Learn {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.learner.load(&self.task, context)?;
        let [file, report] = two_files([&self.output, &self.report.report], task.files())?;
        task.check().iter().for_each(|warning| context.warn(warning));
        let learner = self.learner.choose(task)?;
        let learned = watched(context, |control| learner.learn(&Problem::new(task), control));
        let learned = learned.map_err(|error| context.blame(error))?;
        let summary = Summary::new(task, learned, context)?;
        // Whatever becomes of the report, the theory is delivered.
        let reported =
            report.map(|file| report::save(&file, learn_page(&summary, context)?, context));
        let exit = summary.deliver(summary.json(context), file.as_ref(), context);
        reported.unwrap_or(Ok(())).and(exit)
    }
}
