//! Clause heads.

use smallvec::SmallVec;
use ulearn_syntax::Term;

use super::terms::{Compiler, is_list_cell};
use super::{Get, Known, New};
use crate::store::Cell;

fn list(slot: u32, head: Cell, tail: Cell) -> Get {
    let is_new = |operand: Cell| operand.is_ref() && operand.is_flagged();
    let [first, rest] = [head, tail].map(|operand| operand.address() as u32);
    match (is_new(tail), is_new(head)) {
        (true, true) => Get::NewList { slot, head: New(first), tail: New(rest) },
        (true, _) if head.is_ref() => Get::NewTail { slot, head: Known(first), tail: New(rest) },
        _ => Get::List { slot, head, tail },
    }
}

impl Compiler<'_> {
    pub(super) fn head(&mut self, args: &[Term]) -> Box<[Get]> {
        let mut gets = Vec::new();
        let mut pending: SmallVec<[(u32, &Term); 8]> = SmallVec::new();
        // A variable that is a whole argument lives in that argument's slot, at no cost.
        for (slot, arg) in (0..).zip(args) {
            match *arg {
                Term::Var(var) => match self.slot_of(var) {
                    Some(other) => gets.push(Get::Same { slot, other }),
                    None => self.place(var, slot),
                },
                Term::Compound(_) => pending.push((slot, arg)),
                _ => gets.push(Get::Atomic { slot, value: self.operand(arg) }),
            }
        }
        pending.reverse();
        let mut spare: SmallVec<[u32; 8]> = SmallVec::new();
        while let Some((slot, term)) = pending.pop() {
            if slot as usize >= args.len() {
                spare.push(slot);
            }
            let first_child = pending.len();
            let mut operand = |arg| match arg {
                &Term::Compound(_) => {
                    let slot = spare.pop().unwrap_or_else(|| self.new_slot());
                    pending.push((slot, arg));
                    Cell::reference(slot as usize).flagged()
                }
                _ => self.operand(arg),
            };
            gets.push(match term.args() {
                [head, tail] if is_list_cell(term) => list(slot, operand(head), operand(tail)),
                inner => {
                    let args = inner.iter().map(operand).collect();
                    let name = self.symbols.intern_name(term.name().expect("it is compound"));
                    Get::Struct { slot, name, args }
                }
            });
            pending[first_child..].reverse();
        }
        gets.into()
    }
}
