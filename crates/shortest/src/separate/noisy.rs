//! The program without calls that has the fewest literals and mistakes together.

use hashbrown::HashMap;

use super::lane::Collector;
use super::pool::Found;
use super::{Heads, Sample, Separate, Tracks, finish, offers, tradeoff};
use crate::bits::{self, Bits};
use crate::search::Search;
use crate::{Pruning, Rule};

/// The most bytes of clauses that are kept.
const MEMORY: usize = 256 << 20;

pub(crate) struct Noisy {
    heads: Heads,
    sample: Sample,
    found: Vec<Found>,
    /// The best program, and its cost.
    program: Vec<Found>,
    cost: usize,
    tracks: Tracks,
    finished: bool,
}

/// Collects the clauses that might pay for themselves in some better program.
struct Candidates<'a> {
    found: Vec<Found>,
    by_cover: HashMap<(Bits, Bits), usize>,
    program: &'a [Found],
    ceiling: usize,
    unlimited: bool,
    pruning: Pruning,
    overflow: bool,
}

impl Candidates<'_> {
    fn emptied(&self) -> Self {
        Candidates { found: Vec::new(), by_cover: HashMap::new(), ..*self }
    }

    /// What it costs to do without a clause that covers these examples: its positives are missed,
    /// or left to clauses of the best program, which may bring other negatives with them.
    fn replacement(&self, positives: &[u64], negatives: Option<&[u64]>) -> usize {
        let (mut left, mut cost): (Bits, _) = (positives.into(), 0);
        loop {
            let price = |clause: &Found| {
                let new = negatives.map(|paid| bits::count_minus(&clause.negatives, paid));
                clause.length + new.unwrap_or_else(|| bits::count(&clause.negatives))
            };
            let gain = |clause: &&Found| {
                bits::count_and(&left, &clause.positives).saturating_sub(price(clause))
            };
            match self.program.iter().max_by_key(gain).filter(|clause| gain(clause) > 0) {
                Some(clause) if cost == 0 || self.unlimited => {
                    cost += price(clause);
                    left = bits::minus(&left, &clause.positives);
                }
                _ => return cost + bits::count(&left),
            }
        }
    }
}

impl Collector for Candidates<'_> {
    const PRUNES: bool = false;
    const BRANCH_BYTES: usize = MEMORY / 32;

    fn overflow(&mut self) {
        self.overflow = true;
    }

    fn longest_useful(&mut self, positives: &[u64]) -> usize {
        let dominance = self.pruning.has(Rule::Dominance);
        let worth = if dominance { self.replacement(positives, None) } else { usize::MAX };
        worth.min(self.ceiling).saturating_sub(1)
    }

    fn wants(&mut self, length: usize, positives: &[u64], negatives: &[u64]) -> bool {
        let is_dominated = || length >= self.replacement(positives, Some(negatives));
        length + bits::count(negatives) < self.ceiling
            && !(self.pruning.has(Rule::Dominance) && is_dominated())
    }

    fn keep(&mut self, clause: Found) {
        let cover = (clause.positives.clone(), clause.negatives.clone());
        match self.by_cover.get(&cover) {
            Some(&known) if self.found[known].length <= clause.length => {}
            Some(&known) => self.found[known] = clause,
            None if self.found.len() * clause.bytes() > MEMORY => self.overflow(),
            None => {
                self.by_cover.insert(cover, self.found.len());
                self.found.push(clause);
            }
        }
    }
}

impl Noisy {
    pub fn new(search: &Search, positives: Vec<usize>, negatives: Vec<usize>) -> Noisy {
        Noisy {
            heads: Heads::new(search),
            cost: positives.len(),
            sample: Sample { positives, negatives },
            found: Vec::new(),
            program: Vec::new(),
            tracks: Tracks::default(),
            finished: false,
        }
    }

    fn combine(&mut self, search: &mut Search, exactly: bool) {
        let most = search.language.max_clauses.unwrap_or(usize::MAX);
        let offers = offers(&self.found);
        let examples = (self.sample.positives.len(), self.sample.negatives.len());
        let limits = (self.cost.min(search.ceiling()), most);
        let solve = if exactly { tradeoff::best } else { tradeoff::good };
        if let Some((chosen, cost)) = solve(&offers, examples, limits, &mut search.effort) {
            self.program = chosen.iter().map(|&at| self.found[at].clone()).collect();
            self.cost = cost;
            let length: usize = self.program.iter().map(|found| found.length).sum();
            finish::propose(search, &self.program, cost - length);
        }
    }
}

impl Separate for Noisy {
    fn advance(&mut self, search: &mut Search) {
        let pass = self.tracks.next(search);
        let (spent, known) = (search.effort.spent, self.found.len());
        let covers = self.found.iter().map(|f| (f.positives.clone(), f.negatives.clone()));
        let mut candidates = Candidates {
            by_cover: covers.zip(0..).collect(),
            found: std::mem::take(&mut self.found),
            program: &self.program,
            ceiling: self.cost.min(search.ceiling()),
            unlimited: search.language.max_clauses.is_none(),
            pruning: search.pruning,
            overflow: false,
        };
        let mut longer = false;
        let limit = search.effort.allow(pass.effort);
        for form in 0..search.language.forms.len() {
            let work = (form, &self.sample, pass);
            longer |= self.heads.shared_pass(search, work, &mut candidates, Candidates::emptied);
        }
        let Candidates { found, overflow, .. } = candidates;
        (self.found, search.effort.limit) = (found, limit);
        if overflow {
            search.doubts.insert("there were too many useful clauses to keep".into());
        }
        self.tracks.record(pass, search.effort.spent - spent, longer);
        let is_all = !longer && pass.narrow.is_none() && !search.effort.is_over();
        if self.found.len() > known || is_all {
            self.combine(search, false);
        }
        if is_all {
            self.combine(search, true);
        }
        self.finished = is_all && !search.effort.is_over();
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn floor(&self, search: &Search) -> usize {
        if self.finished { self.cost.min(search.ceiling()) } else { 0 }
    }

    fn polish(&mut self, _: &mut Search) {}
}
