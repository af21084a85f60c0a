//! Operands and head instructions, run against one clause's slots.

use super::heap::Heap;
use crate::compile::{Block, Get};
use crate::store::{Cell, Tag};

/// The heap, and the slots from the running clause's first. Holding the slice, rather than the
/// engine, lets its address and length stay in registers.
pub(super) struct Window<'e> {
    pub heap: &'e mut Heap,
    pub slots: &'e mut [Cell],
}

impl Window<'_> {
    /// Pushes the next cell of a term under construction.
    #[inline(always)]
    fn push(&mut self, operand: Cell) {
        let cell = if operand.is_plain_ref() {
            self.slots[operand.address()]
        } else if operand.is_ref() {
            let var = Cell::reference(self.heap.cells.len());
            self.slots[operand.address()] = var;
            var
        } else {
            operand
        };
        self.heap.cells.push(cell);
    }

    /// Builds a block's compound terms. Gives its operands, and where on the heap the terms start.
    #[inline(always)]
    pub fn build<'b>(&mut self, block: &'b Block) -> (&'b [Cell], usize) {
        let (operands, template) = block.cells.split_at(block.arity as usize);
        let origin = self.heap.cells.len();
        for &cell in template {
            self.push(if cell.is_compound() { cell.moved(origin) } else { cell });
        }
        (operands, origin)
    }

    #[inline(always)]
    pub fn operand(&mut self, operand: Cell, origin: usize) -> Cell {
        if operand.is_plain_ref() {
            self.slots[operand.address()]
        } else if operand.is_ref() {
            let var = self.heap.new_var();
            self.slots[operand.address()] = var;
            var
        } else if operand.is_compound() {
            operand.moved(origin)
        } else {
            operand
        }
    }

    /// Puts a goal's arguments in the slots from `first` on.
    #[inline(always)]
    pub fn put_arguments(&mut self, args: &Block, first: usize) {
        let (operands, origin) = self.build(args);
        for (at, &operand) in operands.iter().enumerate() {
            self.slots[first + at] = self.operand(operand, origin);
        }
    }

    /// Unifies a term with an operand that is not compound.
    #[inline(always)]
    pub fn match_operand(&mut self, operand: Cell, term: Cell) -> bool {
        if operand.is_plain_ref() {
            self.heap.unify_or_defer(self.slots[operand.address()], term)
        } else if operand.is_ref() {
            self.slots[operand.address()] = term;
            true
        } else {
            self.heap.unify_atomic(term, operand)
        }
    }

    #[inline(always)]
    pub fn get(&mut self, get: &Get) -> bool {
        match *get {
            Get::Atomic { slot, value } => self.heap.unify_atomic(self.slots[slot as usize], value),
            Get::Same { slot, other } => {
                self.heap.unify_or_defer(self.slots[slot as usize], self.slots[other as usize])
            }
            Get::List { slot, head, tail } => {
                let term = self.heap.deref(self.slots[slot as usize]);
                if term.is_ref() {
                    self.heap.bind(term, Cell::list(self.heap.cells.len()));
                    self.push(head);
                    self.push(tail);
                    return true;
                }
                term.is(Tag::List)
                    && self.match_operand(head, self.heap.cells[term.address()])
                    && self.match_operand(tail, self.heap.cells[term.address() + 1])
            }
            Get::Struct { slot, name, ref args } => {
                let term = self.heap.deref(self.slots[slot as usize]);
                if term.is_ref() {
                    self.heap.cells.push(name);
                    self.heap.bind(term, Cell::structure(self.heap.cells.len(), args.len()));
                    args.iter().for_each(|&arg| self.push(arg));
                    return true;
                }
                term.is(Tag::Struct)
                    && term.arity() == args.len()
                    && self.heap.cells[term.address() - 1] == name
                    && (args.iter().zip(term.address()..))
                        .all(|(&arg, address)| self.match_operand(arg, self.heap.cells[address]))
            }
        }
    }
}
