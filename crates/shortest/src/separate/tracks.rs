//! Which pass to make next.
//!
//! Thorough passes see every clause, and prove. Once they become slow, narrow passes run ahead of
//! them. These skip the bodies that have many bindings, so they go deep quickly and prove nothing.

use crate::Rule;
use crate::search::{Search, UNBOUNDED};

/// The effort expected of a thorough pass beyond which narrow ones are worth making.
const SLOW: u64 = 300_000;
/// The rows for each example that narrow passes allow, one figure after another.
const WIDTHS: [usize; 2] = [2, 12];

/// A pass is shared if the one before took more than this effort.
const SHARED: u64 = 1_000;
const LONGEST_SPLIT: usize = 4;

/// One search of the clauses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    /// The most literals in a clause.
    pub depth: usize,
    /// The most rows for each example, if it is narrow.
    pub narrow: Option<usize>,
    /// The depth to which earlier passes have collected the clauses for the present sample.
    pub complete: usize,
    /// The effort after which it is given up.
    pub effort: u64,
    /// If it is worth sharing, the length of the bodies whose extensions threads take in turn.
    pub split: Option<usize>,
}

impl Pass {
    /// A narrow pass that belongs to no track.
    pub fn single(depth: usize) -> Pass {
        Pass { depth, narrow: WIDTHS.last().copied(), complete: 0, effort: u64::MAX, split: None }
    }
}

/// How far the passes of one sort have got.
#[derive(Clone, Copy, Debug, Default)]
struct Track {
    depth: usize,
    complete: usize,
    /// The effort of the last pass, and of the one before.
    efforts: (u64, u64),
}

impl Track {
    /// If there is a program to prune by and the clauses seem to be running out, the next pass goes
    /// all the way.
    fn next_depth(&self, search: &Search) -> usize {
        let (last, before) = self.efforts;
        let leaps = before > 10_000 && last < 3 * before && search.ceiling() != UNBOUNDED;
        (self.depth + 1).max(if leaps { search.language.vocabulary.longest() } else { 0 })
    }
}

#[derive(Default)]
pub(super) struct Tracks {
    thorough: Track,
    narrow: Track,
    /// How many of [`WIDTHS`] are done with, and the effort of all narrow passes.
    widened: usize,
    spent: u64,
    /// The most that a thorough pass has been expected to take.
    expected: u64,
}

impl Tracks {
    pub fn next(&mut self, search: &Search) -> Pass {
        let (last, before) = self.thorough.efforts;
        self.expected = self.expected.max(last * (last / before.max(1)).clamp(1, 64));
        let share =
            if search.ceiling() == UNBOUNDED { 4 * self.expected } else { self.expected / 4 };
        let narrow = WIDTHS
            .get(self.widened)
            .copied()
            .filter(|_| self.expected > SLOW && self.spent < share);
        let track = if narrow.is_some() { &self.narrow } else { &self.thorough };
        let effort = if narrow.is_some() { share } else { u64::MAX };
        let depth = track.next_depth(search);
        let is_long = track.efforts.0 > SHARED || !search.pruning.has(Rule::Undivided);
        let split = is_long.then_some(depth.div_ceil(2).min(LONGEST_SPLIT));
        Pass { depth, narrow, complete: track.complete, effort, split }
    }

    /// Takes note of a pass, and of whether it might have wanted longer clauses.
    pub fn record(&mut self, pass: Pass, effort: u64, longer: bool) {
        let after = |track: Track| Track {
            depth: pass.depth,
            complete: pass.depth,
            efforts: (effort, track.efforts.0),
        };
        if pass.narrow.is_none() {
            self.thorough = after(self.thorough);
            return;
        }
        self.spent += effort;
        if !longer && effort <= pass.effort {
            (self.narrow, self.widened) = (Track::default(), self.widened + 1);
        } else if effort <= pass.effort {
            self.narrow = after(self.narrow);
        }
    }

    /// The sample has grown, so what earlier passes collected is no longer complete.
    pub fn invalidate(&mut self, restart: bool) {
        for track in [&mut self.thorough, &mut self.narrow] {
            *track = if restart { Track::default() } else { Track { complete: 0, ..*track } };
        }
    }
}
