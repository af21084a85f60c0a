//! Progol-style learning: take an uncovered positive as the *seed*, saturate it to a *bottom
//! clause*, search among that clause's subsets for the best, add it to the theory, and repeat.

mod bottom;
mod covering;
mod diagnose;
mod expand;
mod finish;
pub(crate) mod harvest;
mod hooks;
mod inspect;
mod instances;
mod judge;
mod language;
mod lazy;
mod node;
mod queue;
mod recursion;
mod refine;
mod run;
mod saturate;
mod search;
mod threshold;
mod weigh;
mod whole;

use ulearn_coverage::Coverage;
use ulearn_task::{EvalFn, Example};

pub use hooks::HOOK_BUDGET;
pub use inspect::{Inspection, Scoring};
pub use search::Found;

use self::run::{Run, Shared};
use crate::learner::{each_subset, learn_separately};
use crate::{Control, LearnError, Learned, Learner, Problem};

/// The Progol-style learner. It needs mode declarations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progol;

/// The problem's examples, and under `posonly` the random instances that stand in for negatives.
fn examples_for(problem: &Problem, control: &Control) -> Result<Vec<Example>, LearnError> {
    let mut examples = problem.examples.to_vec()?;
    if problem.settings.evalfn == EvalFn::PosOnly {
        examples.extend(instances::random_instances(problem, &examples, &control.cancel));
    }
    Ok(examples)
}

impl Learner for Progol {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let examples = examples_for(problem, control)?;
        let coverage =
            Coverage::new(problem.program, &examples, problem.settings.bound, &control.cancel);
        let shared = Shared::new(&coverage, false);
        let all: Vec<usize> = (0..examples.len()).collect();
        let mut run = Run::new(&shared, problem, &all, control)?;
        run.cover()?;
        let diagnosis = run.diagnose()?;
        let mut learned = run.finish()?;
        learned.notes.extend(diagnosis);
        Ok(learned)
    }

    fn learn_subsets(
        &self,
        problem: &Problem,
        subsets: &[Vec<usize>],
        control: &Control,
    ) -> Result<Vec<Learned>, LearnError> {
        if problem.settings.evalfn == EvalFn::PosOnly {
            // Each subset has random instances of its own, so there are no covers to share.
            return learn_separately(self, problem, subsets, control);
        }
        let examples = problem.examples.to_vec()?;
        let coverage =
            Coverage::new(problem.program, &examples, problem.settings.bound, &control.cancel);
        let shared = Shared::new(&coverage, subsets.len() > 1);
        each_subset(subsets, control, |subset, control| {
            let mut run = Run::new(&shared, problem, subset, control)?;
            run.cover()?;
            run.finish()
        })
    }
}
