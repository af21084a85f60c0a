//! The heap of terms, and the trail of bindings to undo.

use super::engine::Mark;
use crate::store::{Cell, Tag};

#[derive(Default)]
pub(crate) struct Heap {
    pub cells: Vec<Cell>,
    /// The address of every variable bound, however young, so that any earlier state can be
    /// restored without a choice point.
    pub trail: Vec<u32>,
    /// Pairs of compound terms that are still to be unified or compared.
    pub pairs: Vec<(Cell, Cell)>,
}

/// The top of a term, for matching on.
pub(crate) enum View<'h> {
    Var,
    /// An atom or compound term. Its arguments are not dereferenced.
    Callable(Cell, &'h [Cell]),
    Other,
}

impl Heap {
    #[inline(always)]
    pub fn deref(&self, mut cell: Cell) -> Cell {
        while cell.is_ref() {
            let next = self.cells[cell.address()];
            if next == cell {
                break;
            }
            cell = next;
        }
        cell
    }

    #[inline(always)]
    pub fn new_var(&mut self) -> Cell {
        let var = Cell::reference(self.cells.len());
        self.cells.push(var);
        var
    }

    #[inline(always)]
    pub fn bind(&mut self, var: Cell, value: Cell) {
        self.cells[var.address()] = value;
        self.trail.push(var.address() as u32);
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark { heap: self.cells.len() as u32, trail: self.trail.len() as u32 }
    }

    #[inline(always)]
    pub fn unbind(&mut self, mark: Mark) {
        while self.trail.len() > mark.trail as usize {
            if let Some(address) = self.trail.pop() {
                self.cells[address as usize] = Cell::reference(address as usize);
            }
        }
    }

    #[inline(always)]
    pub fn restore(&mut self, mark: Mark) {
        self.unbind(mark);
        self.cells.truncate(mark.heap as usize);
    }

    /// The name of a compound term.
    #[inline(always)]
    pub fn name(&self, compound: Cell) -> Cell {
        if compound.tag() == Tag::List { Cell::CONS } else { self.cells[compound.address() - 1] }
    }

    #[inline(always)]
    pub fn args(&self, compound: Cell) -> &[Cell] {
        &self.cells[compound.address()..compound.address() + compound.arity()]
    }

    /// An argument of a compound term, counting from zero, dereferenced.
    #[inline(always)]
    pub fn arg(&self, compound: Cell, position: usize) -> Cell {
        self.deref(self.cells[compound.address() + position])
    }

    /// Whether two compound terms have the same name and arity.
    #[inline(always)]
    pub fn same_functor(&self, a: Cell, b: Cell) -> bool {
        a.0 as u32 == b.0 as u32 && (a.is(Tag::List) || self.name(a) == self.name(b))
    }

    /// The dereferenced arguments of a term, if it is `name/N`.
    #[inline]
    pub fn matching<const N: usize>(&self, term: Cell, name: Cell) -> Option<[Cell; N]> {
        (term.is_compound() && term.arity() == N && self.name(term) == name)
            .then(|| std::array::from_fn(|position| self.arg(term, position)))
    }

    #[inline]
    pub fn view(&self, term: Cell) -> View<'_> {
        match term.tag() {
            Tag::Ref => View::Var,
            Tag::Struct | Tag::List => View::Callable(self.name(term), self.args(term)),
            _ if term.is_atom() => View::Callable(term, &[]),
            _ => View::Other,
        }
    }

    /// What an index knows a dereferenced term by.
    #[inline(always)]
    pub fn key(&self, term: Cell) -> Cell {
        if term.is(Tag::List) {
            const { Cell::functor_key(Cell::CONS, 2) }
        } else if term.is_ref() {
            Cell::ANY
        } else if term.is(Tag::Struct) {
            Cell::functor_key(self.cells[term.address() - 1], term.arity())
        } else {
            term
        }
    }

    /// Starts a compound term, whose arguments must be pushed next.
    #[inline]
    pub fn open(&mut self, name: Cell, arity: usize) -> Cell {
        open_in(&mut self.cells, name, arity)
    }

    /// `name(args...)`, or the name itself if there are none.
    pub fn compound(&mut self, name: Cell, args: &[Cell]) -> Cell {
        if args.is_empty() {
            return name;
        }
        let term = self.open(name, args.len());
        self.cells.extend_from_slice(args);
        term
    }

    /// `[items...|tail]`.
    pub fn list(&mut self, items: impl IntoIterator<Item = Cell>, tail: Cell) -> Cell {
        let start = self.cells.len();
        for item in items {
            self.cells.extend([item, Cell::list(self.cells.len() + 2)]);
        }
        match self.cells[start..].last_mut() {
            Some(last) => *last = tail,
            None => return tail,
        }
        Cell::list(start)
    }
}

#[inline]
pub(super) fn open_in(cells: &mut Vec<Cell>, name: Cell, arity: usize) -> Cell {
    if name == Cell::CONS && arity == 2 {
        return Cell::list(cells.len());
    }
    cells.push(name);
    Cell::structure(cells.len(), arity)
}
