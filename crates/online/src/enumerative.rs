//! The loop that Figures 2 to 4 share.
//!
//! As printed, a figure starts again from E_1 after each example. A refuted hypothesis stays
//! refuted, so this loop resumes where it was, and gives the same answers.

use ulearn_enumerator::{Cursor, Sets};
use ulearn_model::Theory;
use ulearn_resolver::Program;
use ulearn_syntax::Cancel;
use ulearn_task::Example;

use super::candidate::{Candidate, Prover, Standing};
use super::sample::Sample;
use super::screen::Screen;
use super::{Design, OnlineLearner, Space, StreamError, Verdict, Vocabulary, Work};

/// Runs a [`Figure`](super::Figure) over a fixed language.
pub struct Enumerative {
    space: Space,
    sample: Sample,
    prover: Prover,
    hypothesis: Theory,
    place: Place,
}

/// How far the search has come.
struct Place {
    /// The programs reached and not refuted, in order. Only Figure 2 ever has more than one.
    alive: Vec<Candidate>,
    /// The rest of the current E_i, and the sets after it.
    cursor: Option<Cursor>,
    sets: Sets,
    screen: Screen,
}

impl Place {
    fn start(space: &Space, sample: &Sample) -> Place {
        let mut screen = Screen::new(space);
        sample.labels.iter().for_each(|(atom, label)| screen.add(atom, label.positive));
        Place { alive: Vec::new(), cursor: None, sets: space.enumeration.sets(), screen }
    }
}

impl Enumerative {
    /// A learner that has seen nothing.
    pub fn new(space: Space, cancel: Cancel) -> Enumerative {
        let sample = Sample::default();
        let hypothesis = Theory { bound: space.bound(1), ..Theory::default() };
        let place = Place::start(&space, &sample);
        Enumerative { space, sample, prover: Prover::new(cancel), hypothesis, place }
    }

    /// For r in E_1 .. E_horizon, for each coefficient c: if (r, p_c) is consistent, output it.
    fn first_consistent(&mut self) -> Result<Verdict, StreamError> {
        let last = self.space.horizon(self.sample.m);
        let mut turn = 0;
        while turn < self.place.alive.len() || self.reach_next_program(last)? {
            let r = &mut self.place.alive[turn];
            match r.settle(&self.space, &mut self.sample, &mut self.prover) {
                Standing::Consistent { coefficient } => {
                    self.hypothesis.clauses.clone_from(&r.clauses);
                    self.hypothesis.bound = self.space.bound(coefficient);
                    self.hypothesis.relies_on_bound = r.relies_on_bound;
                    return Ok(Verdict::Consistent);
                }
                Standing::Waiting => turn += 1,
                Standing::Refuted => drop(self.place.alive.remove(turn)),
                Standing::Stopped => break,
            }
        }
        let stopped = self.prover.cancel.is_requested();
        Ok(if stopped { Verdict::Stopped } else { Verdict::Horizon { last } })
    }

    /// Adds to `alive` the next program up to E_`last` that the screen lets through, if any.
    fn reach_next_program(&mut self, last: usize) -> Result<bool, StreamError> {
        let Place { alive, cursor, sets, screen } = &mut self.place;
        while !self.prover.cancel.is_requested() {
            match cursor.as_mut().and_then(Cursor::advance) {
                Some(r) => {
                    self.prover.work.programs += 1;
                    if !screen.refutes(r.letters()) {
                        alive.push(Candidate::new(&self.space, r.clauses(), r.size())?);
                        return Ok(true);
                    }
                }
                None if sets.index() < last => *cursor = Some(sets.advance()?.cursor()),
                None => break,
            }
        }
        Ok(false)
    }
}

impl OnlineLearner for Enumerative {
    fn observe(&mut self, example: &Example) -> Result<Verdict, StreamError> {
        if self.sample.add(example) {
            self.place.screen.add(&example.atom, example.positive);
        }
        if self.sample.contradictory { Ok(Verdict::Contradiction) } else { self.first_consistent() }
    }

    fn hypothesis(&self) -> &Theory {
        &self.hypothesis
    }

    fn work(&self) -> Work {
        self.prover.work
    }
}

/// Runs a figure over the language of the symbols met so far, so a pipe needs no alphabet in
/// advance. A new symbol makes a new enumeration, and the search then starts again from its E_1.
pub struct Widening<'a> {
    background: &'a Program,
    vocabulary: Vocabulary<'a>,
    design: Design,
    cancel: Cancel,
    learner: Option<Enumerative>,
    nothing: Theory,
}

impl<'a> Widening<'a> {
    /// A learner that has seen nothing.
    pub fn new(
        background: &'a Program,
        vocabulary: Vocabulary<'a>,
        design: Design,
        cancel: Cancel,
    ) -> Widening<'a> {
        Widening {
            background,
            vocabulary,
            design,
            cancel,
            learner: None,
            nothing: Theory::default(),
        }
    }

    /// The hypotheses now open, once there has been an example.
    pub fn space(&self) -> Option<&Space> {
        self.learner.as_ref().map(|learner| &learner.space)
    }
}

impl OnlineLearner for Widening<'_> {
    fn observe(&mut self, example: &Example) -> Result<Verdict, StreamError> {
        let widened = self.vocabulary.notice(&example.atom);
        let space = || -> Result<Space, StreamError> {
            Ok(Space::new(self.background, self.vocabulary.language()?, &self.design))
        };
        let learner = match &mut self.learner {
            None => self.learner.insert(Enumerative::new(space()?, self.cancel.clone())),
            Some(learner) if widened => {
                learner.space = space()?;
                learner.place = Place::start(&learner.space, &learner.sample);
                learner
            }
            Some(learner) => learner,
        };
        learner.observe(example)
    }

    fn hypothesis(&self) -> &Theory {
        self.learner.as_ref().map_or(&self.nothing, Enumerative::hypothesis)
    }

    fn work(&self) -> Work {
        self.learner.as_ref().map(Enumerative::work).unwrap_or_default()
    }
}
