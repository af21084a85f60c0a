//! Covers that only the resolver can find, because they depend on the theory as a whole.

use ulearn_coverage::saturation::probe_budget;
use ulearn_coverage::{Counts, Cover, Demand, Doubt};
use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::Clause;
use ulearn_task::Diagnostic;

use super::run::Run;

/// What proving a whole candidate showed.
pub(super) struct Proved {
    /// The examples that a refinement may cover. An unfinished recursive clause leaves its outputs
    /// unbound, so a proof that raises an error now may succeed once it is finished.
    pub possible: Cover,
    /// What it covers as it stands.
    pub counts: Counts,
}

impl Run<'_> {
    /// What the theory so far, followed by `clause`, covers of `among`. Gives nothing if that falls
    /// short of `demand`, or if the clause loops.
    pub(super) fn prove_whole(
        &self,
        machine: &mut Machine,
        clause: &Clause,
        seed: usize,
        among: &Cover,
        demand: Demand,
    ) -> Result<Option<Proved>, Diagnostic> {
        let (coverage, program) = (self.coverage(), self.program_with([clause.clone()])?);
        let mut prove = |example: usize| {
            let (atom, budget) = (&coverage.examples()[example].atom, coverage.budget(example));
            let budget = if self.is_recursive { probe_budget(budget, atom) } else { budget };
            machine.prove(&program, atom, budget).outcome
        };
        if prove(seed) == Outcome::Exhausted {
            return Ok(None);
        }
        let strict = demand.doubt == Doubt::Covered;
        let (mut positives, mut negatives, mut counts) =
            (Vec::new(), Vec::new(), Counts::default());
        for (tried, example) in among.positives.iter().enumerate() {
            if positives.len() + among.positives.len() - tried < demand.positives {
                return Ok(None);
            }
            match prove(example) {
                Outcome::Failed => {}
                Outcome::Exhausted if strict => return Ok(self.doubted()),
                Outcome::Exhausted => {}
                outcome => {
                    positives.push(example);
                    counts.positives += usize::from(outcome == Outcome::Proved);
                }
            }
        }
        if positives.len() < demand.positives {
            return Ok(None);
        }
        for example in among.negatives.iter() {
            match prove(example) {
                Outcome::Failed => continue,
                Outcome::Exhausted if strict => return Ok(self.doubted()),
                Outcome::Proved => counts.negatives += 1,
                _ if strict => {
                    self.doubted::<()>();
                    counts.negatives += 1;
                }
                _ => {}
            }
            negatives.push(example);
            if counts.negatives > demand.negatives {
                return Ok(None);
            }
        }
        let possible = Cover {
            positives: positives.into_iter().collect(),
            negatives: negatives.into_iter().collect(),
        };
        Ok(Some(Proved { possible, counts }))
    }
}
