//! Proving one part for one example, as a join over ground values.
//!
//! The join visits answers in the resolver's order and adds up the resolver's steps, so its
//! verdict is the resolver's under every budget.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use smallvec::SmallVec;
use ulearn_resolver::{Answer, Outcome, Query, Value};
use ulearn_syntax::Term;

use crate::call::Call;
use crate::memo::End;
use crate::part::{Op, Operand, Part, Verdict};
use crate::worker::Worker;

pub(crate) type Key = SmallVec<[Value; 6]>;

/// Cancellation is looked for whenever the steps pass a multiple of this.
const STEPS_BETWEEN_CHECKS: u64 = 1 << 16;

/// Why a join ended before its answers ran out.
enum Exit {
    Verdict(Verdict),
    /// An answer had a variable in it, which only the resolver can carry on.
    OpenAnswer,
}

struct Attempt {
    example: usize,
    budget: u64,
    steps: u64,
    /// The budget, or the next look at the cancel flag if that comes first.
    checkpoint: u64,
}

impl Worker<'_> {
    pub(crate) fn prove(&mut self, part: &Part, example: usize) -> Verdict {
        let coverage = self.coverage;
        let budget = coverage.budgets[example];
        if coverage.shortcuts.join && !self.scratch.values_are_full {
            if self.scratch.slots.len() < part.slots as usize {
                self.scratch.slots.resize(part.slots as usize, Value::NONE);
            }
            let checkpoint = budget.min(STEPS_BETWEEN_CHECKS);
            match self.join(&part.ops, &mut Attempt { example, budget, steps: 0, checkpoint }) {
                ControlFlow::Continue(()) => return Verdict::Failed,
                ControlFlow::Break(Exit::Verdict(verdict)) => return verdict,
                ControlFlow::Break(Exit::OpenAnswer) => {}
            }
        }
        self.resolve(part, example)
    }

    /// The values of these operands, unless the example lacks one of the columns.
    #[inline]
    pub(crate) fn bound_values<'o>(
        &self,
        operands: impl IntoIterator<Item = &'o Operand>,
        example: usize,
    ) -> Option<Key> {
        let mut key = Key::new();
        for operand in operands {
            key.push(match *operand {
                Operand::Constant(value) => value,
                Operand::Slot(slot) => self.scratch.slots[slot as usize],
                Operand::Column(column) => {
                    Some(self.column_value(column, example)).filter(|&v| v != Value::NONE)?
                }
            });
        }
        Some(key)
    }

    #[inline]
    fn spend(&self, attempt: &mut Attempt, steps: u64) -> ControlFlow<Exit> {
        attempt.steps = attempt.steps.saturating_add(steps);
        if attempt.steps > attempt.checkpoint {
            if attempt.steps > attempt.budget || self.coverage.cancel.is_requested() {
                return ControlFlow::Break(Exit::Verdict(Verdict::Undecided));
            }
            attempt.checkpoint =
                attempt.budget.min(attempt.steps.saturating_add(STEPS_BETWEEN_CHECKS));
        }
        ControlFlow::Continue(())
    }

    fn join(&mut self, ops: &[Op], attempt: &mut Attempt) -> ControlFlow<Exit> {
        let Some((op, rest)) = ops.split_first() else {
            return ControlFlow::Break(Exit::Verdict(Verdict::Proved));
        };
        let Some(key) = self.bound_values(op.bound(), attempt.example) else {
            return ControlFlow::Break(Exit::Verdict(Verdict::Failed));
        };
        let first_free = op.first_free as usize;
        match &self.coverage.calls[op.call] {
            Call::Facts(facts) => {
                for row in facts.matches(self.coverage, &key) {
                    self.spend(attempt, 1)?;
                    let slots = &mut self.scratch.slots[first_free..];
                    slots
                        .iter_mut()
                        .zip(&facts.outputs)
                        .for_each(|(slot, &place)| *slot = row[place]);
                    self.join(rest, attempt)?;
                }
                ControlFlow::Continue(())
            }
            Call::Resolved { outputs, .. } => {
                let mut entry = self.remembered(op.call, &key, 1, !rest.is_empty(), attempt.budget);
                let (mut number, mut spent) = (0, 0);
                while number < entry.answers {
                    let scratch = &mut *self.scratch;
                    let (steps, values) = scratch.memo.answer(&entry, number, *outputs as usize);
                    scratch.slots[first_free..][..values.len()].copy_from_slice(values);
                    self.spend(attempt, steps - spent)?;
                    self.join(rest, attempt)?;
                    (number, spent) = (number + 1, steps);
                    if !entry.settles(number + 1, attempt.budget) {
                        entry = self.remembered(op.call, &key, number + 1, true, attempt.budget);
                    }
                }
                match entry.end {
                    End::Failure(steps) => self.spend(attempt, steps - spent),
                    End::OpenAnswer => ControlFlow::Break(Exit::OpenAnswer),
                    End::Exhaustion(_) | End::Error(_) | End::Unexplored => {
                        ControlFlow::Break(Exit::Verdict(Verdict::Undecided))
                    }
                }
            }
        }
    }

    /// Hands the whole part to the resolver.
    fn resolve(&mut self, part: &Part, example: usize) -> Verdict {
        let (query, columns) = &**part.query.get_or_init(|| Box::new(self.compile(part)));
        let inputs: Key =
            columns.iter().map(|&column| self.column_value(column, example)).collect();
        if inputs.contains(&Value::NONE) {
            return Verdict::Failed;
        }
        let coverage = self.coverage;
        let (budget, first) = (coverage.budgets[example], |_: &mut Answer| ControlFlow::Break(()));
        let machine = &mut self.scratch.machine;
        match machine.run(coverage.program, &coverage.values, query, &inputs, budget, first).outcome
        {
            Outcome::Proved => Verdict::Proved,
            Outcome::Failed => Verdict::Failed,
            Outcome::Exhausted | Outcome::Error => Verdict::Undecided,
        }
    }

    fn compile(&self, part: &Part) -> (Query, Vec<u32>) {
        let coverage = self.coverage;
        let columns: IndexSet<u32> = (part.ops.iter().flat_map(|op| &op.operands))
            .filter_map(|operand| match operand {
                Operand::Column(column) => Some(*column),
                _ => None,
            })
            .collect();
        let goal = |op: &Op| {
            let template = &coverage.relations[op.relation.0].template;
            template.substitute(|place| match op.operands[place.index()] {
                Operand::Constant(value) => coverage.values.term(value),
                Operand::Slot(slot) => Term::var(columns.len() as u32 + slot),
                Operand::Column(column) => {
                    Term::var(columns.get_index_of(&column).expect("collected above") as u32)
                }
            })
        };
        let goal = Term::conjunction(part.ops.iter().map(goal));
        (Query::new(coverage.program, &goal, columns.len()), columns.into_iter().collect())
    }
}
