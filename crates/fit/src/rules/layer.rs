//! Choosing the rules of one layer, by local search on its description length.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use ulearn_features::{Conjunction, Stratum, weigh};

use crate::Training;
use crate::beam::{Aim, Beam};

/// The search for a rule to add.
const FRESH: Beam = Beam { width: 4, depth: 5, results: 4, negation: true, floor: 0.0 };
/// The search round a rule that is already in the layer.
const REVISION: Beam = Beam { width: 1, depth: 1, results: 1, ..FRESH };
/// How often every rule is reconsidered, at most.
const MOST_SWEEPS: usize = 3;
/// How many of the rules that cover most unwanted examples are split, and into how many at most.
const MOST_SPLITS: usize = 3;
const MOST_PIECES: usize = 5;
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
pub(super) struct Stock<'t> {
    pub training: &'t Training<'t>,
    negation: bool,
    /// Each rule's cover and size.
    rules: IndexMap<Conjunction, (FixedBitSet, f32)>,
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

    fn weight(&self, cover: &FixedBitSet, side: usize) -> f32 {
        cover.intersection_count(&self.strata[side].examples) as f32
            * self.strata[side].weights[side]
    }

    /// What the rule saves, if that is more than `bar`.
    fn saving(&self, (cover, size): &(FixedBitSet, f32), bar: f32) -> Option<f32> {
        let at_most = self.aim.worth([self.weight(cover, 0), 0.0], *size, 0.0);
        (at_most > bar).then(|| at_most - self.weight(cover, 1)).filter(|saving| *saving > bar)
    }
}

impl<'t> Stock<'t> {
    pub fn new(training: &'t Training<'t>, negation: bool) -> Self {
        Stock { training, negation, rules: IndexMap::new() }
    }

    /// The examples that some rule of the layer covers.
    pub fn union<'r>(&self, layer: impl IntoIterator<Item = &'r Conjunction>) -> FixedBitSet {
        let mut union = self.training.none();
        layer.into_iter().for_each(|rule| union.union_with(&self.rules[rule].0));
        union
    }

    pub fn keep(&mut self, rules: impl IntoIterator<Item = Conjunction>) {
        let candidates = self.training.candidates;
        for rule in rules {
            let facts = |rule: &Conjunction| (candidates.cover(rule), candidates.size(rule));
            self.rules.entry(rule).or_insert_with_key(facts);
        }
    }

    /// Adds, drops and replaces rules for as long as that shortens the description.
    pub fn improve(&mut self, layer: &mut Vec<Conjunction>, job: &Job) {
        let cancel = self.training.cancel;
        for sweep in 0..MOST_SWEEPS {
            let before = layer.clone();
            // Late rules were chosen to fit round the early ones, so they are the first to give way.
            for at in (0..layer.len()).rev().take_while(|_| !cancel.is_requested()) {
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

    /// Puts a few narrow rules in the place of a broad one, if that shortens the description, and says
    /// whether it did. No single step leads there, since each of them alone is worse than it.
    pub fn split(&mut self, layer: &mut Vec<Conjunction>, job: &Job) -> bool {
        let others =
            |at: usize| layer.iter().enumerate().filter(move |it| it.0 != at).map(|it| it.1);
        let own = |at: usize| {
            let strata = Opening::new(job, &self.union(others(at))).strata;
            (at, weigh(&self.rules[&layer[at]].0, &strata))
        };
        let mut broad = Vec::from_iter((0..layer.len()).map(own));
        broad
            .retain(|&(at, [_, unwanted])| unwanted > job.price * (self.rules[&layer[at]].1 + 2.0));
        broad.sort_by(|left, right| right.1[1].total_cmp(&left.1[1]));
        for (at, [wanted, unwanted]) in broad.into_iter().take(MOST_SPLITS) {
            let mut trial = layer.clone();
            let cover = &self.rules[&trial.remove(at)].0;
            // At these odds the broad rule itself saves nothing.
            let strict = Job {
                wanted: (&job.wanted.0 & cover, job.wanted.1),
                unwanted: (job.unwanted.0.clone(), job.unwanted.1 * wanted / unwanted),
                ..*job
            };
            for _ in 0..MOST_PIECES {
                let Some(rule) = self.fresh(&Opening::new(&strict, &self.union(&trial)), &strict)
                else {
                    break;
                };
                trial.push(rule);
            }
            for piece in (layer.len() - 1..trial.len()).rev() {
                let rule = trial.remove(piece);
                let opening = Opening::new(job, &self.union(&trial));
                trial.extend(self.revised(rule, &opening, job));
            }
            if self.saving(&trial, job) > self.saving(layer, job) + LEAST_SAVING {
                *layer = trial;
                return true;
            }
        }
        false
    }

    /// What a whole layer saves.
    fn saving(&self, layer: &[Conjunction], job: &Job) -> f32 {
        let strata = Opening::new(job, &self.training.none()).strata;
        let [wanted, unwanted] = weigh(&self.union(layer), &strata);
        let sizes = layer.iter().map(|rule| self.rules[rule].1 + job.overhead);
        wanted - unwanted - job.price * sizes.sum::<f32>()
    }

    /// The best rule to add, if any saves anything.
    fn fresh(&mut self, opening: &Opening, job: &Job) -> Option<Conjunction> {
        let (beam, training) = (Beam { negation: self.negation, ..FRESH }, self.training);
        let starts = training.candidates.bare(|head| head.is_for_target || !job.is_first);
        self.keep(beam.search(training, &opening.strata, &opening.aim, starts));
        self.best(opening, job, LEAST_SAVING)
    }

    /// What should stand in the place of `rule`: itself, a better rule, or nothing.
    fn revised(&mut self, rule: Conjunction, opening: &Opening, job: &Job) -> Option<Conjunction> {
        let saving = opening.saving(&self.rules[&rule], 0.0);
        let floor = saving.unwrap_or(0.0) + LEAST_SAVING;
        let shorter = (0..rule.tests.len()).map(|at| {
            let mut shorter = rule.clone();
            shorter.tests.remove(at);
            shorter
        });
        let beam = Beam { negation: self.negation, floor, ..REVISION };
        let starts = shorter.chain([rule.clone()]);
        self.keep(beam.search(self.training, &opening.strata, &opening.aim, starts));
        self.best(opening, job, floor).or(saving.map(|_| rule))
    }

    /// The first of the rules in stock that save most, if that is more than `bar`.
    fn best(&self, opening: &Opening, job: &Job, mut bar: f32) -> Option<Conjunction> {
        let (heads, mut best) = (self.training.candidates.heads(), None);
        // With a head for each of many classes, few have anything left to cover.
        let reach = Vec::from_iter(heads.iter().map(|head| opening.weight(&head.cover, 0)));
        let allowed =
            self.rules.iter().filter(|(it, _)| !job.is_first || heads[it.head].is_for_target);
        for (rule, facts) in allowed {
            if opening.aim.worth([reach[rule.head], 0.0], facts.1, 0.0) > bar
                && let Some(saving) = opening.saving(facts, bar)
            {
                (best, bar) = (Some(rule), saving);
            }
        }
        best.cloned()
    }
}
