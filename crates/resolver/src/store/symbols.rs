//! Numbers for the atomic terms that do not fit in a cell: long atoms, strings, big integers and
//! extreme floats.

use std::hash::BuildHasher;
use std::sync::{PoisonError, RwLock};

use hashbrown::{DefaultHashBuilder, HashTable};
use ulearn_syntax::{Atom, Predicate, Term};

use super::{Cell, Kind, mix};

/// The long atoms that the machine or the library's clauses mention, apart from the names of
/// predicates. They open every table, so their cells are constants.
const KNOWN: &[&str] = &[
    "aggregate_spec",
    "assertion_failed",
    "domain_error",
    "double_quotes",
    "existence_error",
    "float_overflow",
    "float_undefined",
    "float_zero_div",
    "infinite",
    "instantiation_error",
    "max_arity",
    "max_integer",
    "min_integer",
    "negative_integer",
    "occurs_check",
    "order_specifier",
    "permission_error",
    "positive_integer",
    "prefer_rationals",
    "random_float",
    "unique_key_pairs",
    "user_output",
    "variable",
];

/// The cell of an atom that is short or [`KNOWN`].
pub(crate) const fn atom(text: &str) -> Cell {
    if let Some(cell) = Cell::short(text) {
        return cell;
    }
    let mut number = 0;
    while !KNOWN[number].eq_ignore_ascii_case(text) {
        number += 1;
    }
    Cell::symbol(Kind::Atom, Tier::Loaded as u8, number)
}

/// Which table a symbol is in.
#[derive(Clone, Copy)]
pub(crate) enum Tier {
    /// The system's and the program's, read with no lock.
    Loaded,
    /// Those that theories, queries and values brought later.
    Late,
    /// Those that end with the proof that made them.
    Proof,
}

/// One table of symbols.
#[derive(Clone, Default)]
pub(crate) struct Pool {
    terms: Vec<Term>,
    /// Half of each term's hash, and its number.
    table: HashTable<(u32, u32)>,
}

fn spread(hash: u32) -> u64 {
    mix(0, hash.into())
}

fn cell_for(term: &Term, tier: Tier, number: usize) -> Cell {
    let kind = match term {
        Term::Atom(_) => Kind::Atom,
        Term::Float(_) => Kind::Float,
        Term::Int(_) | Term::Big(_) => Kind::Integer,
        _ => Kind::String,
    };
    Cell::symbol(kind, tier as u8, number)
}

impl Pool {
    pub fn find(&self, tier: Tier, hash: u32, term: &Term) -> Option<Cell> {
        let same = |&(other, number): &(u32, u32)| {
            other == hash
                && match (&self.terms[number as usize], term) {
                    (Term::Atom(a), Term::Atom(b)) => a == b,
                    (a, b) => a == b,
                }
        };
        let &(_, number) = self.table.find(spread(hash), same)?;
        Some(cell_for(term, tier, number as usize))
    }

    pub fn add(&mut self, tier: Tier, hash: u32, term: &Term) -> Cell {
        let number = self.terms.len();
        self.terms.push(term.clone());
        self.table.insert_unique(spread(hash), (hash, number as u32), |entry| spread(entry.0));
        cell_for(term, tier, number)
    }

    pub fn term(&self, cell: Cell) -> &Term {
        &self.terms[cell.address()]
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }
}

/// The symbols that a program shares with its overlays, queries and values.
pub(crate) struct Symbols {
    hasher: DefaultHashBuilder,
    loaded: Pool,
    late: RwLock<Pool>,
}

impl Symbols {
    /// A table of the known atoms alone.
    pub fn known() -> Symbols {
        let (loaded, late) = Default::default();
        let mut symbols = Symbols { hasher: DefaultHashBuilder::default(), loaded, late };
        for text in KNOWN {
            symbols.load(&Term::atom(text));
        }
        symbols
    }

    /// A new table in which the symbols loaded so far keep their cells.
    pub fn fork(&self) -> Symbols {
        Symbols {
            hasher: self.hasher.clone(),
            loaded: self.loaded.clone(),
            late: RwLock::default(),
        }
    }

    pub fn hash(&self, term: &Term) -> u32 {
        match term {
            Term::Atom(name) => self.hasher.hash_one(name.as_str()) as u32,
            _ => self.hasher.hash_one(term) as u32,
        }
    }

    /// The cell of an atomic term, while the program is being built.
    #[inline]
    pub fn load(&mut self, term: &Term) -> Cell {
        Cell::immediate(term).unwrap_or_else(|| {
            let hash = self.hash(term);
            let late = self.late.get_mut().unwrap_or_else(PoisonError::into_inner);
            let found = self.loaded.find(Tier::Loaded, hash, term);
            let found = found.or_else(|| late.find(Tier::Late, hash, term));
            found.unwrap_or_else(|| self.loaded.add(Tier::Loaded, hash, term))
        })
    }

    #[inline]
    pub fn load_name(&mut self, name: &Atom) -> Cell {
        Cell::short(name.as_str()).unwrap_or_else(|| self.load(&Term::Atom(name.clone())))
    }

    /// The cell of a symbol that has one.
    pub fn find_hashed(&self, hash: u32, term: &Term) -> Option<Cell> {
        self.loaded.find(Tier::Loaded, hash, term).or_else(|| {
            self.late.read().unwrap_or_else(PoisonError::into_inner).find(Tier::Late, hash, term)
        })
    }

    pub fn find_name(&self, name: &Atom) -> Option<Cell> {
        Cell::short(name.as_str()).or_else(|| {
            let term = Term::Atom(name.clone());
            self.find_hashed(self.hash(&term), &term)
        })
    }

    /// The cell of an atomic term, from any thread.
    #[inline]
    pub fn intern(&self, term: &Term) -> Cell {
        Cell::immediate(term).unwrap_or_else(|| self.intern_symbol(term))
    }

    #[inline]
    pub fn intern_name(&self, name: &Atom) -> Cell {
        Cell::short(name.as_str()).unwrap_or_else(|| self.intern_symbol(&Term::Atom(name.clone())))
    }

    fn intern_symbol(&self, term: &Term) -> Cell {
        let hash = self.hash(term);
        self.find_hashed(hash, term).unwrap_or_else(|| {
            let mut late = self.late.write().unwrap_or_else(PoisonError::into_inner);
            late.find(Tier::Late, hash, term).unwrap_or_else(|| late.add(Tier::Late, hash, term))
        })
    }

    /// The term of an atomic cell that does not belong to a proof.
    #[inline]
    pub fn term(&self, cell: Cell) -> Term {
        cell.to_immediate().unwrap_or_else(|| {
            if cell.tier() == Tier::Loaded as u8 {
                self.loaded.term(cell).clone()
            } else {
                self.late.read().unwrap_or_else(PoisonError::into_inner).term(cell).clone()
            }
        })
    }

    pub fn name(&self, cell: Cell) -> Atom {
        match self.term(cell) {
            Term::Atom(name) => name,
            other => unreachable!("{other:?} is used as a name"),
        }
    }

    pub fn predicate(&self, name: Cell, arity: usize) -> Predicate {
        Predicate { name: self.name(name), arity }
    }

    /// The symbols that were interned after loading.
    #[cfg(test)]
    pub fn late(&self) -> Vec<Term> {
        self.late.read().unwrap().terms.clone()
    }
}
