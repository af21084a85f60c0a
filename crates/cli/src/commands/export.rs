//! `ulearn export`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use ulearn::Result;

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::output;

/// Write the background and a theory as one plain Prolog file
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn export theory.pl examples/family -o family.pl
  swipl -g 'grandparent(ada, Who), writeln(Who)' -t halt family.pl")]
pub struct Export {
    /// A file that `learn` wrote, or any file of clauses
    theory: PathBuf,
    /// Write to this file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
}

impl Export {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let task = self.task.load(context)?;
        let theory = self.task.theory(task, &self.theory, context)?;
        let file = output::file(&self.output, task.files().iter().chain([&self.theory]))?;
        context.stake.raise();
        let exported = task.export(&theory)?;
        context.warn_of(&exported.warnings);
        if let Some(file) = file {
            file.write(|out| out.write_all(exported.program.as_bytes()))?;
            context.show(&json!({ "file": file.path().to_string_lossy() }), |_| "")?;
        } else {
            context.show(&exported, |_| &exported.program)?;
        }
        Ok(Exit::Done)
    }
}
