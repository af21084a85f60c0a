//! The clauses found so far, and what they say about those still to be found.

use hashbrown::HashMap;

use super::lane::Collector;
use crate::bits::{self, Bits};
use crate::bodies::{Draft, Literal};
use crate::search::UNBOUNDED;
use crate::{Pruning, Rule};

/// A clause, and the examples of the sample that it covers.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub form: usize,
    pub body: Vec<Literal>,
    pub length: usize,
    pub positives: Bits,
    pub negatives: Bits,
    /// Whether it is known to cover no negative at all, in the sample or out of it.
    pub verified: bool,
}

impl Found {
    pub fn new(form: usize, draft: &Draft, positives: &[u64], negatives: &[u64]) -> Found {
        let (body, length) = (draft.body().to_vec(), draft.length());
        let (positives, negatives) = (positives.into(), negatives.into());
        Found { form, body, length, positives, negatives, verified: false }
    }

    /// Roughly the memory that it takes, with an entry under its cover in a map.
    pub fn bytes(&self) -> usize {
        400 + 16 * (self.positives.len() + self.negatives.len())
    }

    /// The greatest length, up to `limit`, that is under that of all `clauses` that cover `positives`.
    #[inline]
    pub fn undercut<'a>(
        clauses: impl Iterator<Item = &'a Found>,
        positives: &[u64],
        limit: usize,
    ) -> usize {
        clauses.fold(limit, |limit, clause| {
            let beats = clause.length <= limit && bits::is_subset(positives, &clause.positives);
            if beats { clause.length - 1 } else { limit }
        })
    }
}

/// The terms on which one pass collects clauses.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// The number of positives in the sample.
    pub positives: usize,
    /// The length that a program must stay under.
    pub ceiling: usize,
    /// The longest clause of the language.
    pub longest: usize,
    /// The pool can stand in for every clause up to this length that a better program might use.
    pub complete: usize,
    /// Whether one clause may be replaced by several.
    pub unlimited: bool,
    pub pruning: Pruning,
}

/// How many branches one question about the pool may explore.
const BRANCHES: usize = 256;
/// How many covers have their limit remembered.
const REMEMBERED: usize = 1 << 20;

/// Collects the clauses that cover no negative and might be part of a shorter program.
///
/// New clauses join `holders` only each time their number doubles, and all limits are then worked out
/// afresh. So a limit does not depend on when it was first asked for.
#[derive(Clone)]
pub(super) struct Pool {
    pub found: Vec<Found>,
    /// How many of them there were at first, and how many are in `holders`.
    given: usize,
    indexed: usize,
    terms: Terms,
    all: Bits,
    /// For each positive, the clauses that cover it, shortest first.
    holders: Vec<Vec<(usize, usize)>>,
    /// Each cover's limit, and the number of clauses that it takes account of.
    limits: HashMap<Bits, (u32, u32)>,
}

impl Pool {
    pub fn new(found: Vec<Found>, terms: Terms) -> Pool {
        let all = bits::of(terms.positives, 0..terms.positives);
        let holders = vec![Vec::new(); terms.positives];
        let (given, limits) = (found.len(), HashMap::new());
        let mut pool = Pool { found, given, indexed: 0, terms, all, holders, limits };
        pool.index();
        pool
    }

    fn index(&mut self) {
        for (clause, Found { positives, length, .. }) in
            self.found.iter().enumerate().skip(self.indexed)
        {
            for example in bits::members(positives) {
                let holders = &mut self.holders[example];
                holders.insert(holders.partition_point(|held| held.0 < *length), (*length, clause));
            }
        }
        self.indexed = self.found.len();
        self.limits.clear();
    }

    /// The shortest clause for the hardest of `wanted`, and that example.
    fn hardest(&self, wanted: &[u64]) -> Option<(usize, usize)> {
        let shortest = |example: usize| self.holders[example].first().map_or(UNBOUNDED, |h| h.0);
        let hardest =
            bits::members(wanted).max_by_key(|&e| (shortest(e), !self.holders[e].len()))?;
        Some((shortest(hardest), hardest))
    }

    /// The fewest literals in which the pool covers `wanted`, or `enough` if that is less. It may be
    /// an overestimate if no `branches` are left afterwards.
    fn cost(
        &self,
        wanted: &[u64],
        mut enough: usize,
        several: bool,
        branches: &mut usize,
    ) -> usize {
        let Some((least, hardest)) = self.hardest(wanted) else { return 0 };
        let holders = &self.holders[hardest];
        let mut affordable = holders.iter().take_while(|held| held.0 < enough);
        if let Some(whole) =
            affordable.find(|held| bits::is_subset(wanted, &self.found[held.1].positives))
        {
            enough = whole.0;
        }
        let cheapest = bits::members(wanted).filter_map(|e| self.holders[e].first()).min();
        let second = cheapest.map_or(least, |held| held.0);
        for &(length, clause) in holders.iter().filter(|_| several) {
            if length + second >= enough || *branches == 0 {
                break;
            }
            *branches -= 1;
            let rest = bits::minus(wanted, &self.found[clause].positives);
            enough = length + self.cost(&rest, enough - length, true, branches);
        }
        enough
    }

    fn work_out_limit(&self, positives: &[u64]) -> usize {
        let Terms { ceiling, longest, complete, unlimited, pruning, .. } = self.terms;
        let mut limit = longest.min(ceiling.saturating_sub(1));
        if pruning.has(Rule::Remainder) && ceiling <= limit + complete + 1 {
            let (rest, mut branches) = (bits::minus(&self.all, positives), BRANCHES);
            let mut least = self.cost(&rest, complete + 1, true, &mut branches);
            if branches == 0 {
                least = self.hardest(&rest).map_or(0, |hardest| hardest.0.min(complete + 1));
            }
            limit = limit.min(ceiling.saturating_sub(1 + least));
        }
        if pruning.has(Rule::Dominance) {
            limit =
                self.cost(positives, limit + 1, unlimited, &mut BRANCHES.clone()).saturating_sub(1);
        }
        limit
    }
}

impl Collector for Pool {
    fn uses_dominance(&self) -> bool {
        self.terms.pruning.has(Rule::Dominance)
    }

    fn longest_useful(&mut self, positives: &[u64]) -> usize {
        let (limit, seen) = match self.limits.get_mut(positives) {
            Some(known) => known,
            None => {
                if self.limits.len() == REMEMBERED {
                    self.limits.clear();
                }
                let limit = (self.work_out_limit(positives) as u32, self.indexed as u32);
                self.limits.entry(positives.into()).or_insert(limit)
            }
        };
        if self.terms.pruning.has(Rule::Dominance) {
            let newer = self.found[*seen as usize..].iter();
            *limit = Found::undercut(newer, positives, *limit as usize) as u32;
        }
        *seen = self.found.len() as u32;
        *limit as usize
    }

    fn wants(&mut self, length: usize, positives: &[u64], _: &[u64]) -> bool {
        !bits::is_empty(positives) && length <= self.longest_useful(positives)
    }

    fn keep(&mut self, clause: Found) {
        self.found.push(clause);
        if (self.found.len() - self.given).is_power_of_two() {
            self.index();
        }
    }
}
