//! A lower bound on the cost of choosing clauses under noise, by Lagrangian relaxation.
//!
//! Each positive has a price of at most 1, which is what missing it costs. Each negative spreads its
//! own cost of 1 over the positives as tolls: a clause that covers the negative pays the toll of
//! every positive that it claims. Any choice of clauses then costs at least the sum of the prices,
//! less the profit of each clause whose positives, after tolls, are worth more than its length.
//! That holds whatever the prices and tolls are, so they are only tuned, by subgradient ascent.

use crate::effort::Effort;

/// A clause, with its examples numbered within the relaxation.
pub(super) struct Column {
    pub length: f32,
    pub positives: Vec<u32>,
    pub negatives: Vec<u32>,
}

/// The prices, and a row of tolls for each negative.
#[derive(Clone, Default)]
pub(super) struct Prices {
    pub prices: Vec<f32>,
    pub tolls: Vec<f32>,
}

/// What the best prices found say.
pub(super) struct Estimate {
    pub floor: f64,
    /// For each clause, its length less the worth of its positives.
    pub slack: Vec<f32>,
    /// For each clause, how much of the time it made a profit.
    pub usage: Vec<f32>,
}

/// How much of each step's direction is the newest subgradient.
const FRESHNESS: f32 = 0.1;
/// The size of the first step, and of a step in the tolls beside one in the prices.
const FIRST_STEP: f32 = 0.01;
const TOLL_STEP: f32 = 0.1;

impl Prices {
    /// A start from which no clause makes a profit.
    pub fn new(columns: &[Column], positives: usize, negatives: usize) -> Prices {
        let mut prices = vec![1f32; positives];
        for column in columns {
            let share = column.length / column.positives.len() as f32;
            column
                .positives
                .iter()
                .for_each(|&p| prices[p as usize] = prices[p as usize].min(share));
        }
        Prices { prices, tolls: vec![1.0 / positives as f32; positives * negatives] }
    }

    /// The prices of just these positives and negatives.
    pub fn restricted(&self, positives: &[usize], negatives: &[usize]) -> Prices {
        let row = |&n: &usize| positives.iter().map(move |p| self.tolls[n * self.prices.len() + p]);
        let prices = positives.iter().map(|&p| self.prices[p]).collect();
        Prices { prices, tolls: negatives.iter().flat_map(row).collect() }
    }

    /// The bound. Fills in each clause's slack, and moves `direction` towards the subgradient.
    fn evaluate(
        &self,
        columns: &[Column],
        slack: &mut [f32],
        direction: &mut Prices,
        freshness: f32,
    ) -> f64 {
        let width = self.prices.len();
        direction.prices.iter_mut().for_each(|d| *d = *d * (1.0 - freshness) + freshness);
        direction.tolls.iter_mut().for_each(|d| *d *= 1.0 - freshness);
        let mut floor: f64 = self.prices.iter().map(|&price| f64::from(price)).sum();
        let (mut worth, mut claimed) = (vec![0f32; width], Vec::new());
        for (column, slack) in columns.iter().zip(slack) {
            worth.copy_from_slice(&self.prices);
            for &negative in &column.negatives {
                let tolls = &self.tolls[negative as usize * width..][..width];
                worth.iter_mut().zip(tolls).for_each(|(worth, toll)| *worth -= toll);
            }
            *slack = column.length
                - column.positives.iter().map(|&p| worth[p as usize].max(0.0)).sum::<f32>();
            if *slack < 0.0 {
                floor += f64::from(*slack);
                claimed.clear();
                claimed.extend(
                    column.positives.iter().map(|&p| p as usize).filter(|&p| worth[p] > 0.0),
                );
                claimed.iter().for_each(|&p| direction.prices[p] -= freshness);
                for &negative in &column.negatives {
                    let row = &mut direction.tolls[negative as usize * width..][..width];
                    claimed.iter().for_each(|&p| row[p] += freshness);
                }
            }
        }
        floor
    }

    /// Sets these prices to `from` moved along `direction`, and back within their limits.
    fn step(&mut self, from: &Prices, direction: &Prices, size: f32) {
        let prices = self.prices.iter_mut().zip(&from.prices).zip(&direction.prices);
        prices.for_each(|((price, old), d)| *price = (old + size * d).clamp(0.0, 1.0));
        let size = size * TOLL_STEP;
        let tolls = self.tolls.iter_mut().zip(&from.tolls).zip(&direction.tolls);
        tolls.for_each(|((toll, old), d)| *toll = old + size * d);
        self.tolls.chunks_mut(from.prices.len()).for_each(project);
    }

    /// Tunes the prices for up to `rounds` steps, or until the bound is above `goal`.
    pub fn tune(
        &mut self,
        columns: &[Column],
        goal: f64,
        rounds: usize,
        effort: &mut Effort,
    ) -> Estimate {
        let mut direction =
            Prices { prices: vec![0.0; self.prices.len()], tolls: vec![0.0; self.tolls.len()] };
        let (mut slack, mut usage) = (vec![0.0; columns.len()], vec![0.0; columns.len()]);
        let floor = self.evaluate(columns, &mut slack, &mut direction, 1.0);
        let (mut best, mut best_slack, mut trial) = (floor, slack.clone(), self.clone());
        let mut size = FIRST_STEP;
        let rows = columns.iter().map(|column| 1 + column.negatives.len()).sum::<usize>();
        let work = 1 + (rows * self.prices.len() + 8 * self.tolls.len()) as u64 / 8192;
        for _ in 0..rounds {
            if best > goal || !effort.spend(work) {
                break;
            }
            trial.step(self, &direction, size);
            let floor = trial.evaluate(columns, &mut slack, &mut direction, FRESHNESS);
            let profits = usage.iter_mut().zip(&slack);
            profits.for_each(|(usage, &slack)| {
                *usage += FRESHNESS * (f32::from(slack < 0.0) - *usage)
            });
            if floor > best {
                best = floor;
                std::mem::swap(self, &mut trial);
                std::mem::swap(&mut best_slack, &mut slack);
                size *= 1.2;
            } else {
                size *= 0.95;
            }
        }
        Estimate { floor: best, slack: best_slack, usage }
    }
}

/// Moves a row of tolls to the nearest one that has none below 0 and a sum of at most 1.
fn project(row: &mut [f32]) {
    let mut level = 0f32;
    loop {
        let (mut sums, mut counts) = ([0f32; 8], [0f32; 8]);
        for chunk in row.chunks(8) {
            for ((sum, count), toll) in sums.iter_mut().zip(&mut counts).zip(chunk) {
                *sum += (toll - level).max(0.0);
                *count += f32::from(*toll > level);
            }
        }
        let (sum, count): (f32, f32) = (sums.iter().sum(), counts.iter().sum());
        if sum <= 1.001 {
            let scale = 1.0 / sum.max(1.0);
            return row.iter_mut().for_each(|toll| *toll = (*toll - level).max(0.0) * scale);
        }
        level += (sum - 1.0) / count;
    }
}
