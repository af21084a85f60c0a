//! Logistic or linear regression on a few yes-or-no items, with a normal prior on their weights.

use fixedbitset::FixedBitSet;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use ulearn_features::Stratum;

use crate::Training;
use crate::gain::{STRATA, place_of_error, stratify};

/// The precision of the prior on the intercept, which is only there to keep it finite.
const INTERCEPT_RIDGE: f64 = 0.01;
/// Newton's method stops when a step promises less than this many nats.
const TOLERANCE: f64 = 0.05;
const MOST_STEPS: usize = 30;
/// Cells are added up in runs of this many, so that the sums do not depend on the threads.
const RUN: usize = 512;
/// However well numbers are fitted, errors are taken to have this share of their variance.
const LEAST_VARIANCE: f64 = 1e-6;

/// How a score becomes a prediction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    /// It is the log-odds of a response of 1 rather than 0.
    Logistic,
    /// It is the response.
    Linear,
}

/// Training examples that have the same items.
#[derive(Clone, Default)]
struct Cell {
    /// Zero for the intercept, and then one more than the position of each item that holds.
    terms: Vec<u16>,
    totals: Totals,
    /// What the model predicts for them.
    mean: f64,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    members: u32,
    weight: f64,
    /// The weighted sum of the responses.
    response: f64,
}

/// A fitted model.
#[derive(Clone)]
pub(super) struct Regression<'t> {
    training: &'t Training<'t>,
    link: Link,
    responses: std::sync::Arc<[f64]>,
    /// The precision of the prior on each item's weight, where an error has a variance of one.
    ridge: f64,
    /// One over the variance of an error. It turns the loss into nats.
    pub precision: f64,
    /// The training examples for which each item holds.
    pub covers: Vec<FixedBitSet>,
    cells: Vec<Cell>,
    cell_of: Vec<u32>,
    /// The intercept, then each item's weight.
    pub weights: DVector<f64>,
    /// The inverse of the loss's second derivative, at or near `weights`.
    pub covariance: DMatrix<f64>,
    /// Minus the log of the posterior at a precision of one, up to a constant.
    pub loss: f64,
}

impl<'t> Regression<'t> {
    /// The model with no items. Linear responses must have a mean of zero and a variance of one.
    pub fn new(training: &'t Training<'t>, link: Link, responses: Vec<f64>, ridge: f64) -> Self {
        let mut model = Regression {
            training,
            link,
            cell_of: vec![0; responses.len()],
            responses: responses.into(),
            ridge,
            precision: 1.0,
            covers: Vec::new(),
            cells: Vec::new(),
            weights: DVector::zeros(1),
            covariance: DMatrix::zeros(1, 1),
            loss: 0.0,
        };
        model.regroup();
        model.fit();
        model
    }

    /// The prior's precision in the units of [`Regression::strata`].
    pub fn ridge(&self) -> f64 {
        self.ridge * self.precision
    }

    /// Whether some item has this cover or its complement. A second one would only dodge the prior.
    pub fn has(&self, cover: &FixedBitSet) -> bool {
        self.covers.contains(cover) || self.covers.contains(&(&self.training.all ^ cover))
    }

    pub fn add(&mut self, cover: FixedBitSet) {
        self.covers.push(cover);
        self.split(self.covers.len() - 1);
        self.weights = self.weights.push(0.0);
        self.fit();
    }

    pub fn remove(&mut self, item: usize) {
        let term = item + 1;
        let shift =
            self.covariance.column(term) * (self.weights[term] / self.covariance[(term, term)]);
        self.weights = (&self.weights - shift).remove_row(term);
        self.covers.remove(item);
        self.regroup();
        self.fit();
    }

    /// About how much the loss would rise without the item.
    pub fn contribution(&self, item: usize) -> f64 {
        self.weights[item + 1].powi(2) / (2.0 * self.covariance[(item + 1, item + 1)])
    }

    /// About how many nats it would fall with a new item, once all weights were fitted again.
    pub fn gain(&self, cover: &FixedBitSet) -> f64 {
        let (mut slope, mut overlap) = (0.0, DVector::zeros(self.weights.len()));
        let inside = self.totals_within(cover);
        for (cell, totals) in self.cells.iter().zip(inside).filter(|(_, it)| it.members > 0) {
            let [curvature, pull] = self.derivatives(totals, cell.mean);
            slope += pull;
            cell.terms
                .iter()
                .for_each(|&term| overlap.as_mut_slice()[usize::from(term)] += curvature);
        }
        let unexplained: f64 = overlap[0] - overlap.dot(&(&self.covariance * &overlap));
        self.precision * slope * slope / (2.0 * (unexplained.max(0.0) + self.ridge))
    }

    /// The training examples, grouped by about how much each curves the loss and pulls its score.
    pub fn strata(&self) -> Vec<Stratum> {
        stratify(&self.training.all, |example| {
            let (mean, response) = (self.mean(example), self.responses[example]);
            if self.link == Link::Linear {
                return place_of_error(response - mean, self.precision);
            }
            let doubt = ((response - mean).abs().sqrt() * (STRATA / 2) as f64) as usize;
            let level = 2 * doubt.min(STRATA / 2 - 1) + response as usize;
            (level, self.derivatives(self.totals_of(example), mean))
        })
    }

    fn mean(&self, example: usize) -> f64 {
        self.cells[self.cell_of[example] as usize].mean
    }

