//! Why an example is or is not proved, and why a clause was or was not learned.

mod modes;
mod search;
mod shortest;
mod trace;
mod verdict;

use std::fmt::Display;

use serde::Serialize;
pub use trace::{Attempt, Detail, Node, Reach};
use ulearn_learner::Problem;
use ulearn_progol::Progol;
use ulearn_syntax as syntax;
use ulearn_task::Mention;
pub use verdict::{Reason, Verdict};

use crate::control::{Limits, limit_options};
use crate::{Clause, Diagnostic, Error, Result, Task, Term, Theory};

/// Asks why, or why not. [`Task::explainer`] gives one.
///
/// ```
/// # let task = ulearn::Task::parse(
/// #     ":- modeh(1, p(+t)). :- modeb(1, q(+t)). q(1). q(2). q(4). pos(p(1)). pos(p(2)). neg(p(3)).",
/// # )?;
/// let theory = task.learn()?.into_theory();
/// let proof = task.explainer().theory(&theory).proof("p(3)")?;
/// assert_eq!(proof.root.outcome, ulearn::Outcome::Failed);
/// assert_eq!(task.explainer().bottom()?.bottoms[0].to_string(), "p(A) :- q(A).");
/// assert_eq!(task.explainer().clause("p(X)")?.reasons[0].cause, "noise");
/// # Ok::<(), ulearn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Explainer<'a> {
    task: &'a Task,
    theory: Option<&'a Theory>,
    seed: Option<String>,
    limits: Limits,
}

/// A proof tree, or the account of a failure.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// The goal that was asked.
    #[serde(flatten)]
    pub root: Node,
    /// The steps that the bound allowed.
    pub budget: u64,
    /// The goal's predicate, as `name/arity`, if it has no clauses.
    #[serde(skip)]
    pub undefined: Option<String>,
    /// Remarks on the theory.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// The most specific clauses for one example.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Saturated {
    /// The example.
    pub example: Term,
    /// Its bottom clause under each head mode that it fits.
    pub bottoms: Vec<Clause>,
    /// What went wrong in the calls that were made.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl Task {
    /// Prepares to ask why.
    pub fn explainer(&self) -> Explainer<'_> {
        Explainer { task: self, theory: None, seed: None, limits: self.limits() }
    }
}

impl<'a> Explainer<'a> {
    /// Adds a theory to the background. A proof uses its bound.
    pub fn theory(self, theory: impl Into<Option<&'a Theory>>) -> Self {
        Explainer { theory: theory.into(), ..self }
    }

    /// The seed for [`bottom`](Self::bottom) and [`clause`](Self::clause), in place of the first
    /// positive.
    pub fn example(self, atom: impl Display) -> Self {
        Explainer { seed: Some(atom.to_string()), ..self }
    }

    limit_options!("Each call then fails.");

    /// Shows how an atom is proved, or the literal at which each clause fails.
    pub fn proof(&self, atom: impl Display) -> Result<Proof> {
        let text = atom.to_string();
        self.limits.run(|call| {
            let (atom, (theory, notes)) =
                (self.read(&text)?, self.task.adopt_or_empty(self.theory));
            let program = theory.over(&self.task.inner().background)?;
            let budget = theory.bound.budget(atom.size());
            let is_undefined = |it: &_| program.clause_count(it) == 0 && !program.is_builtin(it);
            Ok(Proof {
                root: trace::trace(&program, &atom, budget, call.cancel),
                budget,
                undefined: atom.predicate().filter(is_undefined).map(|it| it.to_string()),
                warnings: call.warnings(notes),
            })
        })
    }

    /// Gives the seed's bottom clauses. It needs mode declarations.
    pub fn bottom(&self) -> Result<Saturated> {
        let task = self.task.inner();
        self.limits.run(|call| {
            let first = || task.examples.held().find(|it| it.positive).map(|it| it.atom.clone());
            let seed = self.seed()?.or_else(first);
            if task.bias.heads.is_empty() {
                let option = Mention::Bottom;
                return Err(Error::input(format!("{option} needs a task with mode declarations")));
            }
            let seed = seed.ok_or_else(|| {
                Error::input(format!("there is no positive to saturate; give {}", Mention::Example))
            })?;
            let inspection = Progol.inspect(&Problem::new(task), &seed, &call.control())?;
            if inspection.bottoms.is_empty() {
                return Err(Error::input(format!(
                    "`{seed}` has a variable or fits no head mode, so it has no bottom clause"
                )));
            }
            let bottoms = inspection.bottoms.into_iter().map(Clause).collect();
            let warnings = call.warnings(inspection.saturation_fault);
            Ok(Saturated { example: Term(seed), bottoms, warnings })
        })
    }

    /// Says what keeps the learner from returning a clause. It is run beside the theory.
    pub fn clause(&self, clause: impl Display) -> Result<Verdict> {
        let (task, text, option) = (self.task.inner(), clause.to_string(), Mention::Clause);
        self.limits.run(|call| {
            let (seed, read) =
                (self.seed()?, task.background.read_term(&option.to_string(), &text)?);
            let clause = syntax::Clause::from_term(&read.term)
                .ok_or_else(|| Error::input(format!("{option} takes `Head :- Body`")))?;
            if seed.is_some() && (task.bias.heads.is_empty() || task.bias.popper.is_some()) {
                return Err(Error::input(format!(
                    "{} with {option} names a seed, and only a task with modes has seeds",
                    Mention::Example
                )));
            }
            let ((theory, notes), problem) =
                (self.task.adopt_or_empty(self.theory), Problem::new(task));
            let (named, control) = ((&clause, &read.names[..]), call.control());
            let mut found =
                verdict::judge(&problem, named, &theory.clauses, seed.as_ref(), &control)?;
            found.reasons.iter_mut().for_each(|reason| reason.fix = call.spell(&reason.fix));
            Ok(Verdict { warnings: call.warnings(notes), ..found })
        })
    }

    fn seed(&self) -> Result<Option<syntax::Term>> {
        self.seed.as_ref().map(|text| self.read(text)).transpose()
    }

    fn read(&self, text: &str) -> Result<syntax::Term> {
        let option = Mention::Example;
        let atom = self.task.inner().background.read_term(&option.to_string(), text)?.term;
        let refusal = || Error::input(format!("{option} takes an atom such as `parent(ann, bob)`"));
        atom.name().is_some().then_some(atom).ok_or_else(refusal)
    }
}
