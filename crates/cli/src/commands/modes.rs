//! `ulearn modes`.

use std::path::PathBuf;

use clap::Args;
use ulearn::Result;

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::TaskFlags;
use crate::output;
use crate::table_flags::TableFlags;

/// Show the mode declarations in force, given or inferred, ready to save and edit
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn modes examples/trains
  ulearn modes facts.pl --pos yes.pl --neg no.pl -o modes.pl")]
pub struct Modes {
    /// Write the declarations to this file rather than to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Modes {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (file, modes) = match self.table.load(&self.task, context)? {
            Some(table) => (output::file(&self.output, table.files())?, table.mode_declarations()?),
            None => {
                let task = self.task.load(context)?;
                (output::file(&self.output, task.files())?, task.modes()?)
            }
        };
        context.deliver(&modes, &modes.to_string(), file.as_ref())?;
        Ok(Exit::Done)
    }
}
