//! Learners from outside the crate.

use std::fmt;
use std::sync::OnceLock;

use ulearn_learner::{self as learn, Control, LearnError};
use ulearn_model::certify;
use ulearn_task::{Diagnostic, Example, METHODS, Mode};

use crate::figures::Figures;
use crate::recipe::Recipe;
use crate::{Algorithm, Error, Result, Score, Task, Term, Theory};

/// A way of your own to find a theory. Give it to [`Learning::learner`](crate::Learning::learner).
///
/// Under [`Learning::layered`](crate::Learning::layered) it is called for the first layer, and up
/// to three times for each correction, with rising `noise`. A correction is posed under the
/// target's own name, with the errors as its positives; the wrapper renames its clauses, and
/// keeps those that help.
///
/// ```
/// # let task = ulearn::Task::parse(
/// #     ":- modeh(1, p(+t)). :- modeb(1, q(+t)). q(1). q(2). q(4). pos(p(1)). pos(p(2)). neg(p(3)).",
/// # )?;
/// use ulearn::{Layers, Learner, Problem, Result, Theory};
///
/// struct Rote;
///
/// impl Learner for Rote {
///     fn learn(&self, problem: &Problem) -> Result<Theory> {
///         let facts: String = problem.positives().map(|atom| format!("{atom}.\n")).collect();
///         problem.parse_theory(&facts)
///     }
/// }
///
/// let learned = task.learning().learner(&Rote).layered(Layers::new()).run()?;
/// assert_eq!(learned.theory().clauses().len(), 2);
/// # Ok::<(), ulearn::Error>(())
/// ```
pub trait Learner: Sync {
    /// Finds a theory, which is empty if there is none. This runs on one of ulearn's threads.
    fn learn(&self, problem: &Problem<'_>) -> Result<Theory>;
}

/// What a [`Learner`] is given: the examples of one call, over the task's background.
pub struct Problem<'a> {
    task: &'a Task,
    inner: learn::Problem<'a>,
    control: &'a Control<'a>,
    examples: &'a [Example],
}

impl Problem<'_> {
    /// The atoms that the theory should prove.
    pub fn positives(&self) -> impl Iterator<Item = Term> {
        self.atoms(true)
    }

    /// The atoms that it should not.
    pub fn negatives(&self) -> impl Iterator<Item = Term> {
        self.atoms(false)
    }

    /// The scheme of each head mode, such as `grandparent(+person, +person)`.
    pub fn head_modes(&self) -> impl Iterator<Item = Term> {
        self.inner.bias.heads.iter().map(Mode::scheme).map(Term)
    }

    /// The scheme of each body mode that may be used here.
    pub fn body_modes(&self) -> impl Iterator<Item = Term> {
        let bias = self.inner.bias;
        let allowed: Vec<&Mode> =
            bias.targets().iter().flat_map(|it| bias.bodies_for(it)).collect();
        let is_allowed = move |mode: &&Mode| bias.heads.is_empty() || allowed.contains(mode);
        bias.bodies.iter().filter(is_allowed).map(Mode::scheme).map(Term)
    }

    /// A setting's value for this call, unless it is unset or unknown. Layering fits `noise`,
    /// `minacc` and `minpos` to each training set.
    pub fn setting(&self, name: &str) -> Option<String> {
        crate::task::setting(self.inner.settings, name)
    }

    /// Whether the call has been cancelled or has timed out. A learner that runs for long should
    /// look often, and then give its best so far.
    pub fn is_stopped(&self) -> bool {
        self.control.cancel.is_requested()
    }

    /// The theory with these clauses, as [`Task::parse_theory`] reads them.
    pub fn parse_theory(&self, text: &str) -> Result<Theory> {
        self.task.parse_theory_here(text)
    }

    /// How a theory does on these examples. It fails once the call [is stopped](Self::is_stopped).
    pub fn test(&self, theory: &Theory) -> Result<Score> {
        let (problem, theory, cancel) = (&self.inner, theory.inner(), &self.control.cancel);
        let score = || {
            let certificate = certify(problem.background, theory, problem.examples, cancel)?;
            let figures = Figures::new(problem, theory, certificate.tally, cancel)?;
            let warnings =
                certificate.faults.warnings().map(|it| crate::Diagnostic::new(it, METHODS));
            Ok(Score::new(&figures, warnings.collect()))
        };
        let score = score();
        Error::if_stopped(cancel).and(score)
    }

    /// What one of ulearn's own learners finds here.
    pub fn learn_with(&self, algorithm: Algorithm) -> Result<Theory> {
        let recipe = Recipe { algorithm: Some(algorithm), ..Recipe::default() };
        let learner = recipe.learner(&self.inner)?;
        let learned = learner.learn(&self.inner, self.control)?;
        Ok(Theory::new(learned.theory, self.task))
    }

    fn atoms(&self, positive: bool) -> impl Iterator<Item = Term> {
        let labelled = self.examples.iter().filter(move |example| example.positive == positive);
        labelled.map(|example| Term(example.atom.clone()))
    }
}

impl fmt::Debug for Problem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem").field("examples", &self.examples.len()).finish_non_exhaustive()
    }
}

/// A caller's learner, as the wrappers take one.
pub(crate) struct Adapter<'a> {
    pub learner: &'a dyn Learner,
    pub task: &'a Task,
    /// Its error, which the wrappers have no way to carry.
    pub failure: &'a OnceLock<Error>,
}

impl learn::Learner for Adapter<'_> {
    fn learn(
        &self,
        problem: &learn::Problem,
        control: &Control,
    ) -> Result<learn::Learned, LearnError> {
        let examples = problem.examples.to_vec()?;
        let inner = learn::Problem { examples: &examples, ..*problem };
        match self.learner.learn(&Problem { task: self.task, inner, control, examples: &examples })
        {
            Ok(theory) => Ok(learn::Learned::new(theory.inner().clone(), control.cancel.stop())),
            Err(error) => {
                let stand_in = Diagnostic::error(error.to_string());
                let _ = self.failure.set(error);
                Err(stand_in.into())
            }
        }
    }
}
