//! The search through the task's own `refine/2`, in place of a bottom clause.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use ulearn_coverage::saturation::Nature;
use ulearn_coverage::{Cover, Demand, Worker};
use ulearn_syntax::{Clause, Term, Var};
use ulearn_task::{Diagnostic, Hooks};

use super::judge::Judge;
use super::queue::Queue;
use super::run::Run;
use super::search::Searched;

impl Run<'_> {
    /// The best clause that covers `seed` among those that `refine/2` reaches from `false`.
    /// Nothing is pruned by its cover, since a user's refinement need not be more specific.
    pub(super) fn search_refinements(
        &self,
        worker: &mut Worker,
        seed: usize,
        judge: Judge,
        among: &Cover,
    ) -> Result<Searched, Diagnostic> {
        let settings = self.settings;
        let target = self.coverage().examples()[seed].atom.predicate();
        let head = target.map(|target| worker.start(&target.open_goal(), among).1.counts());
        let judge = judge.under_head(among.counts(), self.least_share(head.unwrap_or_default()));
        let mut searched = Searched::default();
        let mut queue = Queue::new(settings.search);
        let roots = ["false", Hooks::CONSTRAINT];
        let mut seen =
            IndexSet::from(roots.map(|root| Clause { head: Term::atom(root), body: Vec::new() }));
        (0..roots.len() as u64).for_each(|ticket| queue.push(0, 0, f64::MAX, ticket));
        let mut next = Vec::new();
        loop {
            queue.take(1, &mut next);
            let [ticket] = next[..] else { return Ok(searched) };
            let parent = seen[ticket as usize].clone();
            for clause in self.refinements(worker, &parent)? {
                if (seen.len() - roots.len()) as u64 >= settings.nodes
                    || self.control.cancel.is_requested()
                {
                    return Ok(Searched { cut_short: true, ..searched });
                }
                let (length, cost) = (clause.length(), self.bias.prior.clause_cost(&clause));
                if length > settings.clauselength
                    || !seen.insert(clause.clone())
                    || self.bias.hooks.prune && self.is_pruned(worker.machine(), &clause)?
                {
                    continue;
                }
                let Some(cover) = self.cover_of(worker, &clause, seed, among, &judge)? else {
                    continue;
                };
                let counts = cover.counts();
                if cover.positives.contains(seed) && judge.allows(counts) {
                    let best = searched.best.as_ref().map(|best| best.merit);
                    let found =
                        self.consider(worker.machine(), &judge, counts, cost, best, || {
                            (clause.clone(), Vec::new())
                        })?;
                    searched.best = found.or(searched.best);
                }
                let score = self.score(worker.machine(), &judge, counts, cost, || clause)?;
                queue.push(length, cost, score.unwrap_or(f64::MIN), seen.len() as u64 - 1);
            }
            queue.narrow_to(settings.openlist);
        }
    }

    fn refinements(&self, worker: &mut Worker, parent: &Clause) -> Result<Vec<Clause>, Diagnostic> {
        let result = Var(parent.var_limit());
        let goal = Term::compound("refine", [parent.to_term(), Term::Var(result)]);
        let mut clauses = Vec::new();
        self.caller().call(worker.machine(), &goal, |answer| {
            clauses.extend(
                answer(result)
                    .as_ref()
                    .and_then(Clause::from_term)
                    .map(|clause| clause.renumbered()),
            );
            if (clauses.len() as u64) < self.settings.nodes {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        clauses.retain(|clause| self.saturator.targets.contains(&clause.predicate()));
        Ok(clauses)
    }

    fn cover_of(
        &self,
        worker: &mut Worker,
        clause: &Clause,
        seed: usize,
        among: &Cover,
        judge: &Judge,
    ) -> Result<Option<Cover>, Diagnostic> {
        if !self.entangled && self.nature(clause) == Nature::Pure {
            return Ok(Some(worker.cover(clause, among, judge.doubt)));
        }
        let demand = Demand { positives: 0, negatives: usize::MAX, doubt: judge.doubt };
        Ok(self
            .prove_whole(worker.machine(), clause, seed, among, demand)?
            .map(|proved| proved.possible))
    }
}
