//! The constants that can stand in the `#` places of modes.

use indexmap::{IndexMap, IndexSet};
use ulearn_learner::Problem;
use ulearn_syntax::{Cancel, Term};
use ulearn_task::{Example, Mode, Role};

use super::product;
use crate::relational::{Database, Id};

/// The most calls made of one mode in one round.
const MOST_CALLS: usize = 20_000;

/// For each mode, the tuples of constants. A mode without `#` places has the empty tuple.
pub(super) struct Constants<'a> {
    pub heads: Vec<IndexSet<Vec<Term>>>,
    pub bodies: Vec<IndexSet<Vec<Term>>>,
    /// The modes that had too many inputs to try them all.
    pub sampled: Vec<&'a Mode>,
}

/// The terms of each type that a clause's variables can hold.
type Domains<'a> = IndexMap<&'a Term, IndexSet<Id>>;

fn has_constants(mode: &Mode) -> bool {
    mode.kinds(Role::Constant).next().is_some()
}

/// What `mode` has in its `#` places in the positives.
fn in_positives(mode: &Mode, examples: &[Example]) -> IndexSet<Vec<Term>> {
    if !has_constants(mode) {
        return IndexSet::from([Vec::new()]);
    }
    let positives = examples.iter().filter(|example| example.positive);
    let constants = |fillers: Vec<&Term>| {
        let places = fillers.into_iter().zip(&mode.places);
        places.filter(|(_, place)| place.role == Role::Constant).map(|p| p.0.clone()).collect()
    };
    positives.filter_map(|example| mode.fillers(&example.atom)).map(constants).collect()
}

/// Heads take their constants from the positives. A body mode takes those that it returns, with
/// its `#` places unbound, for inputs that can be reached from the positives.
pub(super) fn find<'a>(
    problem: &Problem,
    (heads, bodies): (&'a [Mode], &'a [Mode]),
    examples: &[Example],
    max_vars: usize,
    cancel: &Cancel,
) -> Constants<'a> {
    let is_target = |mode: &Mode| heads.iter().any(|head| head.predicate() == mode.predicate());
    let is_table = |mode: &Mode| Database::reads_table(problem.background, &mode.template);
    let is_computed = |mode: &Mode| has_constants(mode) && !is_target(mode) && !is_table(mode);
    let largest = examples.iter().map(|example| example.atom.size()).max().unwrap_or(1);
    let mut database =
        Database::new(problem.background, problem.settings.bound.budget(largest), cancel);
    let mut domains = Domains::new();
    let rounds = if bodies.iter().any(is_computed) { max_vars } else { 1 };
    for (head, example) in heads.iter().flat_map(|head| examples.iter().map(move |e| (head, e))) {
        let fillers = head.fillers(&example.atom).filter(|_| rounds > 1 && example.positive);
        for (filler, place) in fillers.into_iter().flatten().zip(&head.places) {
            domains.entry(&place.kind).or_default().extend(database.intern(filler));
        }
    }
    let wanted = |mode: &Mode| !is_target(mode) && (rounds > 1 || has_constants(mode));
    let relations: Vec<Option<usize>> = (bodies.iter())
        .map(|mode| wanted(mode).then(|| database.add(&mode.template, mode.places.len())))
        .collect();
    let mut tuples: Vec<IndexSet<Vec<Id>>> = vec![IndexSet::new(); bodies.len()];
    let mut sampled = IndexSet::new();
    for round in 0..rounds {
        let known = domains.clone();
        for (number, mode) in bodies.iter().enumerate() {
            let Some(relation) = relations[number] else { continue };
            let given = |role: Role| role == Role::Input && !is_table(mode);
            if is_table(mode) && round > 0 {
                continue;
            }
            let (inputs, free): (Vec<_>, Vec<_>) = mode.places.iter().partition(|p| given(p.role));
            let places = mode.places.iter().enumerate();
            let bound = places.map(|(at, place)| u32::from(given(place.role)) << at).sum();
            let choices: Vec<Vec<Id>> = inputs.iter().map(|p| domain(&known, &p.kind)).collect();
            let mut keys = product(&choices);
            for key in keys.by_ref().take(MOST_CALLS).take_while(|_| !cancel.is_requested()) {
                for answer in database.solutions(relation, bound, &key) {
                    let mut tuple = Vec::new();
                    for (place, value) in free.iter().zip(answer) {
                        tuple.extend((place.role == Role::Constant).then_some(value));
                        domains.entry(&place.kind).or_default().insert(value);
                    }
                    tuples[number].insert(tuple);
                }
            }
            sampled.extend((keys.next().is_some() && has_constants(mode)).then_some(number));
        }
    }
    let constants = |(mode, mut tuples): (&Mode, IndexSet<Vec<Id>>)| {
        if !has_constants(mode) || is_target(mode) {
            return in_positives(mode, examples);
        }
        // A comparison cannot make its constant, so it is offered every term of that type.
        if tuples.is_empty() && is_computed(mode) {
            let choices: Vec<_> = mode.kinds(Role::Constant).map(|k| domain(&domains, k)).collect();
            tuples.extend(product(&choices).take(MOST_CALLS));
        }
        tuples.iter().map(|tuple| tuple.iter().map(|&id| database.term(id)).collect()).collect()
    };
    Constants {
        heads: heads.iter().map(|mode| in_positives(mode, examples)).collect(),
        bodies: bodies.iter().zip(tuples).map(constants).collect(),
        sampled: sampled.into_iter().map(|number| &bodies[number]).collect(),
    }
}

fn domain(domains: &Domains, kind: &Term) -> Vec<Id> {
    domains.get(kind).into_iter().flatten().copied().collect()
}
