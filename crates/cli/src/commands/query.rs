//! `ulearn query`.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use ulearn::{Outcome, Result, Solved, Stop, Task};

use crate::context::Context;
use crate::exit::Exit;
use crate::flags::{Maybe, TaskFlags};
use crate::output::to_stdout;
use crate::table_flags::TableFlags;
use crate::text::counted;

/// Prove a goal, and count its steps
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn query examples/family -g 'parent(ada, Child)' --all
  ulearn query examples/family --theory theory.pl -g 'grandparent(ada, Who)'
  ulearn query program.pl -g 'sorted([1,2,3])' --bound '10*n'")]
pub struct Query {
    /// The goal
    #[arg(long, short, allow_hyphen_values = true)]
    goal: String,
    /// Give every answer, not just the first
    #[arg(long)]
    all: bool,
    /// Add this theory to the background, and use its bound
    #[arg(long, value_name = "FILE")]
    theory: Option<PathBuf>,
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Query {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let modelled = self
            .theory
            .iter()
            .find_map(|it| self.table.with_model(it, &self.task, context).transpose());
        let task: &Task = match modelled.transpose()? {
            Some((model, table)) => &table.to_task(Some(&model))?,
            None => match self.table.load(&self.task, context)? {
                Some(table) => &table.to_task(None)?,
                None => self.task.load(context)?,
            },
        };
        let theory = self.theory.map(|path| self.task.theory(task, &path, context)).transpose()?;
        let query = task.query(&self.goal).theory(&theory).output(io::stderr());
        let (query, mut written) = (query.when(self.all, ulearn::Query::all_answers), Ok(()));
        let solved = match context.json {
            true => query.run(),
            false => query.for_each(|answer| {
                written = to_stdout(|out| writeln!(out, "{answer}."));
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            }),
        };
        let solved = written.and(solved)?;
        context.warn_of(&solved.warnings);
        context.show(&solved, ending)?;
        Ok(match solved.outcome {
            _ if solved.stop == Stop::Cancelled => Exit::Interrupted,
            Outcome::Proved => Exit::Done,
            Outcome::Failed => Exit::No,
            _ => Exit::Undecided,
        })
    }
}

fn ending(solved: &Solved) -> String {
    let steps = counted(solved.steps, "step");
    let fault = solved.fault.as_ref().map(|fault| format!(": {fault}")).unwrap_or_default();
    match (solved.stop, solved.outcome) {
        (Stop::TimedOut, _) => "% stopped (timeout)\n".to_owned(),
        (Stop::Cancelled, _) => "% stopped (interrupted)\n".to_owned(),
        (_, Outcome::Proved) => format!("% proved in {steps}\n"),
        (_, Outcome::Failed) => format!("false.\n% failed in {steps}\n"),
        (_, Outcome::Exhausted) => {
            format!("% exhausted after {steps}{fault}; --bound allows more\n")
        }
        _ => format!("% error after {steps}{fault}\n"),
    }
}
