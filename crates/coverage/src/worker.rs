//! One thread's way to covers: read what is known, and prove only what the question needs.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering;

use hashbrown::{HashMap, HashTable};
use ulearn_resolver::Machine;
use ulearn_syntax::Clause;

use crate::Counts;
use crate::cache::Cache;
use crate::call::Relation;
use crate::cover::{Cover, ExampleSet, Word};
use crate::engine::Coverage;
use crate::fingerprint::Fingerprint;
use crate::memo::Memo;
use crate::part::{Doubt, Part, PartId, Verdict, Verdicts};
use crate::plan::Plan;

/// A worker's private state. Nothing in it needs a lock.
pub(crate) struct Scratch {
    pub machine: Machine,
    pub memo: Memo,
    /// Copies of entries in the shared tables. Parts are found by a fingerprint of their literal.
    pub parts: HashTable<(Fingerprint, PartId)>,
    calls: HashMap<(Relation, u64), u32>,
    /// Whether joins should stop interning the terms that they build.
    pub values_are_full: bool,
    /// How much of the memo the cache has been told of.
    reported_bytes: usize,
}

/// A [`Scratch`] on loan from the cache.
pub(crate) struct Loan<'a> {
    scratch: Option<Box<Scratch>>,
    cache: &'a Cache,
}

impl Deref for Loan<'_> {
    type Target = Scratch;

    #[inline]
    fn deref(&self) -> &Scratch {
        self.scratch.as_ref().expect("held until dropped")
    }
}

impl DerefMut for Loan<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Scratch {
        self.scratch.as_mut().expect("held until dropped")
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if let (Some(mut scratch), Ok(mut idle)) = (self.scratch.take(), self.cache.idle.lock()) {
            let bytes = scratch.memo.bytes().max(scratch.reported_bytes);
            self.cache.grow(bytes - std::mem::replace(&mut scratch.reported_bytes, bytes));
            idle.push(scratch);
        }
    }
}

/// What a cover must be like to be of interest.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// At least this many positives.
    pub positives: usize,
    /// At most this many negatives.
    pub negatives: usize,
    /// How undecided negatives count. An undecided positive is never covered.
    pub doubt: Doubt,
}

