//! The SLDNF machine.

mod answer;
mod backtrack;
mod convert;
mod copy;
mod engine;
mod errors;
mod exceptions;
mod heap;
mod meta;
mod meter;
mod query;
mod resolve;
mod run;
mod unify;

use std::io::Write;
use std::ops::ControlFlow;

use ulearn_syntax::{Cancel, Term};

pub use answer::Answer;
pub(crate) use copy::Packed;
pub(crate) use engine::{Alternative, Engine, Halt, Solved};
pub(crate) use heap::View;
pub(crate) use meta::Connective;
pub use query::Query;

use crate::program::Base;
use crate::{Program, Proof, Value, Values};
use engine::{Scratch, Stacks};

/// The memory in which proofs run. One machine serves any number of proofs, from any programs, and
/// none of them can affect a later one.
pub struct Machine {
    stacks: Stacks,
    scratch: Box<Scratch>,
}

impl Machine {
    /// A machine whose proofs end as exhausted once `cancel` is requested.
    pub fn new(cancel: Cancel) -> Machine {
        Machine { stacks: Stacks::default(), scratch: Box::new(Scratch::new(cancel)) }
    }

    /// Sends what goals write to `sink`. By default it is dropped.
    pub fn set_output(&mut self, sink: Box<dyn Write + Send>) {
        self.scratch.sink = Some(sink);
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
        self.solve_term(program, goal, budget, &mut visit)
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
        self.solve_query(program, values, query, inputs, budget, &mut visit)
    }

    fn solve_term(&mut self, program: &Program, goal: &Term, budget: u64, visit: Visit) -> Proof {
        let (stacks, overlay) = (&mut self.stacks, program.overlay.as_deref());
        let mut engine = Engine::new(stacks, &mut self.scratch, &program.base, overlay, budget);
        let started = engine.start_goal(goal);
        let proof = engine.answers(started, None, visit);
        engine.release(stacks);
        proof
    }

    fn solve_query(
        &mut self,
        program: &Program,
        values: &Values,
        query: &Query,
        inputs: &[Value],
        budget: u64,
        visit: Visit,
    ) -> Proof {
        let (stacks, overlay) = (&mut self.stacks, program.overlay.as_deref());
        let mut engine = Engine::new(stacks, &mut self.scratch, &program.base, overlay, budget);
        let started = engine.start_query(query, values, inputs);
        let proof = engine.answers(started, Some(values), visit);
        engine.release(stacks);
        proof
    }

    pub(crate) fn run_directive(
        &mut self,
        base: &Base,
        goal: &Term,
        budget: u64,
        cancel: &Cancel,
    ) -> Proof {
        self.scratch.cancel = cancel.clone();
        let mut engine = Engine::new(&mut self.stacks, &mut self.scratch, base, None, budget);
        let started = engine.start_goal(goal);
        let proof = engine.answers(started, None, &mut |_| ControlFlow::Break(()));
        engine.release(&mut self.stacks);
        proof
    }
}

type Visit<'a> = &'a mut dyn FnMut(&mut Answer) -> ControlFlow<()>;
