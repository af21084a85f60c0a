//! The answers of background calls, remembered by their inputs.

use std::ops::ControlFlow;

use hashbrown::HashTable;
use ulearn_resolver::{Fault, Outcome, Value, Values};
use ulearn_syntax::{Term, Var};
use ulearn_task::unknown;

use crate::call::{Call, Relation};
use crate::fingerprint::Fingerprint;
use crate::plan::Key;
use crate::worker::Worker;

/// Answers beyond those asked for are fetched while they come within this many steps, so a call
/// that succeeds at once and then loops does not cost a whole budget.
const READ_AHEAD_STEPS: u64 = 2_000;
const READ_AHEAD_ANSWERS: usize = 64;

/// What lies after the last remembered answer of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// Finite failure, at this many steps in all.
    Failure(u64),
    /// Nothing within this budget.
    Exhaustion(u64),
    /// An error.
    Error,
    /// An answer with a variable in it.
    OpenAnswer,
    /// Nobody has looked.
    Unexplored,
}

/// A call's first answers. They are a prefix of its answers under any budget that reaches them.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// Of the call and its inputs, so that finding it reads nothing but the table.
    print: Fingerprint,
    /// Where the outputs of its answers start in [`Memo::values`].
    values: u32,
    /// Where the answers' step counts start in [`Memo::steps`].
    steps: u32,
    answers: u32,
    pub end: End,
}

#[derive(Default)]
pub(crate) struct Memo {
    entries: HashTable<Entry>,
    values: Vec<Value>,
    steps: Vec<u64>,
}

#[inline]
fn fingerprint(call: u32, key: &[Value]) -> Fingerprint {
    let mut print = Fingerprint::default();
    print.add(1, call.into());
    key.iter().for_each(|value| print.add(2, value.bits()));
    print
}

impl Entry {
    #[inline]
    pub fn answers(&self) -> usize {
        self.answers as usize
    }

    /// Whether looking again, for `wanted` answers within `budget`, would show nothing more.
    #[inline]
    pub fn settles(&self, wanted: usize, budget: u64) -> bool {
        self.answers() >= wanted
            || match self.end {
                End::Exhaustion(spent) => spent >= budget,
                End::Unexplored => false,
                End::Failure(_) | End::Error | End::OpenAnswer => true,
            }
    }
}

impl Memo {
    /// The steps spent by the time of an answer, and its outputs.
    #[inline]
    pub fn answer(&self, entry: &Entry, number: usize, outputs: usize) -> (u64, &[Value]) {
        let start = entry.values as usize + number * outputs;
        (self.steps[entry.steps as usize + number], &self.values[start..][..outputs])
    }

    pub fn bytes(&self) -> usize {
        2 * self.entries.len() * size_of::<Entry>() + 8 * (self.values.len() + self.steps.len())
    }
}

/// The answers of one call, for saturation.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// How many there are.
    pub count: usize,
    /// The free places of each answer in turn.
    pub values: Vec<Value>,
    /// Why the answers may be incomplete, if the call was exhausted or raised an error.
    pub fault: Option<Box<Fault>>,
}

