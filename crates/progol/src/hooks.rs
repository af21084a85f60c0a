//! Calling the task's `prune/1`, constraints and `cost/3`.

use std::ops::ControlFlow;

use ulearn_coverage::{Counts, number};
use ulearn_learner::hooks::{Caller, label};
use ulearn_resolver::Machine;
use ulearn_syntax::{Clause, Term, Var};
use ulearn_task::{Diagnostic, EvalFn};

use super::judge::Judge;
use super::run::Run;

impl Run<'_> {
    pub(super) fn caller(&self) -> Caller<'_> {
        Caller { program: self.coverage().program(), cancel: &self.control.cancel }
    }

    /// Whether `prune/1` rules out the clause and all its refinements.
    pub(super) fn is_pruned(
        &self,
        machine: &mut Machine,
        clause: &Clause,
    ) -> Result<bool, Diagnostic> {
        self.caller().is_pruned(machine, clause)
    }

    /// Whether a constraint fires once the clause has joined the theory.
    pub(super) fn violates_constraints(
        &self,
        machine: &mut Machine,
        clause: &Clause,
        counts: Counts,
    ) -> Result<bool, Diagnostic> {
        let theory = self.clauses().chain([clause]).cloned().collect();
        self.caller().violates_constraints(machine, theory, clause, counts)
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
        let result = Var(clause.var_limit());
        let goal =
            Term::compound("cost", [clause.to_term(), label(clause, counts), Term::Var(result)]);
        let mut first_answer = |goal: &Term, result: Var| {
            let mut found = None;
            let called = self.caller().call(machine, goal, |answer| {
                found = answer(result);
                ControlFlow::Break(())
            });
            called.map(|_| found)
        };
        let Some(given) = first_answer(&goal, result)? else { return Ok(None) };
        // Aleph compares costs arithmetically, so an expression will do.
        let cost = number(&given).or_else(|| {
            let evaluation = Term::compound("is", [Term::var(given.var_limit()), given.clone()]);
            number(&first_answer(&evaluation, Var(given.var_limit())).ok()??)
        });
        match cost {
            Some(cost) => Ok((cost < f64::INFINITY).then_some(-cost)),
            None if self.control.cancel.is_requested() => Ok(None),
            None => Err(Diagnostic::error(format!("cost/3 gave {given}, which is not a number"))),
        }
    }
}
