//! From the clauses that the search found to a theory that the plain resolver agrees with.

use ulearn_coverage::margin::{centred, has_floats};
use ulearn_coverage::saturation::Nature;
use ulearn_learner::{LearnError, Learned, cycles};
use ulearn_model::{Movable, Repair, Theory, score};
use ulearn_task::{Diagnostic, Refine, advice};

use super::run::Run;
use super::search::Found;

impl Run<'_> {
    /// Whether every training proof is sure to end well within its budget. Clauses that only look
    /// up facts have a ceiling, so the resolver need only try the others.
    fn surely_finishes(&self, theory: &Theory) -> Result<bool, Diagnostic> {
        let (mut steps, mut others) = (0u64, Vec::new());
        for clause in &theory.clauses {
            match self.coverage().ceiling(clause) {
                Some(ceiling) => steps = steps.saturating_add(ceiling),
                None => others.push(clause.clone()),
            }
        }
        let (positives, negatives) = (&self.training.positives, &self.training.negatives);
        let least = positives
            .iter()
            .chain(negatives.iter())
            .map(|e| self.coverage().budget(e))
            .min()
            .unwrap_or(0);
        if self.entangled || steps > least || others.len() == theory.clauses.len() {
            return Ok(false);
        } else if others.is_empty() {
            return Ok(true);
        }
        let examples = self.examples(&self.training).1;
        let tally =
            score(&self.overlay(&others)?, theory.bound, &examples, &self.control.cancel).tally;
        Ok(tally.exhausted + tally.errors == 0 && tally.max_steps <= least - steps)
    }

    /// Moves each threshold on floats into its gap, where the task's hooks allow the result.
    fn centre_thresholds(&mut self) -> Result<(), Diagnostic> {
        let session = self.coverage().session();
        let worker = &mut session.worker();
        for at in 0..self.rules.len() {
            let Found { clause, counts, .. } = &self.rules[at];
            if !has_floats(clause) || self.nature(clause) != Nature::Pure {
                continue;
            }
            let moved = centred(worker, &self.bias.bodies, &self.training, clause);
            let (hooks, machine) = (&self.bias.hooks, worker.machine());
            let is_barred = hooks.prune && self.is_pruned(machine, &moved)?
                || hooks.constraints && self.violates_constraints(machine, &moved, *counts)?;
            if !is_barred {
                self.rules[at].clause = moved;
            }
        }
        Ok(())
    }

    /// The theory, rearranged where the plain resolver shows the need.
    pub(super) fn finish(mut self) -> Result<Learned, LearnError> {
        let is_swept = self.settings.sweeps > 0 && self.settings.refine == Refine::Bottom;
        if is_swept && self.open_negatives.is_empty() {
            self.centre_thresholds()?;
        }
        let cancel = &self.control.cancel;
        let mut theory = Theory {
            clauses: self.clauses().cloned().collect(),
            bound: self.settings.bound,
            relies_on_bound: false,
        };
        let mut notes: Vec<Diagnostic> = self.fault.iter().cloned().collect();
        if !self.rules.is_empty() && !cancel.is_requested() && !self.surely_finishes(&theory)? {
            let movable: Vec<Movable> = (self.given.len()..)
                .zip(&self.rules)
                .filter(|(_, rule)| self.nature(&rule.clause) != Nature::Stateful)
                .map(|(position, rule)| Movable {
                    position,
                    inputs: rule.inputs.clone(),
                    commutes: !self.entangled,
                })
                .collect();
            let examples = self.examples(&self.training).1;
            let repair = Repair { program: self.coverage().program(), examples: &examples, cancel };
            let lost = repair
                .apply(&mut theory, &movable)?
                .fn_
                .saturating_sub(self.remaining.positives.len() as u64);
            if self.needs_table {
                let message = "the data has cycles, so this theory proves all its positives only if it is tabled";
                notes.push(Diagnostic::warning(message).help(cycles::advice(&theory.clauses)));
            } else if lost > 0 && !cancel.is_requested() {
                let message = format!(
                    "{lost} of the positives that the search counted as covered are not proved by the whole theory within its bound"
                );
                notes.push(
                    Diagnostic::warning(message)
                        .help(advice!("a larger `", Bound, "` may prove them").to_owned()),
                );
            }
        }
        Ok(Learned { notes, ..Learned::new(theory, cancel.stop()) })
    }
}
