//! The compiled clauses of one predicate, and their indexes.

use std::sync::OnceLock;

use hashbrown::HashMap;
use smallvec::SmallVec;
use ulearn_syntax::{Clause, Term};

use super::body::compile_clause;
use super::{Code, Scope};
use crate::machine::Heap;
use crate::store::{Cell, Symbols, Tag};
use crate::system::Functor;

/// Up to this many clauses are told apart by bit sets rather than by hashing.
const FEW: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The most arguments that are looked at to choose among few clauses.
const MAX_SWITCHES: usize = 4;

pub(crate) struct Rules {
    pub functor: Functor,
    pub clauses: Box<[Code]>,
    pub index: Index,
}

pub(crate) enum Index {
    Few(Few),
    Many(Many),
}

pub(crate) struct Few {
    all: u32,
    switches: Box<[Switch]>,
}

/// The sets of clauses that each key of one argument allows.
struct Switch {
    position: u32,
    /// The clauses with a variable here, which are in every set.
    open: u32,
    /// The set for a list, which is the commonest key.
    list: u32,
    sets: SmallVec<[(Cell, u32); 2]>,
}

pub(crate) struct Many {
    all: Box<[u32]>,
    columns: Box<[Column]>,
}

struct Column {
    position: usize,
    keys: Box<[Cell]>,
    index: OnceLock<Option<ColumnIndex>>,
}

/// As a [`Switch`], with lists for sets.
struct ColumnIndex {
    open: SmallVec<[u32; 4]>,
    lists: HashMap<Cell, SmallVec<[u32; 4]>>,
}

fn key(term: &Term, symbols: &Symbols) -> Cell {
    match term {
        Term::Var(_) => Cell::ANY,
        Term::Compound(inner) => {
            Cell::functor_key(symbols.intern_name(inner.name()), inner.args().len())
        }
        _ => symbols.intern(term),
    }
}

impl Rules {
    pub fn new<'c>(
        functor: Functor,
        source: impl IntoIterator<Item = &'c Clause>,
        scope: Scope,
    ) -> Rules {
        let source: SmallVec<[&Clause; 8]> = source.into_iter().collect();
        let clauses = source.iter().map(|clause| compile_clause(functor, clause, scope)).collect();
        let keys =
            |position| source.iter().map(move |c| key(&c.head.args()[position], scope.symbols()));
        let telling = (0..functor.arity as usize).filter(|&position| {
            let mut keys = keys(position);
            keys.next().is_some_and(|first| keys.any(|key| key != first))
        });
        let index = if source.len() <= FEW.len() {
            let switches = telling.take(MAX_SWITCHES).map(|at| Switch::new(at, keys(at))).collect();
            Index::Few(Few { all: (1 << source.len()) - 1, switches })
        } else {
            let column = |position| Column {
                position,
                keys: keys(position).collect(),
                index: OnceLock::new(),
            };
            let all = (0..source.len() as u32).collect();
            Index::Many(Many { all, columns: telling.map(column).collect() })
        };
        Rules { functor, clauses, index }
    }

    /// The numbers of some clauses, among them all that match a call whose arguments have these keys.
    pub fn candidates(&self, key_of: impl Fn(usize) -> Cell) -> &[u32] {
        match &self.index {
            Index::Few(_) => &FEW[..self.clauses.len()],
            Index::Many(many) => many.candidates(key_of),
        }
    }
}

impl Switch {
    fn new(position: usize, keys: impl Iterator<Item = Cell>) -> Switch {
        let mut switch =
            Switch { position: position as u32, open: 0, list: 0, sets: SmallVec::new() };
        for (clause, key) in keys.enumerate() {
            match switch.sets.iter_mut().find(|set| set.0 == key) {
                Some(set) => set.1 |= 1 << clause,
                None if key == Cell::ANY => switch.open |= 1 << clause,
                None => switch.sets.push((key, 1 << clause)),
            }
        }
        Switch { list: switch.set(Cell::functor_key(Cell::CONS, 2)), ..switch }
    }

    #[inline(always)]
    fn set(&self, key: Cell) -> u32 {
        self.open | self.sets.iter().find(|set| set.0 == key).map_or(0, |set| set.1)
    }
}

impl Few {
    /// The set of clauses that might match a call with these arguments.
    #[inline(always)]
    pub fn candidates(&self, heap: &Heap, args: &[Cell]) -> u32 {
        let mut set = self.all;
        for switch in &self.switches {
            let term = heap.deref(args[switch.position as usize]);
            if !term.is_ref() {
                set &= if term.is(Tag::List) { switch.list } else { switch.set(heap.key(term)) };
                if set & set.wrapping_sub(1) == 0 {
                    break;
                }
            }
        }
        set
    }
}

impl Many {
    /// The shortest list that any one argument gives.
    #[inline(never)]
    pub fn candidates(&self, key_of: impl Fn(usize) -> Cell) -> &[u32] {
        let mut best = &*self.all;
        for column in &self.columns {
            let key = key_of(column.position);
            if key != Cell::ANY
                && let Some(index) = column.index.get_or_init(|| ColumnIndex::new(&column.keys))
            {
                let listed = index.lists.get(&key).unwrap_or(&index.open);
                if listed.len() < best.len() {
                    best = listed;
                }
                if best.len() <= 1 {
                    break;
                }
            }
        }
        best
    }
}

impl ColumnIndex {
    /// Gives up if clauses with a variable would make the lists far larger than the predicate.
    fn new(keys: &[Cell]) -> Option<ColumnIndex> {
        let mut index = ColumnIndex { open: SmallVec::new(), lists: HashMap::new() };
        for (clause, &key) in (0..).zip(keys) {
            if key == Cell::ANY {
                index.open.push(clause);
                index.lists.values_mut().for_each(|listed| listed.push(clause));
            } else {
                index.lists.entry(key).or_insert_with(|| index.open.clone()).push(clause);
            }
            if index.open.len() * index.lists.len() > 32 * keys.len() {
                return None;
            }
        }
        Some(index)
    }
}
