//! How far a cross-validated figure may be from the truth.
//!
//! Folds share training examples, so their scores vary less than independent ones would. The variance
//! here is that of Nadeau and Bengio's corrected resampled t-test, as Bouckaert and Frank apply it to
//! repeated folds: s²·(1/(folds·repeats) + held out/trained on). A fold's score is its jackknife
//! pseudo-value. For accuracy on equal folds that is the fold's own, and it also exists for measures
//! that one small fold does not have.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::cases::Entry;
use super::measure::{Truths, measured};
use super::{Cases, FoldKind, Measure, Scheme};
use crate::Measured;

/// The chance with which an interval may miss, and a test err.
pub(super) const ALPHA: f64 = 0.05;
/// More folds than this are taken several at a time.
const MOST_BLOCKS: usize = 50;
/// A fold that was run alone is cut into this many.
const PIECES: usize = 20;

/// A measure's value on held-out examples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Which it is.
    pub measure: Measure,
    /// Its value on all the held-out examples together.
    pub value: f64,
    /// Where its value on new examples lies with 95% confidence, if enough was held out to say.
    pub interval: Option<[f64; 2]>,
    /// What guessing would get.
    pub guessing: f64,
}

/// What the measures would be without each block of examples.
#[derive(Clone, Debug)]
pub(super) struct Jackknife {
    /// For each repeat, its measures and those without each of its blocks.
    repeats: Vec<(Values, Vec<Values>)>,
    /// What multiplies the variance of the pseudo-values, for a comparison and for one measure.
    /// Repeats tell two learners apart more sharply. They add no examples, and so say no more of
    /// what one learner's model will score.
    factors: [f64; 2],
    /// The groups and the examples that one repeat holds out.
    groups: usize,
    pub examples: usize,
}

type Values = Vec<(Measure, Option<f64>)>;

/// The standard error of a figure, and its degrees of freedom.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub error: f64,
    pub freedom: f64,
}

impl Spread {
    fn student(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.freedom).expect("there is a degree of freedom")
    }

    /// How many standard errors are exceeded, on one side or the other, with this chance.
    pub fn critical(self, chance: f64) -> f64 {
        self.student().inverse_cdf(1.0 - chance / 2.0)
    }

    /// The chance of a figure this far from zero, if the truth is zero.
    pub fn p_value(self, figure: f64) -> f64 {
        if figure == 0.0 { 1.0 } else { 2.0 * self.student().cdf(-figure.abs() / self.error) }
    }
}

impl Jackknife {
    pub fn new(cases: &Cases, scheme: &Scheme) -> Jackknife {
        let values = |entries: Vec<&Entry>| measured(&cases.kind, &entries, (0, false)).values();
        let repeats =
            Vec::from_iter(cases.entries.chunk_by(|left, right| left.repeat == right.repeat));
        let folds =
            |repeat: &[Entry]| Vec::from_iter(BTreeSet::from_iter(repeat.iter().map(|it| it.fold)));
        let of_repeat = |repeat: &&[Entry]| {
            let folds = folds(repeat);
            let block = |(at, entry): (usize, &Entry)| match folds.len() {
                1 if scheme.kind == FoldKind::Time && scheme.groups.is_none() => {
                    at * PIECES / repeat.len()
                }
                1 => entry.group % PIECES,
                _ => folds.partition_point(|fold| *fold < entry.fold) % MOST_BLOCKS,
            };
            let blocks = Vec::from_iter(repeat.iter().enumerate().map(block));
            let different = Vec::from_iter(BTreeSet::from_iter(&blocks));
            let without = |own: &&usize| {
                values(
                    repeat.iter().zip(&blocks).filter(|it| it.1 != *own).map(|it| it.0).collect(),
                )
            };
            let without =
                different.par_iter().filter(|_| different.len() > 1).map(without).collect();
            (values(repeat.iter().collect()), without)
        };
        let measures: Vec<(Values, Vec<Values>)> = repeats.par_iter().map(of_repeat).collect();
        let (run, blocks) = (folds(repeats[0]).len() as f64, measures[0].1.len() as f64);
        let overlap = match scheme.kind {
            // One model was tested, and the interval is about that one.
            _ if run == 1.0 => 0.0,
            FoldKind::Time => run * 2.0 / (scheme.folds + 1) as f64,
            _ => run / (scheme.folds - 1) as f64,
        };
        let gain = if run == 1.0 { 1.0 } else { repeats.len() as f64 };
        Jackknife {
            factors: [gain, 1.0].map(|gain| (1.0 / gain + overlap) / blocks),
            groups: HashSet::<usize>::from_iter(repeats[0].iter().map(|it| it.group)).len(),
            examples: repeats[0].len(),
            repeats: measures,
        }
    }

