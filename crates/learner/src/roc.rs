//! Ranking examples by a theory's score, and the area under the ROC curve.

use std::ops::ControlFlow;

use rayon::prelude::*;
use ulearn_resolver::{Bound, Machine, Program};
use ulearn_syntax::{Cancel, Clause, Term, Var};
use ulearn_task::{Example, ExampleSource, Theory};

use crate::LearnError;

/// Examples are read this many at a time.
const BATCH: usize = 1 << 14;

/// The goal that adds up the points for a head, and the variable that it binds.
struct Total {
    head: Term,
    sum: Term,
    score: Var,
}

impl Total {
    fn of(clause: &Clause) -> Option<Total> {
        let [sum, comparison] = &clause.body[..] else { return None };
        let ("aggregate_all", [_, _, Term::Var(score)]) = sum.parts()? else { return None };
        let (">=" | ">", [Term::Var(compared), Term::Int(_) | Term::Float(_)]) =
            comparison.parts()?
        else {
            return None;
        };
        (score == compared).then(|| Total {
            head: clause.head.clone(),
            sum: sum.clone(),
            score: *score,
        })
    }

    fn score(
        &self,
        machine: &mut Machine,
        program: &Program,
        bound: Bound,
        atom: &Term,
    ) -> Option<f64> {
        let matches = Term::compound("=", [atom.clone(), self.head.clone()]);
        let mut found = None;
        machine.solve(
            program,
            &Term::conjunction([matches, self.sum.clone()]),
            bound.budget(atom.size()),
            |answer| {
                found = answer.term(self.score);
                ControlFlow::Break(())
            },
        );
        match found? {
            Term::Int(score) => Some(score as f64),
            Term::Float(score) => Some(score),
            _ => None,
        }
    }
}

/// The area under the ROC curve of a scorecard over the background `program`. A scorecard, learned
/// or edited, is known by a clause `Head :- aggregate_all(_, _, Score), Score >= Threshold`.
/// Examples whose score is not found within the bound rank lowest.
///
/// There is none for another kind of theory, for examples of one label, or after cancellation.
pub fn roc_area(
    program: &Program,
    theory: &Theory,
    examples: &dyn ExampleSource,
    cancel: &Cancel,
) -> Result<Option<f64>, LearnError> {
    let totals: Vec<Total> = theory.clauses.iter().filter_map(Total::of).collect();
    if totals.is_empty() {
        return Ok(None);
    }
    let program = program.with_theory(&theory.clauses)?;
    let score = |machine: &mut Machine, example: Example| {
        let score = totals
            .iter()
            .find_map(|total| total.score(machine, &program, theory.bound, &example.atom));
        (score.unwrap_or(f64::NEG_INFINITY), example.positive)
    };
    let (mut scored, mut batch) = (Vec::new(), Vec::new());
    let mut take = |batch: Vec<Example>| {
        scored.par_extend(
            batch.into_par_iter().with_min_len(64).map_init(|| Machine::new(cancel.clone()), score),
        );
    };
    examples.scan(&mut |example| {
        batch.push(example);
        if batch.len() == BATCH {
            take(std::mem::take(&mut batch));
        }
        if cancel.is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    take(batch);
    Ok(area(scored).filter(|_| !cancel.is_requested()))
}

/// The chance that a random positive scores above a random negative, with a tie counting half.
fn area(mut scored: Vec<(f64, bool)>) -> Option<f64> {
    scored.sort_by(|left, right| left.0.total_cmp(&right.0));
    let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for tied in scored.chunk_by(|left, right| left.0 == right.0) {
        let tied_positives = tied.iter().filter(|(_, positive)| *positive).count() as f64;
        let tied_negatives = tied.len() as f64 - tied_positives;
        wins += tied_positives * (negatives + tied_negatives / 2.0);
        positives += tied_positives;
        negatives += tied_negatives;
    }
    (positives * negatives > 0.0).then(|| wins / (positives * negatives))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_counts_half_and_one_label_alone_has_no_area() {
        let scored = vec![(2.0, true), (1.0, true), (1.0, false), (0.0, false)];
        assert_eq!(area(scored), Some(3.5 / 4.0));
        assert_eq!(area(vec![(1.0, true)]), None);
    }
}
