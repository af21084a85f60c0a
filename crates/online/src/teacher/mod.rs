//! The paper's teacher: draws targets from a prior, streams their examples to a learner, and
//! measures its error against the number of examples.

mod population;
mod trial;

pub use population::Population;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use trial::{Measurement, Trial};
use ulearn_enumerator::LanguageError;
use ulearn_syntax::Cancel;

use crate::prior::Prior;
use crate::{OnlineLearner, Space, StreamError};

/// Which examples the learner sees. It is scored on both kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// All of them, with their labels.
    Labelled,
    /// The positives. A target that has none is drawn again.
    PositivesOnly,
}

/// An experiment.
pub struct Teacher<'a> {
    /// The background, and the figure whose coefficients the targets have.
    pub space: &'a Space,
    /// The distribution of targets.
    pub prior: &'a Prior,
    /// The distribution of examples.
    pub population: &'a Population,
    /// What the learner is shown.
    pub protocol: Protocol,
    /// Whether a trivial target, which gives every example the same label, is drawn again.
    pub skip_trivial: bool,
    /// The number of targets, which is at least one.
    pub trials: usize,
    /// The numbers of examples after which the learner is scored, in ascending order.
    pub checkpoints: &'a [usize],
    /// The error above which a trial counts towards [`Point::above_epsilon`].
    pub epsilon: f64,
    /// Decides every draw.
    pub seed: u64,
}

/// What an experiment found.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// The targets drawn, with those that were drawn again.
    pub drawn: usize,
    /// How many of them were trivial.
    pub trivial: usize,
    /// The mean i of the targets that were taught.
    pub mean_index: f64,
    /// One for each checkpoint.
    pub points: Vec<Point>,
}

/// Means over the trials, after m examples. Each trial's error is exact: it is the probability of
/// the examples on which the hypothesis and the target differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// The number of examples.
    pub m: usize,
    /// The learner's error.
    pub error: f64,
    /// The standard error of that mean.
    pub standard_error: f64,
    /// The error of a control that gives every atom the label seen most often.
    pub majority_error: f64,
    /// The share of trials whose error is above ε.
    pub above_epsilon: f64,
    /// The programs that the learner has considered.
    pub programs: f64,
    /// The proofs that it has run.
    pub proofs: f64,
}

impl Point {
    /// 1/√m, which the theorems promise that the error stays below after the delay.
    pub fn promised(&self) -> f64 {
        (self.m as f64).sqrt().recip()
    }
}

/// Why an experiment has no result.
#[derive(Debug, thiserror::Error)]
pub enum TeacherError {
    /// A target could not be drawn.
    #[error(transparent)]
    Language(#[from] LanguageError),
    /// A target could not be run, or the learner failed.
    #[error(transparent)]
    Stream(#[from] StreamError),
    /// There is nothing to make examples of.
    #[error("the language has no ground atom of up to {0} symbols to use as an example")]
    NoExamples(usize),
    /// Nearly every target has to be drawn again.
    #[error("{0} targets in a row were trivial: each gave all the examples one label")]
    OnlyTrivial(usize),
    /// It was cancelled. The trials that had ended were the easy ones, so they are not reported.
    #[error("the simulation was stopped")]
    Stopped,
}

impl Teacher<'_> {
    /// Teaches a fresh learner in each trial, in parallel, and calls `finished` after each.
    pub fn teach<L: OnlineLearner>(
        &self,
        learner: impl Fn() -> L + Sync,
        finished: impl Fn() + Sync,
        cancel: &Cancel,
    ) -> Result<Curve, TeacherError> {
        let mut source = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut next_stream = |_| {
            source.jump();
            source.clone()
        };
        let streams: Vec<_> = (0..self.trials).map(&mut next_stream).collect();
        let run = |random| Trial::run(self, learner(), random, cancel).inspect(|_| finished());
        let trials: Vec<Trial> = streams.into_par_iter().map(run).collect::<Result<_, _>>()?;
        let n = trials.len() as f64;
        let point = |(at, &m): (usize, &usize)| {
            let mean = |of: &dyn Fn(&Measurement) -> f64| {
                trials.iter().map(|trial| of(&trial.measurements[at])).sum::<f64>() / n
            };
            let error = mean(&|it| it.error);
            Point {
                m,
                error,
                standard_error: (mean(&|it| (it.error - error).powi(2)) / (n - 1.0).max(1.0))
                    .sqrt(),
                majority_error: mean(&|it| it.majority_error),
                above_epsilon: mean(&|it| f64::from(it.error > self.epsilon)),
                programs: mean(&|it| it.work.programs as f64),
                proofs: mean(&|it| it.work.proofs as f64),
            }
        };
        Ok(Curve {
            drawn: trials.iter().map(|trial| trial.drawn).sum(),
            trivial: trials.iter().map(|trial| trial.trivial).sum(),
            mean_index: trials.iter().map(|trial| trial.index as f64).sum::<f64>() / n,
            points: self.checkpoints.iter().enumerate().map(point).collect(),
        })
    }
}

/// 1, 2, 5, 10, 20, ... up to `last`, with `last` and any of the `landmarks` before it.
pub fn checkpoints(last: usize, landmarks: &[usize]) -> Vec<usize> {
    let decades = std::iter::successors(Some(1usize), |n| n.checked_mul(10));
    let round = decades.flat_map(|n| [1, 2, 5].map(|digit| n.saturating_mul(digit)));
    let all = round.chain(landmarks.iter().copied()).chain([last]);
    let distinct: std::collections::BTreeSet<_> = all.filter(|m| (1..=last).contains(m)).collect();
    distinct.into_iter().collect()
}
