//! Running a model over a task's background, with the plain resolver.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use ulearn_model::{self as inner, Label, Subject, Target, number_term};
use ulearn_syntax::{self as syntax, Cancel};
use ulearn_task::{self as task, Dataset, Example, Mention, counted};

use super::split::{arguments, labelling, parted};
use crate::control::{Limits, limit_options};
use crate::learned::as_map;
use crate::{Diagnostic, Error, Forecast, Measured, Model, Result, Task, Term, TestedRows, Value};

/// A model over a task's background, with the options for running it. [`Task::forecaster`] gives one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Forecaster<'a> {
    task: &'a Task,
    model: &'a Model,
    held_out: bool,
    limits: Limits,
}

/// What a model says of one atom.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// The atom with the prediction in its place, or as it was given if there is none.
    pub atom: Term,
    prediction: Option<Predicted>,
    /// Each class, with its probability.
    #[serde(serialize_with = "as_map", skip_serializing_if = "Vec::is_empty")]
    pub probabilities: Vec<(String, f64)>,
    /// Why there is no prediction, in words.
    pub fault: Option<String>,
    /// The steps of the longest proof.
    pub steps: u64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Predicted {
    Class(String),
    Number(f64),
}

impl Completion {
    /// The class or number, unless there is a fault.
    pub fn prediction(&self) -> Option<Value<'_>> {
        Some(match self.prediction.as_ref()? {
            Predicted::Class(class) => Value::Class(class),
            Predicted::Number(number) => Value::Number(*number),
        })
    }
}

/// What [`Forecaster::complete`] gives. It shows as `pos` facts, so it is itself a file of examples.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Completions {
    /// One for each atom, in order.
    pub predictions: Vec<Completion>,
    /// Remarks on the model, and on the proofs that did not finish.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl fmt::Display for Completions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "% ulearn predictions")?;
        for completion @ Completion { atom, probabilities, fault, .. } in &self.predictions {
            let fact = syntax::Term::compound("pos", [atom.0.clone()]);
            let own = probabilities
                .iter()
                .find(|it| completion.prediction() == Some(Value::Class(&it.0)));
            match (fault, own) {
                (Some(fault), _) => writeln!(f, "% {atom} is undecided: {fault}")?,
                (None, Some((_, chance))) => writeln!(f, "{fact}.  % probability {chance:.3}")?,
                (None, None) => writeln!(f, "{fact}.")?,
            }
        }
        Ok(())
    }
}

/// Each example's inputs, and its label.
pub(super) fn parted_all(
    task: &Task,
    target: &Target,
    examples: &[Example],
) -> Result<(Vec<Vec<syntax::Term>>, Vec<syntax::Term>)> {
    let placed =
        |it| parted(target, it).map_err(|error| error.at(task.inner().examples.locate(it)));
    Ok(examples.iter().map(placed).collect::<Result<_, _>>()?)
}

/// What the model says of each example. It is an error if it says nothing of one.
pub(super) fn forecasts(
    task: &Task,
    model: &inner::Model,
    inputs: &[Vec<syntax::Term>],
    cancel: &Cancel,
) -> Result<Vec<inner::Forecast>> {
    let proofs = model.prove(&task.inner().background, inputs, true, cancel)?;
    Error::if_stopped(cancel)?;
    let forecast = |(proof, inputs): (inner::Proved, &Vec<syntax::Term>)| {
        proof.forecast.map_err(|why| {
            let atom = model.target().atom(inputs, syntax::Term::var(0));
            Error::input(format!("the model gives `{atom}` no prediction: {why}"))
        })
    };
    proofs.into_iter().zip(inputs).map(forecast).collect()
}

pub(super) fn measured(
    task: &Task,
    model: &inner::Model,
    examples: &dyn Dataset,
    cancel: &Cancel,
) -> Result<Measured> {
    let (inputs, labels) = parted_all(task, &model.target(), &examples.to_vec()?)?;
    if inputs.is_empty() {
        let option = Mention::PositivesFile;
        return Err(Error::input(format!("there are no examples to test on; {option} gives some")));
    }
    let labelling = labelling(&labels, &model.classes())?;
    Ok(Measured::of(
        &labelling.labels,
        &forecasts(task, model, &inputs, cancel)?,
        &labelling.classes,
    ))
}

