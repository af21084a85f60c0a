//! The compiler's state: which slot each variable has, and the operands that follow from it.

use smallvec::SmallVec;
use ulearn_syntax::{Term, Var};

use super::{Block, Op, Scope};
use crate::store::{Cell, Symbols};

const NO_SLOT: u32 = u32::MAX;

pub(super) struct Compiler<'a> {
    pub scope: Scope<'a>,
    pub symbols: &'a Symbols,
    pub ops: Vec<Op>,
    pub slots: u32,
    /// Each variable's slot on the path being compiled.
    places: SmallVec<[u32; 16]>,
    /// The variables that have one, in order, so that leaving a branch can forget its own.
    placed: SmallVec<[Var; 16]>,
}

impl<'a> Compiler<'a> {
    pub fn new(scope: Scope<'a>, arity: usize) -> Self {
        let (ops, places, placed) =
            (Vec::new(), SmallVec::from_buf([NO_SLOT; 16]), SmallVec::new());
        Compiler { scope, symbols: scope.symbols(), ops, slots: arity as u32, places, placed }
    }

    pub fn new_slot(&mut self) -> u32 {
        self.slots += 1;
        self.slots - 1
    }

    pub fn slot_of(&self, var: Var) -> Option<u32> {
        self.places.get(var.index()).copied().filter(|&slot| slot != NO_SLOT)
    }

    pub fn place(&mut self, var: Var, slot: u32) {
        if self.places.len() <= var.index() {
            self.places.resize(var.index() + 1, NO_SLOT);
        }
        self.places[var.index()] = slot;
        self.placed.push(var);
    }

    /// Compiles a branch, whose new variables mean nothing after it.
    pub fn branch<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.placed.len();
        let result = compile(self);
        for var in self.placed.drain(before..) {
            self.places[var.index()] = NO_SLOT;
        }
        result
    }

    /// The operand of a variable or an atomic term.
    pub fn operand(&mut self, term: &Term) -> Cell {
        let Term::Var(var) = *term else { return self.symbols.intern(term) };
        if let Some(slot) = self.slot_of(var) {
            return Cell::reference(slot as usize);
        }
        let slot = self.new_slot();
        self.place(var, slot);
        Cell::reference(slot as usize).flagged()
    }

    /// The machine fills in the template from first cell to last, and then the operands, so that
    /// is the order in which first occurrences are flagged.
    pub fn block(&mut self, args: &[Term]) -> Block {
        if args.iter().all(|arg| arg.args().is_empty()) {
            let cells = args.iter().map(|arg| self.operand(arg)).collect();
            return Block { cells, arity: args.len() as u32 };
        }
        let mut layout = Layout::default();
        let pointers: SmallVec<[Cell; 8]> = args.iter().map(|arg| layout.reserve(arg)).collect();
        let mut cells = Vec::with_capacity(args.len() + layout.len);
        cells.resize(args.len(), Cell::NONE);
        let mut done = 0;
        while let Some(&term) = layout.queue.get(done) {
            if !is_list_cell(term) {
                cells.push(self.symbols.intern_name(term.name().expect("it is compound")));
            }
            for arg in term.args() {
                let pointer = layout.reserve(arg);
                cells.push(if pointer == Cell::NONE { self.operand(arg) } else { pointer });
            }
            done += 1;
        }
        for (at, (arg, pointer)) in args.iter().zip(pointers).enumerate() {
            cells[at] = if pointer == Cell::NONE { self.operand(arg) } else { pointer };
        }
        Block { cells: cells.into(), arity: args.len() as u32 }
    }
}

pub(super) fn is_list_cell(term: &Term) -> bool {
    matches!(term.parts(), Some(("[|]", [_, _])))
}

/// The compound terms of a template, breadth first.
#[derive(Default)]
struct Layout<'t> {
    queue: SmallVec<[&'t Term; 8]>,
    len: usize,
}

impl<'t> Layout<'t> {
    /// Where a compound term will be. Other terms give [`Cell::NONE`].
    fn reserve(&mut self, term: &'t Term) -> Cell {
        let pointer = match term.args().len() {
            0 => return Cell::NONE,
            _ if is_list_cell(term) => Cell::list(self.len),
            arity => Cell::structure(self.len + 1, arity),
        };
        self.len = pointer.address() + pointer.arity();
        self.queue.push(term);
        pointer
    }
}
