//! What a learner reports as it goes.

use ulearn_learner::Event;

use crate::Clause;

/// Something that happened while learning. Which reports come, and in what order, depends on the
/// learner and may change in any release.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// So much of the present stage is done.
    #[non_exhaustive]
    Work {
        /// Units finished.
        done: u64,
        /// Units in all.
        total: u64,
        /// What a unit is, in the plural.
        unit: &'static str,
    },
    /// A clause has joined the theory.
    #[non_exhaustive]
    Clause {
        /// The clause.
        clause: Clause,
        /// The positives that it adds.
        positives: u64,
        /// The negatives that it covers.
        negatives: u64,
    },
    /// A whole theory has replaced the best so far.
    #[non_exhaustive]
    Improved {
        /// Its clauses.
        clauses: Vec<Clause>,
        /// Its mistakes on the examples that it was tried on.
        mistakes: u64,
    },
    /// The search is over, and its result is being checked.
    Checking,
}

impl Progress {
    pub(crate) fn new(event: &Event) -> Progress {
        match *event {
            Event::Progress { done, total, unit } => Progress::Work { done, total, unit },
            Event::Clause { clause, counts } => Progress::Clause {
                clause: Clause(clause.clone()),
                positives: counts.positives as u64,
                negatives: counts.negatives as u64,
            },
            Event::Improved { clauses, mistakes } => Progress::Improved {
                clauses: clauses.iter().cloned().map(Clause).collect(),
                mistakes,
            },
        }
    }
}
