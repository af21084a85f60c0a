//! Ground compound terms, each stored once, so that equal terms have equal cells.

use hashbrown::HashTable;
use smallvec::SmallVec;
use ulearn_syntax::Term;

use super::{Cell, mix};

/// A set of nodes. A node is a name followed by the cells of its arguments.
#[derive(Default)]
pub(crate) struct Nodes {
    cells: Vec<Cell>,
    table: HashTable<Cell>,
}

fn hash(node: &[Cell]) -> u64 {
    node.iter().fold(0, |hash, cell| mix(hash, cell.0))
}

fn node_in(cells: &[Cell], cell: Cell) -> &[Cell] {
    &cells[cell.address()..=cell.address() + cell.arity()]
}

impl Nodes {
    #[inline]
    pub fn node(&self, cell: Cell) -> &[Cell] {
        node_in(&self.cells, cell)
    }

    pub fn find(&self, node: &[Cell]) -> Option<Cell> {
        self.table.find(hash(node), |&cell| self.node(cell) == node).copied()
    }

    pub fn intern(&mut self, node: &[Cell]) -> Cell {
        self.find(node).unwrap_or_else(|| {
            let cell = Cell::ground(self.cells.len(), node.len() - 1);
            self.cells.extend_from_slice(node);
            self.table.insert_unique(hash(node), cell, |&cell| hash(node_in(&self.cells, cell)));
            cell
        })
    }

    pub fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Cell>() + self.table.allocation_size()
    }
}

/// Reduces a term to a cell from the leaves up, or to nothing if it has a variable.
pub(crate) fn fold_term(
    term: &Term,
    mut atomic: impl FnMut(&Term) -> Cell,
    mut compound: impl FnMut(&[Cell]) -> Cell,
) -> Option<Cell> {
    let mut cells: SmallVec<[Cell; 32]> = SmallVec::new();
    let mut open: SmallVec<[(&[Term], usize); 16]> = SmallVec::new();
    let mut next = term;
    loop {
        match next {
            Term::Var(_) => return None,
            Term::Compound(inner) => {
                open.push((inner.args(), cells.len()));
                let name = inner.name();
                cells.push(
                    Cell::short(name.as_str()).unwrap_or_else(|| atomic(&Term::Atom(name.clone()))),
                );
            }
            _ => cells.push(atomic(next)),
        }
        next = loop {
            let Some(&(args, start)) = open.last() else { return cells.pop() };
            if let Some(arg) = args.get(cells.len() - start - 1) {
                break arg;
            }
            cells[start] = compound(&cells[start..]);
            cells.truncate(start + 1);
            open.pop();
        };
    }
}
