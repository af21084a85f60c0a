//! Running a theory: on new atoms, and on labelled ones.

use std::fmt::Display;
use std::path::PathBuf;

use indexmap::IndexSet;
use serde::Serialize;
use ulearn_learner::Problem;
use ulearn_model::{self as model, certify, roc_area};
use ulearn_syntax::{Predicate, Term};
use ulearn_task::{self as task, Dataset, Example, Mention, counted};

use crate::control::{Call, Limits, limit_options};
use crate::figures::Figures;
use crate::{
    Bound, Clause, Cover, Diagnostic, Error, Leak, Prediction, Predictions, Result, Score, Task,
    Theory,
};

/// A theory over a task's background, with the options for running it. [`Task::predictor`] gives
/// one.
///
/// An atom is anything that shows as Prolog text, such as a string or a [`Term`](crate::Term). In an error, the
/// file `<atom 3>` is the third of its batch. Each call starts threads and compiles the theory, so
/// give many atoms at once.
///
/// ```
/// # let task = ulearn::Task::parse(
/// #     ":- modeh(1, p(+t)). :- modeb(1, q(+t)). q(1). q(2). q(4). pos(p(1)). pos(p(2)). neg(p(3)).",
/// # )?;
/// let theory = task.parse_theory("p(X) :- q(X).")?;
/// let predictor = task.predictor(&theory).all_answers();
/// assert_eq!(predictor.predict("p(X)")?.answers().len(), 3);
/// assert_eq!(predictor.test_on(["p(4)", "p(5)"], ["p(6)"])?.recall(), Some(0.5));
/// # Ok::<(), ulearn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Predictor<'a> {
    task: &'a Task,
    theory: &'a Theory,
    all_answers: bool,
    held_out: bool,
    limits: Limits,
}

