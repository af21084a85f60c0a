//! Logistic regression on a few yes-or-no items, with a normal prior on their weights.

use fixedbitset::FixedBitSet;
use nalgebra::{DMatrix, DVector};

use ulearn_features::{Pool, Stratum};

/// The precision of the prior on the intercept, which is only there to keep it finite.
const INTERCEPT_RIDGE: f64 = 0.01;
/// Newton's method stops when a step promises less than this many nats.
const TOLERANCE: f64 = 0.05;
const MOST_STEPS: usize = 30;
/// For ranking candidates, the chance of a wrong label is rounded to one of this many levels.
const LEVELS: usize = 6;

/// Training examples that have the same label and the same items.
#[derive(Clone)]
struct Cell {
    /// Zero for the intercept, and then one more than the position of each item that holds.
    terms: Vec<usize>,
    positive: bool,
    members: usize,
    /// The chance that the model gives the wrong label.
    doubt: f64,
}

/// A fitted model.
#[derive(Clone)]
pub(super) struct Logistic {
    /// The precision of the prior on each item's weight, in log-odds.
    pub ridge: f64,
    /// What an example weighs if it is positive, and if it is negative.
    label_weights: [f64; 2],
    /// The training positives and negatives.
    labelled: [FixedBitSet; 2],
    /// The training examples for which each item holds.
    covers: Vec<FixedBitSet>,
    cells: Vec<Cell>,
    cell_of: Vec<u32>,
    /// The intercept, then each item's weight.
    pub weights: DVector<f64>,
    /// The inverse of the loss's second derivative, at or near `weights`.
    pub covariance: DMatrix<f64>,
    /// Minus the log of the posterior, up to a constant, in nats.
    pub loss: f64,
}

impl Logistic {
    /// The model with no items.
    pub fn new(pool: &Pool, ridge: f64) -> Self {
        let mut model = Logistic {
            ridge,
            label_weights: pool.weights(),
            labelled: [pool.positives.clone(), pool.negatives.clone()],
            covers: Vec::new(),
            cells: Vec::new(),
            cell_of: vec![0; pool.positives.len()],
            weights: DVector::zeros(1),
            covariance: DMatrix::zeros(1, 1),
            loss: 0.0,
        };
        model.regroup();
        model.fit();
        model
    }

