//! The pool: parts of clause bodies from the bottom clauses of many seeds, with their covers.
//!
//! Once it is built, models are fitted by counting bits, with no more proofs. A pool
//! is a function of its training examples alone. It also knows what each part says of the other
//! examples, so that a theory can be tested on them, but nothing is ever chosen by that.

mod catalogue;
mod crowding;
mod growth;
mod harvest;
mod parts;
mod plain;
mod summaries;
mod write;

use std::cmp::Reverse;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;
use indexmap::IndexMap;
use rayon::prelude::*;
use ulearn_coverage::saturation::Saturator;
use ulearn_syntax::{Cancel, Term};
use ulearn_task::unknown;
use ulearn_task::{Diagnostic, Role};

pub use catalogue::Catalogue;
pub use write::Style;

use self::catalogue::Entry;
use self::summaries::Bar;
use crate::{Candidates, Conjunction, FeatureSource, Head, Offer};
use ulearn_learner::{Control, LearnError};
use ulearn_model::Labels;

/// How many examples are saturated for so many `parts`, shared evenly among the classes, and the
/// fewest of one class.
const SEEDS: (usize, usize) = (300, 8000);
const FEWEST_SEEDS: usize = 5;
/// Parts are grown if those from bottom clauses stay this many literals short of the longest allowed.
const SHORTFALL: usize = 2;
/// With many examples there are fewer parts, so that their covers take this many bits at most.
const MOST_BITS: usize = 1 << 29;
/// The most heads that differ in their constants alone.
const MOST_HEADS: usize = 1000;

/// A head, as a term.
struct Pattern {
    /// Place k of the mode is `Var(k)` or a constant.
    term: Term,
    shape: usize,
}

/// One of the candidates: that a part has an answer, or that a summary of its answers passes a bar.
struct Condition {
    entry: Arc<Entry>,
    bar: Option<Bar>,
    /// The examples of which it holds, held-out ones included.
    cover: Arc<FixedBitSet>,
}

impl Condition {
    fn cost(&self) -> f32 {
        self.entry.cost as f32 + self.bar.as_ref().map_or(0.0, Bar::cost)
    }
}

/// The parts for one training set.
pub struct Pool<'a> {
    /// Where its parts come from.
    pub catalogue: &'a Catalogue<'a>,
    cancel: Cancel,
    /// The training examples.
    pub training: Vec<usize>,
    /// What the user should know about how the pool was made.
    pub notes: Vec<Diagnostic>,
    /// Whether it has every part of its seeds, and every example is one or gives nothing new.
    pub is_whole: bool,
    /// The most parts that it takes from bottom clauses.
    most: usize,
    /// One for each of the candidates' heads.
    patterns: Vec<Pattern>,
    /// No two have the same cover of the training set. Those of one shape are together.
    parts: Vec<Condition>,
    candidates: Candidates,
}

impl FeatureSource for Catalogue<'_> {
    type Offer<'a>
        = Pool<'a>
    where
        Self: 'a;

    fn offer(&self, training: &[usize], control: &Control) -> Result<Pool<'_>, LearnError> {
        Pool::new(self, training, self.problem.settings.parts, control)
    }
}

impl Offer for Pool<'_> {
    fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    /// A body must keep to `max_body`. Parts that share a lookup write it once.
    fn admits(&self, rule: &Conjunction) -> bool {
        self.catalogue.max_body.is_none_or(|most| {
            self.candidates.size(rule) <= (most + 1) as f32
                || self.clause(rule, Style::Plain).0.body.len() <= most
        })
    }
}

