//! What the command line shares with this crate beyond its promises: the ranges and defaults that
//! flags show, and a way in for the papers' own commands. It may change in any release.

pub use ulearn_layered::{BITS, CHANCE, DEFAULT_RESERVOIR, Limit, Options, TARGET_ERROR, WINDOW};
pub use ulearn_learner::threads::{GRACE, MOST_THREADS};
use ulearn_learner::{Control, Problem};
use ulearn_online::Relearner;
use ulearn_progol::Progol;

use crate::control::Listener;
use crate::{Result, Task};

/// The most layers in a plan.
pub const MOST_LAYERS: usize = 100_000;
/// The most fresh goals on which a speed-up is checked.
pub const MOST_FRESH: usize = 1_000_000;
/// The usual degree of a polynomial E_i.
pub const BLOCK_DEGREE: u32 = 2;
/// The highest.
pub const MOST_BLOCK_DEGREE: u32 = 6;

/// What epsilon and delta lie strictly between.
pub const FRACTION: (f64, f64) = (0.0, 1.0);
/// The same for the bits of Blumer's bound.
pub const HYPOTHESIS_BITS: (f64, f64) = (0.0, 1e12);
/// The same for D_E's gamma.
pub const GAMMA: (f64, f64) = (1.0, 1e9);
/// The same for D_P's mean.
pub const MEAN: (f64, f64) = (1.0, 1e4);
/// The same for D_P's exponent.
pub const EXPONENT: (f64, f64) = (3.0, 100.0);

/// Runs work on a task's insides, with its session's threads and clock.
pub fn run<T: Send>(
    task: &Task,
    work: impl FnOnce(&ulearn_task::Task, &Control) -> Result<T> + Send,
) -> Result<T> {
    task.limits().watch(Listener::default(), |call| work(task.inner(), &call.control()))
}

/// The online learner that runs Progol again after each mistake.
pub fn relearner<'a>(problem: &'a Problem<'a>, control: &'a Control<'a>) -> Relearner<'a> {
    Relearner::new(&Progol, problem, control)
}
