//! Scorecards: conditions that are each worth some points.
//!
//! Items are added to a regression one at a time, each the conjunction that shortens the description
//! of the labels most, and are dropped again once later ones have made them needless. Of more than
//! two classes, each has a regression against the rest, and the next item goes where it gains most.

mod points;
mod regression;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use ulearn_features::Conjunction;
use ulearn_model::{Item, Labels, Structure, Sum, first_greatest, rounded};

use self::regression::{Link, Regression};
use crate::beam::Beam;
use crate::gain::Gain;
use crate::training::mean_and_spread;
use crate::{Choice, Path, Training};

const SEARCH: Beam = Beam { width: 3, depth: 3, results: 8, negation: true, floor: f32::MIN };
/// What a literal costs, in nats.
const LITERAL_COST: f32 = 0.5;
/// Costs are scaled by each of these in turn, so that longer items are tried once short ones run out.
const THRIFTS: [f32; 2] = [1.0, 0.2];
/// An item that gains fewer nats than this is not added, and ends the scorecard.
const LEAST_GAIN: f64 = 1.0;
/// An item is dropped if it contributes less than this share of what the latest one gained.
const NEEDLESS: f64 = 0.5;
/// Where two classes contend, each one's odds against the rest tell the whole story, and their ratio
/// tells it twice. So the unit is scaled by whichever of these fits best.
const TEMPERINGS: [f64; 4] = [1.0, 0.8, 0.65, 0.5];

/// One score's regression, and its items.
struct Score<'t> {
    model: Regression<'t>,
    items: Vec<Conjunction>,
    next: Next,
}

/// What a score would add next.
enum Next {
    Unknown,
    Item { worth: f64, condition: Conjunction, cover: FixedBitSet },
    Nothing,
}

/// The scorecard with at most each of `sizes` items. They must rise.
pub(crate) fn path<'t>(
    training: &'t Training<'t>,
    negation: bool,
    shrinkage: f64,
    sizes: Vec<usize>,
) -> Path<'t> {
    let score = |link, responses| Score {
        model: Regression::new(training, link, responses, shrinkage),
        items: Vec::new(),
        next: Next::Unknown,
    };
    let mut scores: Vec<Score> = match training.labels {
        Labels::Classes { of, count } => {
            let against_rest =
                |class| of.iter().map(|&it| f64::from(it as usize == class)).collect();
            let classes = usize::from(*count == 2)..*count;
            classes.map(|class| score(Link::Logistic, against_rest(class))).collect()
        }
        Labels::Numbers(numbers) => {
            let (mean, spread) = mean_and_spread(numbers, training.examples);
            vec![score(Link::Linear, numbers.iter().map(|it| (it - mean) / spread).collect())]
        }
    };
    Box::new(sizes.into_iter().map(move |items| {
        while scores.iter().map(|score| score.items.len()).sum::<usize>() < items
            && !training.cancel.is_requested()
        {
            let unknown = scores.par_iter_mut().filter(|score| matches!(score.next, Next::Unknown));
            unknown.for_each(|score| score.look_ahead(training, negation));
            let best = first_greatest(scores.iter().map(|score| match score.next {
                Next::Item { worth, .. } => worth,
                _ => f64::MIN,
            }));
            if !scores[best].grow() {
                break;
            }
        }
        vec![(Choice::Scorecard { items }, Structure::Scorecard(card(training, &scores)))]
    }))
}

