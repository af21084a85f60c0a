//! Fitting a bound `c·n^k` to measured steps.

use std::collections::BTreeMap;

use ulearn_resolver::Bound;

/// The most steps taken on a goal of each size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Curve(pub BTreeMap<u64, u64>);

/// A bound that every measured goal keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    /// The degree follows the larger goals, and the coefficient is the least that fits.
    pub bound: Bound,
    /// Whether the degree rose with the size, as an exponential's does. Larger goals will then
    /// break the bound.
    pub steepens: bool,
}

/// The least-squares slope of log steps against log size.
fn slope(points: &[(u64, u64)]) -> f64 {
    let logs = || points.iter().map(|&(size, steps)| ((size as f64).ln(), (steps as f64).ln()));
    let mean = logs().map(|(x, _)| x).sum::<f64>() / points.len() as f64;
    let spread: f64 = logs().map(|(x, _)| (x - mean).powi(2)).sum();
    if spread > 0.0 { logs().map(|(x, y)| (x - mean) * y).sum::<f64>() / spread } else { 0.0 }
}

impl Curve {
    /// Takes note of one goal.
    pub fn add(&mut self, size: u64, steps: u64) {
        let most = self.0.entry(size).or_default();
        *most = steps.max(*most);
    }

    /// The most steps on a goal of each size or less. A size at which no dear goal happened to be
    /// drawn says nothing by itself.
    pub fn worst(&self) -> BTreeMap<u64, u64> {
        let mut worst = 1;
        let so_far = |(&size, &steps): (&u64, &u64)| {
            worst = steps.max(worst);
            (size, worst)
        };
        self.0.iter().map(so_far).collect()
    }

    /// The bound that fits it.
    pub fn fit(&self) -> Fit {
        let points: Vec<(u64, u64)> = self.worst().into_iter().collect();
        let largest = points.last().map_or(0, |&(size, _)| size);
        let from = points.partition_point(|&(size, _)| 3 * size < largest);
        let upper = &points[from.min(points.len().saturating_sub(3))..];
        // Symbols that cost nothing, such as the predicate's own, make small goals look steep.
        // But no constant will hold for steps that rise at all.
        let least = if slope(upper) > 0.1 { 1.0 } else { 0.0 };
        let degree = (slope(upper) - 0.45).ceil().clamp(least, 63.0) as u32;
        let unit = Bound { coefficient: 1, degree };
        let needed = points.iter().map(|&(size, steps)| steps.div_ceil(unit.budget(size)));
        let (early, late) = (&upper[..upper.len().div_ceil(2)], &upper[upper.len() / 2..]);
        Fit {
            bound: Bound { coefficient: needed.max().unwrap_or(1), degree },
            steepens: degree >= 4 && slope(late) > slope(early) + 1.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fit for goals that hold a list of up to `longest` elements.
    fn fit(longest: u64, steps: impl Fn(u64) -> u64) -> Fit {
        let mut curve = Curve::default();
        (0..=longest).for_each(|length| curve.add(2 * length + 3, steps(length)));
        let fit = curve.fit();
        assert!(curve.0.iter().all(|(&size, &steps)| steps <= fit.bound.budget(size)));
        fit
    }

    #[test]
    fn polynomials_get_their_degree() {
        for degree in 0..4 {
            let fit = fit(48, |length| 7 * length.pow(degree) + 2);
            assert_eq!((fit.bound.degree, fit.steepens), (degree, false));
        }
    }

    #[test]
    fn exponentials_are_told_from_polynomials() {
        assert!(fit(7, |length| (1..=length).product()).steepens);
        assert!(fit(15, |length| 1 << length).steepens);
    }
}
