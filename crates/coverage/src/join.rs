//! Proving one part for one example, as a join over ground values.
//!
//! The join visits answers in the resolver's order and adds up the resolver's steps, so its
//! verdict is the resolver's under every budget.

use std::ops::ControlFlow;

use ulearn_resolver::{Answer, Outcome, Query, Value};
use ulearn_syntax::{Term, Var};

use crate::memo::End;
use crate::part::{Op, Operand, Part, Verdict};
use crate::plan::{Finder, Key, Plan, Step};
use crate::worker::Worker;

/// Cancellation is looked for whenever the steps pass a multiple of this.
const STEPS_BETWEEN_CHECKS: u64 = 1 << 16;

/// Why a join ended before its answers ran out.
enum Exit {
    /// The visitor wanted no more answers.
    Satisfied,
    /// The budget ran out, or a call raised an error.
    Undecided,
    /// An answer had a variable in it, which only the resolver can carry on.
    OpenAnswer,
}

struct Attempt<'r, V> {
    registers: &'r mut [Value],
    /// Is shown the registers at each answer.
    visit: V,
    /// Whether the visitor will want more than one answer.
    wants_all: bool,
    budget: u64,
    steps: u64,
    /// The budget, or the next look at the cancel flag if that comes first.
    checkpoint: u64,
}

