//! Unification and comparison.
//!
//! Both pay for terms as trees, with no discount for parts that are shared. So a count never
//! depends on how a term was built, and a cyclic or exponentially shared term exhausts the budget.

use std::cmp::Ordering;

use super::heap::Heap;
use super::{Engine, Halt, Solved};
use crate::store::{Cell, Tag};

impl Heap {
    #[inline(always)]
    pub fn unify_atomic(&mut self, term: Cell, atomic: Cell) -> bool {
        let term = self.deref(term);
        if term.is_ref() {
            self.bind(term, atomic);
            return true;
        }
        term == atomic
    }

    /// Unifies two terms, unless both are compound: those are left for [`Engine::unify_pairs`].
    #[inline(always)]
    pub fn unify_or_defer(&mut self, left: Cell, right: Cell) -> bool {
        let (left, right) = (self.deref(left), self.deref(right));
        if right.is_ref() {
            // Of two variables the younger is bound, so that the order of the older never changes.
            if !left.is_ref() || right > left {
                self.bind(right, left);
            } else if left != right {
                self.bind(left, right);
            }
        } else if left.is_ref() {
            self.bind(left, right);
        } else if left.is_compound() && right.is_compound() {
            self.pairs.push((left, right));
        } else {
            return left == right;
        }
        true
    }

    /// The same, for each pair of arguments of two terms with one functor. The leftmost pair that
    /// is deferred will be taken first.
    #[inline(always)]
    fn unify_arguments(&mut self, left: Cell, right: Cell) -> bool {
        let first = self.pairs.len();
        for at in 0..left.arity() {
            let (left, right) = (self.cells[left.address() + at], self.cells[right.address() + at]);
            if !self.unify_or_defer(left, right) {
                return false;
            }
        }
        if self.pairs.len() > first + 1 {
            self.pairs[first..].reverse();
        }
        true
    }
}

impl Engine<'_> {
    /// Unifies two terms, with no occurs check. After a failure the caller must backtrack.
    #[inline(always)]
    pub fn unify(&mut self, left: Cell, right: Cell) -> Solved {
        let agree = self.heap.unify_or_defer(left, right);
        if self.heap.pairs.is_empty() { Ok(agree) } else { self.unify_pairs() }
    }

    #[inline(always)]
    pub fn unify_atomic(&mut self, term: Cell, atomic: Cell) -> bool {
        self.heap.unify_atomic(term, atomic)
    }

    /// Unifies the deferred pairs, at one unit of work for each pair of arguments.
    #[inline(never)]
    pub(super) fn unify_pairs(&mut self) -> Solved {
        while let Some((left, right)) = self.heap.pairs.pop() {
            let agree = self.heap.same_functor(left, right) && {
                self.work(left.arity())?;
                self.heap.unify_arguments(left, right)
            };
            if !agree {
                self.heap.pairs.clear();
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether two terms unify. It binds nothing.
    pub fn can_unify(&mut self, left: Cell, right: Cell) -> Solved {
        let mark = self.heap.mark();
        let unified = self.unify(left, right)?;
        self.heap.restore(mark);
        Ok(unified)
    }

    /// The standard order of terms. Variables are ordered by age.
    pub fn compare(&mut self, mut left: Cell, mut right: Cell) -> Result<Ordering, Halt> {
        loop {
            (left, right) = (self.heap.deref(left), self.heap.deref(right));
            let order = if left.is_compound() && right.is_compound() {
                let names = self.compare_symbols(self.heap.name(left), self.heap.name(right))?;
                let order = left.arity().cmp(&right.arity()).then(names);
                if order.is_eq() {
                    self.work(left.arity())?;
                    let Heap { cells, pairs, .. } = &mut self.heap;
                    let pair = |at| (cells[left.address() + at], cells[right.address() + at]);
                    pairs.extend((0..left.arity()).rev().map(pair));
                }
                order
            } else {
                self.compare_symbols(left, right)?
            };
            match self.heap.pairs.pop() {
                Some(next) if order.is_eq() => (left, right) = next,
                _ => {
                    self.heap.pairs.clear();
                    return Ok(order);
                }
            }
        }
    }

    /// Compares two terms that are not both compound.
    #[inline]
    fn compare_symbols(&mut self, left: Cell, right: Cell) -> Result<Ordering, Halt> {
        Ok(match (left.tag(), right.tag()) {
            _ if left == right => Ordering::Equal,
            (Tag::Int, Tag::Int) => left.as_int().cmp(&right.as_int()),
            (Tag::Short, Tag::Short) => left.cmp(&right),
            (Tag::Ref, Tag::Ref) => {
                // A variant of the present call may have its variables in another order.
                self.note_side_effect();
                left.cmp(&right)
            }
            (Tag::Ref | Tag::Struct | Tag::List, _) | (_, Tag::Ref | Tag::Struct | Tag::List) => {
                left.kind().cmp(&right.kind())
            }
            _ => {
                let (left, right) = (self.atomic_term(left), self.atomic_term(right));
                self.work(super::convert::words(&left).min(super::convert::words(&right)))?;
                left.cmp(&right)
            }
        })
    }

    /// Visits the occurrences of variables in a term, from left to right, until `visit` says no.
    /// Tells whether it reached the end.
    pub fn all_vars(&mut self, term: Cell, mut visit: impl FnMut(Cell) -> bool) -> Solved {
        let mut pending: smallvec::SmallVec<[Cell; 16]> = smallvec::smallvec![term];
        while let Some(term) = pending.pop() {
            let term = self.heap.deref(term);
            if term.is_compound() {
                self.work(term.arity())?;
                self.ensure_room(pending.len() * size_of::<Cell>())?;
                pending.extend(self.heap.args(term).iter().rev().copied());
            } else if term.is_ref() && !visit(term) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The variables of a term, in order of first occurrence.
    pub fn term_vars(&mut self, term: Cell) -> Result<indexmap::IndexSet<Cell>, Halt> {
        let mut vars = indexmap::IndexSet::new();
        self.all_vars(term, |var| {
            vars.insert(var);
            true
        })?;
        Ok(vars)
    }
}
