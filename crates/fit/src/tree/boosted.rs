//! Gradient boosting: each round adds a small tree for each score, fitted to what is still wrong.

use rayon::prelude::*;
use ulearn_features::{Conjunction, Sums};
use ulearn_model::{Labels, Structure, Sum, Tree, rounded};

use super::growth::{Growth, Measure, Restraint};
use crate::training::mean_and_spread;
use crate::{Choice, Path, Training};

/// The share of its Newton step that each tree takes.
const RATE: f64 = 0.2;
/// The log-odds of a point. Whole points make every evaluator's sums exact.
const UNIT: f64 = 0.001;
const FOR_CLASSES: Restraint = Restraint { ridge: 0.2, least: 0.05 };
const FOR_NUMBERS: Restraint = Restraint { ridge: 1.0, least: 20.0 };

struct Boosting<'t> {
    training: &'t Training<'t>,
    leaves: usize,
    restraint: Restraint,
    /// What one standard deviation or one unit of log-odds is in points.
    scale: f64,
    sum: Sum<Tree<Conjunction, f64>>,
    /// For each score that changes, the last ones of the sum, its points for each example.
    points: Vec<Vec<f64>>,
}

/// The leaves of each tree, for so many examples.
fn usual_leaves(examples: usize) -> usize {
    (examples.isqrt() / 5).clamp(4, 32)
}

/// The model after each of `rounds`. They must rise.
pub(crate) fn path<'t>(
    training: &'t Training<'t>,
    leaves: Option<usize>,
    rounds: Vec<usize>,
) -> Path<'t> {
    let examples = training.examples.len();
    let (base, scale, unit, restraint) = match training.labels {
        Labels::Classes { .. } => {
            let counts = training.labels.counts(training.examples.iter().copied());
            let logs = counts
                .iter()
                .zip(&training.weights)
                .map(|(&n, weight)| libm::log(n as f64 * weight + 0.5));
            let logs: Vec<f64> = logs.collect();
            let base = logs.iter().map(|log| ((log - logs[0]) / UNIT).round() + 0.0).collect();
            (base, 1.0 / UNIT, UNIT, FOR_CLASSES)
        }
        Labels::Numbers(numbers) => {
            let (mean, spread) = mean_and_spread(numbers, training.examples);
            let least = FOR_NUMBERS.least.min(examples as f32 / 10.0);
            (vec![rounded(mean, spread, 5)], spread, 1.0, Restraint { least, ..FOR_NUMBERS })
        }
    };
    let changing = &base[usize::from(base.len() == 2)..];
    let mut boosting = Boosting {
        training,
        leaves: leaves.unwrap_or(usual_leaves(examples)),
        restraint,
        scale,
        points: changing.iter().map(|&start| vec![start; training.labels.examples()]).collect(),
        sum: Sum { base, terms: Vec::new(), unit },
    };
    let mut done = 0;
    Box::new(rounds.into_iter().map(move |rounds| {
        while done < rounds && !training.cancel.is_requested() {
            boosting.round();
            done += 1;
        }
        vec![(Choice::Boosted { rounds }, Structure::Boosted(boosting.sum.clone()))]
    }))
}

impl Boosting<'_> {
    fn round(&mut self) {
        let (training, first) = (self.training, self.sum.base.len() - self.points.len());
        let derivatives = self.derivatives();
        let fit = |(points, derivatives): (&mut Vec<f64>, &Vec<[f32; 2]>)| {
            let mut sums = Sums::default();
            let weigh = |members: &[u32]| {
                training.candidates.sum_each(members, |example| derivatives[example], &mut sums);
                Measure::pair(&mut sums).into()
            };
            let mut growth =
                Growth::new(training.candidates, training.examples, self.restraint, weigh);
            growth.grow_to(self.leaves);
            growth.tree(super::head(training), &mut |members| {
                let own = members.iter().map(|&member| derivatives[member as usize].map(f64::from));
                let [curvature, pull] =
                    own.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
                let step = self.scale * RATE * pull / (curvature + f64::from(self.restraint.ridge));
                let step = match training.labels {
                    Labels::Classes { .. } => step.round() + 0.0,
                    Labels::Numbers(_) => rounded(step, self.scale, 5),
                };
                members.iter().for_each(|&member| points[member as usize] += step);
                step
            })
        };
        let trees: Vec<_> = self.points.par_iter_mut().zip(&derivatives).map(fit).collect();
        let trees = (first..).zip(trees).filter(|(_, tree)| *tree != Tree::Leaf(0.0));
        self.sum.terms.extend(trees);
    }

    /// For each score, how each example curves the loss and pulls that score.
    fn derivatives(&self) -> Vec<Vec<[f32; 2]>> {
        let training = self.training;
        let each = |derive: &(dyn Fn(usize) -> [f32; 2] + Sync)| -> Vec<[f32; 2]> {
            (0..training.labels.examples())
                .into_par_iter()
                .with_min_len(1 << 13)
                .map(derive)
                .collect()
        };
        let of = match training.labels {
            Labels::Numbers(numbers) => {
                return vec![each(&|it| {
                    [1.0, ((numbers[it] - self.points[0][it]) / self.scale) as f32]
                })];
            }
            Labels::Classes { of, .. } => of,
        };
        let odds = |points: f64| libm::expf((points * UNIT).min(60.0) as f32);
        let from_chance = |example: usize, class: usize, chance: f32| {
            let (weight, truth) =
                (training.weight(example) as f32, f32::from(of[example] as usize == class));
            [weight * chance * (1.0 - chance), weight * (truth - chance)]
        };
        if let [points] = &self.points[..] {
            return vec![each(&|it| from_chance(it, 1, 1.0 / (1.0 + odds(-points[it]))))];
        }
        // Each example's greatest score, and the sum of the odds against it.
        let totals = each(&|example| {
            let greatest = self.points.iter().map(|it| it[example]).fold(f64::MIN, f64::max);
            [greatest as f32, self.points.iter().map(|it| odds(it[example] - greatest)).sum()]
        });
        let of_class = |(class, points): (usize, &Vec<f64>)| {
            each(&|it| {
                from_chance(it, class, odds(points[it] - f64::from(totals[it][0])) / totals[it][1])
            })
        };
        self.points.iter().enumerate().map(of_class).collect()
    }
}
