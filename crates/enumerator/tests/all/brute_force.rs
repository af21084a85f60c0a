//! A slow and obvious enumerator: every way to write a program, with renamings merged afterwards.

use std::collections::BTreeSet;

use ulearn_enumerator::{Alphabet, Measure, Metric};
use ulearn_syntax::{Clause, Predicate, Term};

/// The sequences of `items` things whose lengths add up to `length`.
fn sequences<T: Clone>(items: usize, length: usize, of: &dyn Fn(usize) -> Vec<T>) -> Vec<Vec<T>> {
    if items == 0 {
        return if length == 0 { vec![Vec::new()] } else { Vec::new() };
    }
    let mut all = Vec::new();
    for first in 0..=length {
        let rests = sequences(items - 1, length - first, of);
        for item in if rests.is_empty() { Vec::new() } else { of(first) } {
            all.extend(rests.iter().map(|rest| [std::slice::from_ref(&item), rest].concat()));
        }
    }
    all
}

fn terms(alphabet: &Alphabet, measure: Measure, length: usize) -> Vec<Term> {
    let Some(inside) = length.checked_sub(usize::from(measure == Measure::Symbols)) else {
        return Vec::new();
    };
    let mut all = Vec::new();
    if inside == 0 {
        all.extend((0..alphabet.variables as u32).map(Term::var));
    }
    for function in &alphabet.functions {
        let args = sequences(function.arity, inside, &|n| terms(alphabet, measure, n));
        all.extend(args.into_iter().map(|args| function.apply(args)));
    }
    all
}

pub fn clauses(alphabet: &Alphabet, metric: &Metric, length: usize) -> Vec<Clause> {
    let literals = |predicate: &Predicate, length: Option<usize>| -> Vec<Term> {
        let Some(inside) = length.and_then(|n| n.checked_sub(1)) else { return Vec::new() };
        let args = sequences(predicate.arity, inside, &|n| terms(alphabet, metric.measure, n));
        args.into_iter().map(|args| Term::compound(predicate.name.clone(), args)).collect()
    };
    let goals = |n: usize| -> Vec<Term> {
        let cost = |predicate| metric.prior.cost(predicate) as usize - 1;
        let callable = alphabet.predicates.union(&alphabet.background);
        callable.flat_map(|predicate| literals(predicate, n.checked_sub(cost(predicate)))).collect()
    };
    let mut all = BTreeSet::new();
    for (n, predicate) in (1..=length).flat_map(|n| alphabet.predicates.iter().map(move |p| (n, p)))
    {
        for head in literals(predicate, Some(n)) {
            for body in (0..=length - n).flat_map(|items| sequences(items, length - n, &goals)) {
                all.insert(Clause { head: head.clone(), body }.renumbered());
            }
        }
    }
    all.into_iter().collect()
}

/// The programs of this length, sorted, given the clauses of each length.
pub fn programs(length: usize, clauses: impl Fn(usize) -> Vec<Clause>) -> Vec<Vec<Clause>> {
    let by_length: Vec<_> = (0..=length).map(clauses).collect();
    let of = |n: usize| by_length[n].clone();
    let mut all: Vec<_> = (1..=length).flat_map(|items| sequences(items, length, &of)).collect();
    all.sort();
    all
}
