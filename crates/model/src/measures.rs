//! The usual measures of a classifier, from its confusion matrix.

use crate::Tally;

/// Each is from 0 to 1, and absent if it would divide by zero.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Measures {
    /// The share of examples labelled rightly.
    pub accuracy: Option<f64>,
    /// The mean of the accuracies on the positives and on the negatives.
    pub balanced_accuracy: Option<f64>,
    /// The share of proved examples that are positive.
    pub precision: Option<f64>,
    /// The share of positives that are proved.
    pub recall: Option<f64>,
    /// The harmonic mean of precision and recall.
    pub f1: Option<f64>,
    /// The accuracy of always giving the commoner label.
    pub majority: Option<f64>,
}

impl From<Tally> for Measures {
    fn from(tally: Tally) -> Measures {
        let Tally { tp, fn_, tn, fp, .. } = tally;
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let (recall, specificity) = (share(tp, tp + fn_), share(tn, tn + fp));
        Measures {
            accuracy: share(tp + tn, tally.total()),
            balanced_accuracy: recall.zip(specificity).map(|(a, b)| (a + b) / 2.0),
            precision: share(tp, tp + fp),
            recall,
            f1: share(2 * tp, 2 * tp + fp + fn_),
            majority: share((tp + fn_).max(tn + fp), tally.total()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_follow_their_definitions() {
        let measures = Measures::from(Tally { tp: 3, fn_: 1, tn: 3, fp: 3, ..Tally::default() });
        let expected = Measures {
            accuracy: Some(0.6),
            balanced_accuracy: Some(0.625),
            precision: Some(0.5),
            recall: Some(0.75),
            f1: Some(0.6),
            majority: Some(0.6),
        };
        assert_eq!(measures, expected);
        assert_eq!(Measures::from(Tally { tn: 2, ..Tally::default() }).precision, None);
    }
}
