//! The state of one proof.
//!
//! Every variable lives on the heap, so slots and frames can be dropped or overwritten freely. A
//! called predicate's slots start above those of the frame that it will return to, and above those
//! of the newest choice point; a last call thus reuses its caller's.

use std::cell::OnceCell;
use std::io::Write;

use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_syntax::{Cancel, Operators};

use super::database::Database;
use super::heap::Heap;
use super::meter::Meter;
use super::repeats::{FIRST_SAMPLE, Watches};
use super::turns::Turn;
use super::window::Window;
use super::{Goal, Packed};
use crate::FactTable;
use crate::builtins::{Nondet, Position, Tables, Tally};
use crate::compile::{Op, Rules};
use crate::program::{Base, Overlay};
use crate::store::{Cell, Pool};

/// Why a goal neither succeeded nor failed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Halt {
    /// The budget is spent, or the proof is cancelled. Only a `Throw` can be caught.
    Exhausted,
    /// The proof would go on for ever.
    Repeats,
    /// The proof has reached the memory cap.
    Memory,
    /// An exception, which is in [`Engine::ball`].
    Throw,
}

/// Whether a goal succeeded.
pub(crate) type Solved = Result<bool, Halt>;

/// Where to go on when a call succeeds.
#[derive(Clone, Copy)]
pub(super) struct Frame<'p> {
    pub pc: &'p [Op],
    pub env: u32,
    /// The end of the clause's slots.
    pub top: u32,
    pub cont: u32,
    pub cut: u32,
}

/// What is left to try.
#[derive(Clone, Copy)]
pub(crate) enum Alternative<'p> {
    /// Nothing: the choice point only marks a state.
    Barrier,
    /// The rest of a disjunction, or if it is not `free`, the else of a condition.
    Branch {
        pc: &'p [Op],
        cut: u32,
        free: bool,
    },
    Few {
        rules: &'p Rules,
        rest: u32,
    },
    Listed {
        rules: &'p Rules,
        rest: &'p [u32],
    },
    Rows {
        table: &'p FactTable,
        rest: &'p [u32],
        known: u32,
    },
    Retry {
        run: Nondet,
        arity: u16,
        cost: u16,
        position: Position,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Choice<'p> {
    pub alternative: Alternative<'p>,
    pub mark: Mark,
    pub env: u32,
    pub cont: u32,
    /// Slots and frames below these are kept for the alternative.
    pub slot_top: u32,
    pub frame_top: u32,
}

/// The heights of the heap and the trail.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub heap: u32,
    pub trail: u32,
}

/// The busy vectors, which are moved into the engine for the length of a proof.
#[derive(Default)]
pub(super) struct Stacks {
    heap: Heap,
    slots: Vec<Cell>,
    frames: Vec<Frame<'static>>,
    choices: Vec<Choice<'static>>,
}

/// The state that few steps touch.
pub(crate) struct Scratch {
    pub cancel: Cancel,
    pub sink: Option<Box<dyn Write + Send>>,
    /// The variables of the goal, by number.
    pub vars: Vec<Cell>,
    pub watches: Watches,
    /// What this proof keeps outside its stacks, if anything.
    pub side: Option<Box<Side>>,
}

/// What a proof keeps across backtracking.
#[derive(Default)]
pub(crate) struct Side {
    pub symbols: Pool,
    /// The answers so far of each running `findall/3`.
    pub bags: Vec<Packed>,
    pub tallies: Vec<Tally>,
    pub database: Database,
    pub tables: Tables,
    /// Whether the next call of a tabled predicate is to run its clauses.
    pub expanding: bool,
    /// The text so far of each running `with_output_to/2`.
    pub captures: Vec<String>,
    pub operators: Option<Operators>,
    pub generator: Option<Xoshiro256PlusPlus>,
    /// The memory that all this takes.
    pub bytes: usize,
}

impl Scratch {
    pub fn new(cancel: Cancel) -> Scratch {
        let (sink, vars, watches, side) = Default::default();
        Scratch { cancel, sink, vars, watches, side }
    }
}

pub(crate) struct Engine<'p> {
    pub heap: Heap,
    pub(super) slots: Vec<Cell>,
    pub(super) frames: Vec<Frame<'p>>,
    pub(super) choices: Vec<Choice<'p>>,
    /// The rest of the running clause.
    pub(super) pc: &'p [Op],
    /// Its first slot.
    pub(super) env: usize,
    /// The frame that it returns to.
    pub(super) cont: usize,
    /// The height of the choice stack when its predicate was called.
    pub(super) cut: usize,
    pub(super) meter: Meter,
    pub(super) ball: Cell,
    pub base: &'p Base,
    pub(super) overlay: Option<&'p Overlay>,
    pub goal: Goal<'p>,
    /// A Bloom filter of the predicates that are tabled, or that this proof has changed.
    pub(super) special: u64,
    /// Those, or every predicate while the repeat detector wants a call.
    pub(super) diverted: u64,
    /// Those, and the theory's: the predicates whose calls cannot go straight to the base.
    pub(super) replaced: u64,
    pub scratch: &'p mut Scratch,
    /// Taken once the proof outgrows a modest size.
    pub(super) turn: OnceCell<Turn<'p>>,
}

static YIELD: [Op; 1] = [Op::Yield];

/// A machine keeps stacks of fewer than this many entries between proofs.
const KEPT_ENTRIES: usize = 1 << 21;

