//! One run of learning: its options, and the run itself.

use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use crate::recipe::{Base, Recipe};
use ulearn_learn::{self as learn, Control, Observer};
use ulearn_model::certify_in_time;
use ulearn_task as task;

use crate::control::{Flags, Interruptible, Limits};
use crate::learner::Adapter;
use crate::{
    Cancel, Diagnostic, Error, Layer, Layers, Learned, Learner, Progress, Result, Score, Stop,
    Task, Theory,
};

/// One of ulearn's own learners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Covers the positives clause by clause, as Progol and Aleph do. It needs mode declarations.
    Progol,
    /// Finds the program with the fewest literals, with recursion and invention, as Popper does.
    /// The setting `noisy` lets it allow for wrong labels.
    Shortest,
}

impl Algorithm {
    pub(crate) fn base(self) -> Base {
        match self {
            Algorithm::Progol => Base::Progol,
            Algorithm::Shortest => Base::Shortest,
        }
    }
}

/// The form of a theory that is chosen as a whole, from the parts of many bottom clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// The rules with the shortest description, with negated parts and exceptions where they pay.
    Rules,
    /// Conditions that are each worth a few points, and a threshold.
    Scorecard,
}

impl Form {
    fn new(form: learn::Form) -> Form {
        match form {
            learn::Form::Rules => Form::Rules,
            learn::Form::Scorecard => Form::Scorecard,
        }
    }

    fn inner(self) -> learn::Form {
        match self {
            Form::Rules => learn::Form::Rules,
            Form::Scorecard => learn::Form::Scorecard,
        }
    }
}

/// Gathers the options of one run of learning. [`Task::learning`] gives one.
///
/// ```
/// # let task = ulearn::Task::parse(
/// #     ":- modeh(1, p(+t)). :- modeb(1, q(+t)). q(1). q(2). q(4). pos(p(1)). pos(p(2)). neg(p(3)).",
/// # )?;
/// use std::time::Duration;
/// use ulearn::{Algorithm, Stop};
///
/// let mut reports = Vec::new();
/// let learned = task
///     .learning()
///     .algorithm(Algorithm::Shortest)
///     .timeout(Duration::from_secs(600))
///     .on_progress(|progress| reports.push(progress))
///     .run()?;
/// assert!(learned.stop() == Stop::Complete && learned.is_optimal());
/// assert!(!reports.is_empty());
/// # Ok::<(), ulearn::Error>(())
/// ```
#[must_use = "nothing is learned until `run` is called"]
pub struct Learning<'a> {
    plan: Plan<'a>,
    limits: Limits,
    on_progress: Option<Box<dyn FnMut(Progress) + Send + 'a>>,
}

/// All that decides the theory.
struct Plan<'a> {
    task: &'a Task,
    recipe: Recipe,
    layers: Option<Layers>,
    own: Option<&'a dyn Learner>,
}

impl<'a> Learning<'a> {
    pub(crate) fn new(task: &'a Task) -> Self {
        let plan = Plan { task, recipe: Recipe::default(), layers: None, own: None };
        Learning { plan, limits: Limits::default(), on_progress: None }
    }