impl Score<'_> {
    /// Finds the item that shortens the description most.
    fn look_ahead(&mut self, training: &Training, negation: bool) {
        let (model, strata, candidates) = (&self.model, self.model.strata(), training.candidates);
        self.next = Next::Nothing;
        for thrift in THRIFTS {
            let aim = Gain {
                ridge: model.ridge() as f32,
                literal_cost: thrift * LITERAL_COST,
                test_cost: thrift * (1.0 + candidates.lengths().len() as f32).ln() / 2.0,
                ..Gain::new(&strata)
            };
            let beam = Beam { negation, ..SEARCH };
            let found = beam.search(training, &strata, &aim, candidates.bare(|_| true));
            let weighed = found.into_par_iter().map(|condition| {
                let cover = training.cover(&condition);
                let gain = if model.has(&cover) { 0.0 } else { model.gain(&cover) };
                (condition, cover, gain)
            });
            for (condition, cover, gain) in Vec::from_par_iter(weighed) {
                let (size, tests) = (candidates.size(&condition), condition.tests.len() as f32);
                let worth = f64::from(aim.net(gain as f32, size, tests));
                if gain > LEAST_GAIN
                    && !matches!(self.next, Next::Item { worth: best, .. } if best >= worth)
                {
                    self.next = Next::Item { worth, condition: training.tidied(&condition), cover };
                }
            }
            if matches!(self.next, Next::Item { .. }) {
                return;
            }
        }
    }

    /// Adds the next item if there is one, and drops one that it makes needless.
    fn grow(&mut self) -> bool {
        let Next::Item { condition, cover, .. } = std::mem::replace(&mut self.next, Next::Nothing)
        else {
            return false;
        };
        let (before, model) = (self.model.loss, &mut self.model);
        self.items.push(condition);
        model.add(cover);
        let gained = before - model.loss;
        let weakest = (0..self.items.len() - 1)
            .min_by(|&left, &right| model.contribution(left).total_cmp(&model.contribution(right)));
        if let Some(weakest) = weakest.filter(|&it| model.contribution(it) < NEEDLESS * gained) {
            // The estimate is far too low for an item that is nearly always right, so it is checked.
            let mut without = model.clone();
            without.remove(weakest);
            if without.loss - model.loss < NEEDLESS * gained {
                self.items.remove(weakest);
                *model = without;
            }
        }
        if gained * model.precision > NEEDLESS * LEAST_GAIN {
            self.next = Next::Unknown;
        }
        true
    }
}

/// The regressions with their weights as points, from the most in favour to the most against.
fn card(training: &Training, scores: &[Score]) -> Sum<Item<Conjunction>> {
    let (unit, points) = match training.labels {
        Labels::Classes { .. } => {
            let models = scores.iter().map(|score| (&score.model.weights, &score.model.covariance));
            let points = points::round(&Vec::from_iter(models));
            (
                rounded(points.unit * tempering(training, scores, &points), points.unit, 3),
                points.scores,
            )
        }
        Labels::Numbers(numbers) => {
            let (mean, spread) = mean_and_spread(numbers, training.examples);
            let error = spread / scores[0].model.precision.sqrt();
            let weights = scores[0]
                .model
                .weights
                .iter()
                .zip([mean].into_iter().chain(std::iter::repeat(0.0)));
            (
                1.0,
                vec![
                    weights
                        .map(|(weight, start)| rounded(start + weight * spread, error, 3))
                        .collect(),
                ],
            )
        }
    };
    let skipped = usize::from(matches!(training.labels, Labels::Classes { count: 2, .. }));
    let mut sum = Sum { base: vec![0.0; skipped], terms: Vec::new(), unit };
    for (score, points) in scores.iter().zip(points) {
        let items = score.items.iter().cloned().zip(&points[1..]).filter(|(_, it)| **it != 0.0);
        let mut items =
            Vec::from_iter(items.map(|(condition, &points)| Item { condition, points }));
        items.sort_by(|left, right| right.points.total_cmp(&left.points));
        sum.terms.extend(items.into_iter().map(|item| (sum.base.len(), item)));
        sum.base.push(points[0]);
    }
    sum
}

/// Which of the [`TEMPERINGS`] gives the training labels the highest chance.
fn tempering(training: &Training, scores: &[Score], points: &points::Points) -> f64 {
    let Labels::Classes { of, count: 3.. } = training.labels else { return 1.0 };
    let totals = scores.iter().zip(&points.scores).map(|(score, points)| {
        let mut totals = vec![points[0] as f32; of.len()];
        for (cover, &points) in score.model.covers.iter().zip(&points[1..]) {
            cover.ones().for_each(|example| totals[example] += points as f32);
        }
        totals
    });
    let totals: Vec<Vec<f32>> = totals.collect();
    let likelihood = |tempering: f64| {
        let (unit, step) =
            ((tempering * points.unit) as f32, training.examples.len().div_ceil(2000));
        let chance = |&example: &usize| {
            let own = totals[of[example] as usize][example];
            let odds = totals.iter().map(|it| libm::expf((unit * (it[example] - own)).min(50.0)));
            -f64::from(libm::logf(odds.sum()))
        };
        training.examples.iter().step_by(step.max(1)).map(chance).sum::<f64>()
    };
    TEMPERINGS[first_greatest(TEMPERINGS.map(likelihood))]
}
