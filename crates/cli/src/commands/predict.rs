//! `ulearn predict`.

use std::path::PathBuf;

use clap::Args;
use ulearn::{Predictor, Result};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::{Maybe, TaskFlags};
use crate::output::FrameFile;
use crate::table_flags::{PROLOG_TASKS, TABLES, TableFlags, refuse};

/// Predict for the rows of a table, or label new atoms and fill in their variables
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn predict model.pl examples/churn/new.csv -o scores.csv
  ulearn predict theory.pl examples/family --examples new.pl
  ulearn predict theory.pl examples/family --example 'grandparent(bo, Who)' --all")]
pub struct Predict {
    /// A file that `learn` wrote, or any file of clauses
    theory: PathBuf,
    /// Write a table's predictions to this CSV or Parquet file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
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
    #[command(flatten)]
    table: TableFlags,
}

impl Predict {
    pub fn run(self, context: &Context) -> Result<Exit> {
        if let Some((model, table)) = self.table.with_model(&self.theory, &self.task, context)? {
            let atoms = [
                (!self.examples.is_empty(), "--examples"),
                (!self.example.is_empty(), "--example"),
                (self.all, "--all"),
            ];
            refuse(atoms, PROLOG_TASKS)?;
            let file = FrameFile::new(&self.output, table.files().iter().chain([&self.theory]))?;
            let forecasts = table.predict(&model)?;
            context.warn_of(&forecasts.warnings);
            file.deliver(&forecasts.frame(), &forecasts, context)?;
            return Ok(Exit::Done);
        }
        refuse([(self.output.is_some(), "--output")], TABLES)?;
        let task = self.task.load(context)?;
        if let Some(model) = self.task.model(task, &self.theory)? {
            let completed = task.forecaster(&model).complete(&self.examples, &self.example)?;
            context.warn_of(&completed.warnings);
            context.show(&completed, |_| &completed)?;
            let is_whole = completed.predictions.iter().all(|it| it.fault.is_none());
            return Ok(if is_whole { Exit::Done } else { Exit::Undecided });
        }
        let theory = self.task.theory(task, &self.theory, context)?;
        let predictor = task.predictor(&theory).when(self.all, Predictor::all_answers);
        let labelled = predictor.label(&self.examples, &self.example)?;
        context.warn_of(&labelled.warnings);
        context.show(&labelled, |_| &labelled)?;
        let is_whole = labelled.predictions.iter().all(|prediction| prediction.fault().is_none());
        Ok(if is_whole { Exit::Done } else { Exit::Undecided })
    }
}
