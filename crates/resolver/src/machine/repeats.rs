//! Noticing that a proof repeats itself, and so would exhaust any budget.
//!
//! At ever longer intervals a call is *watched*: its arguments are noted, and it is made to return
//! through a frame of its own. Suppose that a later watched call is a variant of one that it runs
//! beneath, with no side effect between them. Then the proof never ends if
//!
//! - the earlier call has had no answer: the later will reach a third just as the earlier reached
//!   it, and nothing outside them runs meanwhile; or
//! - the later is a last call with the very same variables, and nothing older has been bound: the
//!   rest of the proof will refuse its answers just as it refused the earlier one's.

use std::ops::Range;

use smallvec::SmallVec;

use super::engine::{Frame, Mark};
use super::{Engine, Halt};
use crate::compile::Op;
use crate::store::{Cell, mix};
use crate::system::Functor;

/// The count of steps at which the first call is watched. Shorter proofs pay nothing.
pub(super) const FIRST_SAMPLE: u64 = 6;

/// Calls with more symbols than this are not watched.
const MAX_SYMBOLS: usize = 512;

/// How many calls may be passed over in the hope of one to the theory, where loops are likeliest.
const PATIENCE: u32 = 24;

static WATCHED: [Op; 1] = [Op::Watched];

struct Watch {
    hash: u64,
    /// The call's symbols, and then its variables, in [`Watches::cells`].
    shape: Range<usize>,
    vars: Range<usize>,
    frame: usize,
    mark: Mark,
    answered: bool,
}

#[derive(Default)]
pub(crate) struct Watches {
    pub(super) enabled: bool,
    calls: Vec<Watch>,
    cells: Vec<Cell>,
    /// The first call that no side effect has followed.
    first_clean: usize,
    /// While a sample is due, the number of calls that may still be passed over, plus one.
    due: u32,
}

impl Watches {
    pub(super) fn clear(&mut self) {
        self.calls.clear();
        self.cells.clear();
        (self.first_clean, self.due) = (0, 0);
    }
}

impl Engine<'_> {
    /// Records something that a variant call might not do alike, or that shows outside the proof.
    #[inline]
    pub fn note_side_effect(&mut self) {
        self.scratch.watches.first_clean = self.scratch.watches.calls.len();
    }

    /// Diverts every call until one has been watched.
    pub(super) fn request_sample(&mut self) {
        self.scratch.watches.due = if self.overlay.is_some() { PATIENCE } else { 1 };
        self.divert(u64::MAX);
    }

    /// Runs when a watched call succeeds. Its frame holds its number in place of a cut.
    pub(super) fn leave_watched(&mut self) {
        self.scratch.watches.calls[self.cut].answered = true;
        self.proceed();
    }

    /// Considers a call of a predicate with rules, whose arguments are in their slots.
    #[inline]
    pub(super) fn sample(&mut self, functor: Functor, in_theory: bool) -> Result<(), Halt> {
        match self.scratch.watches.due {
            0 => return Ok(()),
            2.. if !in_theory => self.scratch.watches.due -= 1,
            _ => {
                self.scratch.watches.due = 0;
                self.divert_only_special();
                self.schedule_sample(self.steps() + 1 + self.steps() / 6);
                return self.watch(functor);
            }
        }
        Ok(())
    }

    fn watch(&mut self, functor: Functor) -> Result<(), Halt> {
        let Some(watch) = self.describe(functor) else { return Ok(()) };
        let watches = &self.scratch.watches;
        let mut clean = watches.calls.iter().enumerate().skip(watches.first_clean);
        if clean.any(|(number, earlier)| earlier.hash == watch.hash && self.repeats(number, &watch))
        {
            return Err(self.spend_everything());
        }
        let (top, number) = (self.frames[self.cont].top, watches.calls.len() as u32);
        let frame = Frame { pc: &WATCHED, env: 0, top, cont: self.cont as u32, cut: number };
        self.put_frame(watch.frame, frame);
        self.cont = watch.frame;
        self.scratch.watches.calls.push(watch);
        Ok(())
    }

    fn describe(&mut self, functor: Functor) -> Option<Watch> {
        let args = &self.slots[self.env..self.env + functor.arity as usize];
        let mut pending: SmallVec<[Cell; 32]> = SmallVec::from_slice(args);
        let mut vars: SmallVec<[Cell; 8]> = SmallVec::new();
        let cells = &mut self.scratch.watches.cells;
        let start = cells.len();
        cells.extend([functor.name, Cell::count(args.len())]);
        while let Some(term) = pending.pop() {
            let term = self.heap.deref(term);
            if term.is_compound() {
                if cells.len() - start + pending.len() + term.arity() > MAX_SYMBOLS {
                    cells.truncate(start);
                    return None;
                }
                cells.extend([Cell::structure(0, term.arity()), self.heap.name(term)]);
                pending.extend(self.heap.args(term).iter().copied());
            } else if term.is_ref() {
                let number = vars.iter().position(|&var| var == term).unwrap_or_else(|| {
                    vars.push(term);
                    vars.len() - 1
                });
                cells.push(Cell::reference(number));
            } else {
                cells.push(term);
            }
        }
        let shape = start..cells.len();
        let hash = cells[start..].iter().fold(0, |hash, cell| mix(hash, cell.0));
        cells.extend_from_slice(&vars);
        let vars = shape.end..cells.len();
        let (frame, mark) = (self.next_frame(), self.heap.mark());
        Some(Watch { hash, shape, vars, frame, mark, answered: false })
    }

    fn repeats(&self, number: usize, now: &Watch) -> bool {
        let Watches { calls, cells, .. } = &self.scratch.watches;
        let earlier = &calls[number];
        let is_watch = |at: usize| matches!(self.frames[at].pc, [Op::Watched]);
        let (mut at, mut is_last_call) = (self.cont, true);
        while at > earlier.frame {
            is_last_call &= is_watch(at);
            at = self.frames[at].cont as usize;
        }
        let is_ancestor =
            at == earlier.frame && is_watch(at) && self.frames[at].cut as usize == number;
        let same = |a: &Range<usize>, b: &Range<usize>| cells[a.clone()] == cells[b.clone()];
        let same_state = || {
            let bound = &self.heap.trail[earlier.mark.trail as usize..];
            same(&earlier.vars, &now.vars) && bound.iter().all(|&var| var >= earlier.mark.heap)
        };
        is_ancestor
            && same(&earlier.shape, &now.shape)
            && (!earlier.answered || (is_last_call && same_state()))
    }
}
