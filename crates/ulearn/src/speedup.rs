//! A faster program for the same job.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Serialize;
use ulearn_learner::{Learner, Problem};
use ulearn_model::{self as model, certify};
use ulearn_shortest::Shortest;
use ulearn_speedup::{self as speedup, Report, Sameness};
use ulearn_syntax::{Predicate, Term};
use ulearn_task::{self as task, Dataset, Mention};

use crate::control::{Call, Limits, Listener, limit_options};
use crate::{
    Bound, Census, Diagnostic, Error, Progress, Result, Rewrite, Score, Stop, Task, Theory,
};

/// Gathers the options of rewriting a slow definition. [`Task::speeding_up`] gives one.
///
/// ```
/// let task = ulearn::Task::parse(
///     "n(X) :- between(1, 20, X). n(0). top(20). p(X) :- n(Y), n(Z), top(Y), top(Z), n(X).",
/// )?;
/// let sped = task.speeding_up().goals(["p(3)", "p(30)"]).exact(false).fresh(20).run()?;
/// assert!(sped.ratio > Some(1.0));
/// # Ok::<(), ulearn::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is rewritten until `run` is called"]
pub struct SpeedingUp<'a> {
    task: &'a Task,
    target: Option<String>,
    goals: Vec<String>,
    exact: bool,
    same_order: Option<bool>,
    fresh: usize,
    limits: Limits,
    listener: Listener<'a>,
}

/// What [`SpeedingUp::run`] found. That the two definitions agree is tested, not proved.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpedUp {
    /// The predicate, as `name/arity`.
    pub target: String,
    /// Whether anything faster was found.
    pub faster: bool,
    /// The new definition, or else the old.
    #[serde(flatten)]
    pub theory: Theory,
    /// What was done, in order.
    pub changes: Vec<Change>,
    /// The cost of the old definition.
    pub before: Cost,
    /// The cost of the new.
    pub after: Option<Cost>,
    /// How many times fewer steps the new one takes in all.
    pub ratio: Option<f64>,
    /// The two costs by the size of the goal, smallest first.
    pub curve: Vec<CostAtSize>,
    /// Whether the order and number of answers were compared too.
    pub same_order: bool,
    /// The goals that the search used.
    pub training: Census,
    /// The goals on which its result was checked.
    pub fresh: FreshGoals,
    /// How the theory does on the task's examples of the target, if there was time to count.
    pub train: Option<Score>,
    /// Why the search ended. If it was stopped, this is the best so far.
    pub stop: Stop,
    optimal: bool,
    seed: u64,
    seconds: f64,
    /// What arose on the way.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// One change to a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Whose clauses were changed, as `name/arity`.
    pub predicate: String,
    /// What was done.
    pub rewrite: Rewrite,
    /// Whether it keeps the logical meaning. If not, it rests on the tests alone.
    pub exact: bool,
}

/// What a definition costs on the goals that were tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The steps in all.
    pub steps: u64,
    /// A bound that every goal kept.
    #[serde(with = "crate::theory::BoundKeys")]
    pub bound: Bound,
    /// Whether the degree rose with the size, so that larger goals will break the bound.
    pub steepens: bool,
}

/// The most steps on a goal of up to some size, for each definition that was run on that size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CostAtSize {
    /// The number of symbols.
    pub size: u64,
    /// The old definition's steps.
    pub before: Option<u64>,
    /// The new one's.
    pub after: Option<u64>,
}

/// The goals that the search did not see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FreshGoals {
    /// Their counts.
    #[serde(flatten)]
    pub census: Census,
    /// How many are larger than any training goal.
    pub larger: u64,
}

impl Task {
    /// Prepares to rewrite a definition so that it gives the same answers within a smaller bound.
    pub fn speeding_up(&self) -> SpeedingUp<'_> {
        let (target, goals, same_order, listener) = Default::default();
        let (task, fresh, limits) = (self, SpeedingUp::FRESH, self.limits());
        SpeedingUp { task, target, goals, exact: true, same_order, fresh, limits, listener }
    }
}

impl<'a> SpeedingUp<'a> {
    /// The default of [`fresh`](Self::fresh).
    pub const FRESH: usize = 1000;

    /// The predicate to speed up, as `name/arity`. By default, the one that the sample goals call.
    pub fn target(self, predicate: &str) -> Self {
        SpeedingUp { target: Some(predicate.to_owned()), ..self }
    }

    /// Adds sample goals to the task's examples. They may have variables.
    pub fn goals(mut self, goals: impl IntoIterator<Item: Display>) -> Self {
        self.goals.extend(crate::predict::texts(goals));
        self
    }

    /// Whether to make only the rewrites that keep the logical meaning, as is the default.
    pub fn exact(self, exact: bool) -> Self {
        SpeedingUp { exact, ..self }
    }

    /// Whether to keep the order and the number of each goal's answers too. By default they are
    /// kept if the rewrites are [exact](Self::exact).
    pub fn same_order(self, same_order: bool) -> Self {
        SpeedingUp { same_order: Some(same_order), ..self }
    }

