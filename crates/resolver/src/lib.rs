//! The step-counting SLDNF machine: a [`Program`] holds clauses and their indexes, and a
//! [`Machine`] proves goals from it until a budget of steps is spent.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod arithmetic;
mod bound;
mod builtins;
mod compile;
mod cost;
mod library;
mod machine;
mod outcome;
mod program;
mod store;
mod system;

pub use bound::{Bound, BoundError};
pub use cost::{COST_TABLE_VERSION, MEMORY_CAP};
pub use machine::{Answer, Machine, Query};
pub use outcome::{Fault, Outcome, Proof};
pub use program::{
    ClauseError, Effects, Program, ProgramBuilder, Reach, goal_arguments, grammar_clause,
};
pub use store::{FactIndex, FactTable, Value, Values};
