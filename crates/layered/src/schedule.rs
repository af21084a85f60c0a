//! The sample sizes of Muggleton's "Optimal layered learning".
//!
//! With `b` for the concept's bits plus ln(1/δ), a theory learned from `b·x` examples is expected
//! to err on 1 − e^(−1/x) of the rest. The best cumulative sizes are x₁ = 1, x₂ = 2 and
//! xᵢ₊₂ = (1 + 1/xᵢ₊₁ − e^(1/xᵢ₊₁ − 1/xᵢ))·xᵢ₊₁².

/// The share of `b` to which the training sets of the best schedule settle.
const SETTLED_SHARE: f64 = 0.615;

/// How many examples each layer sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    b: f64,
    window: f64,
}

/// One layer of a [`Schedule`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planned {
    /// The examples seen by this layer and those before it.
    pub seen: f64,
    /// The first sample, or for a later layer the errors expected in its sample.
    pub trained_on: f64,
    /// The error expected after it.
    pub error: f64,
}

/// The paper's recurrence, as pairs of one size and the next.
fn best_steps() -> impl Iterator<Item = (f64, f64)> {
    // Written with `exp_m1`, since the exponential soon differs from 1 by less than a rounding error.
    let step = |&(x, y): &(f64, f64)| Some((y, (1.0 / y - (1.0 / y - 1.0 / x).exp_m1()) * y * y));
    std::iter::successors(Some((1.0, 2.0)), step)
}

/// The size that follows `x`. Between the paper's own sizes, it is interpolated.
fn best_after(x: f64) -> f64 {
    let mut below = (0.0, 0.0);
    for above in best_steps() {
        if x <= above.0 {
            return below.1 + (x - below.0) / (above.0 - below.0) * (above.1 - below.1);
        }
        below = above;
    }
    unreachable!("the sizes grow without end")
}

impl Schedule {
    /// For a concept of so many bits, to be learned with confidence 1 − `delta`.
    pub fn for_bits(bits: f64, delta: f64) -> Schedule {
        Schedule { b: bits - delta.ln(), window: f64::INFINITY }
    }

    /// For a theory that was learned from `trained_on` examples, and then erred on `errors` of
    /// `tested` others. Laplace's rule keeps the estimate from 0 and 1.
    pub fn from_measured(trained_on: u64, errors: u64, tested: u64) -> Schedule {
        let error = (errors as f64 + 1.0) / (tested as f64 + 2.0);
        Schedule { b: -(trained_on as f64) * (-error).ln_1p(), window: f64::INFINITY }
    }

    /// For a learner that can hold no more than `window` examples.
    pub fn within(self, window: Option<u64>) -> Schedule {
        Schedule { window: window.map_or(f64::INFINITY, |window| window as f64), ..self }
    }

    /// The bits plus ln(1/δ).
    pub fn b(&self) -> f64 {
        self.b
    }

    /// The error expected once `seen` examples have been learned from.
    pub fn error(&self, seen: f64) -> f64 {
        -(-self.b / seen).exp_m1()
    }

    /// The size of the first sample.
    pub fn first(&self) -> f64 {
        self.b.min(self.window)
    }

    /// The cumulative size that follows `seen`.
    pub fn after(&self, seen: f64) -> f64 {
        if self.window <= SETTLED_SHARE * self.b {
            return seen * (self.window / self.b + 1.0);
        }
        (self.b * best_after(seen / self.b)).min(seen + self.window / self.error(seen))
    }

    /// Every layer, for as long as its examples can be counted in 64 bits.
    pub fn layers(self) -> impl Iterator<Item = Planned> {
        let layer = move |seen, trained_on| Planned { seen, trained_on, error: self.error(seen) };
        let next = move |last: &Planned| {
            let seen = self.after(last.seen);
            Some(layer(seen, last.error * (seen - last.seen)))
        };
        std::iter::successors(Some(layer(self.first(), self.first())), next)
            .take_while(|layer| layer.seen < u64::MAX as f64)
    }
}
