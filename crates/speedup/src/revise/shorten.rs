//! Dropping, merging and generalising clauses, with the plain resolver as the judge.

use hashbrown::HashSet;
use ulearn_model::score;
use ulearn_resolver::{Bound, Outcome, Program};
use ulearn_syntax::{Cancel, Clause, Term, Var};
use ulearn_task::Example;

use crate::logic::{generalisation, without_goal};
use crate::order::guard_length;

/// Clauses are merged in pairs only in theories of at most this many, and if the pair's bodies
/// have at most this many pairs of goals.
const MOST_MERGED: usize = 40;
const MOST_GOAL_PAIRS: usize = 64;
/// Examples are proved this many at a time, so that a bad theory is soon given up.
const BATCH: usize = 64;

/// How a theory does. Less is better, and the first field counts most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Standing {
    /// The consequences of the given clauses that it does not prove.
    pub lost: usize,
    pub mistakes: usize,
    /// The examples on which it runs out of steps or raises an error.
    pub faults: usize,
    pub length: usize,
}

#[derive(Clone)]
pub(super) struct Version {
    pub clauses: Vec<Clause>,
    pub standing: Standing,
    /// How each example's proof ends, and then that of each consequence.
    pub outcomes: Vec<Outcome>,
}

pub(super) struct Judge<'a> {
    /// The background, without the clauses to be revised.
    pub program: &'a Program,
    pub bound: Bound,
    /// The training examples, and then the consequences, as positives.
    pub tests: Vec<Example>,
    pub training: usize,
    pub cancel: &'a Cancel,
}

/// Whether every variable of `original`'s head that its body mentions is still mentioned.
fn binds_head(clause: &Clause, original: &Clause) -> bool {
    let loose = |clause: &Clause| {
        let in_body: HashSet<Var> = clause.body.iter().flat_map(Term::vars).collect();
        let is_loose = |var: &Var| {
            !in_body.contains(var) && clause.head.vars().filter(|other| other == var).count() == 1
        };
        clause.head.vars().filter(is_loose).count()
    };
    loose(clause) <= loose(original)
}

impl Judge<'_> {
    /// The theory with its results, unless it gets wrong or fails to finish any test that `rival`
    /// does not. So nothing that is right is ever traded away.
    pub fn assess(&self, clauses: Vec<Clause>, rival: Option<&Version>) -> Option<Version> {
        let program = self.program.with_theory(&clauses).ok()?;
        let length = clauses.iter().map(Clause::length).sum();
        let (mut standing, mut outcomes) = (Standing { length, ..Standing::default() }, Vec::new());
        let is_fault = |outcome| matches!(outcome, Outcome::Exhausted | Outcome::Error);
        for batch in self.tests.chunks(BATCH) {
            let scored = score(&program, self.bound, batch, self.cancel);
            for (test, outcome) in batch.iter().zip(scored.outcomes) {
                let is_wrong = |outcome| (outcome == Outcome::Proved) != test.positive;
                let before = rival.map_or(outcome, |rival| rival.outcomes[outcomes.len()]);
                if is_wrong(outcome) && !is_wrong(before) || is_fault(outcome) && !is_fault(before)
                {
                    return None;
                }
                let is_training = outcomes.len() < self.training;
                let count = if is_training { &mut standing.mistakes } else { &mut standing.lost };
                *count += usize::from(is_wrong(outcome));
                standing.faults += usize::from(is_fault(outcome));
                outcomes.push(outcome);
            }
        }
        (!self.cancel.is_requested()).then_some(Version { clauses, standing, outcomes })
    }

    /// The version without each clause that it can do without, trying the longest first.
    fn without_needless(&self, mut version: Version) -> Version {
        let mut doubted = version.clauses.clone();
        doubted.sort_by_key(|clause| std::cmp::Reverse(clause.length()));
        for clause in doubted {
            let mut clauses = version.clauses.clone();
            let Some(at) = clauses.iter().rposition(|it| *it == clause) else { continue };
            clauses.remove(at);
            version = self.assess(clauses, Some(&version)).unwrap_or(version);
        }
        version
    }

    /// Theories in which two clauses are merged, or one that may be generalised has lost a goal.
    fn generalisations(clauses: &[Clause], given: &[Clause]) -> Vec<Vec<Clause>> {
        let mut theories = Vec::new();
        let is_free = |clause: &Clause| {
            clauses.iter().all(|it| it.predicate() != clause.predicate() || guard_length(it) == 0)
        };
        for (at, clause) in clauses.iter().enumerate().filter(|(_, clause)| is_free(clause)) {
            let with = |general: Clause| {
                let mut clauses = clauses.to_vec();
                clauses[at] = general;
                clauses
            };
            for (other_at, other) in clauses.iter().enumerate().skip(at + 1) {
                if clauses.len() <= MOST_MERGED
                    && other.predicate() == clause.predicate()
                    && clause.body.len() * other.body.len() <= MOST_GOAL_PAIRS
                {
                    let merged = generalisation(clause, other);
                    let is_shorter = merged.length() < clause.length() + other.length();
                    if is_shorter && (binds_head(&merged, clause) || binds_head(&merged, other)) {
                        let mut theory = with(merged);
                        theory.remove(other_at);
                        theories.push(theory);
                    }
                }
            }
            // A learner has made its own clauses as general as it saw fit.
            if given.contains(clause) {
                let shorter = (0..clause.body.len()).map(|goal| without_goal(clause, goal));
                theories.extend(
                    shorter.filter(|it| binds_head(it, clause)).map(|it| with(it.renumbered())),
                );
            }
        }
        theories
    }

    /// Improves the version until no change helps. A goal is dropped from a clause only if that
    /// proves another positive or makes another clause needless: that no negative forbids it is
    /// too little to overrule whoever wrote it.
    pub fn shorten(&self, version: Version, given: &[Clause]) -> Version {
        let mut best = self.without_needless(version);
        let mut given = given.to_vec();
        while !self.cancel.is_requested() {
            let helps = |clauses: Vec<Clause>| {
                let version = self.without_needless(self.assess(clauses, Some(&best))?);
                let (new, old) = (version.standing, best.standing);
                let is_earned = version.clauses.len() < best.clauses.len()
                    || (new.lost, new.mistakes) < (old.lost, old.mistakes);
                (is_earned && new < old).then_some(version)
            };
            let theories = Self::generalisations(&best.clauses, &given);
            let Some(better) = theories.into_iter().find_map(helps) else { break };
            given.extend(better.clauses.iter().filter(|it| !best.clauses.contains(it)).cloned());
            best = better;
        }
        best
    }
}
