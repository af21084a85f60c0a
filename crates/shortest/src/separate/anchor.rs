//! What a body's bindings say about extensions that use only some of its variables.
//!
//! Literals that use only those variables cannot tell apart two rows that agree on them. So if every
//! row of a positive agrees there with some row of a negative, no such extension covers the one
//! without the other, however long it is.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::level::Sides;
use super::refine::{Collector, Refiner};
use crate::bodies::{Draft, VarSet};
use crate::{Rule, bits};

/// A prefix of the draft's body whose bindings are held.
pub(super) struct Anchor<'a> {
    sides: Sides<'a>,
    /// The number of literals in the prefix, and its variables.
    literals: usize,
    vars: VarSet,
    /// For each set of variables asked about, the greatest useful length of a clause that uses no
    /// others after the prefix.
    limits: RefCell<SmallVec<[(VarSet, usize); 4]>>,
    /// The next shorter prefix.
    earlier: Option<&'a Anchor<'a>>,
}

impl<'a> Anchor<'a> {
    pub fn new(draft: &Draft, sides: Sides<'a>, earlier: Option<&'a Anchor<'a>>) -> Anchor<'a> {
        let (literals, vars) = (draft.body().len(), draft.vars());
        Anchor { sides, literals, vars, limits: RefCell::default(), earlier }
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
        let mut limits = anchor.limits.borrow_mut();
        if let Some(known) = limits.iter().find(|known| known.0 == vars) {
            return known.1;
        }
        let ((rows, subset), negatives) = anchor.sides;
        let mut distinct = bits::empty(self.examples.0);
        rows.mark_unmatched(subset, negatives, vars, &mut distinct);
        self.effort.spend(1 + bits::count(negatives.1) as u64 / 64);
        let limit = self.limit(&distinct);
        limits.push((vars, limit));
        limit
    }
}
