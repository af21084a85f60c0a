//! Operands and head instructions, run against one clause's slots.

use super::heap::Heap;
use crate::compile::{Block, Get, Known, New};
use crate::store::{Cell, Tag};

/// The heap, and the slots from the running clause's first. Holding the slice, rather than the
/// engine, lets its address and length stay in registers.
pub(super) struct Window<'e> {
    pub heap: &'e mut Heap,
    pub slots: &'e mut [Cell],
}

/// An operand that is not compound.
pub(super) trait Operand: Copy {
    /// What it puts at this address of a term under construction.
    fn placed(self, slots: &mut [Cell], address: usize) -> Cell;

    /// Unifies it with a term.
    fn matches(self, window: &mut Window, term: Cell) -> bool;
}

impl Operand for New {
    #[inline(always)]
    fn placed(self, slots: &mut [Cell], address: usize) -> Cell {
        slots[self.0 as usize] = Cell::reference(address);
        Cell::reference(address)
    }

    #[inline(always)]
    fn matches(self, window: &mut Window, term: Cell) -> bool {
        window.slots[self.0 as usize] = term;
        true
    }
}

impl Operand for Known {
    #[inline(always)]
    fn placed(self, slots: &mut [Cell], _: usize) -> Cell {
        slots[self.0 as usize]
    }

    #[inline(always)]
    fn matches(self, window: &mut Window, term: Cell) -> bool {
        window.heap.unify_or_defer(window.slots[self.0 as usize], term)
    }
}

impl Operand for Cell {
    #[inline(always)]
    fn placed(self, slots: &mut [Cell], address: usize) -> Cell {
        if self.is_plain_ref() {
            Known(self.address() as u32).placed(slots, address)
        } else if self.is_ref() {
            New(self.address() as u32).placed(slots, address)
        } else {
            self
        }
    }

    #[inline(always)]
    fn matches(self, window: &mut Window, term: Cell) -> bool {
        if self.is_plain_ref() {
            Known(self.address() as u32).matches(window, term)
        } else if self.is_ref() {
            New(self.address() as u32).matches(window, term)
        } else {
            window.heap.unify_atomic(term, self)
        }
    }
}

impl Window<'_> {
    /// Pushes the cells of terms under construction. Those that are compound point among them.
    #[inline(always)]
    fn push_all(&mut self, template: &[Cell]) {
        let origin = self.heap.cells.len();
        for &cell in template {
            self.push(if cell.is_compound() { cell.moved(origin) } else { cell });
        }
    }

    #[inline(always)]
    fn push(&mut self, operand: impl Operand) {
        let cell = operand.placed(self.slots, self.heap.cells.len());
        self.heap.cells.push(cell);
    }

    /// Builds a block's compound terms. Gives its operands, and where on the heap the terms start.
    #[inline(always)]
    pub fn build<'b>(&mut self, block: &'b Block) -> (&'b [Cell], usize) {
        let (operands, template) = block.cells.split_at(block.arity as usize);
        let origin = self.heap.cells.len();
        self.push_all(template);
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

    /// Puts a goal's arguments in `places`.
    #[inline(always)]
    pub fn put_arguments(&mut self, args: &Block, places: &mut [Cell]) {
        let (operands, origin) = self.build(args);
        for (place, &operand) in places.iter_mut().zip(operands) {
            *place = self.operand(operand, origin);
        }
    }

    /// Runs a head, but for the pairs of compound terms that it defers.
    #[inline(always)]
    pub fn match_head(&mut self, head: &[Get]) -> bool {
        for get in head {
            let matches = match *get {
                Get::NewList { slot, head, tail } => self.list(slot, head, tail),
                Get::NewTail { slot, head, tail } => self.list(slot, head, tail),
                Get::List { slot, head, tail } => self.list(slot, head, tail),
                Get::Atomic { slot, value } => {
                    self.heap.unify_atomic(self.slots[slot as usize], value)
                }
                Get::Same { slot, other } => {
                    self.heap.unify_or_defer(self.slots[slot as usize], self.slots[other as usize])
                }
                Get::Struct { slot, name, ref args } => self.structure(slot, name, args),
            };
            if !matches {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn list(&mut self, slot: u32, head: impl Operand, tail: impl Operand) -> bool {
        let term = self.heap.deref(self.slots[slot as usize]);
        if term.is(Tag::List) {
            let (rest, first) =
                (self.heap.cells[term.address() + 1], self.heap.cells[term.address()]);
            return head.matches(self, first) && tail.matches(self, rest);
        } else if term.is_ref() {
            self.heap.bind(term, Cell::list(self.heap.cells.len()));
            self.push(head);
            self.push(tail);
        }
        term.is_ref()
    }

    #[inline(always)]
    fn structure(&mut self, slot: u32, name: Cell, args: &[Cell]) -> bool {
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
            && (args.iter().enumerate())
                .all(|(at, arg)| arg.matches(self, self.heap.cells[term.address() + at]))
    }
}
