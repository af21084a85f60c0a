//! The learners, behind one trait.
//!
//! This crate is internal to ulearn: its interface may change in any release.

mod certify;
pub mod layered;
mod learner;
pub mod progol;
mod repair;
pub mod shortest;
pub mod stream;

pub use certify::{Certificate, certify};
pub use layered::Layered;
pub use learner::{Control, Event, LearnError, Learned, Learner, Observer, Problem};
pub use progol::Progol;
pub use shortest::Shortest;
