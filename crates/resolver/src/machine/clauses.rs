//! Trying a predicate's clauses and facts in turn.

use smallvec::SmallVec;

use super::engine::Mark;
use super::{Alternative, Engine, Solved};
use crate::compile::{Code, Index, Rules};
use crate::cost::ALLOWANCE;
use crate::store::{Cell, Tag};
use crate::{FactTable, Value};

/// The most arguments by which a call looks up facts. Any others are checked row by row.
const MAX_KEY: usize = 8;

impl<'p> Engine<'p> {
    #[inline(always)]
    pub(super) fn call_rules(&mut self, rules: &'p Rules) -> Solved {
        let key_of = |position| self.heap.key(self.argument(position));
        match &rules.index {
            Index::Few(few) => match few.candidates(&self.heap, &self.slots[self.env..]) {
                0 => Ok(false),
                // With no other to try, whatever a failure leaves is undone by backtracking.
                set if set & (set - 1) == 0 => {
                    self.enter_clause(&rules.clauses[set.trailing_zeros() as usize])
                }
                set => self.try_few(rules, set),
            },
            Index::Many(many) => self.try_listed(rules, many.candidates(key_of)),
        }
    }

    /// Enters the first clause whose head and guard succeed, of those whose bits are set.
    #[inline(always)]
    pub(super) fn try_few(&mut self, rules: &'p Rules, mut rest: u32) -> Solved {
        let mark = self.heap.mark();
        while rest != 0 {
            let clause = &rules.clauses[rest.trailing_zeros() as usize];
            rest &= rest - 1;
            if self.try_clause(clause, mark)? {
                if rest != 0 && !clause.commits {
                    self.push_choice(Alternative::Few { rules, rest }, mark, rules.functor.arity);
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The same, for clauses listed by number.
    #[inline(never)]
    pub(super) fn try_listed(&mut self, rules: &'p Rules, mut listed: &'p [u32]) -> Solved {
        let mark = self.heap.mark();
        while let [first, rest @ ..] = listed {
            let clause = &rules.clauses[*first as usize];
            if self.try_clause(clause, mark)? {
                if !rest.is_empty() && !clause.commits {
                    self.push_choice(
                        Alternative::Listed { rules, rest },
                        mark,
                        rules.functor.arity,
                    );
                }
                return Ok(true);
            }
            self.poll()?;
            listed = rest;
        }
        Ok(false)
    }

    /// Runs a clause's head and guard. If they fail, it goes back to `mark`.
    #[inline(always)]
    fn try_clause(&mut self, clause: &'p Code, mark: Mark) -> Solved {
        let entered = self.enter_clause(clause)?;
        if !entered {
            self.heap.restore(mark);
        }
        Ok(entered)
    }

    #[inline(always)]
    fn enter_clause(&mut self, clause: &'p Code) -> Solved {
        let entered = self.match_head(clause)? && self.pass_guard(clause)?;
        if entered {
            self.cut = self.choices.len();
        }
        Ok(entered)
    }

    #[inline(always)]
    fn match_head(&mut self, clause: &Code) -> Solved {
        self.ensure_slots(self.env + clause.slots as usize);
        if !self.window().match_head(&clause.head) {
            self.heap.pairs.clear();
            return Ok(false);
        }
        if self.heap.pairs.is_empty() {
            return Ok(true);
        }
        // Only now is any work done that could cost steps, so a clause that an index would have
        // skipped has failed for free.
        self.renew_allowance();
        self.unify_pairs()
    }

    #[inline(always)]
    fn pass_guard(&mut self, clause: &'p Code) -> Solved {
        self.pc = &clause.body;
        self.charge(clause.cost)?;
        for test in &clause.guard {
            if !self.test(test)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Looks up the rows that agree with the call's ground arguments, and tries them.
    #[inline(never)]
    pub(super) fn call_facts(&mut self, table: &'p FactTable) -> Solved {
        let (mut mask, mut key, mut width) = (0u32, [Value::NONE; MAX_KEY], 0);
        for (column, &arg) in self.slots[self.env..][..table.arity().min(32)].iter().enumerate() {
            let mut term = self.heap.deref(arg);
            if term.is_compound() {
                let stored = || self.stored_form(term, &mut { ALLOWANCE as usize });
                match table.has_compounds_in(column).then(stored).flatten() {
                    Some(stored) => term = stored,
                    None => return Ok(false),
                }
            }
            if !term.is_ref() && width < MAX_KEY {
                (mask, key[width]) = (mask | 1 << column, Value(term));
                width += 1;
            }
        }
        let index = table.affordable_index(mask.into()).unwrap_or_else(|| {
            (mask, width) = (mask & mask.wrapping_neg(), width.min(1));
            table.index(mask.into())
        });
        self.try_rows(table, index.rows(&key[..width]), mask)
    }

    /// The cell by which facts hold a term, or a variable if it is not ground, or nothing if no
    /// fact can match it. No fact has more symbols than `room` at first, which limits the recursion.
    fn stored_form(&self, term: Cell, room: &mut usize) -> Option<Cell> {
        *room = room.checked_sub(1)?;
        if !term.is_compound() {
            return Some(term);
        }
        let mut node: SmallVec<[Cell; 8]> = SmallVec::from_slice(&[self.heap.name(term)]);
        for position in 0..term.arity() {
            let arg = self.stored_form(self.heap.arg(term, position), room)?;
            if arg.is_ref() {
                return Some(arg);
            }
            node.push(arg);
        }
        self.base.nodes.find(&node)
    }

    /// Matches the first of these rows that fits. The columns in `known` already agree.
    #[inline(always)]
    pub(super) fn try_rows(
        &mut self,
        table: &'p FactTable,
        mut rows: &'p [u32],
        known: u32,
    ) -> Solved {
        let mark = self.heap.mark();
        while let [first, rest @ ..] = rows {
            if self.match_row(table.row(*first), known) {
                self.charge(1)?;
                if !rest.is_empty() {
                    self.push_choice(
                        Alternative::Rows { table, rest, known },
                        mark,
                        table.arity() as u32,
                    );
                }
                self.proceed();
                return Ok(true);
            }
            self.heap.restore(mark);
            self.poll()?;
            rows = rest;
        }
        Ok(false)
    }

    #[inline(always)]
    fn match_row(&mut self, row: &[Value], mut known: u32) -> bool {
        for (value, slot) in row.iter().zip(self.env..) {
            if known & 1 == 0 && !self.unify_stored(self.slots[slot], value.0) {
                return false;
            }
            known >>= 1;
        }
        true
    }

    /// Unifies a term with an argument of a fact.
    #[inline(always)]
    fn unify_stored(&mut self, term: Cell, stored: Cell) -> bool {
        if stored.is(Tag::Ground) {
            self.unify_node(self.heap.deref(term), stored)
        } else {
            self.heap.unify_atomic(term, stored)
        }
    }

    /// Facts are small, which limits the recursion.
    fn unify_node(&mut self, term: Cell, stored: Cell) -> bool {
        if term.is_ref() {
            let copy = self.load_value(stored, None);
            self.heap.bind(term, copy);
            return true;
        }
        let node = self.base.nodes.node(stored);
        term.is_compound()
            && term.arity() == stored.arity()
            && self.heap.name(term) == node[0]
            && (node[1..].iter().zip(term.address()..))
                .all(|(&arg, address)| self.unify_stored(self.heap.cells[address], arg))
    }
}
