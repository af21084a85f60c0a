//! The pool: parts of clause bodies from the bottom clauses of many seeds, with their covers.
//!
//! Once it is built, rules and scorecards are chosen by counting bits, with no more proofs. A pool
//! is a function of its training examples alone. It also knows what each part says of the other
//! examples, so that a theory can be tested on them, but nothing is ever chosen by that.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod catalogue;
mod harvest;
mod parts;
mod sums;
mod write;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;
use indexmap::IndexMap;
use rayon::prelude::*;
use smallvec::SmallVec;
use ulearn_coverage::saturation::Saturator;
use ulearn_syntax::{Cancel, Term};
use ulearn_task::unknown;
use ulearn_task::{Diagnostic, Objective, Role};

pub use catalogue::Catalogue;
pub use sums::{Rows, Stratum, Sums, weigh};
pub use write::Style;

use self::catalogue::Entry;
use ulearn_learner::{Control, LearnError};

/// What negating a part adds to its description, in literals.
pub const NEGATION_SIZE: f32 = 0.5;
/// How many examples of each label are saturated.
const SEEDS_OF_A_LABEL: usize = 150;
/// How many parts are proved on all the examples.
const MOST_PARTS: usize = 8000;
/// With many examples there are fewer parts, so that their covers take this many bits at most.
const MOST_BITS: usize = 1 << 29;
/// The most heads that differ in their constants alone.
const MOST_HEADS: usize = 1000;

/// A part of the pool, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Test {
    /// The number of the part.
    pub part: u32,
    /// Whether the part must fail.
    pub negated: bool,
}

/// A head of the pool, and tests in rising order that must all hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The number of the head.
    pub head: usize,
    /// The body.
    pub tests: SmallVec<[Test; 6]>,
}

struct Head {
    /// Place k of the mode is `Var(k)` or a constant.
    term: Term,
    shape: usize,
    /// False if a variable stands where the mode asks for a constant.
    follows_a_mode: bool,
    cover: FixedBitSet,
}

/// The parts for one training set.
pub struct Pool<'a> {
    /// Where its parts come from.
    pub catalogue: &'a Catalogue<'a>,
    /// Stops the searches in it.
    pub cancel: Cancel,
    /// The training positives.
    pub positives: FixedBitSet,
    /// The training negatives.
    pub negatives: FixedBitSet,
    /// What the user should know about how the pool was made.
    pub notes: Vec<Diagnostic>,
    heads: Vec<Head>,
    /// No two have the same cover of the training set. Those of one shape are together.
    parts: Vec<Arc<Entry>>,
    /// The cost of each part: its literals, as the prior counts them.
    pub lengths: Vec<f32>,
    /// The covers of the parts, laid out for summing.
    pub rows: Rows,
}

/// What a mistake costs on one of these positives and on one of these negatives. The mean is one.
pub fn label_weights(objective: Objective, labelled: &[FixedBitSet; 2]) -> [f64; 2] {
    let counts = labelled.each_ref().map(|set| set.count_ones(..) as f64);
    match objective {
        Objective::Accuracy => [1.0; 2],
        Objective::Balanced => counts.map(|count| (counts[0] + counts[1]) / (2.0 * count.max(1.0))),
    }
}

impl<'a> Pool<'a> {
    /// The pool for `training`. After cancellation it holds the parts that were proved in time.
    pub fn new(
        catalogue: &'a Catalogue<'a>,
        training: &[usize],
        control: &Control,
    ) -> Result<Self, LearnError> {
        let [positives, negatives] = catalogue.labelled(training);
        let mut pool = Pool {
            catalogue,
            cancel: control.cancel.clone(),
            positives,
            negatives,
            notes: Vec::new(),
            heads: Vec::new(),
            parts: Vec::new(),
            lengths: Vec::new(),
            rows: Rows::default(),
        };
        let saturator = catalogue.saturator(training);
        pool.gather_heads(&saturator);
        let candidates = pool.candidates(&saturator, training.len())?;
        pool.take_in(candidates);
        Ok(pool)
    }

    /// The training examples of both labels.
    pub fn training(&self) -> FixedBitSet {
        &self.positives | &self.negatives
    }

    /// The [`label_weights`] of the training set.
    pub fn weights(&self) -> [f64; 2] {
        label_weights(
            self.catalogue.problem.settings.objective,
            &[self.positives.clone(), self.negatives.clone()],
        )
    }

    /// The number of parts.
    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// Whether the rule may be a clause for a target. Other clauses are only called on ground
    /// examples, so their heads may have variables where the mode has constants.
    pub fn follows_a_mode(&self, rule: &Rule) -> bool {
        self.heads[rule.head].follows_a_mode
    }

    /// The rules with no tests.
    pub fn bare_rules(&self, for_a_target: bool) -> impl Iterator<Item = Rule> {
        let rules = (0..self.heads.len()).map(|head| Rule { head, tests: SmallVec::new() });
        rules.filter(move |rule| !for_a_target || self.follows_a_mode(rule))
    }

    /// The bare rule for each head mode's template.
    pub fn templates(&self) -> impl Iterator<Item = Rule> {
        self.bare_rules(false).filter(|rule| {
            let head = &self.heads[rule.head];
            head.term == *self.catalogue.shapes[head.shape]
        })
    }

