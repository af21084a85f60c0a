//! Keeping thresholds from filling the pool.
//!
//! Each seed brings a threshold of its own on each measurement. With many measurements, those alone
//! would leave no room for any longer part.

use std::sync::Arc;

use hashbrown::HashMap;
use ulearn_coverage::{Arg, Literal};
use ulearn_resolver::Value;

use super::catalogue::Entry;

/// A series with so many parts is crowded, and keeps at least so many.
const CROWDED: usize = 128;
const FEWEST_KEPT: usize = 16;

/// What the parts share that differ only in the numbers of their last literal.
fn series(entry: &Entry) -> Option<(usize, &[Literal], Literal)> {
    let (last, before) = entry.part.literals.split_last()?;
    let blank = |arg: &Arg| match arg {
        Arg::Constant(value) if value.small_number().is_some() => Arg::Constant(Value::NONE),
        _ => *arg,
    };
    let last = Literal { args: last.args.iter().map(blank).collect(), ..*last };
    Some((entry.part.shape, before, last))
}

/// The first `most` parts. If there are more, crowded series share half of that room evenly.
pub(super) fn first(ranked: Vec<Arc<Entry>>, most: usize) -> Vec<Arc<Entry>> {
    if ranked.len() <= most {
        return ranked;
    }
    // Each series has its size, and how many of it have been met.
    let mut counts: HashMap<_, (usize, usize)> = HashMap::new();
    ranked.iter().for_each(|entry| counts.entry(series(entry)).or_default().0 += 1);
    let crowded = counts.values().filter(|count| count.0 >= CROWDED).count();
    let share = (most / 2 / crowded.max(1)).max(FEWEST_KEPT);
    let (kept, spare): (Vec<_>, Vec<_>) = ranked.iter().partition(|entry| {
        let (size, met) = counts.get_mut(&series(entry)).expect("all were counted");
        *met += 1;
        *size < CROWDED || *met <= share
    });
    let mut first = Vec::from_iter(kept.into_iter().chain(spare).take(most).cloned());
    first.sort_by_key(|entry| entry.cost);
    first
}
