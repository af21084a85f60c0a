//! Copies of terms that outlive backtracking.

use super::heap::open_in;
use super::{Engine, Halt};
use crate::store::{Cell, Tag};

/// Terms in a block of cells that can be put anywhere on the heap. Copies are laid out the same
/// way every time, so two are equal just if their terms are variants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Packed {
    cells: Vec<Cell>,
    /// The place of each term.
    roots: smallvec::SmallVec<[u32; 4]>,
}

impl Packed {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.roots[..])
    }
}

impl Engine<'_> {
    pub fn pack(&mut self, term: Cell) -> Result<Packed, Halt> {
        let mut packed = Packed::default();
        self.pack_into(term, &mut packed)?;
        Ok(packed)
    }

    /// Adds a copy of a term, at one unit of work for each argument in it.
    pub fn pack_into(&mut self, term: Cell, packed: &mut Packed) -> Result<(), Halt> {
        let (mark, cells) = (self.heap.mark(), &mut packed.cells);
        let start = cells.len();
        packed.roots.push(start as u32);
        cells.push(term);
        let mut next = start;
        // Cells from `next` on still refer to the heap. A variable that has been copied is bound
        // for the while to a `Ground` cell with the address of its copy.
        while let Some(&cell) = cells.get(next) {
            let cell = self.heap.deref(cell);
            cells[next] = match cell.tag() {
                Tag::Ref => {
                    self.heap.bind(cell, Cell::ground(next, 0));
                    Cell::reference(next)
                }
                Tag::Ground => Cell::reference(cell.address()),
                Tag::Struct | Tag::List => {
                    self.work(cell.arity())?;
                    if cells.len() - start > 4096 {
                        // Twice, because the copy will be put back on the heap.
                        self.ensure_room(2 * (cells.len() - start) * size_of::<Cell>())?;
                    }
                    let copy = open_in(cells, self.heap.name(cell), cell.arity());
                    cells.extend_from_slice(self.heap.args(cell));
                    copy
                }
                _ => cell,
            };
            next += 1;
        }
        self.heap.unbind(mark);
        Ok(())
    }

    /// Puts the terms on the heap, with new variables.
    pub fn unpack_all<'a>(&mut self, packed: &'a Packed) -> impl Iterator<Item = Cell> + use<'a> {
        let origin = self.heap.cells.len();
        let moved = move |&cell: &Cell| {
            if cell.is_ref() || cell.is_compound() { cell.moved(origin) } else { cell }
        };
        self.heap.cells.extend(packed.cells.iter().map(moved));
        packed.roots.iter().map(move |&root| moved(&packed.cells[root as usize]))
    }

    /// Puts the one term of a block on the heap.
    pub fn unpack(&mut self, packed: &Packed) -> Cell {
        self.unpack_all(packed).next().expect("the block holds a term")
    }
}
