//! The search for programs in which no clause calls another, whose cover is the union of their
//! clauses' covers. Clauses are collected in passes of growing depth, and combined after each.

mod anchor;
mod cover;
mod exact;
mod finish;
mod heads;
mod inherited;
mod lane;
mod level;
mod noisy;
mod padding;
mod pool;
mod refine;
mod relaxation;
mod roam;
mod tracks;
mod tradeoff;

pub(super) use exact::Exact;
pub(super) use noisy::Noisy;

use self::cover::Offer;
use self::heads::Heads;
use self::pool::Found;
use self::tracks::{Pass, Tracks};
use super::search::Search;
use crate::relational::Join;

/// The examples that a pass works on, by their numbers in the task.
#[derive(Clone, Debug, Default)]
struct Sample {
    positives: Vec<usize>,
    negatives: Vec<usize>,
}

/// A clause made ready to be tested on single examples.
struct Tester {
    form: usize,
    join: Join,
}

impl Tester {
    fn new(search: &mut Search, clause: &Found) -> Tester {
        let known = search.language.forms[clause.form].head.kinds.len();
        let body = clause.body.iter().map(|literal| (literal.relation(), literal.args()));
        Tester { form: clause.form, join: Join::new(&mut search.database, known, body) }
    }

    fn covers(&self, search: &mut Search, example: usize) -> bool {
        let form = (self.form, &search.language.forms[self.form]);
        let row = search.data.row(&mut search.database, form, example);
        row.is_some_and(|row| self.join.holds(&mut search.database, &row))
    }
}

fn offers(found: &[Found]) -> Vec<Offer<'_>> {
    let each = found.iter();
    each.map(|f| Offer { length: f.length, positives: &f.positives, negatives: &f.negatives })
        .collect()
}

/// A search of the programs without calls.
pub(super) trait Separate {
    /// Does one more pass.
    fn advance(&mut self, search: &mut Search);

    /// Whether every program that could be better has been ruled out.
    fn is_finished(&self) -> bool;

    /// A cost that none of these programs can beat, or `UNBOUNDED` if
    /// none fits the examples.
    fn floor(&self, search: &Search) -> usize;

    /// Looks for an equally good program that takes fewer steps.
    fn polish(&mut self, search: &mut Search);
}
