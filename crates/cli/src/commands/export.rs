//! `ulearn export`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::flags::{TaskFlags, program_with};
use crate::output::{OutputFile, to_stdout};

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
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.task.load(context)?;
        let theory =
            self.task.read_theory(task, &self.theory, &task.example_predicates(), context)?;
        program_with(task, &theory)?;
        context.stake.raise();
        let export = |out: &mut dyn Write| theory.export(task, out);
        match (&self.output, context.json) {
            (Some(path), json) => {
                OutputFile::new(path, task.files().iter().chain([&self.theory]))?.write(export)?;
                if json {
                    context.print_json(json!({ "file": path.to_string_lossy() }))?;
                }
            }
            (None, true) => {
                let mut text = Vec::new();
                export(&mut text).expect("memory takes every write");
                context.print_json(json!({ "program": String::from_utf8_lossy(&text) }))?;
            }
            (None, false) => to_stdout(export)?,
        }
        Ok(Exit::Done)
    }
}
