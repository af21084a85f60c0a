//! Scorecards: conditions that are each worth a few points, and a threshold for their sum.
//!
//! Items are added to a logistic model one at a time, each the conjunction of the pool's parts that
//! shortens the description of the labels most, and are dropped again once later ones have made
//! them needless. The weights are then rounded.

mod logistic;
mod points;

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use ulearn_syntax::{Clause, Term};
use ulearn_task::Settings;

use self::logistic::Logistic;
use crate::beam::{Aim, Beam};
use ulearn_features::{Pool, Rule, Stratum};
use ulearn_learner::{LearnError, Learned};

const SEARCH: Beam = Beam { width: 3, depth: 3, results: 8, negation: true, floor: f32::MIN };
/// What a literal costs, in nats.
const LITERAL_COST: f32 = 0.5;
/// Costs are scaled by each of these in turn, so that longer items are tried once short ones run out.
const THRIFTS: [f32; 2] = [1.0, 0.2];
/// An item that gains fewer nats than this is not added, and ends the scorecard.
const LEAST_GAIN: f64 = 1.0;
/// An item is dropped if it contributes less than this share of what the latest one gained.
const NEEDLESS: f64 = 0.5;

/// A quick estimate of the nats that an item would gain, less what it takes to state it.
struct Gain {
    /// One over the curvature of the whole training set.
    per_total: f32,
    ridge: f32,
    literal_cost: f32,
    /// The nats that picking one more part from the pool costs.
    test_cost: f32,
}

impl Gain {
    #[inline]
    fn cost(&self, size: f32, tests: f32) -> f32 {
        self.literal_cost * size + self.test_cost * (tests - 1.0).max(0.0)
    }
}

impl Aim for Gain {
    #[inline]
    fn worth(&self, [curvature, pull]: [f32; 2], size: f32, tests: f32) -> f32 {
        let spread = curvature * (1.0 - curvature * self.per_total);
        pull * pull / (2.0 * (spread.max(0.0) + self.ridge)) - self.cost(size, tests)
    }

    #[inline]
    fn promise(&self, sums: [f32; 2], size: f32, tests: f32) -> f32 {
        self.worth(sums, size, tests)
    }

    /// A third test is tried only on a pair that is about as good as the best single part.
    fn may_improve(&self, sums: [f32; 2], size: f32, tests: f32, best: f32) -> bool {
        tests < 2.0 || self.worth(sums, size, tests) + self.test_cost > best
    }
}

/// A scorecard over a pool.
#[derive(Clone)]
pub(crate) struct Card {
    /// The conditions, with their points, from the most in favour to the most against.
    items: Vec<(Rule, i64)>,
    threshold: i64,
}

/// The scorecard with at most each of `sizes` items. They must rise.
pub(crate) fn fit(pool: &Pool, settings: &Settings, sizes: &[usize]) -> Vec<Card> {
    let negation = settings.negation;
    let (mut model, mut rules) = (Logistic::new(pool, settings.shrinkage), Vec::new());
    let mut is_finished = false;
    let card = |&size: &usize| {
        while rules.len() < size && !is_finished {
            is_finished =
                pool.cancel.is_requested() || !grow(pool, negation, &mut model, &mut rules);
        }
        let points = points::round(&model.weights, &model.covariance);
        let mut items: Vec<_> =
            rules.iter().cloned().zip(points.items).filter(|(_, points)| *points != 0).collect();
        items.sort_by_key(|&(_, points)| Reverse(points));
        Card { items, threshold: points.threshold }
    };
    sizes.iter().map(card).collect()
}

