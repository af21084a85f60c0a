//! Cross-validation.

mod files;
mod folds;
mod recurrence;

pub use files::{fold_files, read_folds};
pub use folds::{Folds, FoldsError};

use ulearn_coverage::certify::{Faults, Tally, score};
use ulearn_learn::{Control, LearnError, Learned, Learner, Problem, roc_area};
use ulearn_syntax::Cancel;
use ulearn_task::Example;

use crate::Measures;

/// The most positions of training examples held at once. Leave-one-out would need their square.
const MOST_POSITIONS: usize = 1 << 24;

/// What was learned without one fold, and how it did on that fold.
#[derive(Clone, Debug)]
pub struct FoldResult {
    /// The fold's number.
    pub number: u32,
    /// Exactly what the learner gives on the other folds' examples.
    pub learned: Learned,
    /// The plain resolver's verdicts on the fold's own examples.
    pub test: Tally,
    /// The ROC area on them, if the theory is a scorecard and they have both labels.
    pub roc_area: Option<f64>,
}

/// The result of a cross-validation.
#[derive(Clone, Debug, Default)]
pub struct Validation {
    /// One for each fold that was run.
    pub folds: Vec<FoldResult>,
    /// What went wrong in proofs of held-out examples.
    pub faults: Faults,
}

impl Validation {
    /// The counts over all held-out examples.
    pub fn pooled(&self) -> Tally {
        let mut pooled = Tally::default();
        self.folds.iter().for_each(|fold| pooled += fold.test);
        pooled
    }

    /// The mean ROC area of the folds that have one. Scores are not pooled, since each fold's
    /// scorecard has a scale of its own.
    pub fn roc_area(&self) -> Option<f64> {
        let areas: Vec<f64> = self.folds.iter().filter_map(|fold| fold.roc_area).collect();
        (!areas.is_empty()).then(|| areas.iter().sum::<f64>() / areas.len() as f64)
    }

    /// The sample standard deviation of the folds' accuracies, if there are several.
    pub fn spread(&self) -> Option<f64> {
        let accuracies = || self.folds.iter().filter_map(|fold| Measures::from(fold.test).accuracy);
        let count = accuracies().count() as f64;
        let mean = accuracies().sum::<f64>() / count;
        let squares: f64 = accuracies().map(|accuracy| (accuracy - mean).powi(2)).sum();
        (count > 1.0).then(|| (squares / (count - 1.0)).sqrt())
    }
}

/// Holds out each of the `chosen` folds in turn. `control` stops the learning; the theories found
/// by then are still scored, until `scoring` is requested too, after which the counts are void.
pub fn cross_validate(
    learner: &dyn Learner,
    problem: &Problem,
    folds: &Folds,
    chosen: &[u32],
    control: &Control,
    scoring: &Cancel,
) -> Result<Validation, LearnError> {
    let examples = problem.examples.to_vec()?;
    let problem = Problem { examples: &examples, ..*problem };
    let mut validation = Validation::default();
    let batches = chosen.chunks(MOST_POSITIONS.div_ceil(examples.len().max(1)));
    for numbers in batches.take_while(|_| !scoring.is_requested()) {
        let subsets: Vec<_> = numbers.iter().map(|&number| folds.training(number)).collect();
        let theories = learner.learn_subsets(&problem, &subsets, control)?;
        for (&number, learned) in numbers.iter().zip(theories) {
            let held_out = folds.held_out(number).into_iter().map(|at| examples[at].clone());
            let program = problem.program.with_theory(&learned.theory.clauses)?;
            let held_out: Vec<Example> = held_out.collect();
            let scored = score(&program, learned.theory.bound, &held_out, scoring);
            validation.faults.extend(scored.faults);
            let roc_area = roc_area(problem.program, &learned.theory, &held_out, scoring)?;
            validation.folds.push(FoldResult { number, learned, test: scored.tally, roc_area });
        }
    }
    Ok(validation)
}
