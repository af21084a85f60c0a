//! `ulearn predict`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use ulearn_learn::LearnError;
use ulearn_model::{Instance, Prediction, Predictor};
use ulearn_resolver::Outcome;
use ulearn_syntax::Term;
use ulearn_task::{Diagnostic, ExampleSource, Task};

use crate::context::Context;
use crate::exit::{Exit, Failure};
use crate::figures::{counted, outcome_name};
use crate::flags::{TaskFlags, read_flag};
use crate::output::to_stdout;
use crate::scores::theory_json;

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
    pub fn run(self, context: &Context) -> Result<Exit, Failure> {
        let task = self.task.load(context)?;
        let atoms = self.atoms(task).map_err(|error| context.blame(error))?;
        let asked = atoms.iter().filter_map(Term::predicate).collect();
        let theory = self.task.read_theory(task, &self.theory, &asked, context)?;
        let predictor = Predictor::new(task, &theory, self.all).map_err(LearnError::from)?;
        let predictions = predictor.predict(&atoms, &context.cancel);
        context.check_running()?;

        let labelled = || atoms.iter().zip(&predictions);
        let mut faulty = labelled().filter_map(|(atom, it)| Some((atom, it.fault.as_ref()?)));
        if let Some((atom, fault)) = faulty.next() {
            let count = counted(1 + faulty.count() as u64, "proof");
            context.warn(&Diagnostic::warning(format!(
                "{count} did not finish, such as that of {atom}: {fault}"
            )));
        }
        if context.json {
            let predictions: Value =
                labelled().map(|(atom, it)| prediction_json(atom, it)).collect();
            context.print_json(
                json!({ "predictions": predictions, "theory": theory_json(&theory) }),
            )?;
        } else {
            to_stdout(|out| {
                writeln!(out, "% ulearn predictions")?;
                labelled().try_for_each(|(atom, it)| write_prediction(out, atom, it))
            })?;
        }
        let is_whole = predictions.iter().all(|prediction| prediction.fault.is_none());
        Ok(if is_whole { Exit::Done } else { Exit::Undecided })
    }

    fn atoms(&self, task: &Task) -> Result<Vec<Term>, Failure> {
        let examples = match (&self.examples[..], &self.example[..]) {
            ([], []) if task.examples.is_empty() => {
                return Err(Failure::usage(
                    "there is nothing to label; --examples names a file of atoms",
                ));
            }
            ([], []) => task.examples.to_vec()?,
            (files, _) => task.read_examples(files)?,
        };
        let given = self.example.iter().map(|text| Ok(read_flag("--example", text, task)?.term));
        examples.into_iter().map(|example| Ok(example.atom)).chain(given).collect()
    }
}

/// Clauses are numbered from 1.
fn clause_number(instance: &Instance) -> Option<usize> {
    instance.clause.map(|position| position + 1)
}

fn prediction_json(atom: &Term, prediction: &Prediction) -> Value {
    let answer =
        |it: &Instance| json!({ "atom": it.atom.to_string(), "clause": clause_number(it) });
    json!({
        "atom": atom.to_string(),
        "positive": match prediction.outcome {
            Outcome::Proved => Some(true),
            Outcome::Failed => Some(false),
            Outcome::Exhausted | Outcome::Error => None,
        },
        "fault": prediction.fault,
        "outcome": outcome_name(prediction.outcome),
        "clause": prediction.answers.first().and_then(clause_number),
        "answers": prediction.answers.iter().map(answer).collect::<Value>(),
        "steps": prediction.steps,
    })
}

/// As `pos` and `neg` facts, so that the output is itself a file of examples. What was not decided
/// is only a comment.
fn write_prediction(out: &mut dyn Write, atom: &Term, prediction: &Prediction) -> io::Result<()> {
    let fact = |label, atom: &Term| Term::compound(label, [atom.clone()]);
    for answer in &prediction.answers {
        let by = clause_number(answer).map_or("background".to_owned(), |it| format!("clause {it}"));
        writeln!(out, "{}.  % {by}", fact("pos", &answer.atom))?;
    }
    match (&prediction.fault, prediction.outcome) {
        (Some(fault), Outcome::Proved) => writeln!(out, "% {atom} may have more answers: {fault}"),
        (Some(fault), outcome) => {
            writeln!(out, "% {atom} is undecided ({}): {fault}", outcome_name(outcome))
        }
        (None, Outcome::Failed) => writeln!(out, "{}.", fact("neg", atom)),
        (None, _) => Ok(()),
    }
}
