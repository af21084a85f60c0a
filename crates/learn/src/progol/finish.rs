//! From the clauses that the search found to a theory that the plain resolver agrees with.

use ulearn_coverage::certify::score;
use ulearn_task::{Diagnostic, Theory};

use super::language::Nature;
use super::run::Run;
use crate::repair::{Movable, Repair};
use crate::{LearnError, Learned};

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
        if self.theory_is_recursive() || steps > least || others.len() == theory.clauses.len() {
            return Ok(false);
        } else if others.is_empty() {
            return Ok(true);
        }
        let examples = self.examples(&self.training).1;
        let tally =
            score(&self.overlay(&others)?, theory.bound, &examples, &self.control.cancel).tally;
        Ok(tally.exhausted + tally.errors == 0 && tally.max_steps <= least - steps)
    }

    /// The theory, rearranged where the plain resolver shows the need.
    pub(super) fn finish(self) -> Result<Learned, LearnError> {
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
                    commutes: !self.theory_is_recursive(),
                })
                .collect();
            let examples = self.examples(&self.training).1;
            let repair = Repair { program: self.coverage().program(), examples: &examples, cancel };
            let lost = repair
                .apply(&mut theory, &movable)?
                .fn_
                .saturating_sub(self.remaining.positives.len() as u64);
            if lost > 0 && !cancel.is_requested() {
                let message = format!(
                    "{lost} of the positives that the search counted as covered are not proved by the whole theory within its bound"
                );
                notes.push(
                    Diagnostic::warning(message)
                        .help("a larger `--bound` may prove them".to_owned()),
                );
            }
        }
        Ok(Learned { notes, ..Learned::new(theory, cancel.stop()) })
    }
}