    /// Whether some item has this cover or its complement. A second one would only dodge the prior.
    pub fn has(&self, cover: &FixedBitSet) -> bool {
        let complement = &(&self.labelled[0] | &self.labelled[1]) ^ cover;
        self.covers.contains(cover) || self.covers.contains(&complement)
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

    /// About how many nats the loss would rise without the item.
    pub fn contribution(&self, item: usize) -> f64 {
        self.weights[item + 1].powi(2) / (2.0 * self.covariance[(item + 1, item + 1)])
    }

    /// About how many nats it would fall with a new item, once all weights were fitted again.
    pub fn gain(&self, cover: &FixedBitSet) -> f64 {
        let mut members = vec![0u32; self.cells.len()];
        cover.ones().for_each(|example| members[self.cell_of[example] as usize] += 1);
        let (mut slope, mut overlap) = (0.0, DVector::zeros(self.weights.len()));
        for (cell, &members) in self.cells.iter().zip(&members).filter(|(_, members)| **members > 0)
        {
            let [curvature, pull] =
                self.derivatives(cell.positive, cell.doubt).map(|each| each * f64::from(members));
            slope += pull;
            cell.terms.iter().for_each(|&term| overlap.as_mut_slice()[term] += curvature);
        }
        let unexplained: f64 = overlap[0] - overlap.dot(&(&self.covariance * &overlap));
        slope * slope / (2.0 * (unexplained.max(0.0) + self.ridge))
    }

    /// The training examples, grouped by about how much each curves the loss and pulls its score.
    pub fn strata(&self) -> Vec<Stratum> {
        let level = |cell: &Cell| {
            let level = (cell.doubt.sqrt() * LEVELS as f64) as usize;
            2 * level.min(LEVELS - 1) + usize::from(cell.positive)
        };
        let levels: Vec<usize> = self.cells.iter().map(level).collect();
        let mut totals = [(0.0, [0.0; 2]); 2 * LEVELS];
        for (cell, &level) in self.cells.iter().zip(&levels) {
            let (members, each) =
                (cell.members as f64, self.derivatives(cell.positive, cell.doubt));
            let (all, sums) = totals[level];
            totals[level] =
                (all + members, [0, 1].map(|measure| sums[measure] + members * each[measure]));
        }
        let stratum = |(members, sums): (f64, [f64; 2])| Stratum {
            examples: FixedBitSet::with_capacity(self.cell_of.len()),
            weights: sums.map(|sum| (sum / members.max(1.0)) as f32),
        };
        let mut strata = Vec::from(totals.map(stratum));
        for example in self.labelled.iter().flat_map(FixedBitSet::ones) {
            strata[levels[self.cell_of[example] as usize]].examples.insert(example);
        }
        strata.retain(|stratum| !stratum.examples.is_clear());
        strata
    }

    /// One example's second derivative of the loss by its score, and minus its first.
    fn derivatives(&self, positive: bool, doubt: f64) -> [f64; 2] {
        let weight = self.label_weights[usize::from(!positive)];
        [weight * doubt * (1.0 - doubt), if positive { weight * doubt } else { -weight * doubt }]
    }

    fn regroup(&mut self) {
        self.cells.clear();
        for (set, positive) in self.labelled.iter().zip([true, false]) {
            set.ones().for_each(|example| self.cell_of[example] = self.cells.len() as u32);
            self.cells.push(Cell {
                terms: vec![0],
                positive,
                members: set.count_ones(..),
                doubt: 0.5,
            });
        }
        (0..self.covers.len()).for_each(|item| self.split(item));
    }

    /// Parts each cell into the examples for which the item holds and the others.
    fn split(&mut self, item: usize) {
        let mut inside = vec![0; self.cells.len()];
        self.covers[item].ones().for_each(|example| inside[self.cell_of[example] as usize] += 1);
        let mut moved_to: Vec<u32> = (0..self.cells.len() as u32).collect();
        for (old, &members) in inside.iter().enumerate().filter(|(_, members)| **members > 0) {
            if members < self.cells[old].members {
                self.cells[old].members -= members;
                moved_to[old] = self.cells.len() as u32;
                self.cells.push(Cell { members, ..self.cells[old].clone() });
            }
            self.cells[moved_to[old] as usize].terms.push(item + 1);
        }
        for example in self.covers[item].ones() {
            self.cell_of[example] = moved_to[self.cell_of[example] as usize];
        }
    }

    fn ridges(&self) -> DVector<f64> {
        DVector::from_fn(
            self.weights.len(),
            |term, _| if term == 0 { INTERCEPT_RIDGE } else { self.ridge },
        )
    }

    /// Brings each cell's doubt up to date, and gives the loss in nats.
    fn assess(&mut self) -> f64 {
        let mut loss = self.weights.component_mul(&self.ridges()).dot(&self.weights) / 2.0;
        for cell in &mut self.cells {
            let score: f64 = cell.terms.iter().map(|&term| self.weights.as_slice()[term]).sum();
            let odds_against = (if cell.positive { -score } else { score }).min(50.0).exp();
            cell.doubt = odds_against / (1.0 + odds_against);
            loss += self.label_weights[usize::from(!cell.positive)]
                * cell.members as f64
                * odds_against.ln_1p();
        }
        loss
    }

    /// Newton's method, halving any step that overshoots.
    fn fit(&mut self) {
        let mut loss = self.assess();
        for steps in 1.. {
            let size = self.weights.len();
            let mut hessian = DMatrix::from_diagonal(&self.ridges());
            let mut descent = -self.weights.component_mul(&self.ridges());
            for cell in &self.cells {
                let [curvature, pull] = self
                    .derivatives(cell.positive, cell.doubt)
                    .map(|each| each * cell.members as f64);
                for (at, &term) in cell.terms.iter().enumerate() {
                    descent.as_mut_slice()[term] += pull;
                    // The factorisation reads the lower triangle only.
                    let column = &mut hessian.as_mut_slice()[term * size..][..size];
                    cell.terms[at..].iter().for_each(|&other| column[other] += curvature);
                }
            }
            let factors = hessian.cholesky().expect("the ridge makes the matrix positive definite");
            let mut step = factors.solve(&descent);
            let is_last = step.dot(&descent) / 2.0 < TOLERANCE || steps == MOST_STEPS;
            self.weights += &step;
            let before = std::mem::replace(&mut loss, self.assess());
            while loss > before && step.amax() > 1e-6 {
                step /= 2.0;
                self.weights -= &step;
                loss = self.assess();
            }
            if is_last {
                (self.covariance, self.loss) = (factors.inverse(), loss);
                return;
            }
        }
    }
}
