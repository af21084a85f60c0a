//! The SLDNF machine.

mod answer;
mod backtrack;
mod clauses;
mod convert;
mod copy;
mod database;
mod engine;
mod errors;
mod exceptions;
mod heap;
mod listing;
mod meta;
mod meter;
mod query;
mod repeats;
mod resolve;
mod run;
mod turns;
mod unify;
mod window;

use std::io::Write;
use std::ops::ControlFlow;

use ulearn_syntax::{Cancel, Term};

pub use answer::Answer;
pub(crate) use convert::words;
pub(crate) use copy::Packed;
pub(crate) use database::Edit;
pub(crate) use engine::{Alternative, Engine, Halt, Solved};
pub(crate) use heap::{Heap, View};
pub(crate) use meta::Connective;
pub use query::Query;
pub(crate) use turns::Turns;

use crate::program::Base;
use crate::{Outcome, Program, Proof, Value, Values};
use engine::{Scratch, Stacks};
use query::Goal;

/// The memory in which proofs run. One machine serves any number of proofs, from any programs, and
/// none of them can affect a later one.
pub struct Machine {
    stacks: Option<Stacks>,
    scratch: Box<Scratch>,
}

impl Machine {
    /// A machine whose proofs end as exhausted once `cancel` is requested.
    pub fn new(cancel: Cancel) -> Machine {
        Machine { stacks: None, scratch: Box::new(Scratch::new(cancel)) }
    }

    /// Sends what goals write to `sink`. By default it is dropped.
    pub fn set_output(&mut self, sink: Box<dyn Write + Send>) {
        self.scratch.sink = Some(sink);
    }

    /// Makes the machine look for proofs that provably repeat themselves, and end them at once.
    /// Such a proof has the outcome and the steps that running on would give it, and its fault has
    /// [`Fault::repeats`](crate::Fault::repeats) set. Not every loop is noticed.
    pub fn set_repeat_detection(&mut self, enabled: bool) {
        self.scratch.watches.enabled = enabled;
    }

    /// Looks for the first answer to a goal.
    pub fn prove(&mut self, program: &Program, goal: &Term, budget: u64) -> Proof {
        self.solve(program, goal, budget, |_| ControlFlow::Break(()))
    }

    /// Hands over each answer in turn, all within one budget. The outcome is
    /// [`Proved`](crate::Outcome::Proved) if `visit` breaks off, and
    /// [`Failed`](crate::Outcome::Failed) if the answers run out.
    pub fn solve(
        &mut self,
        program: &Program,
        goal: &Term,
        budget: u64,
        mut visit: impl FnMut(&mut Answer) -> ControlFlow<()>,
    ) -> Proof {
        self.solve_goal(program, Goal::Term(goal), budget, &mut visit)
    }

    /// As [`Machine::solve`] on the query's goal with its inputs filled in, in the same steps.
    pub fn run(
        &mut self,
        program: &Program,
        values: &Values,
        query: &Query,
        inputs: &[Value],
        budget: u64,
        mut visit: impl FnMut(&mut Answer) -> ControlFlow<()>,
    ) -> Proof {
        self.solve_goal(program, Goal::Query(query, values, inputs), budget, &mut visit)
    }

    fn solve_goal(&mut self, program: &Program, goal: Goal, budget: u64, visit: Visit) -> Proof {
        let (stacks, overlay) = (&mut self.stacks, program.overlay.as_deref());
        let mut engine =
            Engine::new(stacks, &mut self.scratch, &program.base, overlay, goal, budget);
        let proof = engine.answers(visit);
        engine.release(stacks);
        proof
    }

    /// Proves a goal while a program is being built, and gives what it asserted and retracted.
    pub(crate) fn run_directive(
        &mut self,
        base: &Base,
        goal: &Term,
        budget: u64,
        cancel: &Cancel,
    ) -> (Proof, Vec<Edit>) {
        self.scratch.cancel = cancel.clone();
        let (stacks, goal) = (&mut self.stacks, Goal::Term(goal));
        let mut engine = Engine::new(stacks, &mut self.scratch, base, None, goal, budget);
        let mut proof = engine.answers(&mut |_| ControlFlow::Break(()));
        // A directive that was cut off leaves nothing half done.
        let edits =
            if proof.outcome == Outcome::Exhausted { Some(Vec::new()) } else { engine.edits() };
        let edits = edits.unwrap_or_else(|| {
            let (outcome, fault) = engine.fault(Halt::Memory, None);
            (proof.outcome, proof.fault) = (outcome, Some(fault));
            Vec::new()
        });
        engine.release(stacks);
        (proof, edits)
    }
}

type Visit<'a> = &'a mut dyn FnMut(&mut Answer) -> ControlFlow<()>;
