//! Answers, and the loop that finds them.

use indexmap::IndexSet;
use smallvec::SmallVec;
use ulearn_syntax::{Term, Var};

use super::{Engine, Goal, Halt, Visit};
use crate::store::{Cell, Tag, Tier};
use crate::{Outcome, Proof, Value, Values};

/// The bindings of the goal's variables at one success.
pub struct Answer<'a, 'p> {
    engine: &'a Engine<'p>,
    values: Option<&'a Values>,
    /// The unbound variables met so far that are not the goal's own.
    others: Option<IndexSet<Cell>>,
}

impl Answer<'_, '_> {
    /// The steps that the proof has taken so far.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.engine.steps()
    }

    #[inline]
    fn binding(&self, var: Var) -> Option<Cell> {
        let cell = self.engine.scratch.vars.get(var.index()).filter(|&&cell| cell != Cell::NONE)?;
        Some(self.engine.heap.deref(*cell))
    }

    /// What a variable stands for, or nothing if that is cyclic or has millions of symbols. An
    /// unbound variable of the goal keeps its number; others are numbered after the goal's, the
    /// same way throughout one answer.
    pub fn term(&mut self, var: Var) -> Option<Term> {
        let Some(cell) = self.binding(var) else { return Some(Term::Var(var)) };
        let (engine, others) = (self.engine, &mut self.others);
        let vars = &engine.scratch.vars;
        engine.export_with(cell, |unbound| {
            let own = vars.iter().position(|&v| v != Cell::NONE && engine.heap.deref(v) == unbound);
            own.unwrap_or_else(|| {
                vars.len() + others.get_or_insert_default().insert_full(unbound).0
            })
        })
    }

    /// The value of a variable, or nothing if it is not ground or is too large. Answers have values
    /// only under [`Machine::run`](crate::Machine::run).
    #[inline]
    pub fn value(&mut self, var: Var) -> Option<Value> {
        let (cell, values) = (self.binding(var)?, self.values?);
        match cell.tag() {
            Tag::Int | Tag::Float | Tag::Short => Some(Value(cell)),
            _ => self.intern(cell, values).map(Value),
        }
    }

    fn intern(&self, cell: Cell, values: &Values) -> Option<Cell> {
        let shared = |cell: Cell| match cell.tag() {
            Tag::Symbol if cell.tier() == Tier::Proof as u8 => {
                values.atomic(&self.engine.atomic_term(cell))
            }
            _ => cell,
        };
        let mut intern = values.node_interner();
        let leaf = |cell: Cell| (!cell.is_ref()).then(|| shared(cell));
        self.engine.fold(cell, leaf, |name, args| {
            intern(&std::iter::once(shared(name)).chain(args).collect::<SmallVec<[Cell; 8]>>())
        })
    }
}

impl Engine<'_> {
    /// Runs the whole proof.
    pub(super) fn answers(&mut self, visit: Visit) -> Proof {
        let (mut state, values) = match self.goal {
            Goal::Term(goal) => (self.start_goal(goal), None),
            Goal::Query(query, values, inputs) => {
                (self.start_query(query, values, inputs), Some(values))
            }
        };
        let (outcome, fault) = loop {
            state = match state.and_then(|success| self.run(success)) {
                Ok(false) => break (Outcome::Failed, None),
                Ok(true) => {
                    let mut answer = Answer { engine: self, values, others: None };
                    if visit(&mut answer).is_break() {
                        break (Outcome::Proved, None);
                    }
                    self.note_side_effect();
                    Ok(false)
                }
                Err(halt) => {
                    let owner = self.owner();
                    let halt = match matches!(halt, Halt::Throw).then(|| self.catch()) {
                        Some(Ok(Some(recovery))) => {
                            state = recovery;
                            continue;
                        }
                        Some(Err(halt)) => halt,
                        _ => halt,
                    };
                    let (outcome, fault) = self.fault(halt, owner);
                    break (outcome, Some(fault));
                }
            };
        };
        Proof { outcome, steps: self.steps(), fault }
    }
}
