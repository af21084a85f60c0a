//! The record of learning in layers.

/// What one layer did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    /// The examples in its sample and all earlier ones.
    pub seen: u64,
    /// The examples that its learner was given.
    pub trained_on: u64,
    /// Whether it is part of the theory.
    pub kept: bool,
    /// The later examples on which the theory after it was tested.
    pub tested: u64,
    /// The errors among those.
    pub errors: u64,
    /// The error that the paper expects after so many examples, once there is a schedule.
    pub predicted: Option<f64>,
}

impl Layer {
    /// The measured error, if any example was left to measure it on.
    pub fn error(&self) -> Option<f64> {
        (self.tested > 0).then(|| self.errors as f64 / self.tested as f64)
    }
}

/// Why no further layer was tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The measured error is low enough.
    TargetError,
    /// The limit on layers was reached.
    Layers,
    /// The examples ran out.
    Data,
    /// A timeout or an interrupt came.
    Stopped,
}

/// How a layered theory came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Layering {
    /// Every layer that was tried.
    pub layers: Vec<Layer>,
    /// Why there are no more.
    pub ending: Ending,
}
