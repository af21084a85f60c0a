//! The search for the first coefficient under which one program is consistent.
//!
//! It rests on one law: what is proved under a bound is proved, in the same steps, under every
//! larger one. So a proved negative or a finitely failed positive refutes all the coefficients
//! that are left, and the steps that a positive needs refute all those below.

use ulearn_resolver::{Machine, Outcome, Program, Proof};
use ulearn_syntax::{Cancel, Clause};

use super::sample::Sample;
use super::{Space, StreamError, Work};

/// After a positive runs out of steps, this many more examples are tried in the hope of a cheap
/// refutation, before paying for the largest bound.
const SECOND_OPINIONS: usize = 4;

/// A program r, with what is known about its coefficients.
pub(super) struct Candidate {
    pub clauses: Vec<Clause>,
    /// Whether a negative is rejected only for want of steps under `least`.
    pub relies_on_bound: bool,
    program: Program,
    size: u64,
    /// Every coefficient below this is refuted.
    least: u64,
    /// How many of the distinct examples, in order of arrival, agree with (r, p_least).
    agreed: usize,
}

pub(super) enum Standing {
    Consistent {
        coefficient: u64,
    },
    /// Refuted under today's coefficients, but not under those to come.
    Waiting,
    Refuted,
    /// Cancelled. Nothing learned from a cancelled proof has been kept.
    Stopped,
}

enum Test {
    Passed,
    Refuted,
    /// The positive at this position ran out of steps.
    Short(usize),
}

/// Runs proofs, and counts them.
pub(super) struct Prover {
    machine: Machine,
    pub cancel: Cancel,
    pub work: Work,
}

impl Prover {
    pub fn new(cancel: Cancel) -> Prover {
        let mut machine = Machine::new(cancel.clone());
        machine.set_repeat_detection(true);
        Prover { machine, cancel, work: Work::default() }
    }
}

impl Candidate {
    pub fn new(space: &Space, r: Vec<Clause>, size: u64) -> Result<Candidate, StreamError> {
        let clauses = space.definitions(r);
        let program = space.program(&clauses)?;
        Ok(Candidate { clauses, relies_on_bound: false, program, size, least: 0, agreed: 0 })
    }

    /// Tries the figure's coefficients in order, from the first that is not yet refuted.
    pub fn settle(&mut self, space: &Space, sample: &mut Sample, prover: &mut Prover) -> Standing {
        let figure = &space.figure;
        loop {
            let mut coefficients = figure.coefficients(self.size, sample.m, self.least);
            let Some(c) = coefficients.next() else {
                return if figure.coefficients_grow() {
                    Standing::Waiting
                } else {
                    Standing::Refuted
                };
            };
            self.raise_least(c);
            let least = match self.test(space, sample, prover) {
                Test::Passed => Some(c),
                Test::Refuted => None,
                Test::Short(position) => {
                    // Looking twice as far as Figure 2 does spares a proof at each new example.
                    let reach = if figure.coefficients_grow() { 2 } else { 1 };
                    let far = coefficients.next_back().unwrap_or(c) * reach;
                    self.needed(position, far, space, sample, prover)
                }
            };
            match least {
                _ if prover.cancel.is_requested() => return Standing::Stopped,
                None => return Standing::Refuted,
                Some(least) if least > c => self.raise_least(least),
                Some(_) => {
                    self.agreed = sample.labels.len();
                    return Standing::Consistent { coefficient: c };
                }
            }
        }
    }

    fn raise_least(&mut self, least: u64) {
        if least > self.least {
            (self.least, self.agreed, self.relies_on_bound) = (least, 0, false);
        }
    }

    /// Tests (r, p_least) on the examples that it has not yet met.
    fn test(&mut self, space: &Space, sample: &mut Sample, prover: &mut Prover) -> Test {
        let (mut short, mut end) = (None::<usize>, sample.order.len());
        let mut turn = self.agreed;
        while turn < end {
            let position = if self.agreed == 0 { sample.order[turn] } else { turn };
            let label = sample.labels[position];
            let proof = self.prove(position, self.least, space, sample, prover);
            if label.positive && may_yet_succeed(&proof) {
                end = end.min(turn + 1 + SECOND_OPINIONS);
                short =
                    short.filter(|&old| sample.labels[old].size <= label.size).or(Some(position));
            } else if label.positive != (proof.outcome == Outcome::Proved) {
                sample.order[..=turn].rotate_right(1);
                return Test::Refuted;
            }
            self.relies_on_bound |= !label.positive && proof.outcome == Outcome::Exhausted;
            turn += 1;
        }
        short.map_or(Test::Passed, Test::Short)
    }

    /// The least coefficient that might prove a positive which `least` does not, found by trying
    /// `far`. Nothing, if no coefficient would.
    fn needed(
        &self,
        position: usize,
        far: u64,
        space: &Space,
        sample: &Sample,
        prover: &mut Prover,
    ) -> Option<u64> {
        if far > self.least {
            let proof = self.prove(position, far, space, sample, prover);
            if proof.outcome == Outcome::Proved {
                return Some(
                    proof.steps.div_ceil(space.bound(1).budget(sample.labels[position].size)),
                );
            }
            may_yet_succeed(&proof).then_some(())?;
        }
        far.checked_add(1)
    }

    fn prove(
        &self,
        position: usize,
        coefficient: u64,
        space: &Space,
        sample: &Sample,
        prover: &mut Prover,
    ) -> Proof {
        let (atom, label) = sample.labels.get_index(position).expect("a position in the sample");
        prover.work.proofs += 1;
        prover.machine.prove(&self.program, atom, space.bound(coefficient).budget(label.size))
    }
}

/// Whether a larger bound could prove the goal.
fn may_yet_succeed(proof: &Proof) -> bool {
    proof.outcome == Outcome::Exhausted && !proof.fault.as_ref().is_some_and(|fault| fault.repeats)
}
