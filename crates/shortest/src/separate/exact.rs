//! The shortest program without calls that covers all positives and no negatives.
//!
//! The search sees only a sample. The shortest program for a sample is no longer than the shortest
//! for all the examples, so once it fits them all it is optimal. Until then, examples that it gets
//! wrong join the sample, and the passes start again.

use super::pool::{Found, Pool, Terms};
use super::{Heads, Sample, Separate, Tester, Tracks, cover, finish, offers};
use crate::search::{Search, UNBOUNDED};
use crate::{Rule, bits};

/// The size of the first sample.
const FIRST_POSITIVES: usize = 4;
const FIRST_NEGATIVES: usize = 32;
/// How many of the positives that a program misses are compared, to find the hardest.
const COMPARED: usize = 8;
/// A sample of more positives than this is for a long program, and grows by doubling.
const LARGE_SAMPLE: usize = 48;
/// The effort allowed for combining clauses that cannot yet cover everything.
const PARTIAL_EFFORT: u64 = 2_000;

pub(crate) struct Exact {
    heads: Heads,
    sample: Sample,
    /// The positives still to be covered: all but those that no clause of the language can.
    positives: Vec<usize>,
    hopeless: usize,
    found: Vec<Found>,
    tracks: Tracks,
    /// The best program that fits all the examples, logically.
    program: Option<Vec<Found>>,
    floor: usize,
    finished: bool,
}

impl Exact {
    pub fn new(search: &Search, positives: Vec<usize>) -> Exact {
        let first = |all: &[usize], count| {
            let count = if search.pruning.has(Rule::Sampling) { count } else { usize::MAX };
            all.iter().copied().take(count).collect()
        };
        let sample = Sample {
            positives: first(&positives, FIRST_POSITIVES),
            negatives: first(&search.data.negatives, FIRST_NEGATIVES),
        };
        Exact {
            heads: Heads::new(search),
            sample,
            positives,
            hopeless: 0,
            found: Vec::new(),
            tracks: Tracks::default(),
            program: None,
            floor: 0,
            finished: false,
        }
    }

    fn ceiling(&self, search: &Search) -> usize {
        let own =
            self.program.as_ref().map(|program| program.iter().map(|found| found.length).sum());
        own.unwrap_or(UNBOUNDED).min(search.ceiling())
    }

    /// The sample's positives that some known clause covers.
    fn coverable(&self) -> bits::Bits {
        let none = bits::empty(self.sample.positives.len());
        self.found.iter().fold(none, |all, clause| bits::or(&all, &clause.positives))
    }

    /// Adds examples to the sample until the known clauses have nothing better to offer on it than
    /// they have on all. Says whether they covered its positives to begin with.
    fn reconcile(&mut self, search: &mut Search) -> bool {
        let most = search.language.max_clauses.unwrap_or(usize::MAX);
        let mut was_whole = None;
        while !search.effort.is_over() {
            let (wanted, ceiling) = (self.coverable(), self.ceiling(search));
            let whole = bits::count(&wanted) == self.sample.positives.len();
            was_whole.get_or_insert(whole);
            if !whole && ceiling != UNBOUNDED {
                break;
            }
            let limit = search.effort.allow(if whole { u64::MAX } else { PARTIAL_EFFORT });
            let limits = (ceiling, most);
            let chosen = cover::cheapest(&offers(&self.found), &wanted, limits, &mut search.effort);
            search.effort.limit = limit;
            let Some(chosen) = chosen else { break };
            let wrong = self.counterexamples(search, &chosen);
            if !wrong.is_empty() {
                self.add_negatives(search, &wrong);
                continue;
            }
            let program: Vec<Found> = chosen.iter().map(|&at| self.found[at].clone()).collect();
            let mut missed = self.positives.clone();
            for clause in &program {
                let tester = Tester::new(search, clause);
                missed
                    .retain(|&example| !search.effort.is_over() && !tester.covers(search, example));
            }
            if search.effort.is_over() {
                break;
            }
            finish::propose(search, &program, missed.len() + self.hopeless);
            if missed.is_empty() {
                self.program = Some(program);
                break;
            }
            missed.retain(|example| !self.sample.positives.contains(example));
            if !self.add_positives(search, &missed) && !whole {
                break;
            }
        }
        was_whole.unwrap_or(false)
    }

    /// A few negatives for each of the chosen clauses that covers any.
    fn counterexamples(&mut self, search: &mut Search, chosen: &[usize]) -> Vec<usize> {
        let mut wrong = Vec::new();
        let each = 2 + self.sample.negatives.len() / 64;
        for &at in chosen.iter().filter(|&&at| !self.found[at].verified).collect::<Vec<_>>() {
            let (tester, before) = (Tester::new(search, &self.found[at]), wrong.len());
            for next in 0..search.data.negatives.len() {
                let example = search.data.negatives[next];
                if wrong.len() == before + each || search.effort.is_over() {
                    break;
                } else if tester.covers(search, example) {
                    wrong.push(example);
                }
            }
            self.found[at].verified = wrong.len() == before;
        }
        wrong.sort_unstable();
        wrong.dedup();
        wrong
    }