    #[inline]
    fn totals_of(&self, example: usize) -> Totals {
        let weight = self.training.weight(example);
        Totals { members: 1, weight, response: weight * self.responses[example] }
    }

    /// Each cell's totals over its examples in `set`.
    fn totals_within(&self, set: &FixedBitSet) -> Vec<Totals> {
        let mut totals = vec![Totals::default(); self.cells.len()];
        for example in set.ones() {
            let (sum, own) = (&mut totals[self.cell_of[example] as usize], self.totals_of(example));
            sum.members += 1;
            sum.weight += own.weight;
            sum.response += own.response;
        }
        totals
    }

    /// The second derivative of the loss by the score of some examples, and minus its first.
    #[inline]
    fn derivatives(&self, totals: Totals, mean: f64) -> [f64; 2] {
        let variance = if self.link == Link::Linear { 1.0 } else { mean * (1.0 - mean) };
        [totals.weight * variance, totals.response - totals.weight * mean]
    }

    fn regroup(&mut self) {
        self.cell_of.fill(0);
        self.cells = vec![Cell { terms: vec![0], ..Cell::default() }];
        self.cells[0].totals = self.totals_within(&self.training.all)[0];
        (0..self.covers.len()).for_each(|item| self.split(item));
    }

    /// Parts each cell into the examples for which the item holds and the others.
    fn split(&mut self, item: usize) {
        let mut moved_to: Vec<u32> = (0..self.cells.len() as u32).collect();
        let inside = self.totals_within(&self.covers[item]).into_iter().enumerate();
        for (old, totals) in inside.filter(|(_, totals)| totals.members > 0) {
            let rest = &mut self.cells[old].totals;
            if totals.members < rest.members {
                rest.members -= totals.members;
                rest.weight -= totals.weight;
                rest.response -= totals.response;
                moved_to[old] = self.cells.len() as u32;
                self.cells.push(Cell { totals, ..self.cells[old].clone() });
            }
            self.cells[moved_to[old] as usize].terms.push(item as u16 + 1);
        }
        for example in self.covers[item].ones() {
            self.cell_of[example] = moved_to[self.cell_of[example] as usize];
        }
    }

    fn ridges(&self) -> DVector<f64> {
        let ridge = |term, _| if term == 0 { INTERCEPT_RIDGE } else { self.ridge };
        DVector::from_fn(self.weights.len(), ridge)
    }

    /// Brings each cell's mean up to date, and gives the loss.
    fn assess(&mut self) -> f64 {
        let prior = self.weights.component_mul(&self.ridges()).dot(&self.weights) / 2.0;
        let (weights, link) = (self.weights.as_slice(), self.link);
        let loss = |Cell { terms, totals, mean }: &mut Cell| {
            let score: f64 = terms.iter().map(|&term| weights[usize::from(term)]).sum();
            let cumulant = match link {
                Link::Linear => {
                    *mean = score;
                    score * score / 2.0
                }
                Link::Logistic => {
                    let odds = (-score.abs()).exp();
                    *mean = if score > 0.0 { 1.0 } else { odds } / (1.0 + odds);
                    score.max(0.0) + odds.ln_1p()
                }
            };
            totals.weight * cumulant - totals.response * score
        };
        let runs = self.cells.par_chunks_mut(RUN).map(|run| run.iter_mut().map(loss).sum::<f64>());
        prior + Vec::from_par_iter(runs).iter().sum::<f64>()
    }

    /// What these cells add to the lower triangle of the loss's second derivative, and to minus its first.
    fn slopes(&self, cells: &[Cell]) -> (DMatrix<f64>, DVector<f64>) {
        let size = self.weights.len();
        let (mut hessian, mut descent) = (DMatrix::zeros(size, size), DVector::zeros(size));
        for cell in cells {
            let [curvature, pull] = self.derivatives(cell.totals, cell.mean);
            for (at, &term) in cell.terms.iter().enumerate() {
                descent.as_mut_slice()[usize::from(term)] += pull;
                let column = &mut hessian.as_mut_slice()[usize::from(term) * size..][..size];
                cell.terms[at..].iter().for_each(|&other| column[usize::from(other)] += curvature);
            }
        }
        (hessian, descent)
    }

    /// Newton's method, halving any step that overshoots.
    fn fit(&mut self) {
        let mut loss = self.assess();
        for steps in 1.. {
            let mut hessian = DMatrix::from_diagonal(&self.ridges());
            let mut descent = -self.weights.component_mul(&self.ridges());
            for run in Vec::from_par_iter(self.cells.par_chunks(RUN).map(|run| self.slopes(run))) {
                hessian += run.0;
                descent += run.1;
            }
            let factors = hessian.cholesky().expect("the ridge makes the matrix positive definite");
            let mut step = factors.solve(&descent);
            let is_last = self.link == Link::Linear
                || step.dot(&descent) / 2.0 < TOLERANCE
                || steps == MOST_STEPS;
            self.weights += &step;
            let before = std::mem::replace(&mut loss, self.assess());
            while loss > before && step.amax() > 1e-6 {
                step /= 2.0;
                self.weights -= &step;
                loss = self.assess();
            }
            if is_last {
                (self.covariance, self.loss) = (factors.inverse(), loss);
                break;
            }
        }
        if self.link == Link::Linear {
            let variance = 1.0 + 2.0 * self.loss / self.training.examples.len() as f64;
            self.precision = 1.0 / variance.max(LEAST_VARIANCE);
        }
    }
}
