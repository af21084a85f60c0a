//! Layered learning, after Muggleton: learn a rough theory from a small sample, test it on a larger
//! one, learn a correction from its errors, and repeat.

mod deck;
mod lesson;
mod names;
mod options;
mod probe;
mod propose;
mod rename;
mod rules;
mod run;
mod sample;
mod schedule;
mod select;

use ulearn_task::Theory;

pub use lesson::DEFAULT_RESERVOIR;
pub use options::{BITS, CHANCE, Limit, Options, TARGET_ERROR, WINDOW};
pub use schedule::{Planned, Schedule};

use self::deck::Deck;
use self::run::Run;
use crate::{Control, LearnError, Learned, Learner, Problem};

/// Any learner, applied layer by layer to examples that need not fit in memory.
pub struct Layered<'a> {
    /// Learns the first layer and every correction.
    pub learner: Box<dyn Learner + 'a>,
    /// The sizes of the samples, and when to stop.
    pub options: Options,
}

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

impl Learner for Layered<'_> {
    fn learn(&self, problem: &Problem, control: &Control) -> Result<Learned, LearnError> {
        let nothing = Theory { bound: problem.settings.bound, ..Theory::default() };
        let mut learned = Learned::new(nothing, control.cancel.stop());
        let mut layers = Vec::new();
        let deck = Deck::new(problem.examples, problem.settings.seed, &control.cancel);
        let ending = deck.map_err(LearnError::from).and_then(|deck| {
            let (learned, layers) = (&mut learned, &mut layers);
            Run { layered: self, problem, control, deck: &deck, learned, layers }.go()
        });
        learned.stop = control.cancel.stop();
        let ending = match ending {
            // Reading from files fails once it is cancelled, and the layers so far still stand.
            _ if control.cancel.is_requested() => Ending::Stopped,
            ending => ending?,
        };
        Ok(Learned { layering: Some(Layering { layers, ending }), ..learned })
    }
}
