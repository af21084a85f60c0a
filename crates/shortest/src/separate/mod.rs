//! The search for programs in which no clause calls another, whose cover is the union of their
//! clauses' covers. Clauses are collected in passes of growing depth, and combined after each.

mod anchor;
mod cover;
mod exact;
mod finish;
mod inherited;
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
use self::level::Plans;
use self::pool::Found;
use self::refine::{Collector, Refiner};
use self::tracks::{Pass, Tracks};
use super::language::Language;
use super::search::Search;
use super::vetting::Vetter;
use crate::bodies::{Draft, Head};
use crate::relational::{Bindings, Join};

/// The examples that a pass works on, by their numbers in the task.
#[derive(Clone, Debug, Default)]
struct Sample {
    positives: Vec<usize>,
    negatives: Vec<usize>,
}

/// The heads, each limited to the background's relations, with their plans.
struct Heads(Vec<(Head, Plans)>);

impl Heads {
    fn new(search: &Search) -> Heads {
        let background = search.language.background();
        let heads = search.language.forms.iter().map(|form| {
            let mut head = form.head.clone();
            head.relations.retain(|&relation| relation < background);
            (head, Plans::default())
        });
        Heads(heads.collect())
    }

    /// Gives `collector` the clauses of one head that have at most `depth` literals, and says
    /// whether it might want longer ones.
    fn pass(
        &mut self,
        search: &mut Search,
        form: usize,
        sample: &Sample,
        Pass { depth, narrow, .. }: Pass,
        collector: &mut impl Collector,
    ) -> bool {
        let (head, plans) = &mut self.0[form];
        let mut bindings = |examples: &[usize]| {
            let mut bindings = Bindings::new(head.kinds.len());
            for (number, &example) in examples.iter().enumerate() {
                let row =
                    search.data.row(&mut search.database, &search.language.forms[form], example);
                row.inspect(|row| bindings.push(number, row));
            }
            bindings
        };
        let (positives, negatives) = (bindings(&sample.positives), bindings(&sample.negatives));
        let vocabulary = &search.language.vocabulary;
        let collector =
            &mut Vetted { collector, vetter: &mut search.vetter, language: search.language, form };
        let mut refiner = Refiner {
            database: &mut search.database,
            plans,
            collector,
            effort: &mut search.effort,
            vocabulary,
            pruning: search.pruning,
            noisy: search.noisy,
            depth,
            examples: (sample.positives.len(), sample.negatives.len()),
            head_vars: head.kinds.len(),
            narrow,
            longer: false,
        };
        refiner.run(Draft::new(vocabulary, head), positives, negatives);
        refiner.longer
    }
}

/// Passes on only the clauses that the vetter admits.
struct Vetted<'a, 'v, C> {
    collector: &'a mut C,
    vetter: &'a mut Vetter<'v>,
    language: &'a Language,
    form: usize,
}

impl<C: Collector> Collector for Vetted<'_, '_, C> {
    #[inline]
    fn longest_useful(&mut self, positives: &[u64]) -> usize {
        if self.vetter.error.is_some() { 0 } else { self.collector.longest_useful(positives) }
    }

    fn take(&mut self, draft: &Draft, positives: &[u64], negatives: &[u64]) {
        if !self.vetter.is_needed()
            || draft.length() <= self.longest_useful(positives)
                && self.vetter.admits(&[self.language.clause(self.form, draft.body())])
        {
            self.collector.take(draft, positives, negatives);
        }
    }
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
        let form = &search.language.forms[self.form];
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
