//! Running a theory: on new atoms, and on labelled ones.

use std::fmt::Display;
use std::time::Duration;

use ulearn_resolver as resolver;
use ulearn_task::{Diagnostic, Example};

use crate::control::Limits;
use crate::{Cancel, Error, Result, Score, Task, Term, Theory};

/// A theory over a task's background, with the options for running it. [`Task::predictor`] gives
/// one.
///
/// An atom is anything that shows as Prolog text, such as a string or a [`Term`]. In an error, the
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
    limits: Limits,
}

impl<'a> Predictor<'a> {
    pub(crate) fn new(task: &'a Task, theory: &'a Theory) -> Self {
        Predictor { task, theory, all_answers: false, limits: Limits::default() }
    }

    /// Fills in an atom's variables in every way that the bound allows, not just the first.
    pub fn all_answers(self) -> Self {
        Predictor { all_answers: true, ..self }
    }

    /// Uses this many threads, up to 1024. The default, 0, is one for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.limits.threads = count;
        self
    }

    /// Makes each call fail if it takes longer than this.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = Some(timeout);
        self
    }

    /// Makes each call fail once `cancel` is thrown.
    pub fn cancel_on(mut self, cancel: &Cancel) -> Self {
        self.limits.cancel = cancel.clone();
        self
    }

    /// Labels one atom, and fills in its variables.
    pub fn predict(&self, atom: impl Display) -> Result<Prediction> {
        let mut predictions = self.clone().threads(1).predict_each([atom])?;
        Ok(predictions.pop().expect("each atom has a prediction"))
    }

    /// Labels each atom, in order.
    pub fn predict_each(&self, atoms: impl IntoIterator<Item: Display>) -> Result<Vec<Prediction>> {
        let texts = texts(atoms);
        self.limits.run(|cancel| {
            let atoms = self.read("atom", &texts, cancel)?;
            let (task, asked) = (self.task.inner(), atoms.iter().filter_map(|it| it.predicate()));
            let (theory, _) = self.theory.inner().adopt(task, &asked.collect());
            let predictor = ulearn_model::Predictor::new(task, &theory, self.all_answers);
            let predictions = predictor.map_err(Error::learning)?.predict(&atoms, cancel);
            Ok(predictions.into_iter().map(Prediction::new).collect())
        })
    }

    /// Scores the theory on the task's examples. It is an error if there are none.
    pub fn test(&self) -> Result<Score> {
        let task = self.task.inner();
        if task.examples.is_empty() {
            return Err(Error::input(Diagnostic::error("the task has no examples to test on")));
        }
        self.limits.run(|cancel| {
            Score::held_out(task, self.theory, &task.examples, &task.example_predicates(), cancel)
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
        self.limits.run(|cancel| {
            let mut examples = Vec::new();
            for (noun, positive, texts) in labelled {
                let atoms = self.read(noun, &texts, cancel)?;
                examples.extend(atoms.into_iter().map(|atom| Example { atom, positive }));
            }
            let asked = examples.iter().filter_map(|example| example.atom.predicate()).collect();
            Score::held_out(self.task.inner(), self.theory, &examples, &asked, cancel)
        })
    }

    fn read(
        &self,
        noun: &str,
        texts: &[String],
        cancel: &ulearn_syntax::Cancel,
    ) -> Result<Vec<ulearn_syntax::Term>> {
        let read = |(number, text): (u64, &String)| {
            Error::if_stopped(cancel)?;
            let read = self.task.inner().read_term(&format!("<{noun} {number}>"), text);
            Ok(read.map_err(Error::input)?.term)
        };
        (1..).zip(texts).map(read).collect()
    }
}

fn texts(atoms: impl IntoIterator<Item: Display>) -> Vec<String> {
    atoms.into_iter().map(|atom| atom.to_string()).collect()
}

/// How a proof ended. Only [`Outcome::Proved`] makes an atom positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The atom follows from the theory and the background.
    Proved,
    /// It does not.
    Failed,
    /// The steps or the memory that a proof may take ran out.
    Exhausted,
    /// An exception was not caught, as when a predicate is unknown; or the atom has a variable
    /// that the theory can test but not fill in.
    Error,
}

/// What a theory says of one atom.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    outcome: Outcome,
    answers: Vec<Term>,
    clause: Option<usize>,
    steps: u64,
    fault: Option<String>,
}

impl Prediction {
    fn new(inner: ulearn_model::Prediction) -> Prediction {
        Prediction {
            outcome: match inner.outcome {
                resolver::Outcome::Proved => Outcome::Proved,
                resolver::Outcome::Failed => Outcome::Failed,
                resolver::Outcome::Exhausted => Outcome::Exhausted,
                resolver::Outcome::Error => Outcome::Error,
            },
            clause: inner.answers.first().and_then(|answer| answer.clause),
            answers: inner.answers.into_iter().map(|answer| Term(answer.atom)).collect(),
            steps: inner.steps,
            fault: inner.fault,
        }
    }

    /// Whether the atom is proved. If not, it is negative only if the [outcome](Self::outcome) is
    /// [`Outcome::Failed`].
    pub fn is_positive(&self) -> bool {
        self.outcome == Outcome::Proved
    }

    /// Proved if there is an answer, and otherwise how the proof ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The distinct instances of the atom that were proved, in the order found.
    pub fn answers(&self) -> &[Term] {
        &self.answers
    }

    /// The index in [`Theory::clauses`] of the first clause that proves the first answer. An atom
    /// that the background proves alone has none.
    pub fn clause(&self) -> Option<usize> {
        self.clause
    }

    /// The steps that the proof took.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// What ended the proof, in words, if it ran out of steps or raised an error. There may then be
    /// more answers than were found.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }
}
