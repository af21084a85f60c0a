//! Tests that are added to a clause only so that its variables occur often enough.

use super::level::Sides;
use crate::bodies::{Draft, Literal, VarSet};
use crate::relational::{Database, Probe};

/// The cheapest of `tests` that between them close the draft's open variables and keep all its
/// bindings. The tests come in order of cost.
pub(super) fn shortest(
    database: &mut Database,
    draft: &Draft,
    tests: &[Literal],
    (positives, negatives): Sides,
) -> Option<Vec<Literal>> {
    let open = draft.open();
    let mut harmless: Vec<Literal> = Vec::new();
    for test in tests.iter().filter(|test| !draft.body().contains(test)) {
        let closes = test.vars() & open;
        if harmless.iter().any(|known| closes & !known.vars() == 0) {
            continue;
        }
        let probe = Probe::new(database, test.relation(), test.args(), draft.kinds().len());
        let mut sides = [positives, negatives].into_iter();
        if sides.all(|(rows, subset)| rows.all_satisfy(database, &probe, subset)) {
            harmless.push(*test);
        }
    }
    let mut best = None;
    close(draft, &harmless, open, &mut Vec::new(), &mut best);
    best.map(|(_, added)| added)
}

/// Adds tests to `added` until it has every variable in `open`, and keeps the cheapest way.
fn close(
    draft: &Draft,
    tests: &[Literal],
    open: VarSet,
    added: &mut Vec<Literal>,
    best: &mut Option<(usize, Vec<Literal>)>,
) {
    let cost: usize = added.iter().map(|test| draft.cost_of(test)).sum();
    if added.len() > draft.room() || best.as_ref().is_some_and(|best| best.0 <= cost) {
        return;
    } else if open == 0 {
        *best = Some((cost, added.clone()));
        return;
    }
    for test in tests.iter().filter(|test| test.vars() >> open.trailing_zeros() & 1 != 0) {
        added.push(*test);
        close(draft, tests, open & !test.vars(), added, best);
        added.pop();
    }
}