    /// How many fresh goals to check the result on, from 1 to a million.
    pub fn fresh(self, goals: usize) -> Self {
        SpeedingUp { fresh: goals, ..self }
    }

    /// Takes reports of progress, as [`Learning::on_progress`](crate::Learning::on_progress) does.
    pub fn on_progress(self, callback: impl FnMut(Progress) + Send + 'a) -> Self {
        SpeedingUp { listener: Listener(Some(Box::new(callback))), ..self }
    }

    limit_options!("The best so far is then checked and given.");

    /// Searches for the cheapest definition, and checks it on fresh goals.
    pub fn run(self) -> Result<SpedUp> {
        if !(1..=crate::internal::MOST_FRESH).contains(&self.fresh) {
            return Err(Error::input(format!("`fresh` cannot be {}", self.fresh)));
        }
        let task = self.task.inner();
        self.limits.watch(self.listener, |call| {
            let read = |text: &String| {
                Ok(task.background.read_term(&Mention::Goals.to_string(), text)?.term)
            };
            let goals: Vec<Term> = self.goals.iter().map(read).collect::<Result<_>>()?;
            let request = speedup::Speedup {
                target: target(self.target.as_deref(), task, &goals)?,
                goals,
                sameness: if self.same_order.unwrap_or(self.exact) {
                    Sameness::Sequence
                } else {
                    Sameness::Set
                },
                learner: (!self.exact).then_some(&Shortest as &dyn Learner),
                fresh: self.fresh,
                grace: call.grace.clone(),
            };
            let report = request.run(&Problem::new(task), &call.control())?;
            let report = report.ok_or_else(|| Error::stopped(call.cancel.stop()))?;
            call.report(Progress::Checking);
            SpedUp::new(report, &request.target, self.task, call)
        })
    }
}

fn target(given: Option<&str>, task: &task::Task, goals: &[Term]) -> Result<Predicate> {
    let option = Mention::Target;
    if let Some(text) = given {
        return match task.background.read_term(&option.to_string(), text)?.term.parts() {
            Some(("/", [Term::Atom(name), Term::Int(arity @ 0..)])) => {
                Ok(Predicate::new(name.clone(), *arity as usize))
            }
            _ => Err(Error::input(format!("{option} takes NAME/ARITY, not `{text}`"))),
        };
    }
    let mut called: BTreeSet<Predicate> = goals.iter().filter_map(Term::predicate).collect();
    if called.is_empty() {
        called.extend(task.examples.to_vec()?.iter().filter_map(|it| it.atom.predicate()));
    }
    Err(Error::input(match called.pop_first() {
        Some(only) if called.is_empty() => return Ok(only),
        Some(_) => format!("the samples call several predicates: choose with {option}"),
        None => format!(
            "there are no sample goals: give some with {}, or as pos(..) and neg(..) facts",
            Mention::Goals
        ),
    }))
}

impl SpedUp {
    fn new(report: Report, target: &Predicate, task: &Task, call: &Call) -> Result<SpedUp> {
        let (inner, faster) = (task.inner(), report.faster.as_ref());
        let theory = faster.map(|it| it.theory.clone()).unwrap_or_else(|| model::Theory {
            clauses: inner.background.clauses(target).collect(),
            ..task.adopt_or_empty(None).0
        });
        let train = certify(&inner.background, &theory, &report.examples, call.grace)?;
        let change = |&speedup::Change { rewrite, ref predicate }: &speedup::Change| Change {
            predicate: predicate.to_string(),
            rewrite,
            exact: !rewrite.is_guess(),
        };
        let cost = |cost: &speedup::Cost| {
            let speedup::Fit { bound, steepens } = cost.curve.fit();
            Cost { steps: cost.steps, bound, steepens }
        };
        let before = report.before.curve.worst();
        let after = faster.map(|it| it.cost.curve.worst()).unwrap_or_default();
        let sizes: BTreeSet<u64> = before.keys().chain(after.keys()).copied().collect();
        let point = |size| {
            let [before, after] = [&before, &after].map(|curve| curve.get(&size).copied());
            CostAtSize { size, before, after }
        };
        Ok(SpedUp {
            target: target.to_string(),
            faster: faster.is_some(),
            theory: Theory::new(theory, task),
            changes: faster.iter().flat_map(|it| &it.changes).map(change).collect(),
            before: cost(&report.before),
            after: faster.map(|it| cost(&it.cost)),
            ratio: faster.map(|it| report.before.steps as f64 / it.cost.steps.max(1) as f64),
            curve: sizes.into_iter().map(point).collect(),
            same_order: report.sameness == Sameness::Sequence,
            training: report.training,
            fresh: FreshGoals { census: report.fresh, larger: report.larger },
            train: train.complete.then(|| Score::new(&train.tally.into(), Vec::new())),
            stop: report.stop.into(),
            optimal: false,
            seed: inner.settings.seed,
            seconds: call.seconds(),
            warnings: call.warnings(report.notes),
        })
    }
}
