//! How often the folds agree on a clause.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Clause, Term};

use super::Validation;

/// The same for clauses that differ in the names of variables or the order of unlike literals.
fn key(clause: &Clause) -> Clause {
    let mut sorted = clause.clone();
    sorted.body.sort_by_cached_key(|literal| literal.substitute(|_| Term::var(0)));
    sorted.renumbered()
}

/// A clause that one or more folds found.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Recurring {
    /// The clause, as the first of them has it.
    pub clause: crate::Clause,
    /// The number of folds.
    pub folds: usize,
    /// In a scorecard, the range of a condition's points or of the threshold, and which it is.
    pub range: Option<(&'static str, RangeInclusive<i64>)>,
}

impl Validation {
    /// Each different clause, commonest first.
    pub fn recurring_clauses(&self) -> Vec<Recurring> {
        let mut found: IndexMap<Clause, Recurring> = IndexMap::new();
        for theory in self.folds.iter().map(|fold| fold.theory.inner()) {
            let mut seen = IndexSet::new();
            for (clause, part) in theory.clauses.iter().zip(theory.parts()) {
                let numbered = part.unnumbered(clause);
                let key = key(numbered.as_ref().map_or(clause, |it| &it.0));
                let is_new = seen.insert(key.clone());
                let first =
                    || Recurring { clause: crate::Clause(clause.clone()), folds: 0, range: None };
                let entry = found.entry(key).or_insert_with(first);
                entry.folds += usize::from(is_new);
                if let Some((_, noun, number)) = numbered {
                    let (_, range) = entry.range.get_or_insert((noun, number..=number));
                    *range = number.min(*range.start())..=number.max(*range.end());
                }
            }
        }
        let mut recurring: Vec<_> = found.into_values().collect();
        recurring.sort_by_key(|it| Reverse(it.folds));
        recurring
    }
}
