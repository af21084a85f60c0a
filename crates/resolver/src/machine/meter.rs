//! Counting steps, and the checks that happen every so many.

use super::engine::{Choice, Frame};
use super::turns::MODEST_BYTES;
use super::{Engine, Halt};
use crate::cost::{ALLOWANCE, MEMORY_CAP, UNITS_PER_STEP};
use crate::store::Cell;

/// Memory and cancellation are checked whenever the count passes a multiple of this. That does not
/// depend on the budget, so a larger budget never loses a proof to the memory cap.
const CHECK_INTERVAL: u64 = 1024;

/// Beyond what any proof can reach, and small enough that sums of counts do not overflow.
const MAX_STEPS: u64 = 1 << 61;

pub(super) struct Meter {
    /// The steps left until `limit`.
    fuel: i64,
    /// The count at which to check next, never above the budget.
    limit: u64,
    budget: u64,
    /// The count after which the repeat detector next wants a call.
    next_sample: u64,
    /// The units of work that the present step still covers.
    credit: i64,
    /// The count when a disjunction was last resumed, and how often that has happened since.
    idle: (u64, u64),
}

impl Meter {
    #[inline]
    pub fn new(budget: u64, next_sample: u64) -> Meter {
        let (budget, limit) = (budget.min(MAX_STEPS), budget.min(CHECK_INTERVAL).min(next_sample));
        Meter {
            fuel: limit as i64,
            limit,
            budget,
            next_sample,
            credit: ALLOWANCE as i64,
            idle: (0, 0),
        }
    }
}

impl Engine<'_> {
    #[inline]
    pub fn steps(&self) -> u64 {
        (self.meter.limit as i64 - self.meter.fuel) as u64
    }

    #[inline(always)]
    pub fn charge(&mut self, steps: u32) -> Result<(), Halt> {
        self.meter.fuel -= i64::from(steps);
        if self.meter.fuel < 0 { self.checkpoint() } else { Ok(()) }
    }

    /// Starts a piece of work, such as one call of a built-in, with a full allowance.
    #[inline(always)]
    pub fn renew_allowance(&mut self) {
        self.meter.credit = ALLOWANCE as i64;
    }

    /// Pays for work that grows with the data.
    #[inline(always)]
    pub fn work(&mut self, units: usize) -> Result<(), Halt> {
        self.meter.credit -= units.min(MAX_STEPS as usize) as i64;
        if self.meter.credit < 0 { self.buy_credit() } else { Ok(()) }
    }

    /// Pays for cells that are about to be made, and checks that they will fit.
    pub fn allot(&mut self, cells: usize) -> Result<(), Halt> {
        self.work(cells)?;
        self.ensure_room(cells.saturating_mul(size_of::<Cell>()))
    }

    /// Checks that so many more bytes would fit under the memory cap.
    pub fn ensure_room(&self, bytes: usize) -> Result<(), Halt> {
        let needed = self.bytes().saturating_add(bytes);
        if needed > MODEST_BYTES { self.ensure_much_room(needed) } else { Ok(()) }
    }

    #[cold]
    fn ensure_much_room(&self, needed: usize) -> Result<(), Halt> {
        if needed > MEMORY_CAP {
            return Err(Halt::Memory);
        } else if self.turn.get().is_none() {
            let turn = self.base.turns.take(&self.scratch.cancel).ok_or(Halt::Exhausted)?;
            self.turn.get_or_init(|| turn);
        }
        Ok(())
    }

    /// Disjunctions are free, but a run of them with no step between must not be.
    #[inline]
    pub(super) fn note_free_retry(&mut self) -> Result<(), Halt> {
        let steps = self.steps();
        let (then, count) = self.meter.idle;
        self.meter.idle = (steps, if then == steps { count + 1 } else { 1 });
        if self.meter.idle.1 > ALLOWANCE { self.charge(1) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn poll(&self) -> Result<(), Halt> {
        if self.scratch.cancel.is_requested() { Err(Halt::Exhausted) } else { Ok(()) }
    }

    #[inline(never)]
    fn buy_credit(&mut self) -> Result<(), Halt> {
        let steps = self.meter.credit.unsigned_abs().div_ceil(UNITS_PER_STEP);
        self.meter.credit += (steps * UNITS_PER_STEP) as i64;
        self.meter.fuel -= steps as i64;
        self.charge(0)
    }

    #[cold]
    fn checkpoint(&mut self) -> Result<(), Halt> {
        let steps = self.steps();
        if steps > self.meter.budget {
            (self.meter.limit, self.meter.fuel) = (self.meter.budget, 0);
            return Err(Halt::Exhausted);
        }
        let is_due = steps > self.meter.limit.next_multiple_of(CHECK_INTERVAL);
        let mut next_sample = self.meter.next_sample;
        if steps > next_sample {
            next_sample = u64::MAX;
            self.request_sample();
        }
        self.schedule_sample(next_sample);
        if is_due { self.poll().and_then(|()| self.ensure_room(0)) } else { Ok(()) }
    }

    /// Sets the count after which a call is next watched, which is not below the present one.
    pub(super) fn schedule_sample(&mut self, count: u64) {
        let steps = self.steps();
        let limit = steps.next_multiple_of(CHECK_INTERVAL).min(self.meter.budget).min(count);
        (self.meter.next_sample, self.meter.limit) = (count, limit);
        self.meter.fuel = (limit - steps) as i64;
    }

    /// Ends a proof that repeats itself as running on would.
    pub(super) fn spend_everything(&mut self) -> Halt {
        (self.meter.limit, self.meter.fuel) = (self.meter.budget, 0);
        Halt::Repeats
    }

    fn bytes(&self) -> usize {
        let choice = self.newest_choice();
        let slots = self.env.max(choice.slot_top as usize);
        (self.heap.cells.len() + slots + 2 * self.heap.pairs.len()) * size_of::<Cell>()
            + self.heap.trail.len() * size_of::<u32>()
            + self.cont.max(choice.frame_top as usize) * size_of::<Frame>()
            + self.choices.len() * size_of::<Choice>()
            + self.scratch.side.as_ref().map_or(0, |side| side.bytes)
    }
}
