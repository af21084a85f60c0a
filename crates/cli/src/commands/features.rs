//! `ulearn features`.

use std::path::PathBuf;

use clap::Args;
use ulearn::{Error, Result, Stop};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::learner_flags::LearnerFlags;
use crate::output::FrameFile;
use crate::table_flags::{TableFlags, refuse};

/// Write the conditions that a model finds as columns of 1 and 0, for any other tool
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn features examples/churn/customers.csv --target churned -o features.csv
  ulearn features examples/churn/new.csv --model model.pl -o features.parquet")]
pub struct Features {
    /// Write to this CSV or Parquet file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take the conditions from this model, which `learn` wrote, rather than learn one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    learner: LearnerFlags,
}

impl Features {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let no_table = || Error::input("`features` needs a table");
        let (model, table) = match &self.model {
            Some(path) => {
                refuse(
                    [(self.learner.has_form(), "--form")],
                    "learning, and `--model` has its own",
                )?;
                let (model, table) =
                    self.table.with_model(path, &self.task, context)?.ok_or_else(no_table)?;
                (Some(model), table)
            }
            None => (None, self.table.load(&self.task, context)?.ok_or_else(no_table)?),
        };
        let file = FrameFile::new(&self.output, table.files().iter().chain(&self.model))?;
        let model = match model {
            Some(model) => model,
            None => {
                let fitted = self.learner.fitting(table, context)?.run()?;
                context.warn_of(&fitted.warnings);
                if fitted.stop != Stop::Complete {
                    return Err(Error::input("learning was stopped, so no features are written"));
                }
                fitted.model
            }
        };
        let frame = table.features(&model)?;
        file.deliver(&frame, &frame, context)?;
        Ok(Exit::Done)
    }
}
