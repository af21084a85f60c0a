//! How often the folds agree on a clause.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use indexmap::{IndexMap, IndexSet};
use ulearn_syntax::{Clause, Predicate, Term};

use super::Validation;

/// The same for clauses that differ in the names of variables or the order of unlike literals.
fn key(clause: &Clause) -> Clause {
    let mut sorted = clause.clone();
    sorted.body.sort_by_cached_key(|literal| literal.substitute(|_| Term::var(0)));
    sorted.renumbered()
}

/// A clause that one or more folds found.
pub struct Recurring<'a> {
    /// The clause, as the first of them has it.
    pub clause: &'a Clause,
    /// The number of folds.
    pub folds: usize,
    /// In a scorecard, the range of a condition's points or of the threshold, and which it is.
    pub range: Option<(&'static str, RangeInclusive<i64>)>,
}

/// The predicate that a scorecard's clause adds up.
fn summed(clause: &Clause) -> Option<Predicate> {
    let [sum, _] = &clause.body[..] else { return None };
    let ("aggregate_all", [_, items, _]) = sum.parts()? else { return None };
    items.predicate()
}

/// A scorecard's clause without the number that varies from fold to fold, and that number.
fn unnumbered(clause: &Clause, items: &[Predicate]) -> Option<(Clause, &'static str, i64)> {
    let mut bare = clause.clone();
    let (literal, noun) = match items.contains(&clause.predicate()) {
        true => (&mut bare.head, "points"),
        false => (bare.body.last_mut().filter(|_| summed(clause).is_some())?, "threshold"),
    };
    let (name, [subject, Term::Int(number)]) = literal.parts()? else { return None };
    let number = *number;
    *literal = Term::compound(name, [subject.clone(), Term::Int(0)]);
    Some((bare, noun, number))
}

impl Validation {
    /// Each different clause, commonest first.
    pub fn recurring_clauses(&self) -> Vec<Recurring<'_>> {
        let mut found: IndexMap<Clause, Recurring> = IndexMap::new();
        for clauses in self.folds.iter().map(|fold| &fold.learned.theory.clauses) {
            let items: Vec<Predicate> = clauses.iter().filter_map(summed).collect();
            let mut seen = IndexSet::new();
            for clause in clauses {
                let numbered = unnumbered(clause, &items);
                let key = key(numbered.as_ref().map_or(clause, |it| &it.0));
                let is_new = seen.insert(key.clone());
                let entry = found.entry(key).or_insert(Recurring { clause, folds: 0, range: None });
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
