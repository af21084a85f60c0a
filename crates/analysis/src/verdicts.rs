//! What a theory makes of each example, clause by clause.

use rayon::prelude::*;
use ulearn_learn::LearnError;
use ulearn_resolver::{Machine, Outcome, Program};
use ulearn_syntax::Cancel;
use ulearn_task::{Example, Theory};

use crate::predict::fires;

/// One example's proof.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The example.
    pub example: Example,
    /// How its proof from the whole theory ended.
    pub outcome: Outcome,
    /// The steps that this took.
    pub steps: u64,
    /// The positions of all the clauses that prove it.
    pub clauses: Vec<usize>,
}

/// A verdict on each example, in order, but for those that `cancel` cut short.
pub fn verdicts(
    background: &Program,
    theory: &Theory,
    examples: Vec<Example>,
    cancel: &Cancel,
) -> Result<Vec<Verdict>, LearnError> {
    let program = background.with_theory(&theory.clauses)?;
    let judge = |machine: &mut Machine, example: Example| {
        let budget = theory.bound.budget(example.atom.size());
        let proof =
            (!cancel.is_requested()).then(|| machine.prove(&program, &example.atom, budget))?;
        let candidates = if proof.outcome == Outcome::Failed { 0 } else { theory.clauses.len() };
        let proves =
            |&at: &usize| fires(machine, &program, &theory.clauses[at], &example.atom, budget);
        let clauses = (0..candidates).filter(proves).collect();
        let verdict = Verdict { example, outcome: proof.outcome, steps: proof.steps, clauses };
        (!cancel.is_requested()).then_some(verdict)
    };
    let machine = || Machine::new(cancel.clone());
    Ok(examples.into_par_iter().with_min_len(16).map_init(machine, judge).flatten_iter().collect())
}
