//! How a theory does on labelled examples.

use std::fmt;

use serde::Serialize;
use ulearn_model::{self as model, Certificate, Counts, Measures, Tally};
use ulearn_task::counted;

use crate::figures::Figures;
use crate::{Clause, Diagnostic};

/// A confusion matrix, and the measures that follow from it.
///
/// Only a proof makes an example positive, so a proof that runs out of steps or raises an error
/// counts among the false negatives or the true ones. Each measure is from 0 to 1, and is absent if
/// it would divide by zero.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    measures: Measures,
    rows: Option<RowCounts>,
    leak: Option<Leak>,
    #[serde(skip)]
    warnings: Vec<Diagnostic>,
}

/// How a theory does on rows, each of which has one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RowCounts {
    /// All the rows.
    pub total: u64,
    /// Those of which their own class is proved, and no other.
    pub right: u64,
    /// Those of which no class is proved.
    pub unclassified: u64,
    /// Those of which several are.
    pub ambiguous: u64,
}

/// Why a score on held-out examples flatters the theory. It shows as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Leak {
    /// The positives that the background proves with nothing learned.
    pub given: u64,
    /// The examples that were also trained on.
    pub overlap: u64,
    /// Whether the theory calls background that a directive made from the examples.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub labels: bool,
}

impl Leak {
    pub(crate) fn of(&Figures { given, overlap, labels, .. }: &Figures) -> Option<Leak> {
        (given + overlap > 0 || labels).then_some(Leak { given, overlap, labels })
    }
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let causes = [
            (self.overlap, "example", "also among the training examples"),
            (self.given, "positive", "proved by the background alone"),
        ];
        let cause = |(count, noun, fault): (u64, _, _)| {
            let verb = if count == 1 { "is" } else { "are" };
            (count > 0).then(|| format!("{} {verb} {fault}", counted(count, noun)))
        };
        let labels = self.labels.then(|| "the theory calls facts made from the labels".to_owned());
        let causes = Vec::from_iter(causes.into_iter().filter_map(cause).chain(labels));
        write!(f, "leak: {}", causes.join(", and "))
    }
}

/// The examples that one clause proves, with the rest of its theory at hand. A clause has no counts
/// if its predicate has no examples.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cover {
    /// The clause.
    pub clause: Clause,
    /// The positives that it proves.
    pub positives: Option<u64>,
    /// The negatives that it proves.
    pub negatives: Option<u64>,
}

impl Cover {
    pub(crate) fn all(theory: &model::Theory, certificate: &Certificate) -> Vec<Cover> {
        let cover = |(clause, counts): (_, &Option<Counts>)| {
            let (positives, negatives) =
                counts.map(|it| (it.positives as u64, it.negatives as u64)).unzip();
            Cover { clause: Clause(clause), positives, negatives }
        };
        theory.clauses.iter().cloned().zip(&certificate.clauses).map(cover).collect()
    }
}

impl Score {
    pub(crate) fn new(figures: &Figures, warnings: Vec<Diagnostic>) -> Score {
        let rows = figures.rows.as_ref().map(|rows| RowCounts {
            total: rows.total(),
            right: rows.right(),
            unclassified: rows.unclassified,
            ambiguous: rows.ambiguous,
        });
        let (tally, measures, leak) = (figures.tally, figures.measures(), Leak::of(figures));
        Score { tally, measures, rows, leak, warnings }
    }

    /// The number of rows, if the examples give each one class in a head's `#` places. The two
    /// accuracies are then by rows: one is right if its own class is proved, and no other.
    pub fn rows(&self) -> Option<u64> {
        self.rows.map(|rows| rows.total)
    }

    /// What became of those rows.
    pub fn row_counts(&self) -> Option<RowCounts> {
        self.rows
    }

    /// The positives, proved or not.
    pub fn positives(&self) -> u64 {
        self.tally.tp + self.tally.fn_
    }

    /// The negatives, proved or not.
    pub fn negatives(&self) -> u64 {
        self.tally.tn + self.tally.fp
    }

    /// The positives that are proved.
    pub fn true_positives(&self) -> u64 {
        self.tally.tp
    }

    /// The positives that are not proved.
    pub fn false_negatives(&self) -> u64 {
        self.tally.fn_
    }

    /// The negatives that are not proved.
    pub fn true_negatives(&self) -> u64 {
        self.tally.tn
    }

    /// The negatives that are proved.
    pub fn false_positives(&self) -> u64 {
        self.tally.fp
    }

    /// The examples that are labelled wrongly.
    pub fn mistakes(&self) -> u64 {
        self.tally.mistakes()
    }

    /// The proofs that ran out of steps.
    pub fn exhausted(&self) -> u64 {
        self.tally.exhausted
    }

    /// The proofs that raised an error.
    pub fn errors(&self) -> u64 {
        self.tally.errors
    }

    /// The steps of the longest proof.
    pub fn max_steps(&self) -> u64 {
        self.tally.max_steps
    }

    /// The share of examples that are labelled rightly.
    pub fn accuracy(&self) -> Option<f64> {
        self.measures.accuracy
    }

    /// The mean of the accuracies on the positives and on the negatives.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        self.measures.balanced_accuracy
    }

    /// The share of proved examples that are positive.
    pub fn precision(&self) -> Option<f64> {
        self.measures.precision
    }

    /// The share of positives that are proved.
    pub fn recall(&self) -> Option<f64> {
        self.measures.recall
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> Option<f64> {
        self.measures.f1
    }

    /// The accuracy of always giving the commonest label.
    pub fn majority(&self) -> Option<f64> {
        self.measures.majority
    }

    /// Why the figures flatter the theory, if they do.
    pub fn leak(&self) -> Option<Leak> {
        self.leak
    }

    /// What makes the figures doubtful: proofs that ran out of steps or raised an error, a theory
    /// that is for another task, or positives that the background gives away.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
