//! Progol-style learning: take an uncovered positive as the *seed*, saturate it to a *bottom
//! clause*, search among that clause's subsets for the best, add it to the theory, and repeat.

mod bottom;
mod covering;
mod expand;
mod hooks;
mod inspect;
mod judge;
mod language;
mod lazy;
mod recursion;
mod refine;
mod run;
mod saturate;
mod search;
mod whole;

use ulearn_coverage::Coverage;

pub use inspect::{Inspection, Scoring};
pub use search::Found;

use self::run::{Run, Shared};
use crate::learner::each_subset;
use crate::{Control, LearnError, Learned, Learner, Problem};

/// The Progol-style learner. It needs mode declarations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progol;

impl Learner for Progol {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let examples = problem.examples.to_vec()?;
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
