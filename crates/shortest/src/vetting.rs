//! What a clause must pass beyond its cover: `prune/1`, the constraints and the open negatives.

use ulearn_coverage::Counts;
use ulearn_learner::hooks::Caller;
use ulearn_resolver::{Bound, Machine, Outcome};
use ulearn_syntax::Clause;
use ulearn_task::{Diagnostic, Example, Hooks};

use super::{Pruning, Rule};

/// These rules drop a clause for another with the same cover, which may be one that is barred.
const BY_COVER_ALONE: [Rule; 6] =
    [Rule::NoNegatives, Rule::Implied, Rule::Superseded, Rule::Idle, Rule::Twins, Rule::Duplicates];

pub(super) struct Vetter<'a> {
    caller: Caller<'a>,
    hooks: &'a Hooks,
    examples: &'a [Example],
    bound: Bound,
    /// The background's own clauses for the targets.
    given: Vec<Clause>,
    /// The negatives with a variable, of which no clause may cover any instance.
    pub open: Vec<usize>,
    machine: Machine,
    /// The first hook that did not finish. It bars everything, and ends the run.
    pub error: Option<Diagnostic>,
}

/// `pruning`, less the rules that would lose clauses if some had to be vetted.
pub(super) fn safe_pruning(pruning: Pruning, hooks: &Hooks, examples: &[Example]) -> Pruning {
    let vets = hooks.prune || hooks.constraints || examples.iter().any(|it| !it.atom.is_ground());
    BY_COVER_ALONE.into_iter().filter(|_| vets).fold(pruning, Pruning::without)
}

impl<'a> Vetter<'a> {
    pub fn new(
        caller: Caller<'a>,
        hooks: &'a Hooks,
        examples: &'a [Example],
        bound: Bound,
        given: Vec<Clause>,
    ) -> Self {
        let machine = Machine::new(caller.cancel.clone());
        Vetter { caller, hooks, examples, bound, given, open: Vec::new(), machine, error: None }
    }

    /// Whether it may bar anything.
    pub fn is_needed(&self) -> bool {
        self.hooks.prune || self.hooks.constraints || !self.open.is_empty()
    }

    /// Whether each of these clauses may stand in the program that they make.
    pub fn admits(&mut self, clauses: &[Clause]) -> bool {
        if !self.is_needed() || self.error.is_some() {
            return self.error.is_none();
        }
        let barred = self.bars(clauses);
        barred.map_err(|error| self.error = Some(error)) == Ok(false)
    }

    fn bars(&mut self, clauses: &[Clause]) -> Result<bool, Diagnostic> {
        for clause in clauses.iter().filter(|_| self.hooks.prune) {
            // What is pruned takes its refinements with it.
            for length in clause.body.len().min(1)..=clause.body.len() {
                let start =
                    Clause { head: clause.head.clone(), body: clause.body[..length].to_vec() };
                if self.caller.is_pruned(&mut self.machine, &start)? {
                    return Ok(true);
                }
            }
        }
        let theory = [&self.given, clauses].concat();
        let Ok(program) = self.caller.program.with_theory(&theory) else { return Ok(true) };
        let proves = |machine: &mut Machine, goal: &_, example: &Example| {
            machine.prove(&program, goal, self.bound.budget(example.atom.size())).outcome
                == Outcome::Proved
        };
        let mut open = self.open.iter().map(|&at| &self.examples[at]);
        if open.any(|example| proves(&mut self.machine, &example.atom, example)) {
            return Ok(true);
        }
        for clause in clauses.iter().filter(|_| self.hooks.constraints) {
            let mut counts = Counts::default();
            for example in self.examples.iter().take_while(|_| !self.caller.cancel.is_requested()) {
                let count =
                    if example.positive { &mut counts.positives } else { &mut counts.negatives };
                *count += usize::from(proves(
                    &mut self.machine,
                    &clause.applied_to(&example.atom),
                    example,
                ));
            }
            if self.caller.violates_constraints(
                &mut self.machine,
                theory.clone(),
                clause,
                counts,
            )? {
                return Ok(true);
            }
        }
        Ok(self.caller.cancel.is_requested())
    }
}
