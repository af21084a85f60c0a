//! A greedy route to long recursive programs, ahead of the exhaustive search. It proves nothing.

use std::rc::Rc;

use super::assemble::{Allowance, Receiver};
use super::examiner::Examiner;
use super::screen::Tally;
use super::space::{Member, Space};
use crate::search::Search;

/// How many partial programs are kept.
const WIDTH: usize = 48;

/// A program that covers some positives and no negatives.
#[derive(Clone)]
pub(super) struct Foothold {
    pub clauses: Vec<Rc<Member>>,
    pub missed: usize,
    pub length: usize,
    /// The longest further clause that has been tried with it.
    pub tried: usize,
}

/// Takes partial programs that miss at most `missed` positives, and passes whole ones on.
pub(super) struct Scout<'a> {
    pub footholds: &'a mut Vec<Foothold>,
    pub examiner: &'a mut Examiner,
    pub missed: usize,
}

impl Receiver for Scout<'_> {
    fn allowance(&self, search: &Search, length: usize) -> Option<Allowance> {
        let worst = self.footholds.get(WIDTH - 1).map(|last| last.missed.saturating_sub(1));
        let missed = self.missed.min(worst.unwrap_or(usize::MAX));
        (length < search.ceiling()).then_some(Allowance {
            missed,
            in_all: missed,
            negatives: false,
        })
    }

    fn wants_progress(&self) -> bool {
        true
    }

    fn take(&mut self, search: &mut Search, space: &Space, program: &[Rc<Member>], tally: Tally) {
        if tally.unknown > 0 {
            return;
        }
        if tally.wrong == 0 {
            return self.examiner.take(search, space, program, tally);
        }
        let length = program.iter().map(|member| member.length).sum();
        self.footholds.push(Foothold {
            clauses: program.to_vec(),
            missed: tally.wrong,
            length,
            tried: 1,
        });
        self.footholds.sort_by_key(|foothold| (foothold.missed, foothold.length));
        self.footholds.truncate(WIDTH);
    }
}
