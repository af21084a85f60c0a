//! `ulearn check`.

use std::ops::ControlFlow;

use clap::Args;
use serde_json::{Value, json};
use ulearn_task::{Diagnostic, ExampleSource, Severity};

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::figures::counted;
use crate::flags::TaskFlags;

/// Find the likely mistakes in a task
#[derive(Args)]
#[command(after_help = "Examples:
  ulearn check examples/family
  ulearn check background.pl modes.pl --pos yes.pl --neg no.pl")]
pub struct Check {
    #[command(flatten)]
    task: TaskFlags,
}

impl Check {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.task.load(context)?;
        let found = task.check_thoroughly()?;
        let (mut positives, mut negatives) = (0, 0);
        task.examples.scan(&mut |example| {
            *if example.positive { &mut positives } else { &mut negatives } += 1;
            if context.cancel.is_requested() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        context.check_running()?;
        found.iter().for_each(|diagnostic| context.warn(diagnostic));

        let found: Vec<&Diagnostic> = task.warnings.iter().chain(&found).collect();
        let mistakes = found.iter().filter(|found| found.severity > Severity::Note).count() as u64;
        let clauses: usize = task.program.predicates().map(|p| task.program.clause_count(&p)).sum();
        let modes = task.bias.heads.len() + task.bias.bodies.len();
        if context.json {
            context.print_json(json!({
                "mistakes": mistakes,
                "diagnostics": found.into_iter().map(described).collect::<Vec<_>>(),
                "positives": positives,
                "negatives": negatives,
                "clauses": clauses,
                "modes": modes,
            }))?;
        } else {
            let verdict = if mistakes == 0 {
                "No mistakes found".to_owned()
            } else {
                counted(mistakes, "warning")
            };
            context.print(format_args!(
                "{verdict} in {}, {}, {} and {}.\n",
                counted(clauses as u64, "background clause"),
                counted(modes as u64, "mode"),
                counted(positives, "positive"),
                counted(negatives, "negative"),
            ))?;
        }
        Ok(if mistakes == 0 { Exit::Done } else { Exit::No })
    }
}

fn described(diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.place.as_deref();
    json!({
        "severity": diagnostic.severity.to_string(),
        "message": diagnostic.message,
        "help": diagnostic.help,
        "file": place.map(|place| &*place.file),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
    })
}
