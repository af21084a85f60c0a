//! Layered learning, after Muggleton: learn a rough theory from a small sample, test it on a larger
//! one, learn a correction from its errors, and repeat.
//!
//! This crate is internal to ulearn: its interface may change in any release.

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

pub use lesson::DEFAULT_RESERVOIR;
pub use options::{BITS, CHANCE, Limit, Options, TARGET_ERROR, WINDOW};
pub use schedule::{Planned, Schedule};
use ulearn_learner::{Control, Ending, Layering, LearnError, Learned, Learner, Problem};
use ulearn_model::Theory;

use self::deck::Deck;
use self::run::Run;

/// Any learner, applied layer by layer to examples that need not fit in memory.
pub struct Layered<'a> {
    /// Learns the first layer and every correction.
    pub learner: Box<dyn Learner + 'a>,
    /// The sizes of the samples, and when to stop.
    pub options: Options,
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
