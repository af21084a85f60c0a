//! Tests that are added to a clause only so that its variables occur often enough.

use ulearn_coverage::relational::{Database, Probe};
use ulearn_enumerator::bodies::{Draft, Literal, VarSet};

use super::refine::Sides;

/// The shortest body that is the draft's with some of `tests` added, keeps all its bindings, and is
/// in the language.
pub(super) fn shortest(
    database: &mut Database,
    draft: &mut Draft,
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
    let added = (1..=open.count_ones()).find_map(|most| close(open, &harmless, most))?;
    added.iter().for_each(|test| draft.push(*test));
    let body = draft.is_valid().then(|| draft.body().to_vec());
    added.iter().for_each(|_| draft.pop());
    body
}

/// At most `most` of `tests` that between them have every variable in `open`.
fn close(open: VarSet, tests: &[Literal], most: u32) -> Option<Vec<Literal>> {
    if open == 0 {
        return Some(Vec::new());
    }
    let (first, fewer) = (open.trailing_zeros(), most.checked_sub(1)?);
    tests.iter().filter(|test| test.vars() >> first & 1 != 0).find_map(|test| {
        let mut others = close(open & !test.vars(), tests, fewer)?;
        others.push(*test);
        Some(others)
    })
}
