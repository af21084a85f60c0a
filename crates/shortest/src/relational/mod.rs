//! Evaluation for exhaustive search, where every literal's arguments are variables.
//!
//! [`Database`] turns the background into relations over small integers. On top of it,
//! [`Bindings`] holds all the ways in which a body is true of some examples, so that every
//! refinement of that body is judged at once; [`Join`] tests one body on one example; and [`Model`]
//! decides what a recursive program entails, even where Prolog would loop.

mod bindings;
mod database;
mod index;
mod join;
mod model;

pub use bindings::{Bindings, Probe, Tests};
pub use database::{Database, Flaw, Id};
pub use join::Join;
pub use model::{Callee, Entailed, Goal, Model, Rule};
