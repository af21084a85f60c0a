//! The result of learning.

use crate::{Diagnostic, Form, Layer, Score, Stop, Theory};

/// A theory, with what is known of it.
#[derive(Clone, Debug)]
pub struct Learned {
    pub(crate) theory: Theory,
    pub(crate) stop: Stop,
    pub(crate) optimal: bool,
    pub(crate) score: Option<Score>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) tuned_form: Option<Form>,
    pub(crate) tuned_settings: Vec<(&'static str, String)>,
}

impl Learned {
    /// The theory. It [is empty](Theory::is_empty) if none was found, and then the warnings say why.
    pub fn theory(&self) -> &Theory {
        &self.theory
    }

    /// The theory alone.
    pub fn into_theory(self) -> Theory {
        self.theory
    }

    /// Why learning ended. If it was stopped, the theory is the best so far.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// Whether the theory is proved to be a shortest one in its language.
    pub fn is_optimal(&self) -> bool {
        self.optimal
    }

    /// How it does on the training examples, by a plain proof of each. There is none only if
    /// learning was stopped, and a further 0.7 s was too little to count.
    pub fn score(&self) -> Option<&Score> {
        self.score.as_ref()
    }

    /// What arose in learning, such as why positives were left uncovered. Mistakes in the task
    /// itself are in [`Task::warnings`](crate::Task::warnings).
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Every layer that was tried, if learning was [layered](crate::Learning::layered).
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The form that [tuning](crate::Learning::tune) chose. There is none if nothing was tuned, or
    /// if it chose plain covering.
    pub fn tuned_form(&self) -> Option<Form> {
        self.tuned_form
    }

    /// The settings that tuning chose, as names and values for
    /// [`TaskBuilder::set`](crate::TaskBuilder::set).
    pub fn tuned_settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tuned_settings.iter().map(|(name, value)| (*name, value.as_str()))
    }
}
