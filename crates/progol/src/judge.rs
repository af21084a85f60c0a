//! What makes a clause acceptable, and one clause better than another.

use std::cmp::Reverse;

use ulearn_coverage::{Counts, Doubt};
use ulearn_task::{EvalFn, Settings};

/// A clause's standing. Greater is better, and of equals the first found is kept.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Merit {
    pub score: f64,
    /// Under `accuracy`, where every clean clause scores 1, the positives covered.
    support: usize,
    cost: Reverse<usize>,
}

/// The settings that judge a clause, with the totals that the scores refer to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Judge {
    pub evalfn: EvalFn,
    m: Option<f64>,
    pub noise: usize,
    pub minpos: usize,
    pub minacc: f64,
    pub minright: f64,
    pub minscore: Option<f64>,
    /// Whether a clause must do more good than harm.
    needs_gain: bool,
    /// Whether a clause that cannot beat the best so far is dropped with all its refinements.
    prunes: bool,
    pub doubt: Doubt,
    /// The share of positives in the training set.
    prior: f64,
    /// What the bare head covers.
    head: Counts,
    /// The number of random instances of each target.
    sample: f64,
}

fn share(counts: Counts) -> f64 {
    counts.positives as f64 / (counts.positives + counts.negatives).max(1) as f64
}

impl Judge {
    pub fn new(settings: &Settings, training: Counts) -> Self {
        // A true clause covers some random instances, so these cannot count as noise.
        let has_negatives = settings.evalfn != EvalFn::PosOnly;
        Judge {
            evalfn: settings.evalfn,
            m: settings.m,
            noise: if has_negatives { settings.noise } else { usize::MAX },
            minpos: settings.minpos.max(1),
            minacc: if has_negatives { settings.minacc } else { 0.0 },
            minright: if has_negatives { settings.minright } else { 0.0 },
            minscore: settings.minscore,
            needs_gain: true,
            prunes: !settings.explore && settings.evalfn != EvalFn::User,
            doubt: Doubt::Covered,
            prior: share(training),
            head: training,
            sample: settings.gsamplesize as f64,
        }
    }

    /// For clauses whose bare head covers `head`, and must cover `least` positives as well.
    pub fn under_head(self, head: Counts, least: usize) -> Self {
        Judge { head, minpos: self.minpos.max(least), ..self }
    }

    /// For the base case of a recursion, which is worth having however little it covers.
    pub fn for_base_case(self) -> Self {
        Judge { evalfn: EvalFn::Coverage, minpos: 1, minright: 0.0, minscore: None, ..self }
    }

    /// For the clause that comes nearest, with every threshold lifted.
    pub fn for_nearest_miss(self) -> Self {
        let lifted = Judge { noise: usize::MAX, minpos: 1, minacc: 0.0, minscore: None, ..self };
        Judge { evalfn: EvalFn::Laplace, minright: 0.0, needs_gain: false, prunes: true, ..lifted }
    }

    /// The score under any function but the user's. A clause's cost is its length, but for the prior.
    #[inline]
    pub fn score(&self, counts: Counts, cost: usize) -> f64 {
        let (p, n) = (counts.positives as f64, counts.negatives as f64);
        let estimate = |m: f64| (p + m * self.prior) / (p + n + m);
        match self.evalfn {
            EvalFn::Coverage | EvalFn::User => p - n,
            EvalFn::Compression => p - n - cost as f64 + 1.0,
            EvalFn::Accuracy => share(counts),
            EvalFn::Laplace => (p + 1.0) / (p + n + 2.0),
            EvalFn::MEstimate => estimate(self.m.unwrap_or_else(|| (p + n).sqrt())),
            EvalFn::AutoM => estimate((p + n).sqrt()),
            EvalFn::PosOnly => p.ln() - ((n + 1.0) / (self.sample + 2.0)).ln() - cost as f64 / p,
            EvalFn::Wracc if self.head.negatives == 0 => p / self.head.positives as f64,
            EvalFn::Wracc => {
                (p - share(self.head) * (p + n))
                    / (self.head.positives + self.head.negatives) as f64
            }
        }
    }

    #[inline]
    pub fn merit(&self, score: f64, counts: Counts, cost: usize) -> Merit {
        let support = if self.evalfn == EvalFn::Accuracy { counts.positives } else { 0 };
        Merit { score, support, cost: Reverse(cost) }
    }

    /// Whether the cover is within `noise`, `minpos`, `minacc` and `minright`.
    #[inline]
    pub fn allows(&self, counts: Counts) -> bool {
        counts.negatives <= self.noise
            && counts.positives >= self.minpos
            && share(counts) >= self.minacc
            && (self.minright == 0.0 || self.share_right(counts) >= self.minright)
    }

    /// The share of the bare head's examples that a clause with this cover labels rightly.
    pub fn share_right(&self, counts: Counts) -> f64 {
        let right = counts.positives + self.head.negatives.saturating_sub(counts.negatives);
        right as f64 / (self.head.positives + self.head.negatives).max(1) as f64
    }

    /// Whether a clause with this score is better than no clause.
    pub fn is_worthwhile(&self, score: f64, counts: Counts) -> bool {
        let gains = match self.evalfn {
            EvalFn::Coverage | EvalFn::Compression | EvalFn::Wracc => score > 0.0,
            EvalFn::Accuracy | EvalFn::Laplace => score > 0.5,
            EvalFn::MEstimate | EvalFn::AutoM => counts.negatives == 0 || score > self.prior,
            // What it saves in describing its positives must pay for itself.
            EvalFn::PosOnly => score > (counts.positives as f64).ln(),
            EvalFn::User => true,
        };
        (gains || !self.needs_gain) && self.minscore.is_none_or(|least| score >= least)
    }

    /// Whether refinements of a clause can only be worse when it already covers no negative.
    pub fn prunes(&self) -> bool {
        self.prunes
    }

    /// The fewest positives with which a clause of this cost could be kept in place of `best`.
    /// With no negatives, every score rises with the positives.
    pub fn least_positives(&self, best: Option<Merit>, cost: usize) -> usize {
        if !self.prunes {
            return self.minpos;
        }
        let wins = |positives| {
            let counts = Counts { positives, negatives: 0 };
            let score = self.score(counts, cost);
            self.is_worthwhile(score, counts) && Some(self.merit(score, counts, cost)) > best
        };
        let (mut low, mut high) = (self.minpos, self.head.positives + 1);
        while low < high {
            let middle = (low + high) / 2;
            if wins(middle) { high = middle } else { low = middle + 1 }
        }
        low
    }
}