/// An empty vector in the same allocation, for entries that differ only in lifetime.
fn recycle<A, B>(mut entries: Vec<A>) -> Vec<B> {
    entries.clear();
    entries.into_iter().map(|_| unreachable!("the vector is empty")).collect()
}

impl<'p> Engine<'p> {
    #[inline(always)]
    pub(super) fn new(
        stacks: &mut Option<Stacks>,
        scratch: &'p mut Scratch,
        base: &'p Base,
        overlay: Option<&'p Overlay>,
        goal: Goal<'p>,
        budget: u64,
    ) -> Engine<'p> {
        let Stacks { heap, slots, mut frames, mut choices } = stacks.take().unwrap_or_default();
        frames.push(Frame { pc: &YIELD, env: 0, top: 0, cont: 0, cut: 1 });
        let (alternative, mark) = (Alternative::Barrier, Mark::default());
        choices.push(Choice { alternative, mark, env: 0, cont: 0, slot_top: 0, frame_top: 1 });
        scratch.vars.clear();

        scratch.watches.clear();
        let first_sample = if scratch.watches.enabled { FIRST_SAMPLE } else { u64::MAX };
        Engine {
            heap,
            slots,
            frames,
            choices,
            pc: &[],
            env: 0,
            cont: 0,
            cut: 1,
            meter: Meter::new(budget, first_sample),
            ball: Cell::NONE,
            base,
            overlay,
            goal,
            special: base.tabled,
            diverted: base.tabled,
            replaced: base.tabled | overlay.map_or(0, |overlay| overlay.bits),
            scratch,
            turn: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub(super) fn release(self, stacks: &mut Option<Stacks>) {
        let Engine { mut heap, slots, frames, choices, scratch, .. } = self;
        scratch.side = None;
        if heap.cells.capacity()
            | heap.pairs.capacity()
            | slots.len()
            | frames.len()
            | choices.capacity()
            >= KEPT_ENTRIES
        {
            return;
        }
        heap.cells.clear();
        heap.trail.clear();
        heap.pairs.clear();
        *stacks = Some(Stacks { heap, slots, frames: recycle(frames), choices: recycle(choices) });
    }

    pub(super) fn divert(&mut self, bits: u64) {
        self.diverted |= bits;
        self.replaced |= bits;
    }

    pub(super) fn divert_only_special(&mut self) {
        self.diverted = self.special;
        self.replaced = self.special | self.overlay.map_or(0, |overlay| overlay.bits);
    }

    /// The height of the choice stack.
    pub fn height(&self) -> usize {
        self.choices.len()
    }

    /// The first place for a frame that neither the running clause nor a choice point needs.
    #[inline(always)]
    pub(super) fn next_frame(&self) -> usize {
        (self.cont + 1).max(self.newest_choice().frame_top as usize)
    }

    #[inline(always)]
    pub(super) fn put_frame(&mut self, place: usize, frame: Frame<'p>) {
        match self.frames.get_mut(place) {
            Some(old) => *old = frame,
            None => self.frames.push(frame),
        }
    }

    pub fn side(&mut self) -> &mut Side {
        self.scratch.side.get_or_insert_default()
    }

    #[inline(always)]
    pub(super) fn window(&mut self) -> Window<'_> {
        Window { heap: &mut self.heap, slots: &mut self.slots[self.env..] }
    }

    #[inline(always)]
    pub(super) fn slot(&self, slot: u32) -> Cell {
        self.slots[self.env + slot as usize]
    }

    #[inline(always)]
    pub(super) fn set_slot(&mut self, slot: u32, cell: Cell) {
        self.slots[self.env + slot as usize] = cell;
    }

    /// An argument of the predicate being called, dereferenced.
    #[inline(always)]
    pub fn argument(&self, position: usize) -> Cell {
        self.heap.deref(self.slots[self.env + position])
    }

    #[inline(always)]
    pub(super) fn ensure_slots(&mut self, end: usize) {
        if end > self.slots.len() {
            self.grow_slots(end);
        }
    }

    #[cold]
    fn grow_slots(&mut self, end: usize) {
        self.slots.resize(end + end / 4 + 64, Cell::NONE);
    }

    #[inline(always)]
    pub(super) fn newest_choice(&self) -> &Choice<'p> {
        self.choices.last().expect("the first choice point is never removed")
    }

    /// Leaves a choice point that needs the first `slots` slots of the running predicate.
    #[inline(always)]
    pub(super) fn push_choice(&mut self, alternative: Alternative<'p>, mark: Mark, slots: u32) {
        let (env, cont, below) = (self.env as u32, self.cont as u32, self.newest_choice());
        let (slot_top, frame_top) =
            (below.slot_top.max(env + slots), below.frame_top.max(cont + 1));
        self.choices.push(Choice { alternative, mark, env, cont, slot_top, frame_top });
    }

    /// Marks the present state for `catch/3`, and gives the mark's place in the choice stack.
    pub fn push_barrier(&mut self) -> usize {
        self.push_choice(Alternative::Barrier, self.heap.mark(), 0);
        self.choices.len() - 1
    }

    /// Goes on after the call that has just succeeded.
    #[inline(always)]
    pub(super) fn proceed(&mut self) {
        let frame = &self.frames[self.cont];
        (self.pc, self.env) = (frame.pc, frame.env as usize);
        (self.cont, self.cut) = (frame.cont as usize, frame.cut as usize);
    }
}
