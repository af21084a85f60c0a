//! How often the folds agree on a clause.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Clause, Term};

use super::Validation;

/// The same for clauses that differ in the names of variables or the order of unlike literals.
fn key(clause: &Clause) -> Clause {
    let mut sorted = clause.clone();
    sorted.body.sort_by_cached_key(|literal| literal.substitute(|_| Term::var(0)));
    sorted.renumbered()
}

impl Validation {
    /// Each different clause with the number of folds that found it, commonest first.
    pub fn recurring_clauses(&self) -> Vec<(&Clause, usize)> {
        let mut found: IndexMap<Clause, (&Clause, IndexSet<u32>)> = IndexMap::new();
        for fold in &self.folds {
            for clause in &fold.learned.theory.clauses {
                found.entry(key(clause)).or_insert((clause, IndexSet::new())).1.insert(fold.number);
            }
        }
        let mut counted: Vec<_> =
            found.into_values().map(|(it, folds)| (it, folds.len())).collect();
        counted.sort_by_key(|&(_, count)| Reverse(count));
        counted
    }
}
