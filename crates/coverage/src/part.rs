//! A part of a body, under a name free of variable names, and what is known of its cover.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;
use ulearn_resolver::{Query, Value};

use crate::call::Relation;
use crate::cover::{ExampleSet, Word};
use crate::threshold::Threshold;
use crate::worker::Worker;

/// Names a part within one [`crate::Session`]. Equal names mean equal covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PartId(pub(crate) u32);

/// How to count an example whose proof was exhausted or raised an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// As not covered, which is what the bound means.
    Uncovered,
    /// As covered, so that only finite failure rules an example out.
    Covered,
}

/// What fills one place of a literal inside a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Constant(Value),
    Column(u32),
    /// A variable local to the part, numbered in order of first appearance.
    Slot(u32),
}

/// A part is the parts that its last literal links, side by side, and then that literal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PartKey {
    pub linked: SmallVec<[PartId; 4]>,
    pub relation: Relation,
    pub operands: SmallVec<[Operand; 5]>,
}

/// One literal, ready for the join.
#[derive(Clone)]
pub(crate) struct Op {
    pub relation: Relation,
    pub call: u32,
    pub operands: SmallVec<[Operand; 5]>,
    /// Slots from this one up are unbound when the literal is called.
    pub first_free: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Failed = 1,
    Proved = 2,
    /// Exhausted, or ended by an error.
    Undecided = 3,
}

/// Verdicts on sixty-four examples.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdicts {
    pub known: u64,
    pub proved: u64,
    pub undecided: u64,
}

impl Verdicts {
    #[inline]
    pub fn add(&mut self, bit: u32, verdict: Verdict) {
        self.known |= 1 << bit;
        self.proved |= u64::from(verdict == Verdict::Proved) << bit;
        self.undecided |= u64::from(verdict == Verdict::Undecided) << bit;
    }

    #[inline]
    pub fn covered(self, doubt: Doubt) -> u64 {
        self.proved | if doubt == Doubt::Covered { self.undecided } else { 0 }
    }
}

/// [`Verdicts`] that threads share. `known` is written last and read first.
#[derive(Default)]
struct SharedVerdicts {
    known: AtomicU64,
    proved: AtomicU64,
}

pub(crate) struct Part {
    pub ops: Vec<Op>,
    pub slots: u32,
    pub threshold: Option<Box<Threshold>>,
    /// The whole part as one goal, for the resolver.
    pub query: OnceLock<Box<Query>>,
    /// For a part of one literal, the column of each slot. Empty if the example does not fix them.
    pub columns: OnceLock<Box<[u32]>>,
    /// Empty if the cache was full.
    by_example: Box<[SharedVerdicts]>,
    /// The undecided bits of each word, which few parts have.
    undecided: OnceLock<Box<[AtomicU64]>>,
    /// Nothing if groups would save little.
    by_group: Option<Grouped>,
}

/// Each example's group in a projection, and a verdict, or zero, for each group.
struct Grouped {
    group_of: Arc<[u32]>,
    verdicts: Box<[AtomicU8]>,
}

impl Part {
    /// What is known of the examples in `word`.
    #[inline]
    pub fn verdicts(&self, word: Word) -> Verdicts {
        let Some(shared) = self.by_example.get(word.index as usize) else {
            return Verdicts::default();
        };
        let known = shared.known.load(Ordering::Acquire) & word.bits;
        let proved = shared.proved.load(Ordering::Relaxed) & known;
        let undecided = self
            .undecided
            .get()
            .map_or(0, |words| words[word.index as usize].load(Ordering::Relaxed));
        Verdicts { known, proved, undecided: undecided & known }
    }

    /// How many examples of `set` are known to be proved, and how many have no verdict yet.
    #[inline]
    pub fn proved(&self, set: &ExampleSet) -> (usize, usize) {
        let (mut proved, mut known) = (0, 0);
        for word in set.words() {
            let Some(shared) = self.by_example.get(word.index as usize) else { break };
            let bits = shared.known.load(Ordering::Acquire) & word.bits;
            known += bits.count_ones() as usize;
            proved += (shared.proved.load(Ordering::Relaxed) & bits).count_ones() as usize;
        }
        (proved, set.len() - known)
    }

