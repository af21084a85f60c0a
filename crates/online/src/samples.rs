//! How many examples are enough, by the bounds of the U-learning paper.

use ulearn_enumerator::{Count, Family};

use crate::prior::{Prior, ln};

/// What is asked of a hypothesis: an error of at most ε, with probability at least 1 − δ.
#[derive(Clone, Copy, Debug)]
pub struct Guarantee {
    /// ε.
    pub epsilon: f64,
    /// δ.
    pub delta: f64,
}

impl Default for Guarantee {
    fn default() -> Guarantee {
        Guarantee { epsilon: 0.1, delta: 0.05 }
    }
}

impl Guarantee {
    fn examples(self, ln_hypotheses: f64) -> u64 {
        ((ln_hypotheses - self.delta.ln()) / self.epsilon).ceil() as u64
    }

    /// Blumer's bound, m ≥ (ln|H| + ln(1/δ))/ε, for any consistent learner and every target in H.
    pub fn blumer(self, hypotheses: &Count) -> u64 {
        self.examples(ln(hypotheses))
    }

    /// Blumer's bound when |H| = 2^`bits`.
    pub fn blumer_for_bits(self, bits: f64) -> u64 {
        self.examples(bits * std::f64::consts::LN_2)
    }

    /// Theorem 3, m ≥ (ln ES + ln(1/δ))/ε, for a learner that gives an earliest consistent
    /// hypothesis and a target drawn from the prior.
    pub fn average_case(self, prior: &Prior) -> u64 {
        self.examples(prior.expected_search(usize::MAX).ln())
    }
}

/// When the mean error of a figure is promised to be below 1/√m.
#[derive(Clone, Copy, Debug)]
pub struct Delay {
    /// The m from which ln N ≤ √m/4 − ln(4√m).
    pub q: u64,
    /// q + (3·n_F)^(4/3) for D_P, and q + (3·n_F)^4 for D_E.
    pub examples: u64,
}

impl Delay {
    /// The delay of Figure 2 under D_P, or of Figures 3 and 4 under D_E.
    pub fn new(prior: &Prior) -> Delay {
        let room = |m: u64| (m as f64).sqrt() / 4.0 - (4.0 * (m as f64).sqrt()).ln();
        let (q, power) = match prior.enumeration.family {
            Family::Polynomial { degree } => {
                let ln_n = |m: u64| (f64::from(degree) + 2.0) * (m as f64).ln();
                (first_from_which(|m| ln_n(m) <= room(m)), 4.0 / 3.0)
            }
            Family::Exponential => {
                let ln_n = |last: usize| prior.expected_search(last).ln();
                let whole = ln_n(usize::MAX);
                let safe = first_from_which(|m| whole <= room(m));
                let fails = |&m: &u64| ln_n(m.isqrt() as usize) > room(m);
                ((1..safe).rev().find(fails).map_or(1, |m| m + 1), 4.0)
            }
        };
        Delay { q, examples: q.saturating_add((3.0 * prior.n_f()).powf(power).ceil() as u64) }
    }
}

/// The least m at which a condition holds, given that it is false at first and true ever after.
fn first_from_which(holds: impl Fn(u64) -> bool) -> u64 {
    let (mut low, mut high) = (1, u64::MAX);
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