    /// The examples, held-out ones included, for which the rule holds.
    pub fn cover(&self, rule: &Rule) -> FixedBitSet {
        let mut cover = self.heads[rule.head].cover.clone();
        for test in &rule.tests {
            match (self.parts[test.part as usize].cover(), test.negated) {
                (part, false) => cover.intersect_with(part),
                (part, true) => cover.difference_with(part),
            }
        }
        cover
    }

    /// The description length of a rule in literals, head included.
    pub fn size(&self, rule: &Rule) -> f32 {
        let test = |test: &Test| {
            self.lengths[test.part as usize] + f32::from(test.negated) * NEGATION_SIZE
        };
        1.0 + rule.tests.iter().map(test).sum::<f32>()
    }

    /// Whether the rule's body keeps to `max_body`. Parts that share a lookup write it once.
    pub fn has_room_for(&self, rule: &Rule) -> bool {
        self.catalogue.max_body.is_none_or(|most| {
            self.size(rule) <= (most + 1) as f32
                || self.clause(rule, Style::Plain).0.body.len() <= most
        })
    }

    /// The parts that may join a rule.
    pub fn parts_for(&self, rule: &Rule) -> Range<usize> {
        let before = |shape| self.parts.partition_point(|entry| entry.part.shape < shape);
        let shape = self.heads[rule.head].shape;
        before(shape)..before(shape + 1)
    }

    /// Each mode's template, and its instances for the constants that the positives have.
    fn gather_heads(&mut self, saturator: &Saturator) {
        let catalogue = self.catalogue;
        let mut heads: IndexMap<(Term, usize), (bool, usize)> = IndexMap::new();
        for mode in saturator.heads() {
            let shape = catalogue.shape(&mode.template);
            let is_constant = |place: usize| mode.places[place].role == Role::Constant;
            let has_constants = (0..mode.places.len()).any(is_constant);
            heads.entry((mode.template.clone(), shape)).or_insert((false, usize::MAX)).0 |=
                !has_constants;
            let atoms = self
                .positives
                .ones()
                .filter(|_| has_constants)
                .map(|e| &catalogue.coverage.examples()[e].atom);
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
        let head = |((term, shape), (follows_a_mode, _))| Head {
            cover: catalogue.matches(&worker, &term),
            term,
            shape,
            follows_a_mode,
        };
        self.heads = heads.into_iter().take(MOST_HEADS).map(head).collect();
    }

    /// A sample of each label. An example's chance comes from its text, so training sets that
    /// overlap have mostly the same seeds and share the work on them.
    fn seeds(&self) -> Vec<usize> {
        let sample = |set: &FixedBitSet| {
            let mut examples: Vec<(u64, usize)> =
                set.ones().map(|e| (self.catalogue.lot(e), e)).collect();
            examples.sort_unstable();
            examples.into_iter().take(SEEDS_OF_A_LABEL).map(|(_, example)| example)
        };
        sample(&self.positives).chain(sample(&self.negatives)).collect()
    }

    /// The parts worth proving: the cheap ones, and of equally cheap ones those that most seeds have.
    fn candidates(
        &mut self,
        saturator: &Saturator,
        examples: usize,
    ) -> Result<Vec<Arc<Entry>>, Diagnostic> {
        let (catalogue, session) = (self.catalogue, self.catalogue.coverage.session());
        let seeds = self.seeds().into_par_iter().filter(|_| !self.cancel.is_requested());
        let yields: Vec<_> = seeds
            .map_init(
                || session.worker(),
                |worker, seed| catalogue.harvest(saturator, worker, seed, &self.cancel),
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
        let most = MOST_PARTS.min(MOST_BITS / examples.max(1));
        Ok(ranked.into_iter().take(most).map(|(entry, _)| entry).collect())
    }

    /// Keeps the first candidate with each cover. One whose proof does not end on some training
    /// example is left out, so that it and its negation mean the same in any Prolog.
    fn take_in(&mut self, candidates: Vec<Arc<Entry>>) {
        let (catalogue, session) = (self.catalogue, self.catalogue.coverage.session());
        let verdicts: Vec<_> = (candidates.par_iter())
            .map_init(
                || session.worker(),
                |worker, entry| catalogue.verdicts(worker, entry, || self.cancel.is_requested()),
            )
            .collect();
        let training = self.training();
        let bare = self.templates().map(|rule| &self.heads[rule.head]);
        let mut seen: HashSet<_> = bare.map(|head| (head.shape, &head.cover & &training)).collect();
        let mut undecided = Vec::new();
        for (entry, verdicts) in
            candidates.iter().zip(verdicts).filter_map(|(entry, verdicts)| Some((entry, verdicts?)))
        {
            let cover = &verdicts.proved & &training;
            if verdicts.undecided.iter().any(|example| training[example]) {
                undecided.push(entry);
            } else if !cover.is_clear() && seen.insert((entry.part.shape, cover)) {
                self.parts.push(Arc::clone(entry));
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
        self.parts.sort_by_key(|entry| entry.part.shape);
        self.lengths = self.parts.iter().map(|entry| entry.cost as f32).collect();
        self.rows = Rows::new(&training, self.parts.iter().map(|entry| entry.cover()));
    }
}
