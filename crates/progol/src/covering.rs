//! Gathering clauses into a theory, seed by seed.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashSet;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use ulearn_coverage::{Cover, Doubt};
use ulearn_learner::Event;
use ulearn_resolver::{Machine, Program};
use ulearn_syntax::Clause;
use ulearn_task::{Diagnostic, EvalFn, Strategy};

use super::account::Account;
use super::judge::Judge;
use super::run::Run;
use super::search::{Found, Searched, UNWATCHED};

impl Run<'_> {
    /// Adds clauses until no seed gives one. Clauses that fail finitely on the negatives come
    /// first; only then are those tried that need the bound, or an error, to reject them.
    pub(super) fn cover(&mut self) -> Result<Account, Diagnostic> {
        for doubt in [Doubt::Covered, Doubt::Uncovered] {
            if doubt == Doubt::Uncovered && !self.has_doubts() {
                break;
            }
            let mut judge = self.judge;
            judge.doubt = doubt;
            match self.settings.strategy {
                _ if self.is_recursive => self.cover_recursively(judge)?,
                Strategy::InduceMax => self.cover_from_every_seed(judge)?,
                Strategy::Induce | Strategy::InduceCover => {
                    if let untried @ 1.. = self.cover_greedily(judge)? {
                        return Ok(self.account(untried));
                    }
                }
            }
        }
        self.adopt_near_misses()?;
        if self.is_recursive {
            self.drop_needless_clauses()?;
        }
        Ok(self.account(0))
    }

    /// Searches once more from the first uncovered positive, for the most precise clause. That
    /// spends `nodes` and `sweeps` elsewhere, so it may find an acceptable one after all.
    fn adopt_near_misses(&mut self) -> Result<(), Diagnostic> {
        while let Some(seed) = self.first_uncovered()
            && self.settings.evalfn != EvalFn::PosOnly
        {
            let judge = self.judge.for_nearest_miss();
            let nearest =
                self.attempt(&self.assumptions()?, seed, judge, &self.remaining, UNWATCHED)?;
            self.nearest_miss = nearest.best.map(|miss| (seed, miss));
            let Some((_, miss)) = &self.nearest_miss else { break };
            let (judge, cost) =
                (self.judge_of(&miss.clause), self.bias.prior.clause_cost(&miss.clause));
            if !judge.allows(miss.counts) || !self.open_negatives.is_empty() {
                break;
            }
            let machine = &mut Machine::new(self.control.cancel.clone());
            let clause = || (miss.clause.clone(), miss.inputs.clone());
            let Some(rule) = self.consider(machine, &judge, miss.counts, cost, None, clause)?
            else {
                break;
            };
            if !self.add_if_it_helps(rule.clone())? {
                break;
            }
            self.announce(&rule);
        }
        Ok(())
    }

    /// The first positive that is left, unless the run is cancelled.
    pub(super) fn first_uncovered(&self) -> Option<usize> {
        self.remaining.positives.iter().next().filter(|_| !self.control.cancel.is_requested())
    }

    /// The task's judge, for a clause with this one's head and the positives that are left.
    pub(super) fn judge_of(&self, clause: &Clause) -> Judge {
        let head =
            self.coverage().session().worker().start(&clause.head, &self.remaining).1.counts();
        self.judge.under_head(head, self.least_share(head))
    }

    /// Gives the number of seeds that were left untried.
    fn cover_greedily(&mut self, judge: Judge) -> Result<usize, Diagnostic> {
        let program = self.coverage().program();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.settings.seed);
        let mut seeds: Vec<usize> = self.remaining.positives.iter().collect();
        let total = self.training.positives.len() as u64;
        // Each seed counts as its full `nodes` of the setting `effort`.
        let affordable = |effort: u64| (effort / self.settings.nodes).max(1) as usize;
        let mut left = self.settings.effort.map_or(usize::MAX, affordable);
        while !seeds.is_empty() && left > 0 && !self.should_stop(seeds.len()) {
            let mut among = self.remaining.clone();
            // A seed that gave no clause is unlikely to be covered by another's, and not counting
            // it lets the later searches prune sooner.
            among.positives = seeds.iter().copied().collect();
            if self.settings.strategy == Strategy::InduceCover && !self.entangled {
                among.positives = self.training.positives.clone();
            }
            let attempts = match self.settings.samplesize {
                0 => self.attempt_patiently(&seeds[..left.min(seeds.len())], judge, &among)?,
                size => {
                    seeds.shuffle(&mut random);
                    self.attempt_all(program, &seeds[..size.min(seeds.len())], judge, &among)?
                }
            };
            left = left.saturating_sub(attempts.len());
            // A seed that gave a clause which was not chosen may be tried again.
            let tried: Vec<usize> = seeds.drain(..attempts.len()).collect();
            let hopeful = tried.iter().zip(&attempts).filter(|(_, attempt)| attempt.best.is_some());
            let mut hopeful: Vec<usize> = hopeful.map(|(&seed, _)| seed).collect();
            if let Some((chosen, rule)) = self.best_of(&tried, attempts) {
                hopeful.retain(|&seed| seed != tried[chosen]);
                self.announce(&rule);
                self.add(rule)?;
            }
            seeds.extend(hopeful);
            let is_left = self.remaining.positives.lookup();
            seeds.retain(|&seed| is_left(seed));
            let done = total - seeds.len() as u64;
            self.control.observer.observe(&Event::Progress { done, total, unit: "positives" });
        }
        Ok(seeds.len())
    }

    fn should_stop(&self, untried: usize) -> bool {
        self.control.cancel.is_requested() || self.patience.is_spent(&self.account(untried))
    }

    /// [`Run::attempt_until_success`], unless the failures use up the run's patience first.
    fn attempt_patiently(
        &self,
        seeds: &[usize],
        judge: Judge,
        among: &Cover,
    ) -> Result<Vec<Searched>, Diagnostic> {
        let mut attempts: Vec<Searched> = Vec::new();
        for some in seeds.chunks(self.patience.poor) {
            attempts.extend(self.attempt_until_success(some, judge, among)?);
            let succeeded = attempts.last().is_some_and(|attempt| attempt.best.is_some());
            if succeeded || self.should_stop(seeds.len() - attempts.len()) {
                break;
            }
        }
        Ok(attempts)
    }

    fn cover_from_every_seed(&mut self, judge: Judge) -> Result<(), Diagnostic> {
        let seeds: Vec<usize> = self.remaining.positives.iter().collect();
        let among = Cover { positives: self.training.positives.clone(), ..self.remaining.clone() };
        let mut seen: HashSet<_> = self.clauses().cloned().collect();
        let attempts = self.attempt_all(self.coverage().program(), &seeds, judge, &among)?;
        for (&seed, attempt) in seeds.iter().zip(attempts) {
            if let Some((_, rule)) = self
                .best_of(&[seed], vec![attempt])
                .filter(|(_, rule)| seen.insert(rule.clause.clone()))
            {
                self.announce(&rule);
                self.add(rule)?;
            }
        }
        Ok(())
    }

    pub(super) fn announce(&self, rule: &Found) {
        self.control.observer.observe(&Event::Clause { clause: &rule.clause, counts: rule.counts });
    }

    /// The first of the best clauses from these seeds, and which attempt found it.
    pub(super) fn best_of(
        &mut self,
        seeds: &[usize],
        attempts: Vec<Searched>,
    ) -> Option<(usize, Found)> {
        let mut best: Option<(usize, Found)> = None;
        for (number, attempt) in attempts.into_iter().enumerate() {
            self.fault = self.fault.take().or(attempt.fault);
            self.cut_short.extend(attempt.cut_short.then_some(seeds[number]));
            let found = attempt
                .best
                .filter(|found| best.as_ref().is_none_or(|(_, best)| found.merit > best.merit));
            best = found.map(|found| (number, found)).or(best);
        }
        best
    }

    pub(super) fn attempt_all(
        &self,
        assumed: &Program,
        seeds: &[usize],
        judge: Judge,
        among: &Cover,
    ) -> Result<Vec<Searched>, Diagnostic> {
        let attempt = |&seed: &usize| match self.control.cancel.is_requested() {
            true => Ok(Searched::default()),
            false => self.attempt(assumed, seed, judge, among, UNWATCHED),
        };
        let attempts: Vec<_> = seeds.par_iter().with_max_len(1).map(attempt).collect();
        attempts.into_iter().collect()
    }

    /// The attempts on `seeds`, in order, up to the first that finds a clause.
    ///
    /// A seed that gives nothing changes nothing, so spare threads look ahead. What they do past the
    /// first success is thrown away, though the covers that they found stay in the cache. Once a
    /// long search is sure to succeed, they stop looking ahead and share its batches instead.
    fn attempt_until_success(
        &self,
        seeds: &[usize],
        judge: Judge,
        among: &Cover,
    ) -> Result<Vec<Searched>, Diagnostic> {
        let (next, last) = (AtomicUsize::new(0), AtomicUsize::new(seeds.len() - 1));
        let results = Mutex::new(Vec::new());
        let work = |first: usize| {
            let mut number = first;
            while number <= last.load(Ordering::Relaxed) {
                let watch = |succeeds: bool| {
                    if succeeds {
                        last.fetch_min(number, Ordering::Relaxed);
                    }
                    match number > last.load(Ordering::Relaxed) {
                        true => ControlFlow::Break(()),
                        false => ControlFlow::Continue(()),
                    }
                };
                let result =
                    self.attempt(self.coverage().program(), seeds[number], judge, among, &watch);
                if !result.as_ref().is_ok_and(|attempt| attempt.best.is_none())
                    || self.control.cancel.is_requested()
                {
                    last.fetch_min(number, Ordering::Relaxed);
                }
                results.lock().expect("no panic can happen under this lock").push((number, result));
                number = next.fetch_add(1, Ordering::Relaxed);
            }
        };
        let first = next.fetch_add(1, Ordering::Relaxed);
        rayon::scope(|scope| {
            for _ in 1..rayon::current_num_threads() {
                scope.spawn(|_| work(next.fetch_add(1, Ordering::Relaxed)));
            }
            work(first);
        });
        let mut results = results.into_inner().expect("no panic can happen under this lock");
        results.sort_unstable_by_key(|(number, _)| *number);
        results.into_iter().take(last.into_inner() + 1).map(|(_, result)| result).collect()
    }
}
