//! The learners, behind one trait.
//!
//! This crate is internal to ulearn: its interface may change in any release.

pub use ulearn_layered::Layered;
pub use ulearn_learner::*;
pub use ulearn_progol::Progol;
pub use ulearn_shortest::Shortest;
pub use {
    ulearn_online as stream, ulearn_progol as progol, ulearn_shortest as shortest,
    ulearn_speedup as speedup,
};

/// Learning in layers.
pub mod layered {
    pub use ulearn_layered::*;
    pub use ulearn_learner::{Ending, Layer, Layering};
}

/// The record of tuning.
pub mod tune {
    pub use ulearn_learner::{Choice, Trial, Tuning};
}
