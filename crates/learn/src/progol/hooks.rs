//! Calling the task's `prune/1`, constraints and `cost/3`.

use std::ops::ControlFlow;

use ulearn_coverage::Counts;
use ulearn_resolver::{Machine, Outcome, Program};
use ulearn_syntax::{Clause, Term, Var};
use ulearn_task::{Diagnostic, EvalFn, Hooks};

use super::judge::Judge;
use super::run::Run;

/// The steps that one call of a hook may take.
pub const HOOK_BUDGET: u64 = 10_000_000;

/// A variable that is not in `clause`, which must be renumbered.
pub(super) fn unused_var(clause: &Clause) -> Var {
    Var(clause.var_limit())
}

fn label(clause: &Clause, counts: Counts) -> Term {
    Term::list(
        [counts.positives, counts.negatives, clause.length()].map(|count| Term::Int(count as i64)),
    )
}

impl Run<'_> {
    /// Shows each answer for `result` to `take`, and says whether `take` broke off. A hook that is
    /// exhausted or raises an error ends the run, since ignoring it would change the task.
    pub(super) fn call_hook(
        &self,
        machine: &mut Machine,
        program: &Program,
        goal: &Term,
        mut take: impl FnMut(&mut dyn FnMut(Var) -> Option<Term>) -> ControlFlow<()>,
    ) -> Result<bool, Diagnostic> {
        let proof =
            machine.solve(program, goal, HOOK_BUDGET, |answer| take(&mut |var| answer.term(var)));
        match proof.fault.filter(|_| !self.control.cancel.is_requested()) {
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
    pub(super) fn is_pruned(
        &self,
        machine: &mut Machine,
        clause: &Clause,
    ) -> Result<bool, Diagnostic> {
        let goal = Term::compound("prune", [clause.to_term()]);
        self.call_hook(machine, self.coverage().program(), &goal, |_| ControlFlow::Break(()))
    }

    /// Whether a constraint fires when the clause is both the `hypothesis/3` and part of the theory.
    pub(super) fn violates_constraints(
        &self,
        machine: &mut Machine,
        clause: &Clause,
        counts: Counts,
    ) -> Result<bool, Diagnostic> {
        let parts =
            [clause.head.clone(), Term::conjunction(clause.body.clone()), label(clause, counts)];
        let hypothesis = Clause { head: Term::compound("hypothesis", parts), body: Vec::new() };
        let program = self.program_with([clause.clone(), hypothesis])?;
        self.call_hook(
            machine,
            &program,
            &Term::atom(Hooks::CONSTRAINT),
            |_| ControlFlow::Break(()),
        )
    }

    /// The score of a clause of this cover and cost, which `clause` gives renumbered. Under
    /// `evalfn` = `user` it has none if `cost/3` fails.
    #[inline]
    pub(super) fn score(
        &self,
        machine: &mut Machine,
        judge: &Judge,
        counts: Counts,
        cost: usize,
        clause: impl FnOnce() -> Clause,
    ) -> Result<Option<f64>, Diagnostic> {
        match judge.evalfn {
            EvalFn::User => self.user_score(machine, &clause(), counts),
            _ => Ok(Some(judge.score(counts, cost))),
        }
    }

    /// Minus what `cost/3` gives.
    fn user_score(
        &self,
        machine: &mut Machine,
        clause: &Clause,
        counts: Counts,
    ) -> Result<Option<f64>, Diagnostic> {
        let result = unused_var(clause);
        let goal =
            Term::compound("cost", [clause.to_term(), label(clause, counts), Term::Var(result)]);
        let mut cost = None;
        self.call_hook(machine, self.coverage().program(), &goal, |answer| {
            cost = answer(result);
            ControlFlow::Break(())
        })?;
        match cost {
            None => Ok(None),
            Some(Term::Int(cost)) => Ok(Some(-(cost as f64))),
            Some(Term::Float(cost)) => Ok(Some(-cost)),
            Some(cost) if cost == Term::atom("inf") => Ok(None),
            Some(cost) => {
                Err(Diagnostic::error(format!("cost/3 gave {cost}, which is not a number")))
            }
        }
    }
}
