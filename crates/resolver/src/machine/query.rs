//! Goals that are compiled once and run many times.

use ulearn_syntax::Term;

use super::{Engine, Solved};
use crate::compile::{Op, Scope, check_body, compile_query};
use crate::store::Cell;
use crate::{Program, Value, Values};

/// A goal whose first variables are given values at each run. It may be run with the program it was
/// made for, or with any overlay of the same background.
pub struct Query {
    inputs: usize,
    vars: usize,
    goal: Term,
    execution: Execution,
}

enum Execution {
    Compiled {
        slots: u32,
        code: Box<[Op]>,
    },
    /// A goal whose shape depends on its inputs, or which the compiler refuses.
    Interpreted,
}

/// What a proof sets out to prove.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'p> {
    Term(&'p Term),
    Query(&'p Query, &'p Values, &'p [Value]),
}

impl Goal<'_> {
    /// The goal with its inputs filled in.
    pub fn term(self) -> Term {
        match self {
            Goal::Term(goal) => goal.clone(),
            Goal::Query(query, values, inputs) => query.goal.substitute(|var| {
                inputs.get(var.index()).map_or(Term::Var(var), |&input| values.term(input))
            }),
        }
    }
}

impl Query {
    /// Compiles a goal whose variables numbered below `inputs` are the inputs.
    pub fn new(program: &Program, goal: &Term, inputs: usize) -> Query {
        let vars = goal.vars().map(|var| var.index() + 1).fold(inputs, usize::max);
        let mut has_unknown_goal = false;
        let goals = std::slice::from_ref(goal);
        crate::compile::each_literal(goals, |goal, _| has_unknown_goal |= goal.name().is_none());
        let execution = if has_unknown_goal || check_body(goals).is_err() {
            Execution::Interpreted
        } else {
            let theory: Vec<_> = program.theory().collect();
            let scope = Scope::User { base: &program.base, theory: &theory };
            let (slots, code) = compile_query(goal, vars, scope);
            Execution::Compiled { slots, code }
        };
        Query { inputs, vars, goal: goal.clone(), execution }
    }
}

impl<'p> Engine<'p> {
    #[inline]
    pub(super) fn start_query(
        &mut self,
        query: &'p Query,
        values: &Values,
        inputs: &[Value],
    ) -> Solved {
        assert_eq!(inputs.len(), query.inputs, "a query takes one value for each input");
        for input in inputs {
            let late = (input.is_compound() && input.0.is_flagged()).then(|| values.late());
            let cell: Cell = if input.is_compound() {
                self.load_value(input.0, late.as_deref())
            } else {
                input.0
            };
            self.scratch.vars.push(cell);
        }
        self.scratch.vars.resize_with(query.vars, || self.heap.new_var());
        match &query.execution {
            Execution::Interpreted => self.start_goal(&query.goal),
            Execution::Compiled { slots, code } => {
                self.ensure_slots(*slots as usize);
                self.slots.iter_mut().zip(&self.scratch.vars).for_each(|(slot, var)| *slot = *var);
                self.pc = code;
                Ok(true)
            }
        }
    }
}
