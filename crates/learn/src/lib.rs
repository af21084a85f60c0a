//! The learners, behind one trait.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod certify;
mod cycles;
mod form;
mod functional;
mod hooks;
pub mod layered;
mod learner;
mod logic;
mod pool;
pub mod progol;
mod recipe;
mod repair;
mod revise;
mod scorecard;
mod select;
pub mod shortest;
pub mod speedup;
pub mod stream;
pub mod threads;
pub mod tune;
mod unread;

pub use certify::{Certificate, certify, certify_in_time};
pub use form::Form;
pub use functional::Functional;
pub use layered::Layered;
pub use learner::{Control, Event, LearnError, Learned, Learner, Observer, Problem};
pub use progol::Progol;
pub use recipe::{Base, Recipe};
pub use revise::Revise;
pub use scorecard::roc_area;
pub use shortest::Shortest;
pub use tune::{Tolerant, Tuned};
