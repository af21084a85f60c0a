//! Ground terms as single words, for joins and caches outside the machine.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use ulearn_syntax::Term;

use super::{Cell, Nodes, Tag, fold_term};
use crate::Program;
use crate::arithmetic::as_float;
use crate::program::Base;

/// A ground term. Within one [`Values`], equal terms have equal values. The bits of a value, and
/// so the order of values, may depend on the order of interning: no result may depend on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) Cell);

impl Value {
    /// The value that no term has.
    pub const NONE: Value = Value(Cell::NONE);

    /// The word itself. Its low bits vary little, so mix it before using it as a hash.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0.0
    }

    /// If it is a number that fits in the word, the nearest float, and whether it is an integer.
    #[inline]
    pub fn small_number(self) -> Option<(f64, bool)> {
        as_float(self.0).map(|number| (number, self.0.is_int()))
    }

    /// Whether the term has arguments.
    #[inline]
    pub fn is_compound(self) -> bool {
        self.0.tag() == Tag::Ground
    }
}

/// An append-only interner of ground terms, valid for one program and all its overlays.
pub struct Values {
    base: Arc<Base>,
    /// The compound terms that no fact holds. Their cells are flagged.
    nodes: RwLock<Nodes>,
}

impl Values {
    /// An interner that agrees with the program's fact tables.
    pub fn new(program: &Program) -> Values {
        Values { base: Arc::clone(&program.base), nodes: RwLock::default() }
    }

    /// The value of a term, or nothing if it is not ground.
    #[inline]
    pub fn intern(&self, term: &Term) -> Option<Value> {
        match term {
            Term::Var(_) => None,
            Term::Compound(_) => {
                fold_term(term, |leaf| self.atomic(leaf), self.node_interner()).map(Value)
            }
            _ => Some(Value(self.atomic(term))),
        }
    }

    /// The term that has this value.
    pub fn term(&self, value: Value) -> Term {
        let late = (value.is_compound() && value.0.is_flagged()).then(|| self.late());
        self.base.ground_term(value.0, late.as_deref())
    }

    /// The memory held for compound terms that the program does not have.
    pub fn bytes(&self) -> usize {
        self.late().bytes()
    }

    pub(crate) fn atomic(&self, term: &Term) -> Cell {
        self.base.symbols.intern(term)
    }

    pub(crate) fn late(&self) -> RwLockReadGuard<'_, Nodes> {
        self.nodes.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Interns the nodes of one term. It takes the lock at the first that no fact holds, and keeps it.
    pub(crate) fn node_interner(&self) -> impl FnMut(&[Cell]) -> Cell {
        let mut guard = None;
        move |node| {
            self.base.nodes.find(node).unwrap_or_else(|| {
                let lock = || self.nodes.write().unwrap_or_else(PoisonError::into_inner);
                guard.get_or_insert_with(lock).intern(node).flagged()
            })
        }
    }
}
