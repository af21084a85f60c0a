//! What a model's conditions are drawn from.

use ulearn_learner::{Control, LearnError};

use crate::{Candidates, Conjunction};

/// A numbered set of examples, of which questions can be asked.
pub trait FeatureSource: Sync {
    /// What it offers for one training set.
    type Offer<'a>: Offer
    where
        Self: 'a;

    /// The tests that these examples suggest. Each test also answers for all the other examples, so
    /// that a model can be tried on them, but they have no say in which tests there are.
    fn offer(&self, training: &[usize], control: &Control) -> Result<Self::Offer<'_>, LearnError>;
}

/// The tests for one training set.
pub trait Offer: Send + Sync {
    /// The tests, with their answers.
    fn candidates(&self) -> &Candidates;

    /// Whether the bias allows these tests together.
    fn admits(&self, _conjunction: &Conjunction) -> bool {
        true
    }
}
