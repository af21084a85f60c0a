//! `ulearn query`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};
use ulearn_resolver::{Answer, Machine, Outcome, Proof};
use ulearn_syntax::{Atom, Read, Stop, Term, WriteOptions};
use ulearn_task::{Diagnostic, Task};

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::figures::{counted, outcome_name};
use crate::flags::{TaskFlags, program_with, read_flag};
use crate::output::to_stdout;
use crate::stopping::stop_name;

/// A value stands to the right of `=`.
const VALUE_PRIORITY: u16 = 699;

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
}

/// Each variable's name, and its value as text.
type Bindings = Vec<(String, String)>;

impl Query {
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.task.load(context)?;
        let goal = read_flag("--goal", &self.goal, task)?;
        let theory = self
            .theory
            .as_ref()
            .map(|it| self.task.read_theory(task, it, &IndexSet::new(), context))
            .transpose()?;
        let (program, bound) = match &theory {
            Some(theory) => (program_with(task, theory)?, theory.bound),
            None => (task.program.clone(), task.settings.bound),
        };
        let budget = bound.budget(goal.term.size());

        let (mut answers, mut found, mut failure) = (Vec::new(), 0u64, None);
        let mut machine = Machine::new(context.cancel.clone());
        machine.set_output(Box::new(io::stderr()));
        let proof = machine.solve(&program, &goal.term, budget, |answer| {
            found += 1;
            let bindings = bindings(answer, &goal, task, context);
            if context.json {
                answers.push(Value::Object(Map::from_iter(
                    bindings.into_iter().map(|(name, text)| (name, text.into())),
                )));
            } else {
                failure = to_stdout(|out| write_answer(out, &bindings)).err();
            }
            if self.all && failure.is_none() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        std::mem::forget(machine);
        failure.map_or(Ok(()), Err)?;

        let outcome = match proof.outcome {
            Outcome::Failed if found > 0 => Outcome::Proved,
            outcome => outcome,
        };
        let stop =
            if outcome == Outcome::Exhausted { context.cancel.stop() } else { Stop::Complete };
        if context.json {
            context.print_json(json!({
                "outcome": outcome_name(outcome),
                "steps": proof.steps,
                "budget": budget,
                "answers": answers,
                "complete": matches!(outcome, Outcome::Proved | Outcome::Failed),
                "stop": stop_name(stop),
                "fault": proof.fault.as_ref().map(|fault| fault.to_string()),
            }))?;
        } else {
            context.print(ending(outcome, stop, &proof))?;
        }
        Ok(match outcome {
            _ if stop == Stop::Interrupted => Exit::Interrupted,
            Outcome::Proved => Exit::Done,
            Outcome::Failed => Exit::No,
            Outcome::Exhausted | Outcome::Error => Exit::Undecided,
        })
    }
}

/// The values of the goal's variables, but for those whose names start with `_`.
fn bindings(answer: &mut Answer, goal: &Read, task: &Task, context: &Context) -> Bindings {
    let shown = (0..).zip(&goal.names).filter(|(_, name)| !name.as_str().starts_with('_'));
    // Naming one variable makes all unbound ones read `_G1`, which no name in the goal can be mistaken for.
    let names = [Atom::new("_G0")];
    let options = WriteOptions {
        operators: &task.operators,
        names: &names,
        priority: VALUE_PRIORITY,
        ..WriteOptions::default()
    };
    let binding = |(number, name): (u32, &Atom)| {
        let value = answer.term(ulearn_syntax::Var(number)).unwrap_or_else(|| {
            let name = name.as_str();
            context.warn(&Diagnostic::warning(format!("{name} is cyclic, or too large to show")));
            Term::atom("...")
        });
        (name.as_str().to_owned(), value.display(&options).to_string())
    };
    shown.map(binding).collect()
}

fn write_answer(out: &mut dyn Write, bindings: &Bindings) -> io::Result<()> {
    if bindings.is_empty() {
        return writeln!(out, "true.");
    }
    let pairs: Vec<_> = bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    writeln!(out, "{}.", pairs.join(", "))
}

fn ending(outcome: Outcome, stop: Stop, proof: &Proof) -> String {
    let steps = counted(proof.steps, "step");
    let fault = proof.fault.as_ref().map(|fault| format!(": {fault}")).unwrap_or_default();
    match outcome {
        _ if stop != Stop::Complete => format!("% stopped ({})\n", stop_name(stop)),
        Outcome::Proved => format!("% proved in {steps}\n"),
        Outcome::Failed => format!("false.\n% failed in {steps}\n"),
        Outcome::Exhausted => format!("% exhausted after {steps}{fault}; --bound allows more\n"),
        Outcome::Error => format!("% error after {steps}{fault}\n"),
    }
}