    /// Each block's pseudo-value, if the measure exists without it.
    fn pseudo_values(&self, measure: Measure) -> impl Iterator<Item = Option<f64>> {
        let value = move |values: &Values| values.iter().find(|it| it.0 == measure)?.1;
        self.repeats.iter().flat_map(move |(whole, without)| {
            let blocks = without.len() as f64;
            without
                .iter()
                .map(move |rest| Some(blocks * value(whole)? - (blocks - 1.0) * value(rest)?))
        })
    }

    /// The spread of this measure's excess over that of another learner on the same folds.
    pub fn spread_of_difference(&self, other: &Jackknife, measure: Measure) -> Option<Spread> {
        let pairs = self.pseudo_values(measure).zip(other.pseudo_values(measure));
        self.spread(pairs.map(|(own, other)| Some(own? - other?)), self.factors[0])
    }

    fn spread(&self, values: impl Iterator<Item = Option<f64>>, factor: f64) -> Option<Spread> {
        let values = Vec::from_iter(values.flatten());
        let (count, freedom) = (values.len() as f64, values.len().min(self.groups).checked_sub(1)?);
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
        (freedom > 0).then(|| Spread { error: (variance * factor).sqrt(), freedom: freedom as f64 })
    }

    /// Each measure that `test` has, which is that of all the `cases`.
    pub fn estimates(&self, test: &Measured, cases: &Cases) -> Vec<Estimate> {
        let truths = Truths::new(&cases.kind, &Vec::from_iter(&cases.entries));
        let estimate = |(measure, value): (Measure, Option<f64>)| {
            let (value, trials) = (value?, truths.trials(measure) / self.repeats.len() as f64);
            let spread = self.spread(self.pseudo_values(measure), self.factors[1]);
            let interval = spread.map(|spread| self.interval(measure, value, spread, trials));
            Some(Estimate { measure, value, interval, guessing: truths.guessing(measure) })
        };
        test.values().into_iter().filter_map(estimate).collect()
    }

    fn interval(&self, measure: Measure, value: f64, spread: Spread, trials: f64) -> [f64; 2] {
        let (t, variance) = (spread.critical(ALPHA), spread.error.powi(2));
        // A loss cannot be negative and its errors are skewed, so it is taken on a scale of logs.
        let about = |loss: f64| {
            let ratio = if loss > 0.0 { (t * spread.error / loss).exp().min(1e6) } else { 1.0 };
            [loss / ratio, loss * ratio]
        };
        match measure {
            Measure::R2 => {
                let [least, most] = about(1.0 - value);
                [1.0 - most, 1.0 - least]
            }
            _ if measure.is_loss() => about(value),
            _ => {
                // Wilson's interval, for as many trials as would give this variance. Folds that agree
                // by luck must not make that more than there are.
                let trials = match value * (1.0 - value) {
                    0.0 => trials.min(self.groups as f64),
                    own => trials.min(own / variance),
                };
                let pull = t * t / trials;
                let half = (pull * (value * (1.0 - value) + pull / 4.0)).sqrt();
                let [low, high] =
                    [-half, half].map(|side| (value + pull / 2.0 + side) / (1.0 + pull));
                [low.clamp(0.0, value), high.clamp(value, 1.0)]
            }
        }
    }
}
