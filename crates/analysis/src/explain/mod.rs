//! Why an example is or is not proved, and why a clause was or was not learned.

mod modes;
mod search;
mod shortest;
mod trace;
mod verdict;

pub use trace::{Attempt, Detail, Ending, Node, trace};
pub use verdict::{Reason, Verdict, judge};