    fn add_negatives(&mut self, search: &mut Search, negatives: &[usize]) {
        self.found.retain(|clause| {
            clause.verified || {
                let tester = Tester::new(search, clause);
                !negatives.iter().any(|&example| tester.covers(search, example))
            }
        });
        search.effort.spend(self.found.len() as u64);
        self.sample.negatives.extend(negatives);
    }

    /// Adds those of `missed` that the fewest known clauses cover, and says whether each of them is
    /// covered by some.
    fn add_positives(&mut self, search: &mut Search, missed: &[usize]) -> bool {
        let known = self.sample.positives.len() + self.hopeless;
        let count = 1 + known / 32 + known.saturating_sub(LARGE_SAMPLE);
        let testers: Vec<Tester> =
            self.found.iter().map(|clause| Tester::new(search, clause)).collect();
        let holders = |&example: &usize| {
            let holders = (0..testers.len()).filter(|&at| testers[at].covers(search, example));
            (holders.collect::<Vec<usize>>(), example)
        };
        let mut compared: Vec<_> = missed.iter().take(COMPARED + count).map(holders).collect();
        search.effort.spend((testers.len() * compared.len()) as u64 / 4);
        compared.sort_by_key(|(holders, _)| holders.len());
        compared.truncate(count);
        for (holders, example) in &compared {
            let number = self.sample.positives.len();
            self.sample.positives.push(*example);
            self.found.iter_mut().for_each(|clause| clause.positives.resize(number / 64 + 1, 0));
            holders.iter().for_each(|&at| bits::insert(&mut self.found[at].positives, number));
        }
        compared.first().is_some_and(|(holders, _)| !holders.is_empty())
    }

    /// Gives up the first `count` positives of the sample, where no clause of the language covers them.
    fn abandon(&mut self, count: usize) -> bool {
        let coverable = self.coverable();
        let is_kept = |&number: &usize| number >= count || bits::contains(&coverable, number);
        let (kept, lost): (Vec<_>, Vec<_>) = (0..self.sample.positives.len()).partition(is_kept);
        let lost: Vec<usize> = lost.iter().map(|&number| self.sample.positives[number]).collect();
        self.positives.retain(|example| !lost.contains(example));
        self.hopeless += lost.len();
        self.sample.positives = kept.iter().map(|&number| self.sample.positives[number]).collect();
        for clause in &mut self.found {
            let covered =
                (0..kept.len()).filter(|&new| bits::contains(&clause.positives, kept[new]));
            clause.positives = bits::of(kept.len(), covered);
        }
        !lost.is_empty()
    }
}

impl Separate for Exact {
    fn advance(&mut self, search: &mut Search) {
        let (pass, spent) = (self.tracks.next(search), search.effort.spent);
        let (depth, is_narrow) = (pass.depth, pass.narrow.is_some());
        let terms = Terms {
            positives: self.sample.positives.len(),
            ceiling: self.ceiling(search),
            longest: search.language.vocabulary.longest(),
            complete: pass.complete,
            unlimited: search.language.max_clauses.is_none(),
            pruning: search.pruning,
        };
        let (mut pool, mut longer) = (Pool::new(std::mem::take(&mut self.found), terms), false);
        let limit = search.effort.allow(pass.effort);
        for form in 0..search.language.forms.len() {
            let work = (form, &self.sample, pass);
            longer |= self.heads.shared_pass(search, work, &mut pool, Pool::clone);
        }
        (self.found, search.effort.limit) = (pool.found, limit);
        if search.effort.is_over() {
            return;
        }
        self.tracks.record(pass, search.effort.spent - spent, longer);
        if !is_narrow && !longer && terms.ceiling == UNBOUNDED && self.abandon(terms.positives) {
            self.floor = UNBOUNDED;
        }
        let sizes = |sample: &Sample| (sample.positives.len(), sample.negatives.len());
        let before = sizes(&self.sample);
        let was_whole = self.reconcile(search);
        if search.effort.is_over() {
            return;
        }
        let has_grown = sizes(&self.sample) != before;
        // While the sample itself cannot be covered, more examples do not call for a fresh start.
        let restarts = has_grown && (was_whole || !longer && !is_narrow);
        if !is_narrow && !restarts {
            let reach = if longer { depth + 1 } else { UNBOUNDED };
            self.floor = self.floor.max(reach.min(self.ceiling(search)));
            self.finished = reach >= self.ceiling(search);
        }
        if has_grown {
            self.tracks.invalidate(restarts);
        }
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn floor(&self, _: &Search) -> usize {
        self.floor
    }

    fn polish(&mut self, search: &mut Search) {
        if let Some(program) = self.program.clone().filter(|_| self.hopeless == 0) {
            finish::polish(search, &mut self.heads, program, &self.positives, &self.sample);
        }
    }
}
