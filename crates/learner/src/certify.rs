//! The figures shown with a theory, all of them from the plain resolver.

use std::ops::ControlFlow;

use rayon::prelude::*;
use ulearn_coverage::Counts;
use ulearn_coverage::certify::{Faults, Tally, score};
use ulearn_resolver::{Machine, Outcome, Program, Query, Values};
use ulearn_syntax::{Cancel, Clause, Predicate, Term};
use ulearn_task::{Example, ExampleSource, Theory};

use crate::LearnError;

/// Examples are read this many at a time, so a source need not fit in memory.
const BATCH: usize = 1 << 14;

/// How a theory does on some examples.
#[derive(Clone, Debug, Default)]
pub struct Certificate {
    /// The totals for the whole theory.
    pub tally: Tally,
    /// For each clause, the examples that it proves with the rest of the theory at hand. Nothing
    /// for a clause of a predicate that has no examples.
    pub clauses: Vec<Option<Counts>>,
    /// The positives that are not proved, up to [`Certificate::MOST_LISTED`] of them.
    pub uncovered: Vec<Term>,
    /// What went wrong in the exhausted and erroneous proofs.
    pub faults: Faults,
    /// Whether some negative is rejected only because its proof runs out of steps.
    pub relies_on_bound: bool,
    /// False if cancellation came first, in which case the figures leave out some examples.
    pub complete: bool,
}

impl Certificate {
    /// The most uncovered positives that are listed. All of them are counted.
    pub const MOST_LISTED: usize = 1000;
}

/// Proves every example from `theory` over the background `program`.
pub fn certify(
    program: &Program,
    theory: &Theory,
    examples: &dyn ExampleSource,
    cancel: &Cancel,
) -> Result<Certificate, LearnError> {
    let program = program.with_theory(&theory.clauses)?;
    let query = |clause: &Clause| Query::new(&program, &clause.applied_to(&Term::var(0)), 1);
    let queries = theory.clauses.iter().map(|clause| (clause.predicate(), query(clause)));
    let mut certifier = Certifier {
        queries: queries.collect(),
        program,
        theory,
        cancel,
        certificate: Certificate {
            clauses: vec![None; theory.clauses.len()],
            complete: true,
            ..Certificate::default()
        },
    };
    let mut batch = Vec::new();
    examples.scan(&mut |example| {
        batch.push(example);
        if batch.len() < BATCH { ControlFlow::Continue(()) } else { certifier.take(&mut batch) }
    })?;
    let _ = certifier.take(&mut batch);
    Ok(certifier.certificate)
}

/// Certifies the result of a search that `cancel` may have stopped. Gives nothing if `grace` is
/// requested before every example is proved.
pub fn certify_in_time(
    program: &Program,
    theory: &Theory,
    examples: &dyn ExampleSource,
    cancel: &Cancel,
    grace: &Cancel,
) -> Result<Option<Certificate>, LearnError> {
    match certify(program, theory, examples, grace) {
        Ok(certificate) => Ok(certificate.complete.then_some(certificate)),
        // Reading examples from their files stops with the search.
        Err(_) if cancel.is_requested() => Ok(None),
        Err(error) => Err(error),
    }
}

struct Certifier<'a> {
    program: Program,
    theory: &'a Theory,
    queries: Vec<(Predicate, Query)>,
    cancel: &'a Cancel,
    certificate: Certificate,
}

impl Certifier<'_> {
    fn take(&mut self, batch: &mut Vec<Example>) -> ControlFlow<()> {
        let examples = std::mem::take(batch);
        let scored = score(&self.program, self.theory.bound, &examples, self.cancel);
        let outcomes = || examples.iter().zip(scored.outcomes.iter().copied());
        // No clause proves an example on which the whole theory fails.
        let candidates = outcomes().filter(|(_, outcome)| *outcome != Outcome::Failed);
        let covers =
            self.clause_covers(&candidates.map(|(example, _)| example).collect::<Vec<_>>());
        let certificate = &mut self.certificate;
        if self.cancel.is_requested() {
            certificate.complete = false;
            return ControlFlow::Break(());
        }

        for (((predicate, _), total), cover) in
            self.queries.iter().zip(&mut certificate.clauses).zip(covers)
        {
            let is_its = |example: &Example| example.atom.predicate().as_ref() == Some(predicate);
            if total.is_some() || examples.iter().any(is_its) {
                let total = total.get_or_insert_default();
                total.positives += cover.positives;
                total.negatives += cover.negatives;
            }
        }
        let missed =
            outcomes().filter(|(example, outcome)| example.positive && *outcome != Outcome::Proved);
        let room = Certificate::MOST_LISTED - certificate.uncovered.len();
        certificate.uncovered.extend(missed.take(room).map(|(example, _)| example.atom.clone()));
        certificate.relies_on_bound |=
            outcomes().any(|(example, outcome)| !example.positive && outcome == Outcome::Exhausted);
        certificate.tally += scored.tally;
        certificate.faults.extend(scored.faults);
        ControlFlow::Continue(())
    }

    fn clause_covers(&self, examples: &[&Example]) -> Vec<Counts> {
        let values = Values::new(&self.program);
        let goals: Vec<_> = (examples.iter())
            .filter_map(|example| {
                let budget = self.theory.bound.budget(example.atom.size());
                Some((values.intern(&example.atom)?, budget, example.positive))
            })
            .collect();
        let cover = |machine: &mut Machine, (_, query): &(Predicate, Query)| {
            let mut counts = Counts::default();
            for &(atom, budget, positive) in
                goals.iter().take_while(|_| !self.cancel.is_requested())
            {
                let proof = machine.run(&self.program, &values, query, &[atom], budget, |_| {
                    ControlFlow::Break(())
                });
                let count = if positive { &mut counts.positives } else { &mut counts.negatives };
                *count += usize::from(proof.outcome == Outcome::Proved);
            }
            counts
        };
        self.queries.par_iter().map_init(|| Machine::new(self.cancel.clone()), cover).collect()
    }
}
