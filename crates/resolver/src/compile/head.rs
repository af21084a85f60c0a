//! Clause heads.

use smallvec::SmallVec;
use ulearn_syntax::Term;

use super::Get;
use super::terms::{Compiler, is_list_cell};
use crate::store::Cell;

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
                [head, tail] if is_list_cell(term) => {
                    Get::List { slot, head: operand(head), tail: operand(tail) }
                }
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
