//! Online learners, which give a hypothesis after each example.
//!
//! [`Figure`] states Figures 2 to 4 of Muggleton and Page's "A Learnability Model for Universal
//! Representations", and [`Enumerative`] runs them. [`Relearner`] runs the same protocol with a
//! batch learner: with Progol, it is the practical form of Figure 4. The [`teacher`] draws targets
//! from a [`prior`] to test them, and [`samples`] says how many examples they need.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod candidate;
mod enumerative;
mod figure;
pub mod prior;
mod relearner;
mod sample;
pub mod samples;
mod screen;
mod space;
pub mod teacher;
mod vocabulary;

pub use enumerative::{Enumerative, Widening};
pub use figure::{Design, Figure, Horizon, Ladder};
pub use relearner::Relearner;
pub use space::Space;
use ulearn_enumerator::LanguageError;
use ulearn_learner::LearnError;
use ulearn_model::Theory;
use ulearn_resolver::ClauseError;
use ulearn_task::Example;
pub use vocabulary::{Choices, Vocabulary};

/// A learner in the paper's protocol.
pub trait OnlineLearner {
    /// Takes the next example, and says how the hypothesis now stands.
    fn observe(&mut self, example: &Example) -> Result<Verdict, StreamError>;

    /// The hypothesis. When none is consistent it is the previous one, and at first it is empty.
    fn hypothesis(&self) -> &Theory;

    /// The work done since the first example.
    fn work(&self) -> Work;
}

/// Whether a hypothesis agrees with all the examples so far, and if not, why no other was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It agrees.
    Consistent,
    /// None in E_1 to E_`last` agrees, and the horizon allows no more.
    Horizon {
        /// The last set searched.
        last: usize,
    },
    /// One atom has been given both labels.
    Contradiction,
    /// The batch learner's best theory gets some examples wrong.
    Unfit,
    /// The search was cancelled.
    Stopped,
}

/// A measure of effort that is the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Programs taken from the enumeration, or theories asked of the batch learner.
    pub programs: u64,
    /// Proofs run to test them against examples.
    pub proofs: u64,
}

/// Why an online learner cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum StreamError {
    /// The language is empty, or the search has reached one of its limits.
    #[error(transparent)]
    Language(#[from] LanguageError),
    /// The language has a clause that the resolver refuses, such as one for a control construct.
    #[error("the language has a clause that cannot be run: {0}")]
    Clause(#[from] ClauseError),
    /// The batch learner failed.
    #[error(transparent)]
    Learn(#[from] LearnError),
}
