//! How a theory does on labelled examples.

use ulearn_analysis::Measures;
use ulearn_coverage::certify::Tally;
use ulearn_learn::{Certificate, certify};
use ulearn_resolver::Program;
use ulearn_syntax::Cancel;
use ulearn_task::ExampleSource;

use crate::{Diagnostic, Error, Result, Theory};

/// A confusion matrix, and the measures that follow from it.
///
/// Only a proof makes an example positive, so a proof that runs out of steps or raises an error
/// counts among the false negatives or the true ones. Each measure is from 0 to 1, and is absent if
/// it would divide by zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    tally: Tally,
    warnings: Vec<Diagnostic>,
}

impl Score {
    pub(crate) fn new(certificate: &Certificate) -> Score {
        Score { tally: certificate.tally, warnings: Diagnostic::all(certificate.faults.warnings()) }
    }

    /// The score on all the examples, or else an error.
    pub(crate) fn whole(
        program: &Program,
        theory: &Theory,
        examples: &dyn ExampleSource,
        cancel: &Cancel,
    ) -> Result<Score> {
        let certificate = certify(program, theory.inner(), examples, cancel);
        Error::if_stopped(cancel)?;
        Ok(Score::new(&certificate.map_err(Error::learning)?))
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
        Measures::from(self.tally).accuracy
    }

    /// The mean of the accuracies on the positives and on the negatives.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        Measures::from(self.tally).balanced_accuracy
    }

    /// The share of proved examples that are positive.
    pub fn precision(&self) -> Option<f64> {
        Measures::from(self.tally).precision
    }

    /// The share of positives that are proved.
    pub fn recall(&self) -> Option<f64> {
        Measures::from(self.tally).recall
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> Option<f64> {
        Measures::from(self.tally).f1
    }

    /// What went wrong in the proofs that ran out of steps or raised an error.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