/// Finds covers on one thread.
pub struct Worker<'a> {
    pub(crate) coverage: &'a Coverage<'a>,
    pub(crate) cache: &'a Cache,
    pub(crate) scratch: Loan<'a>,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(coverage: &'a Coverage<'a>, cache: &'a Cache) -> Self {
        let idle = cache.idle.lock().expect("no panic can happen under this lock").pop();
        let scratch = idle.unwrap_or_else(|| {
            Box::new(Scratch {
                machine: Machine::new(coverage.cancel.clone()),
                memo: Memo::default(),
                parts: HashTable::new(),
                calls: HashMap::new(),
                values_are_full: false,
                reported_bytes: 0,
            })
        });
        Worker { coverage, cache, scratch: Loan { scratch: Some(scratch), cache } }
    }

    /// The engine that this works for.
    pub fn coverage(&self) -> &'a Coverage<'a> {
        self.coverage
    }

    /// This thread's resolver, for proofs that the engine cannot help with.
    pub fn machine(&mut self) -> &mut Machine {
        &mut self.scratch.machine
    }

    /// How many examples of `among` the part covers, or nothing if that falls short of `demand`.
    #[inline]
    pub fn count(&mut self, part: PartId, among: &Cover, demand: Demand) -> Option<Counts> {
        let part = &self.cache.parts[part.0];
        let (positives, open_positives) = part.proved(&among.positives);
        if positives + open_positives < demand.positives {
            return None;
        }
        let (mut negatives, open_negatives) = part.proved(&among.negatives);
        negatives += part.doubted(&among.negatives, demand.doubt);
        if negatives > demand.negatives {
            return None;
        } else if open_positives + open_negatives == 0 {
            return Some(Counts { positives, negatives });
        }
        self.count_by_proving(part, among, demand)
    }

    /// Proves the open examples until the demand is met or missed. It stays with the negatives
    /// while they are covered and with the positives while they are not, since either run is
    /// heading for an early end.
    #[inline(never)]
    fn count_by_proving(&mut self, part: &Part, among: &Cover, demand: Demand) -> Option<Counts> {
        self.keep_within_memory();
        if part.threshold.is_some() {
            let words = among.positives.words().iter().chain(among.negatives.words());
            let open = words.filter(|&&word| part.verdicts(word).known != word.bits);
            open.for_each(|word| _ = self.compare(part, word.index));
        }
        let mut positives = Sweep::new(part, &among.positives, Doubt::Uncovered);
        let mut negatives = Sweep::new(part, &among.negatives, demand.doubt);
        let negatives_can_end_it = demand.negatives < among.negatives.len();
        let plan = &mut Plan::default();
        let mut on_negatives = negatives_can_end_it;
        loop {
            if positives.covered + positives.open < demand.positives
                || negatives.covered > demand.negatives
            {
                return None;
            }
            on_negatives = match (positives.open, negatives.open) {
                (0, 0) => break,
                (0, _) => negatives.advance(self, plan),
                (_, 1..) if on_negatives && negatives_can_end_it => negatives.advance(self, plan),
                _ => positives.advance(self, plan),
            };
        }
        Some(Counts { positives: positives.covered, negatives: negatives.covered })
    }

    /// The examples of `among` that the part covers.
    pub fn narrow(&mut self, part: PartId, among: &Cover, doubt: Doubt) -> Cover {
        let mut cover = Cover::default();
        self.narrow_into(part, among, doubt, &mut cover);
        cover
    }

    /// As [`Worker::narrow`], reusing the memory of `cover`.
    #[inline]
    pub fn narrow_into(&mut self, part: PartId, among: &Cover, doubt: Doubt, cover: &mut Cover) {
        let part = &self.cache.parts[part.0];
        let mut plan = None;
        let mut covered = |word: Word, doubt| {
            let known = part.verdicts(word);
            match word.bits & !known.known {
                0 => known.covered(doubt),
                bits => {
                    known.covered(doubt)
                        | self
                            .decide(
                                part,
                                plan.get_or_insert_with(Box::<Plan>::default),
                                Word { bits, ..word },
                            )
                            .covered(doubt)
                }
            }
        };
        cover.positives.set_narrowed(&among.positives, |word| covered(word, Doubt::Uncovered));
        cover.negatives.set_narrowed(&among.negatives, |word| covered(word, doubt));
    }

    #[inline(never)]
    fn decide(&mut self, part: &Part, plan: &mut Plan<'a>, open: Word) -> Verdicts {
        self.keep_within_memory();
        let mut new = self.compare(part, open.index);
        for bit in crate::ones(open.bits & !new.known).map(|bit| bit as u32) {
            new.add(bit, self.verdict(part, plan, open.index, bit));
        }
        part.record(open.index, new);
        new
    }

    /// The examples of `among` that a clause covers. Its body must have no cut.
    pub fn cover(&mut self, clause: &Clause, among: &Cover, doubt: Doubt) -> Cover {
        self.keep_within_memory();
        let (mut body, mut cover) = self.start(&clause.head, among);
        for literal in clause.body.iter().map(|goal| self.coverage.literal(goal)) {
            let part = self.part(&body, &literal);
            cover = self.narrow(part, &cover, doubt);
            self.push(&mut body, &literal, part);
        }
        cover
    }

    #[inline]
    fn verdict(&mut self, part: &Part, plan: &mut Plan<'a>, word: u32, bit: u32) -> Verdict {
        if self.coverage.cancel.is_requested() {
            return Verdict::Failed;
        }
        let example = word as usize * 64 + bit as usize;
        part.for_group(example, || {
            self.prepare(part, plan);
            let verdict = self.prove(part, plan, example);
            if verdict == Verdict::Undecided {
                self.coverage.undecided.store(true, Ordering::Relaxed);
            }
            verdict
        })
    }

    /// Must not be called during a join, which holds positions in the memo.
    fn keep_within_memory(&mut self) {
        let limit = self.coverage.shortcuts.cache_bytes;
        if self.scratch.memo.bytes() > limit / self.coverage.memo_share {
            self.scratch.memo = Memo::default();
            self.scratch.values_are_full = self.coverage.values.bytes() > limit;
        }
    }

    /// The call in which each free place has a variable of its own.
    pub(crate) fn call_with(
        &mut self,
        relation: Relation,
        free: impl ExactSizeIterator<Item = Option<usize>> + Clone,
    ) -> u32 {
        let coverage = self.coverage;
        if free.len() > u64::BITS as usize {
            return coverage.call(relation, free);
        }
        let mask = free.clone().flatten().map(|place| 1 << place).sum();
        *self.scratch.calls.entry((relation, mask)).or_insert_with(|| coverage.call(relation, free))
    }
}

/// A pass over the examples of a set on which a part has no verdict yet.
struct Sweep<'s> {
    part: &'s Part,
    doubt: Doubt,
    /// The open examples, last word first.
    pending: Vec<Word>,
    /// Verdicts on the word in hand, which the part has not been given yet.
    fresh: Verdicts,
    covered: usize,
    open: usize,
}

impl<'s> Sweep<'s> {
    fn new(part: &'s Part, set: &ExampleSet, doubt: Doubt) -> Self {
        let (mut pending, mut covered, mut open) = (Vec::with_capacity(set.words().len()), 0, 0);
        for &word in set.words().iter().rev() {
            let verdicts = part.verdicts(word);
            covered += verdicts.covered(doubt).count_ones() as usize;
            let bits = word.bits & !verdicts.known;
            if bits != 0 {
                open += bits.count_ones() as usize;
                pending.push(Word { bits, ..word });
            }
        }
        Sweep { part, doubt, pending, fresh: Verdicts::default(), covered, open }
    }

    /// Decides one open example, and says whether it is covered.
    #[inline]
    fn advance<'a>(&mut self, worker: &mut Worker<'a>, plan: &mut Plan<'a>) -> bool {
        let word = self.pending.last_mut().expect("an example is open");
        let bit = word.bits.trailing_zeros();
        word.bits &= word.bits - 1;
        self.fresh.add(bit, worker.verdict(self.part, plan, word.index, bit));
        let covered = self.fresh.covered(self.doubt) >> bit & 1 == 1;
        if word.bits == 0 {
            self.part.record(word.index, std::mem::take(&mut self.fresh));
            self.pending.pop();
            worker.keep_within_memory();
        }
        self.open -= 1;
        self.covered += usize::from(covered);
        covered
    }
}

impl Drop for Sweep<'_> {
    fn drop(&mut self) {
        if let Some(word) = self.pending.last() {
            self.part.record(word.index, self.fresh);
        }
    }
}
