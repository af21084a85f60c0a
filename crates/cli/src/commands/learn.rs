//! `ulearn learn`.

use std::path::PathBuf;

use clap::Args;
use ulearn_learn::Problem;
use ulearn_task::{ExampleSource, Task};

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::flags::TaskFlags;
use crate::learner::LearnerFlags;
use crate::output::OutputFile;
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
        let file = self.output.map(|path| OutputFile::new(&path, task.files())).transpose()?;
        let report = self.report.file(task, &[])?;
        if file
            .as_ref()
            .zip(report.as_ref())
            .is_some_and(|(file, report)| file.clashes_with(report))
        {
            return Err(Failure::usage("the theory and the report cannot go to one file"));
        }
        task.check().iter().for_each(|warning| context.warn(warning));
        let learner = self.learner.choose(task)?;
        let learned =
            watched(context, |control| learner.learn(&problem(task, &task.examples), control));
        let learned = learned.map_err(|error| context.blame(error))?;
        let summary = Summary::new(task, learned, context)?;
        // Whatever becomes of the report, the theory is delivered.
        let reported =
            report.map(|file| report::save(&file, learn_page(&summary, context)?, context));
        let exit = summary.deliver(summary.json(context), file.as_ref(), context);
        reported.unwrap_or(Ok(())).and(exit)
    }
}

/// The task as a learner sees it, with these examples.
pub fn problem<'a>(task: &'a Task, examples: &'a dyn ExampleSource) -> Problem<'a> {
    Problem { program: &task.program, bias: &task.bias, settings: &task.settings, examples }
}
