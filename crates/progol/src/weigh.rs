//! What becomes of a child that has been tested: the best so far, one to refine, or neither.

use ulearn_coverage::saturation::BottomLiteral;
use ulearn_coverage::{Counts, Worker};
use ulearn_syntax::{Clause, Var};
use ulearn_task::{Diagnostic, EvalFn};

use super::judge::Merit;
use super::node::{Bar, Expansion, Node, Open, Step, Tested};
use super::search::{Found, Search};

/// What testing a child showed.
pub(super) struct Child {
    pub step: Step,
    pub counts: Counts,
    /// The most that a refinement of it can cover.
    pub possible: Counts,
    pub tested: Tested,
}

impl Search<'_> {
    /// Whether, with `added`, the body produces all the head's outputs.
    #[inline]
    pub(super) fn is_complete(&self, node: &Node, added: &BottomLiteral) -> bool {
        self.bottom
            .head_outputs
            .iter()
            .all(|var| node.produced.contains(var) || added.outputs.contains(var))
    }

    /// Keeps a child as the best so far, or to be refined, and says whether it will be refined.
    #[inline]
    pub(super) fn weigh(
        &self,
        worker: &mut Worker,
        expansion: &mut Expansion,
        child: Child,
        bar: &mut Bar,
    ) -> Result<bool, Diagnostic> {
        let (judge, node, length) = (&self.judge, &expansion.node, bar.length);
        let Child { step, counts, possible, tested } = child;
        let added = &self.bottom.literals[step.literal as usize];
        // A test of the example alone that rules out no negative will rule out none later, though it
        // may be what satisfies a constraint or rules out an open negative.
        if counts.negatives == node.cover.negatives.len()
            && judge.prunes()
            && !self.run.bias.hooks.constraints
            && self.run.open_negatives.is_empty()
            && matches!(tested, Tested::Part(_))
            && added.outputs.iter().all(|var| node.produced.contains(var))
            && node.body.decides(&added.literal)
        {
            return Ok(false);
        }
        let clause = || self.clause(node.steps.iter().chain([&step]));
        let cost = bar.cost_with(added);
        if judge.allows(counts)
            && self.is_complete(node, added)
            && let Some(found) = self.consider(worker, counts, cost, bar.best, clause)?
        {
            *bar = Bar { sweeps: bar.sweeps, ..self.bar(Some(found.merit), length, bar.surcharge) };
            expansion.improvements.push((expansion.tried, found));
        }
        if possible.positives < bar.to_go_on {
            return Ok(false);
        }
        // The user's `cost/3` is told what the clause covers, not what its refinements may.
        let scored = if judge.evalfn == EvalFn::User { counts } else { possible };
        let score =
            self.run.score(worker.machine(), judge, scored, cost, || clause().renumbered())?;
        let (later, surcharge) = (node.choices.len() as u32 + 1, bar.surcharge + added.surcharge);
        let score = score.unwrap_or(f64::MIN);
        expansion.open.push(Open {
            later,
            surcharge,
            length,
            counts: possible,
            score,
            step,
            tested,
        });
        Ok(true)
    }

    #[inline(never)]
    pub(super) fn consider(
        &self,
        worker: &mut Worker,
        counts: Counts,
        cost: usize,
        best: Option<Merit>,
        clause: impl Fn() -> Clause,
    ) -> Result<Option<Found>, Diagnostic> {
        let inputs = &self.bottom.head_inputs;
        self.run.consider(worker.machine(), &self.judge, counts, cost, best, || {
            let clause = clause();
            let renumbered = clause.renumbered();
            let pairs = clause.head.vars().zip(renumbered.head.vars());
            let inputs =
                pairs.filter(|(old, _)| inputs.contains(old)).map(|(_, new)| new).collect();
            (renumbered, inputs)
        })
    }

    /// Whether adding the literal keeps to `newvars` and `language`.
    pub(super) fn within_limits(&self, node: &Node, added: &BottomLiteral) -> bool {
        let literals = || {
            node.steps
                .iter()
                .map(|step| &self.bottom.literals[step.literal as usize])
                .chain([added])
        };
        let new_vars = || {
            let mut vars: Vec<Var> =
                literals().flat_map(|literal| literal.literal.vars()).collect();
            vars.retain(|var| self.bottom.head.vars().all(|in_head| in_head != *var));
            vars.sort_unstable();
            vars.dedup();
            vars.len()
        };
        let uses = || {
            literals().filter(|literal| literal.predicate == added.predicate).count()
                + usize::from(added.predicate == 0)
        };
        let settings = self.run.settings;
        settings.newvars.is_none_or(|most| new_vars() <= most)
            && settings.language.is_none_or(|most| uses() <= most)
    }
}
