//! A part made ready to be proved on many examples in a row.

use smallvec::SmallVec;
use ulearn_resolver::{FactIndex, FactTable, Value};

use crate::call::{Call, FactCall};
use crate::order::Courses;
use crate::part::{Operand, Part};
use crate::worker::Worker;

/// The values of a call's bound places.
pub(crate) type Key = SmallVec<[Value; 6]>;

/// Where a literal's answers come from.
#[derive(Clone, Copy)]
pub(crate) enum Finder<'a> {
    Facts(&'a FactCall, &'a FactTable, &'a FactIndex),
    Memo { call: u32, outputs: usize, courses: Option<&'a Courses> },
}

/// One literal of a plan.
pub(crate) struct Step<'a> {
    pub finder: Finder<'a>,
    /// The registers by which answers are found.
    pub key: SmallVec<[u32; 4]>,
    /// The other bound places, each with the register that it must equal.
    pub tests: SmallVec<[(u32, u32); 4]>,
    /// The register of its first output.
    pub first_free: usize,
}

/// A column, and the register that takes its value.
struct Load<'a> {
    register: usize,
    group_of: &'a [u32],
    values: &'a [Value],
}

/// The registers are the part's slots, and then one for each other operand, from left to right.
#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub steps: SmallVec<[Step<'a>; 4]>,
    pub registers: SmallVec<[Value; 24]>,
    loads: SmallVec<[Load<'a>; 4]>,
}

impl Plan<'_> {
    /// Loads an example's columns, and says whether it has them all.
    #[inline]
    pub fn load(&mut self, example: usize) -> bool {
        self.loads.iter().all(|load| {
            let value = load.values[load.group_of[example] as usize];
            self.registers[load.register] = value;
            value != Value::NONE
        })
    }
}

impl<'a> Worker<'a> {
    /// Fills `plan` for this part, unless it is filled already.
    #[inline]
    pub(crate) fn prepare(&self, part: &Part, plan: &mut Plan<'a>) {
        if plan.steps.is_empty() {
            self.fill(part, plan);
        }
    }

    fn fill(&self, part: &Part, plan: &mut Plan<'a>) {
        let coverage = self.coverage;
        plan.registers.resize(part.slots as usize, Value::NONE);
        for op in &part.ops {
            let (finder, by) = match &coverage.calls[op.call] {
                Call::Resolved { outputs, courses, .. } => {
                    let (outputs, courses) = (*outputs as usize, courses.as_deref());
                    (Finder::Memo { call: op.call, outputs, courses }, None)
                }
                Call::Facts(facts) => {
                    let table = coverage.tables[facts.table];
                    let mask = facts.selective.map_or(facts.mask, |place| 1 << place);
                    (Finder::Facts(facts, table, table.index(mask)), facts.selective)
                }
            };
            let mut step = Step {
                finder,
                key: SmallVec::new(),
                tests: SmallVec::new(),
                first_free: op.first_free as usize,
            };
            for (place, operand) in op.operands.iter().enumerate() {
                let next = plan.registers.len();
                let register = match *operand {
                    Operand::Slot(slot) if slot >= op.first_free => continue,
                    Operand::Slot(slot) => slot,
                    Operand::Constant(value) => {
                        plan.registers.push(value);
                        next as u32
                    }
                    Operand::Column(column) => {
                        let (group_of, values) = self.column(column);
                        plan.loads.push(Load { register: next, group_of, values });
                        plan.registers.push(Value::NONE);
                        next as u32
                    }
                };
                match by.is_none_or(|by| by == place) {
                    true => step.key.push(register),
                    false => step.tests.push((place as u32, register)),
                }
            }
            plan.steps.push(step);
        }
    }
}
