//! The compiled clauses of one predicate, and their indexes.

use std::sync::OnceLock;

use hashbrown::HashMap;
use smallvec::SmallVec;
use ulearn_syntax::{Clause, Term};

use super::body::compile_clause;
use super::{Code, Scope};
use crate::store::{Cell, Symbols};
use crate::system::Functor;

/// Up to this many clauses are scanned rather than hashed.
const FEW: [u32; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

pub(crate) struct Rules {
    pub functor: Functor,
    pub clauses: Box<[Code]>,
    /// The first two arguments in which some head has a symbol: those of [`Code::keys`].
    pub columns: [Option<u32>; 2],
    many: Option<Box<Many>>,
}

/// What a predicate with many clauses has besides.
struct Many {
    all: Box<[u32]>,
    columns: Box<[Column]>,
}

struct Column {
    position: usize,
    keys: Box<[Cell]>,
    index: OnceLock<Option<ColumnIndex>>,
}

struct ColumnIndex {
    by_key: HashMap<Cell, SmallVec<[u32; 4]>>,
    /// The clauses with a variable here, which are in every list.
    open: SmallVec<[u32; 4]>,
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
    pub fn new<'c, I>(functor: Functor, source: I, scope: Scope) -> Rules
    where
        I: IntoIterator<Item = &'c Clause, IntoIter: Clone>,
    {
        let source = source.into_iter();
        let mut clauses: Box<[Code]> =
            source.clone().map(|clause| compile_clause(functor, clause, scope)).collect();
        let column = |position: usize| source.clone().map(move |c| &c.head.args()[position]);
        let keys = |position| column(position).map(|arg| key(arg, scope.symbols()));
        let useful = (0..functor.arity as usize)
            .filter(|&position| column(position).any(|arg| !matches!(arg, Term::Var(_))));
        let mut columns = [None; 2];
        for (rank, position) in useful.clone().take(2).enumerate() {
            columns[rank] = Some(position as u32);
            clauses.iter_mut().zip(keys(position)).for_each(|(code, key)| code.keys[rank] = key);
        }
        let many = (clauses.len() > FEW.len()).then(|| {
            let column = |position| Column {
                position,
                keys: keys(position).collect(),
                index: OnceLock::new(),
            };
            let all = (0..clauses.len() as u32).collect();
            Box::new(Many { all, columns: useful.map(column).collect() })
        });
        Rules { functor, clauses, columns, many }
    }

    /// The clauses that might match a call, given the key of each of its arguments.
    #[inline(always)]
    pub fn candidates(&self, key_of: impl Fn(usize) -> Cell) -> &[u32] {
        match &self.many {
            None => &FEW[..self.clauses.len()],
            Some(many) => many.candidates(key_of),
        }
    }
}

impl Many {
    #[inline(never)]
    fn candidates(&self, key_of: impl Fn(usize) -> Cell) -> &[u32] {
        let mut best = &*self.all;
        for column in &self.columns {
            let key = key_of(column.position);
            if key != Cell::ANY
                && let Some(index) = column.index.get_or_init(|| ColumnIndex::new(&column.keys))
            {
                let listed = index.by_key.get(&key).unwrap_or(&index.open);
                if listed.len() < best.len() {
                    best = listed;
                }
                if best.len() <= FEW.len() {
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
        let mut index = ColumnIndex { by_key: HashMap::new(), open: SmallVec::new() };
        for (clause, &key) in (0..).zip(keys) {
            if key == Cell::ANY {
                index.open.push(clause);
                index.by_key.values_mut().for_each(|listed| listed.push(clause));
            } else {
                index.by_key.entry(key).or_insert_with(|| index.open.clone()).push(clause);
            }
            if index.open.len() * index.by_key.len() > 32 * keys.len() {
                return None;
            }
        }
        Some(index)
    }
}
