//! From fitted weights to small whole numbers.

use nalgebra::{DMatrix, DVector};

/// The most points for one item, coarsest first.
const SCALES: [f64; 5] = [1.0, 2.0, 3.0, 5.0, 10.0];
/// The coarsest scale is taken at which rounding loses fewer nats than this.
const TOLERABLE_LOSS: f64 = 0.25;

/// Each item's points, and the least total that counts as positive.
pub(super) struct Points {
    pub items: Vec<i64>,
    pub threshold: i64,
}

/// `weights` starts with the intercept.
pub(super) fn round(weights: &DVector<f64>, covariance: &DMatrix<f64>) -> Points {
    let mut best: Option<(Points, f64)> = None;
    for most in SCALES {
        let (points, loss) = round_to(most, weights.clone(), covariance.clone());
        if loss < TOLERABLE_LOSS {
            return points;
        }
        best = best.filter(|(_, least)| *least <= loss).or(Some((points, loss)));
    }
    best.expect("there are scales").0
}

/// Rounds the largest weight first. After each, the weights still open move to make up for it as
/// far as the loss's curvature says that they can.
fn round_to(most: f64, mut weights: DVector<f64>, mut covariance: DMatrix<f64>) -> (Points, f64) {
    let mut order: Vec<usize> = (1..weights.len()).collect();
    order.sort_by(|&left, &right| weights[right].abs().total_cmp(&weights[left].abs()));
    let unit = order.first().map_or(1.0, |&largest| weights[largest].abs().max(1e-9) / most);
    let (mut items, mut loss) = (vec![0; order.len()], 0.0);
    for term in order {
        let points = (weights[term] / unit).round().clamp(-most, most);
        let (error, column) = (points * unit - weights[term], covariance.column(term).into_owned());
        loss += error * error / (2.0 * column[term]);
        weights.axpy(error / column[term], &column, 1.0);
        covariance.ger(-1.0 / column[term], &column, &column, 1.0);
        items[term - 1] = points as i64;
    }
    let threshold = match items.is_empty() {
        true => i64::from(weights[0] <= 0.0),
        false => (-weights[0] / unit).floor() as i64 + 1,
    };
    (Points { items, threshold }, loss)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_in_a_simple_ratio_get_the_smallest_points_that_keep_it() {
        let weights = DVector::from_vec(vec![-1.75, 2.1, -0.7, 1.4]);
        let points = round(&weights, &DMatrix::from_diagonal_element(4, 4, 0.001));
        assert_eq!((points.items, points.threshold), (vec![3, -1, 2], 3));
    }
}