    /// How many more of `set` count as covered because they are undecided.
    #[inline]
    pub fn doubted(&self, set: &ExampleSet, doubt: Doubt) -> usize {
        if doubt == Doubt::Uncovered || self.undecided.get().is_none() {
            return 0;
        }
        set.words().iter().map(|&word| self.verdicts(word).undecided.count_ones() as usize).sum()
    }

    pub fn record(&self, index: u32, new: Verdicts) {
        if let Some(shared) = self.by_example.get(index as usize).filter(|_| new.known != 0) {
            if new.proved != 0 {
                shared.proved.fetch_or(new.proved, Ordering::Relaxed);
            }
            if new.undecided != 0 {
                let words = self
                    .undecided
                    .get_or_init(|| self.by_example.iter().map(|_| AtomicU64::new(0)).collect());
                words[index as usize].fetch_or(new.undecided, Ordering::Relaxed);
            }
            shared.known.fetch_or(new.known, Ordering::Release);
        }
    }

    /// The verdict on an example's group, which `prove` gives if no member has one yet.
    #[inline]
    pub fn for_group(&self, example: usize, prove: impl FnOnce() -> Verdict) -> Verdict {
        let Some(Grouped { group_of, verdicts }) = &self.by_group else { return prove() };
        let shared = &verdicts[group_of[example] as usize];
        match shared.load(Ordering::Relaxed) {
            1 => Verdict::Failed,
            2 => Verdict::Proved,
            3 => Verdict::Undecided,
            _ => {
                let verdict = prove();
                shared.store(verdict as u8, Ordering::Relaxed);
                verdict
            }
        }
    }
}

impl Worker<'_> {
    pub(crate) fn new_part(&self, key: &PartKey) -> Part {
        let (mut ops, mut slots) = (Vec::new(), 0);
        for linked in key.linked.iter().map(|part| &self.cache.parts[part.0]) {
            ops.reserve_exact(linked.ops.len() + 1);
            ops.extend(linked.ops.iter().map(|op| op.shifted(slots)));
            slots += linked.slots;
        }
        let free = key.operands.iter().map(|operand| match *operand {
            Operand::Slot(slot) if slot >= slots => Some(slot),
            _ => None,
        });
        let call = self.coverage.call(key.relation, free.clone());
        ops.reserve_exact(1);
        ops.push(Op {
            relation: key.relation,
            call,
            operands: key.operands.clone(),
            first_free: slots,
        });
        let slots = free.flatten().max().map_or(slots, |last| last + 1);

        let projection = self.projection(&self.basis(ops.iter().flat_map(|op| &op.operands)));
        let examples = self.coverage.examples.len();
        let projection = &self.cache.projections[projection];
        let groups = projection.firsts.len();
        let shortcuts = &self.coverage.shortcuts;
        let groups = if shortcuts.projection && groups <= examples / 2 { groups } else { 0 };
        let (words, groups) = match self.cache.bytes() < shortcuts.cache_bytes {
            true => (examples.div_ceil(64), groups),
            false => (0, 0),
        };
        let verdict_bytes = words * size_of::<SharedVerdicts>() + groups;
        self.cache.grow(verdict_bytes + ops.len() * size_of::<Op>() + 4 * size_of::<PartKey>());
        Part {
            threshold: Threshold::new(self.coverage, &ops),
            ops,
            slots,
            query: OnceLock::new(),
            undecided: OnceLock::new(),
            columns: OnceLock::new(),
            by_example: (0..words).map(|_| SharedVerdicts::default()).collect(),
            by_group: (groups > 0).then(|| Grouped {
                group_of: Arc::clone(&projection.group_of),
                verdicts: (0..groups).map(|_| AtomicU8::new(0)).collect(),
            }),
        }
    }
}

impl Op {
    fn shifted(&self, by: u32) -> Op {
        let operands = self.operands.iter().map(|&operand| match operand {
            Operand::Slot(slot) => Operand::Slot(slot + by),
            other => other,
        });
        Op { operands: operands.collect(), first_free: self.first_free + by, ..*self }
    }
}