    /// Chooses the learner. By default, mode declarations mean [`Algorithm::Progol`], and anything
    /// else [`Algorithm::Shortest`].
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.plan.recipe.base = Some(algorithm.base());
        self
    }

    /// Uses a learner of your own. It may be layered or revise, but cannot go with
    /// [`algorithm`](Self::algorithm), [`form`](Self::form) or [`tune`](Self::tune).
    pub fn learner(mut self, learner: &'a dyn Learner) -> Self {
        self.plan.own = Some(learner);
        self
    }

    /// Chooses a whole theory of this form. It needs mode declarations.
    pub fn form(mut self, form: Form) -> Self {
        self.plan.recipe.form = Some(form.inner());
        self
    }

    /// Chooses the form and the settings by cross-validation within the training examples. It
    /// needs mode declarations.
    pub fn tune(mut self) -> Self {
        self.plan.recipe.tune = true;
        self
    }

    /// Learns from a small sample, then corrects the errors on ever larger ones.
    pub fn layered(mut self, layers: Layers) -> Self {
        self.plan.layers = Some(layers);
        self
    }

    /// Lets the background's clauses for a target be generalised, merged or dropped.
    pub fn revise(mut self) -> Self {
        self.plan.recipe.revise = true;
        self
    }

    /// Calls `callback` with each report of progress, on the thread that calls [`run`](Self::run).
    /// That thread also keeps the time, so a callback should return soon.
    pub fn on_progress(mut self, callback: impl FnMut(Progress) + Send + 'a) -> Self {
        self.on_progress = Some(Box::new(callback));
        self
    }

    /// Uses this many threads, up to 1024, which never changes the result. The default, 0, is one
    /// for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.limits.threads = count;
        self
    }

    /// Stops this long after [`run`](Self::run) is called, with the best theory so far.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = Some(timeout);
        self
    }

    /// Stops when `cancel` is thrown, with the best theory so far.
    pub fn cancel_on(mut self, cancel: &Cancel) -> Self {
        self.limits.cancel = cancel.clone();
        self
    }

    /// Learns, and proves each training example from the result.
    ///
    /// # Errors
    ///
    /// Fails if the options do not go together or do not suit the task, if a file of examples can
    /// no longer be read, or if it is stopped before the search has begun.
    pub fn run(self) -> Result<Learned> {
        let (Learning { plan, limits, mut on_progress }, flags) = (self, Flags::default());
        let callback = on_progress.as_mut().map(|callback| callback as &mut dyn FnMut(Progress));
        limits.watch(&flags, callback, |observer| {
            plan.certified(plan.search(&flags, observer)?, &flags)
        })
    }
}

impl Plan<'_> {
    fn search(&self, flags: &Flags, observer: &dyn Observer) -> Result<learn::Learned> {
        let (task, failure) = (self.task, OnceLock::new());
        let examples = Interruptible(&task.inner().examples, &flags.cancel);
        let problem = learn::Problem { examples: &examples, ..learn::Problem::new(task.inner()) };
        let layers = self.layers.as_ref().map(Layers::options).transpose()?;
        let recipe = Recipe { layers, ..self.recipe.clone() };
        let learned = {
            let learner = match self.own {
                None => recipe.learner(&problem),
                Some(_) if recipe.base.is_some() || recipe.form.is_some() || recipe.tune => {
                    Err(task::Diagnostic::error(
                        "`learner` cannot go with `algorithm`, `form` or `tune`",
                    ))
                }
                Some(learner) => {
                    recipe.wrap(Box::new(Adapter { learner, task, failure: &failure }))
                }
            };
            let control = Control { cancel: flags.cancel.clone(), observer };
            learner.map_err(Error::input)?.learn(&problem, &control)
        };
        learned.map_err(|error| failure.into_inner().unwrap_or_else(|| Error::learning(error)))
    }

    fn certified(&self, mut learned: learn::Learned, flags: &Flags) -> Result<Learned> {
        let (task, Flags { cancel, grace }) = (self.task.inner(), flags);
        let certificate =
            certify_in_time(&task.program, &learned.theory, &task.examples, cancel, grace)
                .map_err(Error::learning)?;
        // ulearn's own learners have seen to this.
        learned.theory.relies_on_bound |=
            self.own.is_some() && certificate.as_ref().is_some_and(|it| it.relies_on_bound);
        let problem = learn::Problem::new(task);
        let score = certificate.as_ref().map(|it| Score::new(&problem, &learned.theory, it, grace));
        let score = score.filter(|score| score.is_ok() || !cancel.is_requested()).transpose()?;
        let faults = certificate.iter().flat_map(|certificate| certificate.faults.warnings());
        let choice = learned.tuning.map(|tuning| tuning.chosen().choice);
        Ok(Learned {
            theory: Theory::new(learned.theory, self.task),
            stop: Stop::new(if score.is_some() { learned.stop } else { cancel.stop() }),
            optimal: learned.optimal,
            warnings: Diagnostic::all(learned.notes.into_iter().chain(faults)),
            score,
            layers: learned.layering.into_iter().flat_map(|it| it.layers).map(Layer).collect(),
            tuned_form: choice.and_then(|choice| choice.form()).map(Form::new),
            tuned_settings: choice.map(|choice| choice.settings()).unwrap_or_default(),
        })
    }
}

impl fmt::Debug for Learning<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Learning").field("task", self.plan.task).finish_non_exhaustive()
    }
}
