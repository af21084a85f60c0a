#![doc = include_str!("../README.md")]
#![warn(missing_debug_implementations, unnameable_types)]
#![warn(clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod control;
mod diagnostic;
mod error;
mod layers;
mod learned;
mod learner;
mod learning;
mod predict;
mod progress;
#[doc(hidden)]
#[allow(clippy::exhaustive_enums, clippy::exhaustive_structs, unnameable_types)]
pub mod recipe;
mod score;
mod task;
mod term;
mod theory;

pub use control::{Cancel, Stop};
pub use diagnostic::{Diagnostic, Place, Severity};
pub use error::{Error, ErrorKind, Result};
pub use layers::{Layer, Layers};
pub use learned::Learned;
pub use learner::{Learner, Problem};
pub use learning::{Algorithm, Form, Learning};
pub use predict::{Outcome, Prediction, Predictor};
pub use progress::Progress;
pub use score::Score;
pub use task::{Task, TaskBuilder};
pub use term::{Clause, Term};
pub use theory::Theory;

/// The manual's page on the library, whose code is tested here.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/library.md")]
struct Manual;
