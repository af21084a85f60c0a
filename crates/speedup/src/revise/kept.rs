//! What the clauses to be revised prove.

use indexmap::IndexSet;
use ulearn_learner::Problem;
use ulearn_resolver::Program;
use ulearn_syntax::{Cancel, Clause, Term};
use ulearn_task::Example;

use crate::Sameness;
use crate::goals::{Maker, Order};
use crate::teacher::{Case, Role, Runner};

/// The steps for listing one clause's consequences, and how many of them are taken.
const LISTING_BUDGET: u64 = 1_000_000;
const MOST_LISTED: usize = 10_000;
/// How many further goals like the examples are tried for each target, and from how many examples.
const MADE_GOALS: usize = 400;
const MOST_SAMPLES: usize = 200;

fn teacher(problem: &Problem, cancel: &Cancel) -> Runner {
    let (program, bound) = (Program::clone(problem.background), problem.settings.bound);
    Runner { program, sameness: Sameness::Set, bound, cancel: cancel.clone() }
}

fn ask<'a>(teacher: &Runner, atoms: impl Iterator<Item = &'a Term>) -> Vec<Case> {
    teacher.label(atoms.map(|atom| (atom.clone(), Role::Sampled)).collect(), u64::MAX)
}

/// The positives that the background proves.
pub(super) fn proved_positives(
    problem: &Problem,
    examples: &[Example],
    cancel: &Cancel,
) -> Vec<Term> {
    let positives = examples.iter().filter(|it| it.positive).map(|it| &it.atom);
    ask(&teacher(problem, cancel), positives).iter().flat_map(Case::truths).collect()
}

/// Ground atoms that follow from `given`, which are the background's clauses for the targets: what
/// each gives when asked for every answer, and those among goals like the examples.
pub(super) fn consequences(
    problem: &Problem,
    given: &[Clause],
    examples: &[Example],
    cancel: &Cancel,
) -> IndexSet<Term> {
    let teacher = teacher(problem, cancel);
    let (mut kept, mut machine) = (IndexSet::new(), teacher.machine());
    for clause in given {
        // The head is the goal's first variable, and so the first part of each answer.
        let head = Term::compound("=", [Term::var(clause.var_limit()), clause.head.clone()]);
        let goal = Term::conjunction([&[head], &clause.body[..]].concat());
        let listing = teacher.case(&mut machine, goal, Role::Turned, LISTING_BUDGET);
        let heads = listing.expected.answers.iter().map(|answer| &answer.args()[0]);
        let mut heads: IndexSet<&Term> = heads.filter(|head| head.is_ground()).collect();
        heads.sort_by_cached_key(|head| head.size());
        // Negation or an earlier cut may treat an instance otherwise than the open goal.
        let confirmed = ask(&teacher, heads.into_iter().take(MOST_LISTED));
        kept.extend(confirmed.iter().flat_map(Case::truths));
    }
    for target in given.iter().map(Clause::predicate).collect::<IndexSet<_>>() {
        let atoms = examples.iter().map(|example| &example.atom);
        let own: Vec<&Term> = atoms.filter(|it| it.predicate().as_ref() == Some(&target)).collect();
        let samples = ask(&teacher, own.iter().copied().step_by(own.len() / MOST_SAMPLES + 1));
        let mut maker = Maker::new(&teacher, &target, &samples, problem.settings.seed);
        let work = 10 * LISTING_BUDGET;
        let order = Order { count: MADE_GOALS, levels: 0..=6, above: None, work };
        let made = maker.make(&teacher, &order, &|_| {});
        kept.extend(made.iter().filter(|case| case.role == Role::Sampled).flat_map(Case::truths));
    }
    kept
}