impl<'a> Forecaster<'a> {
    pub(super) fn new(task: &'a Task, model: &'a Model) -> Self {
        Forecaster { task, model, held_out: false, limits: task.limits() }
    }

    /// Tests on the examples that the setting `test_pos` names, in place of the task's own.
    pub fn held_out(self) -> Self {
        Forecaster { held_out: true, ..self }
    }

    limit_options!("Each call then fails.");

    /// The model with its helpers apart from the background, and any signs that it is for another task.
    fn adopted(&self) -> Result<(inner::Model, Vec<task::Diagnostic>)> {
        let (task, model) = (self.task.inner(), self.model.inner());
        let Subject::Target(target) = &model.subject else {
            return Err(Error::input(
                "this model was learned from a table, and not from a Prolog task",
            ));
        };
        let mut model = model.apart_from(task);
        let notes;
        (model.theory, notes) = model.theory.adopt(task, &[target.predicate()].into());
        Ok((model, notes))
    }

    /// Scores the model on the task's examples. It is an error if one gets no prediction.
    pub fn test(&self) -> Result<TestedRows> {
        let task = self.task.inner();
        self.limits.run(|call| {
            let examples = match &task.test_examples {
                _ if !self.held_out => &task.examples,
                Some(examples) => examples,
                None => return Err(Error::input("the task does not set test_pos")),
            };
            let (model, mut notes) = self.adopted()?;
            let measured = measured(self.task, &model, examples, call.cancel)?;
            if let Measured::Classes(measures) = &measured
                && let new @ [_, ..] = &measures.classes[self.model.classes().len()..]
            {
                let message = format!("the model never saw {} as a class", task::listing(new));
                notes.push(task::Diagnostic::warning(message));
            }
            Ok(TestedRows { measured, warnings: call.warnings(notes) })
        })
    }

    /// Predicts for the atoms in these files, one clause each, and then for those given. With
    /// neither, it takes the task's examples. Whatever stands in the label's place is replaced.
    pub fn complete(&self, files: &[PathBuf], atoms: &[String]) -> Result<Completions> {
        self.limits.run(|call| {
            let ((model, mut notes), atoms) = (self.adopted()?, self.task.atoms(files, atoms)?);
            let (target, classes) = (model.target(), model.classes());
            let inputs = |atom: &syntax::Term| {
                let mut inputs = arguments(&target, atom)?.to_vec();
                inputs.remove(target.dependent - 1);
                let open =
                    || Error::input(format!("`{atom}` has a variable that is not its label"));
                inputs.iter().all(syntax::Term::is_ground).then_some(inputs).ok_or_else(open)
            };
            let inputs = atoms.iter().map(inputs).collect::<Result<Vec<_>>>()?;
            let proofs = model.prove(&self.task.inner().background, &inputs, true, call.cancel)?;
            let complete = |((atom, inputs), proof): ((syntax::Term, Vec<_>), inner::Proved)| {
                let (steps, fault) = (proof.steps, proof.forecast.as_ref().err().cloned());
                let Ok(forecast) = proof.forecast else {
                    return Completion {
                        atom: Term(atom),
                        prediction: None,
                        probabilities: Vec::new(),
                        fault,
                        steps,
                    };
                };
                let (label, prediction) =
                    match (forecast.label, Forecast::new(&forecast, self.model).prediction) {
                        (Label::Class(class), name) => {
                            (classes[class].clone(), Predicted::Class(name.to_string()))
                        }
                        (_, Value::Number(number)) | (Label::Number(number), _) => {
                            (number_term(number), Predicted::Number(number))
                        }
                    };
                let probabilities =
                    self.model.classes().iter().cloned().zip(forecast.probabilities).collect();
                Completion {
                    atom: Term(target.atom(&inputs, label)),
                    prediction: Some(prediction),
                    probabilities,
                    fault,
                    steps,
                }
            };
            let predictions =
                Vec::from_iter(atoms.into_iter().zip(inputs).zip(proofs).map(complete));
            let mut faulty =
                predictions.iter().filter_map(|it| Some((&it.atom, it.fault.as_ref()?)));
            if let Some((atom, fault)) = faulty.next() {
                let count = counted(1 + faulty.count() as u64, "atom");
                notes.push(task::Diagnostic::warning(format!(
                    "{count} got no prediction, such as {atom}: {fault}"
                )));
            }
            Ok(Completions { predictions, warnings: call.warnings(notes) })
        })
    }
}