impl Answers {
    /// Takes in one answer of a proof. A place that it leaves unbound is [`Value::NONE`], and any
    /// other variable becomes an [`unknown`]. `left` counts down the answers still to be looked at.
    pub fn gather(
        &mut self,
        values: &Values,
        terms: impl Iterator<Item = Option<Term>>,
        left: &mut usize,
    ) -> ControlFlow<()> {
        let value = |term: Option<Term>| match term? {
            Term::Var(_) => Some(Value::NONE),
            term => values.intern(&unknown::grounded(&term)),
        };
        let values: Option<Vec<Value>> = terms.map(value).collect();
        self.count += usize::from(values.is_some());
        self.values.extend(values.into_iter().flatten());
        *left = left.saturating_sub(1);
        if *left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl Worker<'_> {
    /// A call's entry, with at least `wanted` answers if `budget` reaches that many.
    #[inline]
    pub(crate) fn remembered(
        &mut self,
        call: u32,
        key: &[Value],
        wanted: usize,
        read_ahead: bool,
        budget: u64,
    ) -> Entry {
        let print = fingerprint(call, key);
        match self.scratch.memo.entries.find(print.hash(), |entry| entry.print == print) {
            Some(entry) if entry.settles(wanted, budget) => *entry,
            _ => self.look_further(call, key, wanted, read_ahead, budget),
        }
    }

    #[inline(never)]
    fn look_further(
        &mut self,
        call: u32,
        key: &[Value],
        wanted: usize,
        read_ahead: bool,
        budget: u64,
    ) -> Entry {
        let mut entry = None;
        if read_ahead && wanted == 1 {
            entry = Some(self.run(call, key, READ_AHEAD_ANSWERS, budget.min(READ_AHEAD_STEPS)));
        }
        // Asking for a multiple keeps the cost of starting over linear in the answers used.
        let limit = if wanted == 1 { 1 } else { wanted.saturating_mul(4) };
        let entry = entry.filter(|entry| entry.settles(wanted, budget));
        let entry = entry.unwrap_or_else(|| self.run(call, key, limit, budget));

        let (entries, print) = (&mut self.scratch.memo.entries, entry.print);
        entries.entry(print.hash(), |it| it.print == print, |it| it.print.hash()).insert(entry);
        entry
    }

    fn run(&mut self, call: u32, key: &[Value], limit: usize, budget: u64) -> Entry {
        let coverage = self.coverage;
        let Call::Resolved { query, inputs, outputs, .. } = &coverage.calls[call] else {
            unreachable!("facts are read from their table")
        };
        let scratch = &mut *self.scratch;
        let Memo { values, steps, .. } = &mut scratch.memo;
        let (first_value, first_step) = (values.len(), steps.len());
        let mut stopped = End::Unexplored;
        let machine = &mut scratch.machine;
        let proof = machine.run(coverage.program, &coverage.values, query, key, budget, |answer| {
            for output in *inputs..inputs + outputs {
                let Some(value) = answer.value(Var(output)) else {
                    stopped = End::OpenAnswer;
                    return ControlFlow::Break(());
                };
                values.push(value);
            }
            steps.push(answer.steps());
            match steps.len() - first_step < limit {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        });
        let end = match proof.outcome {
            Outcome::Proved => stopped,
            Outcome::Failed => End::Failure(proof.steps),
            Outcome::Exhausted => End::Exhaustion(budget),
            Outcome::Error => End::Error,
        };
        let narrow = |count| u32::try_from(count).expect("the memo is emptied long before this");
        Entry {
            print: fingerprint(call, key),
            values: narrow(first_value),
            steps: narrow(first_step),
            answers: narrow(steps.len() - first_step),
            end,
        }
    }

    /// The first `limit` answers of `relation` within `budget`. `places` has a value for each
    /// bound place. Variables in them are treated as in [`Answers::gather`].
    pub fn answers(
        &mut self,
        relation: Relation,
        places: &[Option<Value>],
        limit: usize,
        budget: u64,
    ) -> Answers {
        let coverage = self.coverage;
        let free = places.iter().enumerate().map(|(place, value)| value.is_none().then_some(place));
        let call = self.call_with(relation, free);
        let key: Key = places.iter().flatten().copied().collect();
        let mut answers = Answers::default();
        let (query, inputs, outputs) = match &coverage.calls[call] {
            Call::Resolved { query, inputs, outputs, .. } => (query, *inputs, *outputs),
            Call::Facts(facts) => {
                for row in facts.matches(coverage, &key).take(limit) {
                    answers.count += 1;
                    answers.values.extend(facts.outputs.iter().map(|&place| row[place]));
                }
                return answers;
            }
        };

        let entry = self.remembered(call, &key, limit, false, budget);
        let found = (0..entry.answers().min(limit))
            .map(|number| self.scratch.memo.answer(&entry, number, outputs as usize))
            .take_while(|(steps, _)| *steps <= budget);
        for (_, values) in found {
            answers.count += 1;
            answers.values.extend_from_slice(values);
        }
        if answers.count == limit || matches!(entry.end, End::Failure(steps) if steps <= budget) {
            return answers;
        }

        // The memo keeps neither faults nor what follows an open answer.
        let (mut answers, mut left) = (Answers::default(), limit);
        let machine = &mut self.scratch.machine;
        let proof =
            machine.run(coverage.program, &coverage.values, query, &key, budget, |answer| {
                let terms = (inputs..inputs + outputs).map(|output| answer.term(Var(output)));
                answers.gather(&coverage.values, terms, &mut left)
            });
        Answers { fault: proof.fault, ..answers }
    }
}
