//! The priors of the families D_P and D_E, from which a teacher draws its targets.

use std::fmt;

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};
use ulearn_enumerator::{Count, Enumeration, Family, LanguageError};
use ulearn_syntax::Clause;

use crate::Figure;

/// The sets that are counted for D_E, if the language allows. The rest have next to no weight.
const COUNTED_LENGTHS: usize = 120;
/// For D_P, the sets counted, as a multiple of the mean index.
const COUNTED_MEANS: f64 = 30.0;
/// The greatest c − size(r) under D_P. With a > 3, the rest have a weight below 10^-8.
const GREATEST_SLACK: u32 = 10_000;

/// The free parameters of the priors.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// For D_E, the γ in Pr(E_i) ∝ γ^-i. By default, 1.25·β rounded up.
    pub gamma: Option<f64>,
    /// For D_P, the mean of the geometric distribution of i. It is above 1.
    pub mean: f64,
    /// For D_P, the a in Pr(c − size(r) = x) ∝ x^-a. It is above 3.
    pub exponent: f64,
}

impl Default for Shape {
    fn default() -> Shape {
        Shape { gamma: None, mean: 10.0, exponent: 4.0 }
    }
}

/// Why there is no prior.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PriorError {
    /// The sets cannot be counted.
    #[error(transparent)]
    Language(#[from] LanguageError),
    /// They are all empty.
    #[error("the language has no program in E_1 to E_{0}")]
    Empty(usize),
    /// The expected number of programs before a target would be infinite.
    #[error("gamma must be above {0:.3}, the factor by which |E_i| grows in this language")]
    Gamma(f64),
}

/// A distribution over hypotheses: i is geometric over the sets that are not empty, r is uniform
/// in E_i, and the coefficient is drawn as the family says.
#[derive(Clone, Debug)]
pub struct Prior {
    /// The sets E_i.
    pub enumeration: Enumeration,
    /// The factor by which Pr(E_i) falls from one i to the next.
    pub gamma: f64,
    /// For D_E, the factor by which |E_i| grows in the long run, estimated from the sets counted.
    pub beta: Option<f64>,
    /// For i from 1, ln Pr(E_i) and ln(|E_1| + ... + |E_i|). Either may overflow a plain float.
    logs: Vec<(f64, f64)>,
    index: Weights,
    slack: Weights,
}

/// A distribution over 1, 2, ...
#[derive(Clone, Debug)]
struct Weights {
    sampler: WeightedIndex<f64>,
    mean: f64,
    deviation: f64,
}

impl Weights {
    fn new(weights: Vec<f64>) -> Weights {
        let moment = |power| (1..).zip(&weights).map(|(n, w)| f64::from(n).powi(power) * w).sum();
        let [total, first, second]: [f64; 3] = [0, 1, 2].map(moment);
        let mean = first / total;
        let deviation = (second / total - mean * mean).max(0.0).sqrt();
        Weights {
            sampler: WeightedIndex::new(weights).expect("a weight is positive"),
            mean,
            deviation,
        }
    }

    fn draw(&self, random: &mut impl Rng) -> usize {
        1 + self.sampler.sample(random)
    }
}

/// The natural logarithm of a count of any size.
pub(crate) fn ln(count: &Count) -> f64 {
    let excess = (8 * count.to_le_bytes().len()).saturating_sub(64);
    (count >> excess).to_f64().value().ln() + excess as f64 * std::f64::consts::LN_2
}

/// |E_1| to |E_last|, or as many of them as the language's limits allow.
fn countable_sizes(enumeration: &Enumeration, mut last: usize) -> Result<Vec<Count>, PriorError> {
    loop {
        match enumeration.sizes(last) {
            Err(_) if last > 16 => last /= 3,
            sizes => return Ok(sizes?),
        }
    }
}

/// Joining two programs gives a third, so |E_i|^(1/i) rises to its limit, and that limit is β.
fn growth(sizes: &[Count]) -> f64 {
    let filled: Vec<_> = sizes.iter().enumerate().filter(|(_, size)| !size.is_zero()).collect();
    match filled[filled.len() / 2..] {
        [(i, first), .., (j, last)] => ((ln(last) - ln(first)) / (j - i) as f64).exp(),
        _ => 1.0,
    }
}

