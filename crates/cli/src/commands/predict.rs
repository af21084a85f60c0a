//! `ulearn predict`.

use std::path::PathBuf;

use clap::Args;
use ulearn::{Predictor, Result};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::{Maybe, TaskFlags};

/// Label new atoms with a theory, and fill in those that have variables
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn predict theory.pl examples/family --examples new.pl
  ulearn predict theory.pl examples/family --example 'grandparent(bo, Who)' --all")]
pub struct Predict {
    /// A file that `learn` wrote, or any file of clauses
    theory: PathBuf,
    /// Label the atoms in this file, one clause each (repeatable) [default: the task's examples]
    #[arg(long, value_name = "FILE")]
    examples: Vec<PathBuf>,
    /// Label this atom (repeatable)
    #[arg(long, value_name = "ATOM")]
    example: Vec<String>,
    /// Fill in variables in every way, not just the first
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    task: TaskFlags,
}

impl Predict {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let task = self.task.load(context)?;
        let theory = self.task.theory(task, &self.theory, context)?;
        let predictor = task.predictor(&theory).when(self.all, Predictor::all_answers);
        let labelled = predictor.label(&self.examples, &self.example)?;
        context.warn_of(&labelled.warnings);
        context.show(&labelled, |_| &labelled)?;
        let is_whole = labelled.predictions.iter().all(|prediction| prediction.fault().is_none());
        Ok(if is_whole { Exit::Done } else { Exit::Undecided })
    }
}
