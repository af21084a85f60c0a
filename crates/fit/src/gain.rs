//! How much a condition would explain of what a model still gets wrong.

use fixedbitset::FixedBitSet;
use ulearn_features::Stratum;

use crate::beam::Aim;

/// For ranking candidates, examples are sorted into this many strata.
pub(crate) const STRATA: usize = 12;

/// Each test after the first must raise the gain by this share. Otherwise a strong condition gathers
/// riders that gain a little and make it hard to read.
const TOLL: f32 = 0.7;
/// A test that costs more literals than this pays the toll as several would.
const LITERALS_OF_A_TEST: f32 = 4.0;

/// A quick estimate of the nats that a condition would gain, less what it takes to state it. An
/// example's weights are how it curves the loss, and how it pulls its score.
pub(crate) struct Gain {
    /// One over the curvature of all the examples.
    pub per_total: f32,
    pub ridge: f32,
    pub literal_cost: f32,
    /// The nats that picking one more of the candidates costs.
    pub test_cost: f32,
}

impl Gain {
    /// The gain among these examples, with no ridge and no costs.
    pub fn new(strata: &[Stratum]) -> Gain {
        let curvature = |it: &Stratum| it.weights[0] * it.examples.count_ones(..) as f32;
        let per_total = 1.0 / strata.iter().map(curvature).sum::<f32>().max(1e-6);
        Gain { per_total, ridge: 0.0, literal_cost: 0.0, test_cost: 0.0 }
    }

    /// What is left of a gain once the condition is paid for.
    #[inline]
    pub fn net(&self, gain: f32, size: f32, tests: f32) -> f32 {
        let further = (tests - 1.0).max(0.0);
        let tolled = further.max((size - 1.0) / LITERALS_OF_A_TEST - 1.0);
        gain * (1.0 + TOLL * tolled).recip() - self.literal_cost * size - self.test_cost * further
    }
}

impl Aim for Gain {
    #[inline]
    fn worth(&self, [curvature, pull]: [f32; 2], size: f32, tests: f32) -> f32 {
        let spread = curvature * (1.0 - curvature * self.per_total);
        self.net(pull * pull / (2.0 * (spread.max(0.0) + self.ridge)), size, tests)
    }

    #[inline]
    fn promise(&self, sums: [f32; 2], size: f32, tests: f32) -> f32 {
        self.worth(sums, size, tests)
    }

    /// A third test is tried only on a pair that is about as good as the best single part.
    fn may_improve(&self, sums: [f32; 2], size: f32, tests: f32, best: f32) -> bool {
        tests < 2.0 || self.worth(sums, size, tests) + self.test_cost > best
    }
}

/// Strata of the examples in `set`. `place` gives an example's stratum and its own weights, of which
/// the stratum has the mean.
pub(crate) fn stratify(
    set: &FixedBitSet,
    place: impl Fn(usize) -> (usize, [f64; 2]),
) -> Vec<Stratum> {
    let mut strata = vec![(FixedBitSet::with_capacity(set.len()), [0.0; 2]); STRATA];
    for example in set.ones() {
        let (level, weights) = place(example);
        let (examples, sums) = &mut strata[level];
        examples.insert(example);
        *sums = [sums[0] + weights[0], sums[1] + weights[1]];
    }
    let stratum = |(examples, sums): (FixedBitSet, [f64; 2])| {
        let count = examples.count_ones(..) as f64;
        (count > 0.0).then(|| Stratum { examples, weights: sums.map(|sum| (sum / count) as f32) })
    };
    strata.into_iter().filter_map(stratum).collect()
}

/// The stratum and the weights of a number that is off by `error`, where errors have a variance of
/// one over `precision`.
#[inline]
pub(crate) fn place_of_error(error: f64, precision: f64) -> (usize, [f64; 2]) {
    let level = (2.0 * error * precision.sqrt() + STRATA as f64 / 2.0) as usize;
    (level.min(STRATA - 1), [precision, precision * error])
}
