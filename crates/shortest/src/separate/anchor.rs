//! What a body's bindings say about extensions that use only some of its variables.
//!
//! Literals that use only those variables cannot tell apart two rows that agree on them. So if every
//! row of a positive agrees there with some row of a negative, no such extension covers the one
//! without the other, however long it is.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::lane::Collector;
use super::level::Sides;
use super::refine::Refiner;
use crate::bits::Bits;
use crate::bodies::{Draft, VarSet};
use crate::{Rule, bits};

/// A prefix of the draft's body whose bindings are held.
pub(super) struct Anchor<'a> {
    sides: Sides<'a>,
    /// The number of literals in the prefix, its length, and its variables.
    literals: usize,
    length: usize,
    vars: VarSet,
    /// For each set of variables asked about, the positives that a consistent clause can cover if it
    /// uses no others after the prefix.
    distinct: RefCell<SmallVec<[(VarSet, Bits); 2]>>,
    /// The next shorter prefix.
    earlier: Option<&'a Anchor<'a>>,
}

impl<'a> Anchor<'a> {
    pub fn new(draft: &Draft, sides: Sides<'a>, earlier: Option<&'a Anchor<'a>>) -> Anchor<'a> {
        let (literals, length, vars) = (draft.body().len(), draft.length(), draft.vars());
        Anchor { sides, literals, length, vars, distinct: RefCell::default(), earlier }
    }
}

impl<C: Collector> Refiner<'_, C> {
    /// Lowers `limit` to the greatest useful length of an extension of `draft`, whose last literal
    /// bound `fresh`.
    pub(super) fn confine(
        &mut self,
        draft: &Draft,
        fresh: VarSet,
        anchor: Option<&Anchor>,
        limit: &mut usize,
    ) {
        if self.noisy || !self.pruning.has(Rule::Indistinct) {
            return;
        }
        let reach = draft.within_reach(fresh, self.pruning.has(Rule::Symmetry));
        let anchors: SmallVec<[_; 8]> = std::iter::successors(anchor, |a| a.earlier).collect();
        // The shortest prefix has the fewest rows, and has most often been asked before.
        for anchor in anchors.into_iter().rev() {
            let later = draft.body()[anchor.literals..].iter();
            let used = later.fold(reach, |used, literal| used | literal.vars()) & anchor.vars;
            if used != anchor.vars && *limit > draft.length() {
                *limit = (*limit).min(self.limit_using(anchor, used));
            }
        }
    }

    fn limit_using(&mut self, anchor: &Anchor, vars: VarSet) -> usize {
        let mut known = anchor.distinct.borrow_mut();
        let at = known.iter().position(|known| known.0 == vars).unwrap_or_else(|| {
            let ((rows, subset), negatives) = anchor.sides;
            let mut distinct = bits::empty(self.examples.0);
            rows.mark_unmatched(subset, negatives, vars, &mut distinct);
            // Above the branches, whether this has been asked before depends on the thread.
            if anchor.length >= self.lane.split || self.lane.split == usize::MAX {
                self.effort.spend(1 + bits::count(negatives.1) as u64 / 64);
            }
            known.push((vars, distinct));
            known.len() - 1
        });
        self.limit(&known[at].1)
    }
}
