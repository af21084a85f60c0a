//! A pass over the clauses of one head, on one thread or on several.

use std::sync::atomic::{AtomicBool, Ordering};

use super::lane::{Branches, Collector, Lane};
use super::level::Plans;
use super::pool::Found;
use super::refine::Refiner;
use super::{Pass, Sample};
use crate::Pruning;
use crate::bodies::{Draft, Head, Vocabulary};
use crate::effort::Effort;
use crate::language::Language;
use crate::relational::{Bindings, Database};
use crate::search::Search;
use crate::vetting::Vetter;

/// Each further thread repeats the walk, and has indexes of its own.
const MOST_THREADS: usize = 8;

/// The heads, each limited to the background's relations, and what is kept between their passes.
pub(super) struct Heads {
    heads: Vec<Head>,
    /// For each head.
    plans: Vec<Plans>,
    /// Each further thread's database and plans.
    others: Vec<Option<(Database, Vec<Plans>)>>,
}

/// What all the threads of a pass start from.
struct Start<'a> {
    vocabulary: &'a Vocabulary,
    head: &'a Head,
    positives: Bindings,
    negatives: Bindings,
    examples: (usize, usize),
    pruning: Pruning,
    noisy: bool,
    pass: Pass,
}

impl<'a> Start<'a> {
    fn new<'s: 'a>(
        search: &mut Search<'s>,
        (form, head): (usize, &'a Head),
        sample: &Sample,
        pass: Pass,
    ) -> Self {
        let Search { language, pruning, noisy, .. } = *search;
        let mut bindings = |examples: &[usize]| {
            let mut bindings = Bindings::new(head.kinds.len());
            for (number, &example) in examples.iter().enumerate() {
                let row =
                    search.data.row(&mut search.database, (form, &language.forms[form]), example);
                row.inspect(|row| bindings.push(number, row));
            }
            bindings
        };
        Start {
            vocabulary: &language.vocabulary,
            head,
            positives: bindings(&sample.positives),
            negatives: bindings(&sample.negatives),
            examples: (sample.positives.len(), sample.negatives.len()),
            pruning,
            noisy,
            pass,
        }
    }

    /// Says whether the collector might want longer clauses.
    fn run(
        &self,
        (database, plans): (&mut Database, &mut Plans),
        lane: Lane<impl Collector>,
        effort: &mut Effort,
    ) -> bool {
        let Start { vocabulary, head, examples, pruning, noisy, pass, .. } = *self;
        let mut refiner = Refiner {
            database,
            plans,
            lane,
            effort,
            vocabulary,
            pruning,
            noisy,
            depth: pass.depth,
            examples,
            head_vars: head.kinds.len(),
            narrow: pass.narrow,
            longer: false,
        };
        refiner.run(Draft::new(vocabulary, head), self.positives.clone(), self.negatives.clone());
        refiner.lane.finish(refiner.effort);
        refiner.longer
    }
}

impl Heads {
    pub fn new(search: &Search) -> Heads {
        let background = search.language.background();
        let heads = Vec::from_iter(search.language.forms.iter().map(|form| {
            let mut head = form.head.clone();
            head.relations.retain(|&relation| relation < background);
            head
        }));
        let others = (1..rayon::current_num_threads().min(MOST_THREADS)).map(|_| None).collect();
        Heads { plans: heads.iter().map(|_| Plans::default()).collect(), heads, others }
    }

    /// Gives `collector` the clauses of one head that have at most the pass's depth in literals,
    /// and says whether it might want longer ones.
    pub fn pass(
        &mut self,
        search: &mut Search,
        (form, sample, pass): (usize, &Sample, Pass),
        collector: &mut impl Collector,
    ) -> bool {
        let start = Start::new(search, (form, &self.heads[form]), sample, pass);
        let vetted =
            &mut Vetted { collector, vetter: &mut search.vetter, language: search.language };
        let branches = Branches::default();
        let lane = Lane::new(vetted, form, usize::MAX, &branches);
        start.run((&mut search.database, &mut self.plans[form]), lane, &mut search.effort)
    }

    /// The same, in branches that threads share, if the pass is long. Only tables are read that way,
    /// since a call's answers may depend on how many calls ran out before it.
    pub fn shared_pass<C: Collector + Send>(
        &mut self,
        search: &mut Search,
        (form, sample, pass): (usize, &Sample, Pass),
        collector: &mut C,
        twin: impl Fn(&C) -> C,
    ) -> bool {
        let is_listed = |&relation: &usize| search.database.is_listed(relation);
        let only_reads = self.heads[form].relations.iter().all(is_listed);
        let Some(split) = pass.split.filter(|_| only_reads && !search.vetter.is_needed()) else {
            return self.pass(search, (form, sample, pass), collector);
        };
        let start = &Start::new(search, (form, &self.heads[form]), sample, pass);
        let (branches, longer, done) =
            (&Branches::default(), &AtomicBool::new(false), &AtomicBool::new(false));
        rayon::in_place_scope(|scope| {
            for other in &mut self.others {
                let plans = || self.heads.iter().map(|_| Plans::default()).collect();
                let (database, plans) =
                    other.get_or_insert_with(|| (search.database.tables(), plans()));
                let (mut collector, mut effort) = (twin(collector), search.effort.clone());
                scope.spawn(move |_| {
                    if !done.load(Ordering::Relaxed) {
                        let mut lane = Lane::new(&mut collector, form, split, branches);
                        lane.is_first = false;
                        let wants = start.run((database, &mut plans[form]), lane, &mut effort);
                        longer.fetch_or(wants, Ordering::Relaxed);
                    }
                });
            }
            let own = (&mut search.database, &mut self.plans[form]);
            let lane = Lane::new(collector, form, split, branches);
            longer.fetch_or(start.run(own, lane, &mut search.effort), Ordering::Relaxed);
            done.store(true, Ordering::Relaxed);
        });
        longer.load(Ordering::Relaxed) || search.effort.is_over()
    }
}

/// Passes on only the clauses that the vetter admits.
struct Vetted<'a, 'v, C> {
    collector: &'a mut C,
    vetter: &'a mut Vetter<'v>,
    language: &'a Language,
}

impl<C: Collector> Collector for Vetted<'_, '_, C> {
    #[inline]
    fn longest_useful(&mut self, positives: &[u64]) -> usize {
        if self.vetter.error.is_some() { 0 } else { self.collector.longest_useful(positives) }
    }

    fn wants(&mut self, length: usize, positives: &[u64], negatives: &[u64]) -> bool {
        self.collector.wants(length, positives, negatives)
    }

    fn keep(&mut self, found: Found) {
        let clause = || [self.language.clause(found.form, &found.body)];
        if !self.vetter.is_needed() || self.vetter.admits(&clause()) {
            self.collector.keep(found);
        }
    }
}