/// The item that shortens the description most, with its costs scaled, and its training cover.
fn best_item(
    pool: &Pool,
    negation: bool,
    model: &Logistic,
    thrift: f32,
) -> Option<(Rule, FixedBitSet)> {
    let (strata, training) = (model.strata(), pool.training());
    let curvature = |stratum: &Stratum| stratum.weights[0] * stratum.examples.count_ones(..) as f32;
    let aim = Gain {
        per_total: 1.0 / strata.iter().map(curvature).sum::<f32>().max(1e-6),
        ridge: model.ridge as f32,
        literal_cost: thrift * LITERAL_COST,
        test_cost: thrift * (1.0 + pool.part_count() as f32).ln() / 2.0,
    };
    let mut best: Option<(f64, Rule, FixedBitSet)> = None;
    for rule in (Beam { negation, ..SEARCH }).search(pool, &strata, &aim, pool.bare_rules(false)) {
        let cover = &pool.cover(&rule) & &training;
        let gain = if model.has(&cover) { 0.0 } else { model.gain(&cover) };
        let worth = gain - f64::from(aim.cost(pool.size(&rule), rule.tests.len() as f32));
        if gain > LEAST_GAIN && best.as_ref().is_none_or(|best| worth > best.0) {
            best = Some((worth, rule, cover));
        }
    }
    best.map(|(_, rule, cover)| (rule, cover))
}

/// Adds the best item, and drops one that it makes needless. Says whether that was progress.
fn grow(pool: &Pool, negation: bool, model: &mut Logistic, rules: &mut Vec<Rule>) -> bool {
    let found = THRIFTS.into_iter().find_map(|thrift| best_item(pool, negation, model, thrift));
    let Some((rule, cover)) = found else { return false };
    let before = model.loss;
    rules.push(rule);
    model.add(cover);
    let gained = before - model.loss;
    let by_contribution = |&left: &usize, &right: &usize| {
        model.contribution(left).total_cmp(&model.contribution(right))
    };
    let weakest = (0..rules.len() - 1).min_by(by_contribution);
    if let Some(weakest) = weakest.filter(|&item| model.contribution(item) < NEEDLESS * gained) {
        // The estimate is far too low for an item that is nearly always right, so it is checked.
        let mut without = model.clone();
        without.remove(weakest);
        if without.loss - model.loss < NEEDLESS * gained {
            rules.remove(weakest);
            *model = without;
        }
    }
    gained > NEEDLESS * LEAST_GAIN
}

impl Card {
    /// The examples that it calls positive.
    pub fn cover(&self, pool: &Pool) -> FixedBitSet {
        let mut scores = vec![0; pool.positives.len()];
        for (rule, points) in &self.items {
            pool.cover(rule).ones().for_each(|example| scores[example] += points);
        }
        let mut cover = pool.catalogue.set([]);
        pool.templates().for_each(|template| cover.union_with(&pool.cover(&template)));
        pool.catalogue.set(cover.ones().filter(|&example| scores[example] >= self.threshold))
    }

    /// The literals in its description, with the three that add up and compare.
    pub fn size(&self, pool: &Pool) -> f32 {
        3.0 + self.items.iter().map(|(rule, _)| pool.size(rule)).sum::<f32>()
    }

    /// The scorecard as a program.
    pub fn learned(&self, pool: &Pool) -> Result<Learned, LearnError> {
        let name = pool.free_name("points", 2);
        let points = |example: Term, points: Term| Term::compound(name.as_str(), [example, points]);
        pool.learned(&self.cover(pool), |style| {
            let total = |template: Rule| {
                let head = pool.clause(&template, style).0.head;
                let [each, score] =
                    [0, 1].map(|number| Term::var(head.vars().count() as u32 + number));
                let sum = [
                    Term::compound("sum", [each.clone()]),
                    points(head.clone(), each),
                    score.clone(),
                ];
                let body = [
                    Term::compound("aggregate_all", sum),
                    Term::compound(">=", [score, Term::Int(self.threshold)]),
                ];
                Clause { head, body: if self.items.is_empty() { Vec::new() } else { body.into() } }
            };
            let item = |(rule, worth): &(Rule, i64)| {
                let (Clause { head, body }, may_repeat) = pool.final_clause(rule, style);
                // An item counts once, however many ways there are to prove it.
                let body = match may_repeat {
                    true => vec![Term::compound("once", [Term::conjunction(body)])],
                    false => body,
                };
                Clause { head: points(head, Term::Int(*worth)), body }
            };
            let can_pass = !self.items.is_empty() || self.threshold <= 0;
            pool.templates()
                .filter(|_| can_pass)
                .map(total)
                .chain(self.items.iter().map(item))
                .collect()
        })
    }
}
