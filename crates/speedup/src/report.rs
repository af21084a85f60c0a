//! What a run found, and the evidence for it.

use ulearn_model::Theory;
use ulearn_syntax::Stop;
use ulearn_task::{Diagnostic, Example};

use super::goals::Floors;
use super::teacher::{Case, End, Role};
use super::{Change, Curve, Sameness};

/// The goals of one stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Census {
    /// Those like the samples that the teacher decided.
    pub goals: u64,
    /// How many of these have an answer.
    pub answered: u64,
    /// How many of these raise an error.
    pub errors: u64,
    /// The size of the smallest of these.
    pub smallest: u64,
    /// The size of the largest of these.
    pub largest: u64,
    /// Further goals like the samples, on which the teacher ran out of steps.
    pub undecided: u64,
    /// Further goals with other arguments unbound, or with a term of the wrong kind.
    pub others: u64,
}

fn counts(case: &&Case) -> bool {
    case.role == Role::Sampled && case.is_decided()
}

impl Census {
    pub(crate) fn new(cases: &[Case]) -> Census {
        let decided = || cases.iter().filter(counts);
        let sampled = cases.iter().filter(|case| case.role == Role::Sampled).count();
        Census {
            goals: decided().count() as u64,
            answered: decided().filter(|case| !case.expected.answers.is_empty()).count() as u64,
            errors: decided().filter(|it| matches!(it.expected.end, End::Raised(_))).count() as u64,
            smallest: decided().map(|case| case.goal.size()).min().unwrap_or(0),
            largest: decided().map(|case| case.goal.size()).max().unwrap_or(0),
            undecided: (sampled - decided().count()) as u64,
            others: (cases.len() - sampled) as u64,
        }
    }
}

/// What one definition costs on the goals like the samples that the teacher decided.
#[derive(Clone, Debug, Default)]
pub struct Cost {
    /// The steps over all of them.
    pub steps: u64,
    /// The most steps at each size. A new definition's goes on past the teacher's.
    pub curve: Curve,
}

impl Cost {
    pub(crate) fn new<'a>(costs: impl IntoIterator<Item = (&'a Case, u64)>) -> Cost {
        let mut cost = Cost::default();
        for (case, steps) in costs.into_iter().filter(|(case, _)| counts(case)) {
            cost.steps += steps;
            cost.curve.add(case.goal.size(), steps);
        }
        cost
    }
}

/// A definition that is faster than the teacher, and agreed with it on every goal.
#[derive(Clone, Debug)]
pub struct Faster {
    /// Its clauses, with a bound that leaves room for unseen goals.
    pub theory: Theory,
    /// How it came about, in order.
    pub changes: Vec<Change>,
    /// What it costs.
    pub cost: Cost,
}

/// The result of [`Speedup::run`](super::Speedup::run).
#[derive(Clone, Debug)]
pub struct Report {
    /// The new definition, unless nothing was faster.
    pub faster: Option<Faster>,
    /// What the teacher costs.
    pub before: Cost,
    /// What counted as the same answers.
    pub sameness: Sameness,
    /// The goals that guided the search.
    pub training: Census,
    /// The goals that only the result was checked on.
    pub fresh: Census,
    /// How many of the fresh goals are larger than any training goal with the same arguments bound.
    pub larger: u64,
    /// The teacher's verdicts on the ground atoms of the training goals.
    pub examples: Vec<Example>,
    /// Why the search ended.
    pub stop: Stop,
    /// What the user should know.
    pub notes: Vec<Diagnostic>,
}

pub(crate) fn count_larger(fresh: &[Case], training: &[Case]) -> u64 {
    let floors = Floors::new(training);
    fresh.iter().filter(counts).filter(|case| floors.is_below(&case.goal)).count() as u64
}