impl Worker<'_> {
    /// The verdict on one example.
    #[inline]
    pub(crate) fn prove(&mut self, part: &Part, plan: &mut Plan, example: usize) -> Verdict {
        self.solve(part, plan, example, None, |_| ControlFlow::Break(()))
    }

    /// Shows `visit` the value of the slot `watched` in each answer until it breaks off, which counts
    /// as a proof. It may be shown an answer twice, and sees [`Value::NONE`] for an open one.
    #[inline]
    pub(crate) fn solve(
        &mut self,
        part: &Part,
        plan: &mut Plan,
        example: usize,
        watched: Option<u32>,
        mut visit: impl FnMut(Value) -> ControlFlow<()>,
    ) -> Verdict {
        if !plan.load(example) {
            return Verdict::Failed;
        }
        let coverage = self.coverage;
        let budget = coverage.budgets[example];
        if coverage.shortcuts.join && !self.scratch.values_are_full {
            let mut attempt = Attempt {
                registers: &mut plan.registers,
                visit: |registers: &[Value]| {
                    visit(watched.map_or(Value::NONE, |slot| registers[slot as usize]))
                },
                wants_all: watched.is_some(),
                budget,
                steps: 0,
                checkpoint: budget.min(STEPS_BETWEEN_CHECKS),
            };
            match self.join(&plan.steps, &mut attempt) {
                ControlFlow::Continue(()) => return Verdict::Failed,
                ControlFlow::Break(Exit::Satisfied) => return Verdict::Proved,
                ControlFlow::Break(Exit::Undecided) => return Verdict::Undecided,
                ControlFlow::Break(Exit::OpenAnswer) => {}
            }
        }
        self.resolve(part, plan, budget, watched, &mut visit)
    }

    #[inline]
    fn spend<V>(&self, attempt: &mut Attempt<V>, steps: u64) -> ControlFlow<Exit> {
        attempt.steps = attempt.steps.saturating_add(steps);
        if attempt.steps > attempt.checkpoint {
            if attempt.steps > attempt.budget || self.coverage.cancel.is_requested() {
                return ControlFlow::Break(Exit::Undecided);
            }
            attempt.checkpoint =
                attempt.budget.min(attempt.steps.saturating_add(STEPS_BETWEEN_CHECKS));
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn go_on<V: FnMut(&[Value]) -> ControlFlow<()>>(
        &mut self,
        rest: &[Step],
        attempt: &mut Attempt<V>,
    ) -> ControlFlow<Exit> {
        match rest {
            [] => (attempt.visit)(attempt.registers).map_break(|()| Exit::Satisfied),
            _ => self.join(rest, attempt),
        }
    }

    fn join<V: FnMut(&[Value]) -> ControlFlow<()>>(
        &mut self,
        steps: &[Step],
        attempt: &mut Attempt<V>,
    ) -> ControlFlow<Exit> {
        let (step, rest) = steps.split_first().expect("a part has a literal");
        let key = || {
            let mut key = Key::new();
            step.key.iter().for_each(|&register| key.push(attempt.registers[register as usize]));
            key
        };
        let (facts, table, rows) = match step.finder {
            Finder::Facts(facts, table, index) => match step.key[..] {
                [only] => (facts, table, index.rows(&[attempt.registers[only as usize]])),
                _ => (facts, table, index.rows(&key())),
            },
            Finder::Memo { call, outputs, courses } => {
                let value = |at: usize| attempt.registers[step.key[at] as usize];
                if let Some(course) = courses.and_then(|it| it.of(value(0), value(1))) {
                    for &steps in &course.answers {
                        self.spend(attempt, steps)?;
                        self.go_on(rest, attempt)?;
                    }
                    return self.spend(attempt, course.rest);
                }
                let key = key();
                return self.join_answers(
                    call,
                    &key,
                    step.first_free..step.first_free + outputs,
                    rest,
                    attempt,
                );
            }
        };
        for row in rows.iter().map(|&row| table.row(row)) {
            let mut tests = step.tests.iter();
            if tests.all(|&(place, register)| {
                row[place as usize] == attempt.registers[register as usize]
            }) && facts.agrees_with_itself(row)
            {
                self.spend(attempt, 1)?;
                let free = &mut attempt.registers[step.first_free..];
                free.iter_mut().zip(&facts.outputs).for_each(|(slot, &place)| *slot = row[place]);
                self.go_on(rest, attempt)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn join_answers<V: FnMut(&[Value]) -> ControlFlow<()>>(
        &mut self,
        call: u32,
        key: &[Value],
        free: std::ops::Range<usize>,
        rest: &[Step],
        attempt: &mut Attempt<V>,
    ) -> ControlFlow<Exit> {
        let mut entry =
            self.remembered(call, key, 1, attempt.wants_all || !rest.is_empty(), attempt.budget);
        let (mut number, mut spent) = (0, 0);
        while number < entry.answers() {
            let (steps, values) = self.scratch.memo.answer(&entry, number, free.len());
            attempt.registers[free.clone()]
                .iter_mut()
                .zip(values)
                .for_each(|(slot, value)| *slot = *value);
            self.spend(attempt, steps - spent)?;
            self.go_on(rest, attempt)?;
            (number, spent) = (number + 1, steps);
            if !entry.settles(number + 1, attempt.budget) {
                entry = self.remembered(call, key, number + 1, true, attempt.budget);
            }
        }
        match entry.end {
            End::Failure(steps) => self.spend(attempt, steps - spent),
            End::OpenAnswer => ControlFlow::Break(Exit::OpenAnswer),
            End::Exhaustion(_) | End::Error | End::Unexplored => {
                ControlFlow::Break(Exit::Undecided)
            }
        }
    }

    /// Hands the whole part to the resolver.
    #[inline(never)]
    fn resolve(
        &mut self,
        part: &Part,
        plan: &Plan,
        budget: u64,
        watched: Option<u32>,
        visit: &mut dyn FnMut(Value) -> ControlFlow<()>,
    ) -> Verdict {
        let coverage = self.coverage;
        let inputs = &plan.registers[part.slots as usize..];
        let query = part.query.get_or_init(|| Box::new(self.compile(part, inputs.len())));
        let watched = watched.map(|slot| Var(inputs.len() as u32 + slot));
        let each = |answer: &mut Answer| {
            visit(watched.and_then(|var| answer.value(var)).unwrap_or(Value::NONE))
        };
        match self
            .scratch
            .machine
            .run(coverage.program, &coverage.values, query, inputs, budget, each)
            .outcome
        {
            Outcome::Proved => Verdict::Proved,
            Outcome::Failed => Verdict::Failed,
            Outcome::Exhausted | Outcome::Error => Verdict::Undecided,
        }
    }

    /// The part as one goal, whose inputs are the registers that follow the slots.
    fn compile(&self, part: &Part, inputs: usize) -> Query {
        let mut next_input = 0..;
        let mut goal = |op: &Op| {
            let variable = |operand: &Operand| match *operand {
                Operand::Slot(slot) => inputs as u32 + slot,
                _ => next_input.next().expect("the range is endless"),
            };
            let places: Vec<u32> = op.operands.iter().map(variable).collect();
            self.coverage.relations[op.relation.0]
                .template
                .substitute(|place| Term::var(places[place.index()]))
        };
        let goals: Vec<Term> = part.ops.iter().map(&mut goal).collect();
        Query::new(self.coverage.program, &Term::conjunction(goals), inputs)
    }
}