impl<'a> Pool<'a> {
    /// The pool for `training`, as if the setting `parts` were `most`. After cancellation it holds the
    /// parts that were proved in time.
    pub fn new(
        catalogue: &'a Catalogue<'a>,
        training: &[usize],
        most: usize,
        control: &Control,
    ) -> Result<Self, LearnError> {
        let mut pool = Pool {
            catalogue,
            cancel: control.cancel.clone(),
            training: training.to_vec(),
            notes: Vec::new(),
            is_whole: false,
            most,
            patterns: Vec::new(),
            parts: Vec::new(),
            candidates: Candidates::default(),
        };
        let saturator = catalogue.saturator(training);
        let heads = pool.gather_heads(&saturator);
        let (entries, is_cut) = pool.worth_proving(&saturator)?;
        let training = catalogue.set(training.iter().copied());
        let bare = pool.patterns.iter().zip(&heads).filter(|(_, head)| head.is_general);
        let mut seen = bare.map(|(it, head)| (it.shape, &head.cover & &training)).collect();
        pool.take_in(&entries, &training, &mut seen);

        let bias = catalogue.problem.bias;
        let reached = entries.iter().map(|it| it.part.literals.len()).max().unwrap_or(0);
        let is_bushy = is_cut && reached + SHORTFALL <= catalogue.longest;
        if is_bushy && !bias.hooks.prune && bias.called_types.is_empty() {
            let grown = pool.grown(&saturator, pool.affordable());
            pool.take_in(&grown, &training, &mut seen);
        }
        let is_new = |it: &Condition| seen.insert((it.entry.part.shape, &*it.cover & &training));
        let summaries = pool.summaries(&entries).into_iter().filter(is_new);
        pool.parts.extend(summaries);
        pool.arrange(heads, &training);
        pool.is_whole = !is_cut && (most >= SEEDS.1 || pool.seeds().len() == pool.training.len());
        Ok(pool)
    }

    /// Each mode's template, and its instances for the constants that the positives have.
    fn gather_heads(&mut self, saturator: &Saturator) -> Vec<Head> {
        let catalogue = self.catalogue;
        let mut heads: IndexMap<(Term, usize), (bool, usize)> = IndexMap::new();
        for mode in saturator.heads() {
            let shape = catalogue.shape(&mode.template);
            let is_constant = |place: usize| mode.places[place].role == Role::Constant;
            let has_constants = (0..mode.places.len()).any(is_constant);
            heads.entry((mode.template.clone(), shape)).or_insert((false, usize::MAX)).0 |=
                !has_constants;
            let examples = self.training.iter().map(|&e| &catalogue.coverage.examples()[e]);
            let atoms = examples.filter(|it| has_constants && it.positive).map(|it| &it.atom);
            for fillers in
                atoms.filter(|atom| atom.is_ground()).filter_map(|atom| mode.fillers(atom))
            {
                let term = mode.template.substitute(|place| match is_constant(place.index()) {
                    true => fillers[place.index()].clone(),
                    false => Term::Var(place),
                });
                // A ground head would be one example, memorised.
                if !term.is_ground() && !unknown::occurs_in(&term) {
                    heads.entry((term, shape)).or_insert((true, 0)).1 += 1;
                }
            }
        }
        heads.sort_by_key(|_, &(_, positives)| Reverse(positives));
        if heads.len() > MOST_HEADS {
            let message = format!(
                "the head modes give {} heads, and only the {MOST_HEADS} commonest are used",
                heads.len()
            );
            self.notes.push(Diagnostic::warning(message));
        }
        let session = catalogue.coverage.session();
        let worker = session.worker();
        let head = |((term, shape), (is_for_target, _)): ((Term, usize), _)| {
            let (cover, is_general) =
                (catalogue.matches(&worker, &term), term == *catalogue.shapes[shape]);
            self.patterns.push(Pattern { term, shape });
            Head { cover, parts: 0..0, is_for_target, is_general }
        };
        heads.into_iter().take(MOST_HEADS).map(head).collect()
    }

    /// A sample of each label. An example's chance comes from its text, so training sets that
    /// overlap have mostly the same seeds and share the work on them.
    fn seeds(&self) -> Vec<usize> {
        let class = |example: usize| match &self.catalogue.labels {
            Labels::Classes { of, .. } => of[example],
            Labels::Numbers(_) => 0,
        };
        let mut order = self.training.clone();
        order.sort_by_key(|&example| (Reverse(class(example)), self.catalogue.lot(example)));
        let each = ((SEEDS.0 * self.most).div_ceil(SEEDS.1)
            / self.catalogue.labels.counts([]).len())
        .max(FEWEST_SEEDS);
        let classes = order.chunk_by(|&left, &right| class(left) == class(right));
        classes.flat_map(|class| class.iter().copied().take(each)).collect()
    }

