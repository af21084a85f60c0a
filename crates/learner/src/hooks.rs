//! Calling the task's `prune/1` and constraints, for every learner that honours them.

use std::ops::ControlFlow;

use ulearn_coverage::Counts;
use ulearn_resolver::{Machine, Outcome, Program};
use ulearn_syntax::{Cancel, Clause, Term, Var};
use ulearn_task::{Diagnostic, Hooks};

/// The steps that one call of a hook may take.
pub const HOOK_BUDGET: u64 = 10_000_000;

/// `[P, N, L]`, as hooks are given it.
pub fn label(clause: &Clause, counts: Counts) -> Term {
    Term::list(
        [counts.positives, counts.negatives, clause.length()].map(|count| Term::Int(count as i64)),
    )
}

/// The background whose hooks are called.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    /// Defines the hooks.
    pub program: &'a Program,
    /// A call that this cuts off is no error.
    pub cancel: &'a Cancel,
}

impl Caller<'_> {
    /// Shows each answer to `take`, and says whether `take` broke off. A hook that is exhausted or
    /// raises an error ends the run, since ignoring it would change the task.
    pub fn call(
        self,
        machine: &mut Machine,
        goal: &Term,
        mut take: impl FnMut(&mut dyn FnMut(Var) -> Option<Term>) -> ControlFlow<()>,
    ) -> Result<bool, Diagnostic> {
        let proof = machine
            .solve(self.program, goal, HOOK_BUDGET, |answer| take(&mut |var| answer.term(var)));
        match proof.fault.filter(|_| !self.cancel.is_requested()) {
            None => Ok(proof.outcome == Outcome::Proved),
            Some(fault) => {
                let hook = goal.predicate().expect("hooks are callable");
                let shown: String = goal.to_string().chars().take(400).collect();
                Err(Diagnostic::error(format!("the hook {hook} did not finish: {fault}"))
                    .help(format!("the call was {shown}")))
            }
        }
    }

    /// Whether `prune/1` rules out the clause and all its refinements.
    pub fn is_pruned(self, machine: &mut Machine, clause: &Clause) -> Result<bool, Diagnostic> {
        self.call(machine, &Term::compound("prune", [clause.to_term()]), |_| ControlFlow::Break(()))
    }

    /// Whether a constraint fires on `theory`, with its `clause` as the `hypothesis/3`.
    pub fn violates_constraints(
        self,
        machine: &mut Machine,
        mut theory: Vec<Clause>,
        clause: &Clause,
        counts: Counts,
    ) -> Result<bool, Diagnostic> {
        let parts = [clause.head.clone(), clause.body_goal(), label(clause, counts)];
        theory.push(Clause { head: Term::compound("hypothesis", parts), body: Vec::new() });
        let program = &self.program.with_theory(&theory).map_err(|error| {
            Diagnostic::error(format!("a candidate clause cannot be run: {error}"))
        })?;
        let constraint = Term::atom(Hooks::CONSTRAINT);
        Caller { program, ..self }.call(machine, &constraint, |_| ControlFlow::Break(()))
    }
}
