//! Choosing the rules of one layer, by local search on its description length.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use crate::beam::{Aim, Beam};
use ulearn_features::{Pool, Rule, Stratum};

/// The search for a rule to add.
const FRESH: Beam = Beam { width: 4, depth: 5, results: 4, negation: true, floor: 0.0 };
/// The search round a rule that is already in the layer.
const REVISION: Beam = Beam { width: 1, depth: 1, results: 1, ..FRESH };
/// How often every rule is reconsidered, at most.
const MOST_SWEEPS: usize = 3;
/// A change must save this much, so that rounding cannot make the search go in circles.
const LEAST_SAVING: f32 = 1e-3;

/// What one layer is for.
pub(super) struct Job {
    /// The examples that it should cover, and what missing one costs.
    pub wanted: (FixedBitSet, f32),
    /// Those that it should not, and what covering one costs.
    pub unwanted: (FixedBitSet, f32),
    /// The mistakes that one literal costs as much as.
    pub price: f32,
    /// The literals that each rule needs beyond its own.
    pub overhead: f32,
    /// Whether its clauses are the target's own.
    pub is_first: bool,
}

/// What a rule saves: the cost of the mistakes that it mends, less those that it makes, less its own.
struct Saving {
    price: f32,
    overhead: f32,
    /// The share of the weight to be covered, among all that is still open.
    base: f32,
    /// `1 / (1 - base)^2`.
    scale: f32,
}

impl Aim for Saving {
    #[inline]
    fn worth(&self, [wanted, unwanted]: [f32; 2], size: f32, _: f32) -> f32 {
        wanted - unwanted - self.price * (size + self.overhead)
    }

    /// The binomial test of the rule's precision against the base rate, scaled so that it equals
    /// the worth for a rule that makes no mistake.
    #[inline]
    fn promise(&self, [wanted, unwanted]: [f32; 2], size: f32, _: f32) -> f32 {
        let (excess, all) = (wanted - self.base * (wanted + unwanted), wanted + unwanted + 1e-6);
        let promise = self.scale * excess * excess.abs() / all - self.price * size;
        if unwanted > self.price && wanted > self.price * (size + 1.0) { promise } else { f32::MIN }
    }

    fn may_improve(&self, [wanted, _]: [f32; 2], size: f32, tests: f32, best: f32) -> bool {
        self.worth([wanted, 0.0], size + 1.0, tests + 1.0) > best
    }
}

/// Every rule that any search has put forward, so that each later choice can draw on them all.
pub(super) struct Stock<'p> {
    pub pool: &'p Pool<'p>,
    negation: bool,
    /// Each rule's cover and size.
    rules: IndexMap<Rule, (FixedBitSet, f32)>,
}

/// What is left to do when some of a layer's rules are in place.
struct Opening {
    strata: [Stratum; 2],
    aim: Saving,
}

impl Opening {
    fn new(job: &Job, covered: &FixedBitSet) -> Self {
        let open = |(examples, _): &(FixedBitSet, f32), weights| {
            let mut examples = examples.clone();
            examples.difference_with(covered);
            Stratum { examples, weights }
        };
        let strata =
            [open(&job.wanted, [job.wanted.1, 0.0]), open(&job.unwanted, [0.0, job.unwanted.1])];
        let [wanted, unwanted] = [0, 1]
            .map(|side| strata[side].examples.count_ones(..) as f32 * strata[side].weights[side]);
        let base = wanted / (wanted + unwanted + 1.0);
        let scale = (1.0 - base).powi(-2);
        Opening { strata, aim: Saving { price: job.price, overhead: job.overhead, base, scale } }
    }

    /// What the rule saves, if that is more than `bar`.
    fn saving(&self, (cover, size): &(FixedBitSet, f32), bar: f32) -> Option<f32> {
        let weight = |side: usize| {
            cover.intersection_count(&self.strata[side].examples) as f32
                * self.strata[side].weights[side]
        };
        let at_most = self.aim.worth([weight(0), 0.0], *size, 0.0);
        (at_most > bar).then(|| at_most - weight(1)).filter(|saving| *saving > bar)
    }
}

impl<'p> Stock<'p> {
    pub fn new(pool: &'p Pool<'p>, negation: bool) -> Self {
        Stock { pool, negation, rules: IndexMap::new() }
    }

    /// The examples that some rule of the layer covers.
    pub fn union<'r>(&self, layer: impl IntoIterator<Item = &'r Rule>) -> FixedBitSet {
        let mut union = self.pool.catalogue.set([]);
        layer.into_iter().for_each(|rule| union.union_with(&self.rules[rule].0));
        union
    }

    pub fn keep(&mut self, rules: impl IntoIterator<Item = Rule>) {
        for rule in rules {
            self.rules
                .entry(rule)
                .or_insert_with_key(|rule| (self.pool.cover(rule), self.pool.size(rule)));
        }
    }

    /// Adds, drops and replaces rules for as long as that shortens the description.
    pub fn improve(&mut self, layer: &mut Vec<Rule>, job: &Job) {
        for sweep in 0..MOST_SWEEPS {
            let before = layer.clone();
            // Late rules were chosen to fit round the early ones, so they are the first to give way.
            for at in (0..layer.len()).rev().take_while(|_| !self.pool.cancel.is_requested()) {
                let rule = layer.remove(at);
                let opening = Opening::new(job, &self.union(layer.iter()));
                layer.splice(at..at, self.revised(rule, &opening, job));
            }
            if sweep > 0 && *layer == before {
                break;
            }
            let revised = layer.len();
            while let Some(rule) = self.fresh(&Opening::new(job, &self.union(layer.iter())), job) {
                layer.push(rule);
            }
            if layer.len() == revised && *layer == before {
                break;
            }
        }
    }

    /// The best rule to add, if any saves anything.
    fn fresh(&mut self, opening: &Opening, job: &Job) -> Option<Rule> {
        let beam = Beam { negation: self.negation, ..FRESH };
        self.keep(beam.search(
            self.pool,
            &opening.strata,
            &opening.aim,
            self.pool.bare_rules(job.is_first),
        ));
        self.best(opening, job, LEAST_SAVING)
    }

    /// What should stand in the place of `rule`: itself, a better rule, or nothing.
    fn revised(&mut self, rule: Rule, opening: &Opening, job: &Job) -> Option<Rule> {
        let saving = opening.saving(&self.rules[&rule], 0.0);
        let floor = saving.unwrap_or(0.0) + LEAST_SAVING;
        let shorter = (0..rule.tests.len()).map(|at| {
            let mut shorter = rule.clone();
            shorter.tests.remove(at);
            shorter
        });
        let beam = Beam { negation: self.negation, floor, ..REVISION };
        self.keep(beam.search(
            self.pool,
            &opening.strata,
            &opening.aim,
            shorter.chain([rule.clone()]),
        ));
        self.best(opening, job, floor).or(saving.map(|_| rule))
    }

    /// The first of the rules in stock that save most, if that is more than `bar`.
    fn best(&self, opening: &Opening, job: &Job, mut bar: f32) -> Option<Rule> {
        let mut best = None;
        for (rule, facts) in
            self.rules.iter().filter(|(rule, _)| !job.is_first || self.pool.follows_a_mode(rule))
        {
            if let Some(saving) = opening.saving(facts, bar) {
                (best, bar) = (Some(rule), saving);
            }
        }
        best.cloned()
    }
}