    /// How many parts of each origin may be proved.
    fn affordable(&self) -> usize {
        self.most.min(MOST_BITS / self.training.len().max(1))
    }

    /// The parts worth proving, and whether there are others. They are the cheap ones, and of equally
    /// cheap ones those that most seeds have.
    fn worth_proving(
        &mut self,
        saturator: &Saturator,
    ) -> Result<(Vec<Arc<Entry>>, bool), Diagnostic> {
        let (catalogue, session) = (self.catalogue, self.catalogue.coverage.session());
        let seeds = self.seeds().into_par_iter().filter(|_| !self.cancel.is_requested());
        let yields: Vec<_> = seeds
            .map_init(
                || session.worker(),
                |worker, seed| {
                    catalogue.harvest(saturator, worker, (seed, self.most), &self.cancel)
                },
            )
            .collect();
        let yields = yields.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.notes.extend(
            yields.iter().find_map(|one| one.fault.clone()).filter(|_| !self.cancel.is_requested()),
        );

        let (mut order, mut seeds_with) = (Vec::new(), Vec::<u32>::new());
        for &part in yields.iter().flat_map(|one| &one.parts) {
            if seeds_with.len() <= part {
                seeds_with.resize(part + 1, 0);
            }
            order.extend((seeds_with[part] == 0).then_some(part));
            seeds_with[part] += 1;
        }
        let mut ranked: Vec<_> =
            catalogue.entries(order.iter().copied()).into_iter().zip(order).collect();
        ranked.sort_by_cached_key(|(entry, part)| (entry.cost, Reverse(seeds_with[*part])));
        let is_cut = ranked.len() > self.affordable() || yields.iter().any(|one| one.is_cut);
        let ranked = ranked.into_iter().map(|(entry, _)| entry).collect();
        Ok((crowding::first(ranked, self.affordable()), is_cut))
    }

    /// Keeps the first candidate with each cover. One whose proof does not end on some training
    /// example is left out, so that it and its negation mean the same in any Prolog.
    fn take_in(
        &mut self,
        candidates: &[Arc<Entry>],
        training: &FixedBitSet,
        seen: &mut HashSet<(usize, FixedBitSet)>,
    ) {
        let (catalogue, session) = (self.catalogue, self.catalogue.coverage.session());
        let verdicts: Vec<_> = (candidates.par_iter())
            .map_init(
                || session.worker(),
                |worker, entry| catalogue.verdicts(worker, entry, || self.cancel.is_requested()),
            )
            .collect();
        let mut undecided = Vec::new();
        for (entry, verdicts) in
            candidates.iter().zip(verdicts).filter_map(|(entry, verdicts)| Some((entry, verdicts?)))
        {
            let cover = &*verdicts.proved & training;
            if verdicts.undecided.iter().any(|example| training[example]) {
                undecided.push(entry);
            } else if !cover.is_clear() && seen.insert((entry.part.shape, cover)) {
                let (entry, cover) = (Arc::clone(entry), Arc::clone(&verdicts.proved));
                self.parts.push(Condition { entry, bar: None, cover });
            }
        }
        if let Some(first) = undecided.first() {
            let (count, first) = (undecided.len(), catalogue.clause(&first.part));
            let message = format!(
                "{count} conditions were left out, since their proofs are exhausted or raise an error on some examples"
            );
            self.notes.push(
                Diagnostic::warning(message).help(format!("the shortest is the body of {first}")),
            );
        }
    }

    /// Makes the candidates.
    fn arrange(&mut self, mut heads: Vec<Head>, training: &FixedBitSet) {
        self.parts.sort_by_key(|it| it.entry.part.shape);
        let before = |shape| self.parts.partition_point(|it| it.entry.part.shape < shape);
        for (head, Pattern { shape, .. }) in heads.iter_mut().zip(&self.patterns) {
            head.parts = before(*shape)..before(shape + 1);
        }
        let parts = self.parts.iter().map(|it| (Arc::clone(&it.cover), it.cost()));
        self.candidates = Candidates::from_covers(heads, parts, training);
    }
}
