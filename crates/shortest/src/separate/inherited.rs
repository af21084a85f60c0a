//! What a body hands down to its extensions.

use smallvec::SmallVec;

use super::anchor::Anchor;
use crate::bodies::{Draft, Literal, VarSet, Vocabulary};
use crate::{Pruning, Rule};

#[derive(Clone)]
pub(super) struct Inherited<'a> {
    /// The greatest length at which they could be wanted.
    pub limit: usize,
    /// The new variables of each literal that has done nothing so far. One of each set must be used.
    pub idle: SmallVec<[VarSet; 4]>,
    /// Pairs of variables that are always equal: the later one, and the earlier.
    twins: SmallVec<[(u8, u8); 2]>,
    /// The bindings before the last literal that bound a variable, or the last that were held.
    pub anchor: Option<&'a Anchor<'a>>,
}

impl<'a> Inherited<'a> {
    pub fn new(limit: usize) -> Inherited<'a> {
        Inherited { limit, idle: SmallVec::new(), twins: SmallVec::new(), anchor: None }
    }

    /// What is handed on once `literal` has been added.
    #[inline]
    pub fn after(&self, literal: &Literal) -> Inherited<'a> {
        let idle = self.idle.iter().copied().filter(|vars| vars & literal.vars() == 0).collect();
        Inherited { idle, twins: SmallVec::from_slice(&self.twins), ..*self }
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        !self.idle.is_empty()
    }

    /// Whether the literal uses no later twin where the earlier would do.
    #[inline]
    pub fn allows(&self, literal: &Literal) -> bool {
        let vars = literal.vars();
        self.twins.iter().all(|&(late, early)| vars >> late & 1 <= vars >> early & 1)
    }

    /// Records the last literal's new variables that always equal older ones, and says whether to
    /// go on.
    ///
    /// Merging the two gives a clause with the same cover and no more literals. That clause is in
    /// the language unless they meet in one literal, or a third variable is left on its own.
    pub fn note_twins(
        &mut self,
        Vocabulary { shapes, limits }: &Vocabulary,
        pruning: Pruning,
        draft: &mut Draft,
        are_equal: impl Fn(usize, usize) -> bool,
    ) -> bool {
        let Some(&last) = draft.body().last() else { return true };
        draft.pop();
        let (old, open) = (draft.kinds().len(), draft.open());
        draft.push(last);
        if shapes[last.relation()].sensitive || !limits.singletons && last.vars() & open != 0 {
            return true;
        }
        let kinds = draft.kinds();
        for late in old..kinds.len() {
            let is_twin = |&early: &usize| {
                kinds[early] == kinds[late]
                    && (draft.bound() & !last.vars()) >> early & 1 != 0
                    && !self.twins.iter().any(|twin| twin.0 as usize == early)
                    && are_equal(early, late)
            };
            if let Some(early) = (0..old).find(is_twin) {
                if limits.repeats && limits.singletons {
                    return false;
                }
                self.twins.push((late as u8, early as u8));
                if pruning.has(Rule::Idle) {
                    self.idle.push(1 << late);
                }
            }
        }
        true
    }
}
