//! The choice of learner from flags, which `learn` and `cv` share.

use clap::{Args, ValueEnum};
use ulearn_learn::{Learner, Progol};
use ulearn_task::Task;

use crate::exit::Failure;

#[derive(Clone, Copy, ValueEnum)]
enum Base {
    /// Covers the positives clause by clause, as Progol and Aleph do
    Progol,
}

#[derive(Args)]
#[command(next_help_heading = "Learning options")]
pub struct LearnerFlags {
    /// How to search for a theory
    #[arg(long)]
    learner: Option<Base>,
}

impl LearnerFlags {
    /// The learner that the flags ask for, or else the one that suits the task.
    pub fn choose(&self, _task: &Task) -> Result<Box<dyn Learner>, Failure> {
        Ok(match self.learner.unwrap_or(Base::Progol) {
            Base::Progol => Box::new(Progol),
        })
    }
}