impl Prior {
    /// D_P or D_E, as the enumeration is polynomial or exponential.
    pub fn new(enumeration: &Enumeration, shape: Shape) -> Result<Prior, PriorError> {
        let exponential = enumeration.family == Family::Exponential;
        let last =
            if exponential { COUNTED_LENGTHS } else { (shape.mean * COUNTED_MEANS) as usize };
        let sizes = countable_sizes(enumeration, last)?;
        let first = sizes.iter().position(|size| !size.is_zero());
        let first = first.ok_or(PriorError::Empty(sizes.len()))?;
        let beta = exponential.then(|| growth(&sizes));
        let gamma = match (beta, shape.gamma) {
            (None, _) => shape.mean / (shape.mean - 1.0),
            // ES grows without limit as γ nears β.
            (Some(beta), None) => (1.25 * beta).ceil(),
            (Some(beta), Some(gamma)) if gamma > beta => gamma,
            (Some(beta), Some(_)) => return Err(PriorError::Gamma(beta)),
        };
        let ln_weight = |i: usize| match sizes[i].is_zero() {
            true => f64::NEG_INFINITY,
            false => -((i - first) as f64) * gamma.ln(),
        };
        let weights: Vec<f64> = (0..sizes.len()).map(|i| ln_weight(i).exp()).collect();
        let (ln_total, mut so_far) = (weights.iter().sum::<f64>().ln(), Count::ZERO);
        let logs = (0..sizes.len()).map(|i| {
            so_far += &sizes[i];
            (ln_weight(i) - ln_total, ln(&so_far))
        });
        let slack = (1..=GREATEST_SLACK).map(|x| f64::from(x).powf(-shape.exponent));
        Ok(Prior {
            enumeration: enumeration.clone(),
            gamma,
            beta,
            logs: logs.collect(),
            index: Weights::new(weights),
            slack: Weights::new(slack.collect()),
        })
    }

    /// n_F: the largest mean or standard deviation of the priors on i and, for D_P, on the bound.
    pub fn n_f(&self) -> f64 {
        let spread = |weights: &Weights| weights.mean.max(weights.deviation);
        match self.enumeration.family {
            Family::Polynomial { .. } => spread(&self.index).max(spread(&self.slack)),
            Family::Exponential => spread(&self.index),
        }
    }

    /// ES = Σ Pr(E_i)·(|E_1| + ... + |E_i|), summed up to i = `last`. Past the sets that were
    /// counted, the terms are taken to fall by β/γ.
    pub fn expected_search(&self, last: usize) -> f64 {
        let terms = self.logs.iter().take(last).map(|(chance, count)| (chance + count).exp());
        let ratio = self.beta.map_or(0.0, |beta| beta / self.gamma);
        let uncounted = last.saturating_sub(self.logs.len()) as f64;
        let tail = ratio * (1.0 - ratio.powf(uncounted)) / (1.0 - ratio);
        terms.clone().sum::<f64>() + terms.rev().find(|&term| term > 0.0).unwrap_or(0.0) * tail
    }

    /// A target: its i, its program r and its coefficient.
    pub(crate) fn draw(
        &self,
        figure: &Figure,
        random: &mut impl Rng,
    ) -> Result<(usize, Vec<Clause>, u64), LanguageError> {
        let i = self.index.draw(random);
        let r = self.enumeration.set(i)?.draw(random).expect("an empty set has no weight");
        let size = r.iter().map(Clause::size).sum();
        let coefficient = match figure {
            Figure::Two => size + self.slack.draw(random) as u64,
            Figure::Three { .. } | Figure::Four { .. } => {
                let rungs: Vec<u64> = figure.coefficients(size, 0, 0).collect();
                rungs[random.random_range(0..rungs.len())]
            }
        };
        Ok((i, r, coefficient))
    }
}

/// The family and its parameters.
impl fmt::Display for Prior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (gamma, mean) = (self.gamma, self.index.mean);
        match self.beta {
            Some(beta) => write!(f, "D_E (beta = {beta:.2}, gamma = {gamma}, mean i = {mean:.2})"),
            None => write!(f, "D_P (mean i = {mean:.2})"),
        }
    }
}