/// What [`Predictor::test_fully`] gives.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// The counts and measures.
    #[serde(flatten)]
    pub score: Score,
    /// The ROC area, if the theory is a scorecard and the examples have both labels.
    pub roc_area: Option<f64>,
    /// The bound that the proofs ran under.
    #[serde(with = "crate::theory::BoundKeys")]
    pub bound: Bound,
    /// What each clause covers.
    pub clauses: Vec<Cover>,
    /// The score's warnings, but for that of a [leak](Score::leak).
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Predictor<'a> {
    pub(crate) fn new(task: &'a Task, theory: &'a Theory) -> Self {
        Predictor { task, theory, all_answers: false, held_out: false, limits: task.limits() }
    }

    /// Fills in an atom's variables in every way that the bound allows, not just the first.
    pub fn all_answers(self) -> Self {
        Predictor { all_answers: true, ..self }
    }

    /// Tests on the examples that the settings `test_pos` and `test_neg` name, in place of the
    /// task's own.
    pub fn held_out(self) -> Self {
        Predictor { held_out: true, ..self }
    }

    limit_options!("Each call then fails.");

    /// Labels one atom, and fills in its variables.
    pub fn predict(&self, atom: impl Display) -> Result<Prediction> {
        let alone =
            if self.limits.session.is_some() { self.clone() } else { self.clone().threads(1) };
        let mut predictions = alone.predict_each([atom])?;
        Ok(predictions.pop().expect("each atom has a prediction"))
    }

    /// Labels each atom, in order.
    pub fn predict_each(&self, atoms: impl IntoIterator<Item: Display>) -> Result<Vec<Prediction>> {
        let texts = texts(atoms);
        self.limits
            .run(|call| Ok(self.labelled(self.read("atom", &texts, call)?, call)?.predictions))
    }

    /// Labels the atoms in these files, one clause each, and then those given. With neither, it
    /// labels the task's examples.
    pub fn label(&self, files: &[PathBuf], atoms: &[String]) -> Result<Predictions> {
        self.limits.run(|call| self.labelled(self.task.atoms(files, atoms)?, call))
    }

    /// Scores the theory on the task's examples. It is an error if there are none.
    pub fn test(&self) -> Result<Score> {
        Ok(self.test_fully()?.score)
    }

    /// The same, with each clause's cover and a scorecard's ROC area.
    pub fn test_fully(&self) -> Result<Tested> {
        let task = self.task.inner();
        self.limits.run(|call| {
            let (examples, training) = match &task.test_examples {
                _ if !self.held_out => (&task.examples, None),
                Some(examples) => (examples, Some(&task.examples as &dyn Dataset)),
                None => return Err(Error::input("the task sets neither test_pos nor test_neg")),
            };
            if examples.is_empty() {
                let (pos, neg) = (Mention::PositivesFile, Mention::NegativesFile);
                return Err(Error::input(format!(
                    "there are no examples to test on; {pos} and {neg} give some"
                )));
            }
            self.tested(examples, training, &task.example_predicates(), call)
        })
    }

    /// Scores the theory on these examples.
    pub fn test_on(
        &self,
        positives: impl IntoIterator<Item: Display>,
        negatives: impl IntoIterator<Item: Display>,
    ) -> Result<Score> {
        let labelled =
            [("positive", true, texts(positives)), ("negative", false, texts(negatives))];
        self.limits.run(|call| {
            let mut examples = Vec::new();
            for (noun, positive, texts) in labelled {
                let atoms = self.read(noun, &texts, call)?;
                examples.extend(atoms.into_iter().map(|atom| Example { atom, positive }));
            }
            let asked = examples.iter().filter_map(|example| example.atom.predicate()).collect();
            Ok(self.tested(&examples, None, &asked, call)?.score)
        })
    }

    fn labelled(&self, atoms: Vec<Term>, call: &Call) -> Result<Predictions> {
        let (task, asked) = (self.task.inner(), atoms.iter().filter_map(Term::predicate));
        let (theory, mut notes) = self.theory.inner().adopt(task, &asked.collect());
        let found = model::Predictor::new(task, &theory, self.all_answers)
            .map_err(model::unrunnable)?
            .predict(&atoms, call.cancel);
        let predictions = Vec::from_iter(atoms.into_iter().zip(found).map(Prediction::new));
        let mut faulty = predictions.iter().filter_map(|it| Some((it.atom(), it.fault()?)));
        if let Some((atom, fault)) = faulty.next() {
            let count = counted(1 + faulty.count() as u64, "proof");
            let message = format!("{count} did not finish, such as that of {atom}: {fault}");
            notes.push(task::Diagnostic::warning(message));
        }
        let theory = theory.clauses.into_iter().map(Clause).collect();
        Ok(Predictions { predictions, theory, warnings: call.warnings(notes) })
    }

    /// The theory's showing on examples of the `asked` predicates, which should be new to it.
    fn tested(
        &self,
        examples: &dyn Dataset,
        training: Option<&dyn Dataset>,
        asked: &IndexSet<Predicate>,
        call: &Call,
    ) -> Result<Tested> {
        let (task, cancel) = (self.task.inner(), call.cancel);
        let (theory, mut notes) = self.theory.inner().adopt(task, asked);
        let certificate = certify(&task.background, &theory, examples, cancel)?;
        let problem = Problem { examples, ..Problem::new(task) };
        let figures = Figures::held_out(&problem, &theory, certificate.tally, training, cancel)?;
        notes.extend(certificate.faults.warnings());
        let leak = Leak::of(&figures).map(|leak| task::Diagnostic::warning(leak.to_string()));
        Ok(Tested {
            score: Score::new(&figures, call.warnings(notes.iter().cloned().chain(leak))),
            roc_area: roc_area(&task.background, &theory, examples, cancel)?,
            bound: theory.bound,
            clauses: Cover::all(&theory, &certificate),
            warnings: call.warnings(notes),
        })
    }

    fn read(&self, noun: &str, texts: &[String], call: &Call) -> Result<Vec<Term>> {
        let read = |(number, text): (u64, &String)| {
            Error::if_stopped(call.cancel)?;
            Ok(self.task.inner().background.read_term(&format!("<{noun} {number}>"), text)?.term)
        };
        (1..).zip(texts).map(read).collect()
    }
}

impl Task {
    /// The atoms in these files and then those given, or with neither, the task's examples.
    pub(crate) fn atoms(&self, files: &[PathBuf], atoms: &[String]) -> Result<Vec<Term>> {
        let task = self.inner();
        let examples = match (files, atoms) {
            ([], []) if task.examples.is_empty() => {
                let option = Mention::Examples;
                return Err(Error::input(format!(
                    "there is nothing to label; {option} names a file of atoms"
                )));
            }
            ([], []) => task.examples.to_vec()?,
            _ => task.read_examples(files)?,
        };
        let given = atoms
            .iter()
            .map(|it| Ok(task.background.read_term(&Mention::Example.to_string(), it)?.term));
        examples.into_iter().map(|example| Ok(example.atom)).chain(given).collect()
    }
}

pub(crate) fn texts(atoms: impl IntoIterator<Item: Display>) -> Vec<String> {
    atoms.into_iter().map(|atom| atom.to_string()).collect()
}
