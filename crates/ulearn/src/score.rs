//! How a theory does on labelled examples.

use indexmap::IndexSet;
use ulearn_analysis::Figures;
use ulearn_learn::Problem;
use ulearn_model::{Certificate, certify};
use ulearn_syntax::{Cancel, Predicate};
use ulearn_task::{self as task, ExampleSource};

use crate::{Diagnostic, Error, Result, Theory};

/// A confusion matrix, and the measures that follow from it.
///
/// Only a proof makes an example positive, so a proof that runs out of steps or raises an error
/// counts among the false negatives or the true ones. Each measure is from 0 to 1, and is absent if
/// it would divide by zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    figures: Figures,
    warnings: Vec<Diagnostic>,
}

impl Score {
    /// The score that goes with a certificate of the problem's examples.
    pub(crate) fn new(
        problem: &Problem,
        theory: &ulearn_model::Theory,
        certificate: &Certificate,
        cancel: &Cancel,
    ) -> Result<Score> {
        let figures = Figures::new(problem, theory, certificate.tally, cancel);
        Error::if_stopped(cancel)?;
        let warnings = Diagnostic::all(certificate.faults.warnings());
        Ok(Score { figures: figures.map_err(Error::learning)?, warnings })
    }

    /// The score on all the problem's examples, or else an error.
    pub(crate) fn whole(problem: &Problem, theory: &Theory, cancel: &Cancel) -> Result<Score> {
        let certificate = certify(problem.program, theory.inner(), problem.examples, cancel);
        Error::if_stopped(cancel)?;
        Score::new(problem, theory.inner(), &certificate.map_err(Error::learning)?, cancel)
    }

    /// The score of a theory from anywhere, on examples of the `asked` predicates.
    pub(crate) fn held_out(
        task: &task::Task,
        theory: &Theory,
        examples: &dyn ExampleSource,
        asked: &IndexSet<Predicate>,
        cancel: &Cancel,
    ) -> Result<Score> {
        let (theory, mut warnings) = theory.inner().adopt(task, asked);
        let problem = Problem { examples, ..Problem::new(task) };
        let certificate =
            certify(&task.program, &theory, examples, cancel).map_err(Error::learning)?;
        let figures = Figures::held_out(&problem, &theory, certificate.tally, None, cancel);
        let figures = figures.map_err(Error::learning)?;
        warnings.extend(
            certificate.faults.warnings().chain(figures.leak().map(task::Diagnostic::warning)),
        );
        Ok(Score { figures, warnings: Diagnostic::all(warnings) })
    }

    /// The number of rows, if the examples give each one class in a head's `#` places. The two
    /// accuracies are then by rows: one is right if its own class is proved, and no other.
    pub fn rows(&self) -> Option<u64> {
        self.figures.rows.as_ref().map(|rows| rows.total())
    }

    /// The positives that are proved.
    pub fn true_positives(&self) -> u64 {
        self.figures.tally.tp
    }

    /// The positives that are not proved.
    pub fn false_negatives(&self) -> u64 {
        self.figures.tally.fn_
    }

    /// The negatives that are not proved.
    pub fn true_negatives(&self) -> u64 {
        self.figures.tally.tn
    }

    /// The negatives that are proved.
    pub fn false_positives(&self) -> u64 {
        self.figures.tally.fp
    }

    /// The examples that are labelled wrongly.
    pub fn mistakes(&self) -> u64 {
        self.figures.tally.mistakes()
    }

    /// The proofs that ran out of steps.
    pub fn exhausted(&self) -> u64 {
        self.figures.tally.exhausted
    }

    /// The proofs that raised an error.
    pub fn errors(&self) -> u64 {
        self.figures.tally.errors
    }

    /// The steps of the longest proof.
    pub fn max_steps(&self) -> u64 {
        self.figures.tally.max_steps
    }

    /// The share of examples that are labelled rightly.
    pub fn accuracy(&self) -> Option<f64> {
        self.figures.measures().accuracy
    }

    /// The mean of the accuracies on the positives and on the negatives.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        self.figures.measures().balanced_accuracy
    }

    /// The share of proved examples that are positive.
    pub fn precision(&self) -> Option<f64> {
        self.figures.measures().precision
    }

    /// The share of positives that are proved.
    pub fn recall(&self) -> Option<f64> {
        self.figures.measures().recall
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> Option<f64> {
        self.figures.measures().f1
    }

    /// What makes the figures doubtful: proofs that ran out of steps or raised an error, a theory
    /// that is for another task, or positives that the background gives away.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
