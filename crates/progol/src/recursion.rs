//! Covering when clauses may call the predicates being learned.
//!
//! A recursive clause covers nothing until its base case is in the theory, and a base case may
//! look worthless until then. So seeds are taken smallest first whatever their order in the file,
//! several compete for each clause, those that failed are tried again once the theory has grown,
//! and clauses that recursion has made needless are dropped at the end.

use ulearn_coverage::ExampleSet;
use ulearn_coverage::saturation::Nature;
use ulearn_learner::{Event, cycles};
use ulearn_resolver::Program;
use ulearn_syntax::Clause;
use ulearn_task::Diagnostic;

use super::judge::Judge;
use super::run::Run;
use super::search::Found;

/// How many seeds compete for a clause: half are the smallest, and half are spread over the rest.
const RIVAL_SEEDS: usize = 12;
/// After this many seeds in a row have given nothing, the others are not tried.
const MOST_FRUITLESS_SEEDS: usize = 240;

impl Run<'_> {
    pub(super) fn cover_recursively(&mut self, judge: Judge) -> Result<(), Diagnostic> {
        loop {
            let before = self.rules.len();
            if !self.add_best_clause(judge)? && self.add_best_clause(judge.for_base_case())? {
                // On trial: it stays only if an acceptable clause can be built on it.
                if !self.add_best_clause(judge)? {
                    self.rules.truncate(before);
                    self.reassess()?;
                }
            }
            if self.rules.len() == before {
                return Ok(());
            }
            self.rules[before..].iter().for_each(|rule| self.announce(rule));
            let total = self.training.positives.len() as u64;
            let done = total - self.remaining.positives.len() as u64;
            self.control.observer.observe(&Event::Progress { done, total, unit: "positives" });
        }
    }

    /// The examples in an order that does not depend on the file's.
    fn smallest_first(&self, examples: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut examples: Vec<usize> = examples.collect();
        let atom = |example: usize| &self.coverage().examples()[example].atom;
        examples.sort_by_cached_key(|&example| (atom(example).size(), atom(example)));
        examples.dedup_by_key(|example| atom(*example));
        examples
    }

    /// What saturation takes to be true: the training positives, and the theory so far.
    pub(super) fn assumptions(&self) -> Result<Program, Diagnostic> {
        if !self.is_recursive {
            return Ok(self.coverage().program().clone());
        }
        let atoms = self.smallest_first(self.training.positives.iter()).into_iter();
        let facts = atoms
            .filter_map(|example| Clause::from_term(&self.coverage().examples()[example].atom));
        let facts = facts.filter(|fact| self.saturator.targets.contains(&fact.predicate()));
        self.overlay(&facts.chain(self.clauses().cloned()).collect::<Vec<_>>())
    }

    /// Adds the best clause of the first group of seeds to give one that helps the whole theory.
    fn add_best_clause(&mut self, judge: Judge) -> Result<bool, Diagnostic> {
        let mut seeds = self.smallest_first(self.remaining.positives.iter());
        let assumed = self.assumptions()?;
        for _ in 0..MOST_FRUITLESS_SEEDS / RIVAL_SEEDS {
            if seeds.is_empty() || self.control.cancel.is_requested() {
                break;
            }
            let mut rivals: Vec<usize> = seeds.drain(..seeds.len().min(RIVAL_SEEDS / 2)).collect();
            let spread = seeds.len().min(RIVAL_SEEDS / 2);
            let positions: Vec<usize> =
                (1..=spread).map(|step| step * seeds.len() / spread - 1).collect();
            rivals.extend(positions.iter().map(|&position| seeds[position]));
            seeds.retain(|seed| !rivals.contains(seed));

            let attempts = self.attempt_all(&assumed, &rivals, judge, &self.remaining)?;
            if let Some((_, rule)) = self.best_of(&rivals, attempts)
                && self.add_if_it_helps(rule)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A new clause can make older proofs run out of steps, which the search does not see.
    pub(super) fn add_if_it_helps(&mut self, rule: Found) -> Result<bool, Diagnostic> {
        let before = self.remaining.positives.len();
        self.add(rule)?;
        let helps = self.remaining.positives.len() < before || self.control.cancel.is_requested();
        if !helps {
            self.rules.pop();
            self.reassess()?;
        }
        Ok(helps)
    }

    /// Drops, costliest first, each clause without which the theory does as well, and each ground fact
    /// that proves nothing but itself.
    pub(super) fn drop_needless_clauses(&mut self) -> Result<(), Diagnostic> {
        let mut order: Vec<Clause> = self.rules.iter().map(|rule| rule.clause.clone()).collect();
        order.sort_by_key(|clause| std::cmp::Reverse(self.bias.prior.clause_cost(clause)));
        let mut proved = self.proved_by(&self.clauses().cloned().collect::<Vec<_>>())?;
        for clause in order {
            let without = self.proved_by(
                &self.clauses().filter(|other| **other != clause).cloned().collect::<Vec<_>>(),
            )?;
            let lost = proved.difference(&without).intersection(&self.training.positives);
            let is_itself = |example: usize| {
                clause.body.is_empty() && self.coverage().examples()[example].atom == clause.head
            };
            let admits_negatives =
                !without.difference(&proved).intersection(&self.training.negatives).is_empty();
            if self.control.cancel.is_requested() {
                return Ok(());
            } else if lost.iter().all(is_itself) && !admits_negatives {
                self.rules.retain(|rule| rule.clause != clause);
                proved = without;
            }
        }
        self.reassess()?;
        self.drop_clauses_for_cycles(&proved)
    }

    /// Drops each clause that only stands in for proofs which a cycle in the data makes loop. It
    /// fits those examples by accident, and tabling is the cure.
    fn drop_clauses_for_cycles(&mut self, proved: &ExampleSet) -> Result<(), Diagnostic> {
        let calls_back = |rule: &Found| self.nature(&rule.clause) == Nature::Recursive;
        if self.rules.len() < 3 || !self.rules.iter().any(calls_back) {
            return Ok(());
        }
        for at in (0..self.rules.len()).rev() {
            let others = self.clauses().filter(|other| **other != self.rules[at].clause);
            let without = self.proved_by(&cycles::guarded(&others.cloned().collect::<Vec<_>>()))?;
            let lost = proved.difference(&without).intersection(&self.training.positives);
            let admitted = without.difference(proved).intersection(&self.training.negatives);
            if lost.is_empty() && admitted.is_empty() && !self.control.cancel.is_requested() {
                self.rules.remove(at);
                self.needs_table = true;
            }
        }
        Ok(())
    }
}
