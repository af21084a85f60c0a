//! Terms into the machine and out of it.

use dashu_int::ops::{BitTest, UnsignedAbs};
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use ulearn_syntax::{Atom, Term};

use super::Engine;
use crate::store::{Cell, Nodes, Tag, Tier};

/// The most symbols in a term that leaves the machine.
const MAX_EXPORT: usize = 1 << 22;

/// The length of an atomic term in machine words, less one.
pub(crate) fn words(term: &Term) -> usize {
    match term {
        Term::Atom(name) => name.as_str().len() / 8,
        Term::Str(text) => text.len() / 8,
        Term::Big(big) => (&**big).unsigned_abs().bit_len() / 64,
        _ => 0,
    }
}

/// So many symbols are quicker to count one by one than with a table.
const SMALL_TERM: usize = 256;

impl Engine<'_> {
    /// The cell of an atomic term. A symbol that the program lacks lasts as long as the proof.
    #[inline]
    pub fn atomic(&mut self, term: &Term) -> Cell {
        Cell::immediate(term).unwrap_or_else(|| self.symbol(term))
    }

    #[inline]
    pub fn atom(&mut self, text: &str) -> Cell {
        Cell::short(text).unwrap_or_else(|| self.symbol(&Term::atom(text)))
    }

    /// The proof's own table comes first, as another thread may add the symbol to the shared one.
    fn symbol(&mut self, term: &Term) -> Cell {
        let hash = self.base.symbols.hash(term);
        let own = self.scratch.side.as_ref().filter(|side| !side.symbols.is_empty());
        let found = own.and_then(|side| side.symbols.find(Tier::Proof, hash, term));
        found.or_else(|| self.base.symbols.find_hashed(hash, term)).unwrap_or_else(|| {
            let side = self.side();
            side.bytes += 80 + 8 * words(term);
            side.symbols.add(Tier::Proof, hash, term)
        })
    }

    /// The term of an atomic cell.
    pub fn atomic_term(&self, cell: Cell) -> Term {
        match &self.scratch.side {
            Some(side) if cell.tag() == Tag::Symbol && cell.tier() == Tier::Proof as u8 => {
                side.symbols.term(cell).clone()
            }
            _ => self.base.symbols.term(cell),
        }
    }

    /// The text of an atom's cell.
    pub fn name(&self, cell: Cell) -> Atom {
        match self.atomic_term(cell) {
            Term::Atom(name) => name,
            other => unreachable!("{other:?} is used as a name"),
        }
    }

    /// Builds a term on the heap. `vars` holds its variables by number, or [`Cell::NONE`].
    pub fn import_with(&mut self, term: &Term, vars: &mut Vec<Cell>) -> Cell {
        let root = self.heap.new_var().address();
        let mut pending: SmallVec<[(&[Term], usize); 8]> = SmallVec::new();
        let mut next = Some((std::slice::from_ref(term), root));
        while let Some((terms, first)) = next.take().or_else(|| pending.pop()) {
            for (term, address) in terms.iter().zip(first..) {
                self.heap.cells[address] = match term {
                    Term::Var(var) => {
                        if vars.len() <= var.index() {
                            vars.resize(var.index() + 1, Cell::NONE);
                        }
                        if vars[var.index()] == Cell::NONE {
                            vars[var.index()] = Cell::reference(address);
                        }
                        vars[var.index()]
                    }
                    Term::Compound(inner) => {
                        let name = self.atom(inner.name().as_str());
                        let cell = self.heap.open(name, inner.args().len());
                        self.heap.cells.extend(inner.args().iter().map(|_| Cell::NONE));
                        if let Some(sibling) = next.replace((inner.args(), cell.address())) {
                            pending.push(sibling);
                        }
                        cell
                    }
                    _ => self.atomic(term),
                };
            }
        }
        self.heap.cells[root]
    }

    /// Builds a value on the heap.
    #[inline]
    pub(super) fn load_value(&mut self, value: Cell, late: Option<&Nodes>) -> Cell {
        let root = self.heap.cells.len();
        self.heap.cells.push(value);
        let mut next = root;
        while let Some(&cell) = self.heap.cells.get(next) {
            if cell.tag() == Tag::Ground {
                let node = self.base.node(cell, late);
                self.heap.cells[next] = self.heap.open(node[0], cell.arity());
                self.heap.cells.extend(node[1..].iter().copied());
            }
            next += 1;
        }
        self.heap.cells[root]
    }

    /// The number of symbols in a term, unless it is too large to export, as a cyclic term is.
    pub fn size(&self, root: Cell) -> Option<usize> {
        let (mut size, mut pending): (usize, SmallVec<[Cell; 16]>) = (1, smallvec![root]);
        while let Some(term) = pending.pop() {
            let term = self.heap.deref(term);
            if term.is_compound() {
                size += term.arity();
                if size > self.heap.cells.len() + SMALL_TERM {
                    return self.size_with_sharing(root);
                }
                pending.extend(self.heap.args(term).iter().rev().copied());
            }
        }
        (size <= MAX_EXPORT).then_some(size)
    }

    /// The size of a term that has more symbols than the heap has cells, so that parts must recur in
    /// it. Each part is visited once, since no steps are charged for showing an answer.
    #[cold]
    fn size_with_sharing(&self, root: Cell) -> Option<usize> {
        // A part has no size yet while its own arguments are being counted.
        let mut sizes: HashMap<Cell, Option<usize>> = HashMap::new();
        let mut pending = vec![(self.heap.deref(root), false)];
        while let Some((term, is_counted)) = pending.pop() {
            let args = self.heap.args(term).iter().map(|&arg| self.heap.deref(arg));
            if is_counted {
                let size = 1 + args
                    .map(|arg| sizes.get(&arg).copied().flatten().unwrap_or(1))
                    .sum::<usize>();
                sizes.insert(term, Some((size <= MAX_EXPORT).then_some(size)?));
            } else if let Some(known) = sizes.get(&term) {
                (*known)?;
            } else {
                sizes.insert(term, None);
                pending.push((term, true));
                pending.extend(args.filter(|arg| arg.is_compound()).map(|arg| (arg, false)));
            }
        }
        sizes[&self.heap.deref(root)]
    }

    /// Reduces a term from the leaves up. Gives nothing if `leaf` does, or if it is too large.
    pub fn fold<T>(
        &self,
        term: Cell,
        mut leaf: impl FnMut(Cell) -> Option<T>,
        mut node: impl FnMut(Cell, std::vec::Drain<T>) -> T,
    ) -> Option<T> {
        let mut next = self.heap.deref(term);
        if !next.is_compound() {
            return leaf(next);
        }
        self.size(next)?;
        let (mut done, mut open) = (Vec::new(), SmallVec::<[(Cell, usize); 8]>::new());
        loop {
            if next.is_compound() {
                open.push((next, done.len()));
            } else {
                done.push(leaf(next)?);
            }
            next = loop {
                let Some(&(term, start)) = open.last() else { return done.pop() };
                if done.len() - start < term.arity() {
                    break self.heap.arg(term, done.len() - start);
                }
                let whole = node(self.heap.name(term), done.drain(start..));
                done.push(whole);
                open.pop();
            };
        }
    }

    /// A heap term as a [`Term`], with each variable numbered by `number`.
    pub fn export_with(&self, term: Cell, mut number: impl FnMut(Cell) -> usize) -> Option<Term> {
        let leaf = |cell: Cell| {
            Some(if cell.is_ref() {
                Term::var(number(cell) as u32)
            } else {
                self.atomic_term(cell)
            })
        };
        self.fold(term, leaf, |name, args| Term::compound(self.name(name), args))
    }

    /// A heap term as a [`Term`], with its variables numbered from zero.
    pub fn export(&self, term: Cell) -> Option<Term> {
        let mut vars = indexmap::IndexSet::new();
        self.export_with(term, |var| vars.insert_full(var).0)
    }
}
