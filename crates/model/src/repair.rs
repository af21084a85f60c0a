//! Making a theory do, when run from left to right, what its parts promised.
//!
//! The search proves each part of a body on its own. Run as one conjunction, a part that fails
//! late makes the resolver retry every answer of the parts before it, and a clause that exhausts
//! the bound hides the clauses after it. Both are cured by rearranging, with no change of meaning.

use crate::Theory;
use crate::{Tally, score};
use hashbrown::HashSet;
use ulearn_resolver::Program;
use ulearn_syntax::{Cancel, Clause, Term, Var};
use ulearn_task::{Diagnostic, Example};

use crate::unrunnable;

/// A clause that may be rearranged.
pub struct Movable {
    /// Its position in the theory.
    pub position: usize,
    /// The head variables that are bound whenever it is called.
    pub inputs: Vec<Var>,
    /// Whether it may also change places with other clauses that may.
    pub commutes: bool,
}

/// What a theory is repaired for.
pub struct Repair<'a> {
    /// The background.
    pub program: &'a Program,
    /// The training examples.
    pub examples: &'a [Example],
    /// Stops the work, which leaves the theory as good as it was.
    pub cancel: &'a Cancel,
}

/// Lower is better.
fn badness(tally: &Tally) -> (u64, u64) {
    (tally.mistakes(), tally.exhausted + tally.errors)
}

/// The goals of `body`, gathered into runs that share no variable outside `inputs`.
fn parts(body: &[Term], inputs: &[Var]) -> Vec<Vec<Term>> {
    let mut parts: Vec<(HashSet<Var>, Vec<usize>)> = Vec::new();
    for (position, goal) in body.iter().enumerate() {
        let mut vars: HashSet<Var> = goal.vars().filter(|var| !inputs.contains(var)).collect();
        let mut goals = vec![position];
        let linked: Vec<_> =
            parts.extract_if(.., |(theirs, _)| !theirs.is_disjoint(&vars)).collect();
        for (their_vars, their_goals) in linked {
            vars.extend(their_vars);
            goals.extend(their_goals);
        }
        goals.sort_unstable();
        parts.push((vars, goals));
    }
    parts.sort_by_key(|(_, goals)| goals[0]);
    parts.into_iter().map(|(_, goals)| goals.iter().map(|&at| body[at].clone()).collect()).collect()
}

impl Repair<'_> {
    /// Rearranges `theory` wherever that helps, records whether it relies on its bound, and gives
    /// its totals.
    pub fn apply(&self, theory: &mut Theory, movable: &[Movable]) -> Result<Tally, Diagnostic> {
        let (mut tally, mut relies) = self.score(theory)?;
        if badness(&tally).1 > 0 && !self.cancel.is_requested() {
            let mut keep_if_better =
                |theory: &mut Theory, trial: Theory| -> Result<(), Diagnostic> {
                    let (new_tally, new_relies) = self.score(&trial)?;
                    if badness(&new_tally) < badness(&tally) && !self.cancel.is_requested() {
                        (*theory, tally, relies) = (trial, new_tally, new_relies);
                    }
                    Ok(())
                };
            // Several clauses may thrash on the same examples, so no single cure need show a gain.
            let mut trial = theory.clone();
            let mut faults = Vec::new();
            for clause in movable.iter().take_while(|_| !self.cancel.is_requested()) {
                let (rearranged, left) = self.rearranged(theory, clause)?;
                trial.clauses[clause.position] = rearranged;
                faults.extend(clause.commutes.then_some((left, clause.position)));
            }
            keep_if_better(theory, trial)?;

            let mut trial = theory.clone();
            let positions: Vec<usize> = faults.iter().map(|&(_, position)| position).collect();
            faults.sort_unstable();
            for (to, (_, from)) in positions.into_iter().zip(faults) {
                trial.clauses[to] = theory.clauses[from].clone();
            }
            keep_if_better(theory, trial)?;
        }
        theory.relies_on_bound = relies && !self.cancel.is_requested();
        Ok(tally)
    }

    fn score(&self, theory: &Theory) -> Result<(Tally, bool), Diagnostic> {
        let program = theory.over(self.program)?;
        let scored = score(&program, theory.bound, self.examples, self.cancel);
        Ok((scored.tally, scored.relies_on_bound))
    }

    /// How many examples are exhausted or raise an error when `clause` alone is tried on them.
    fn faults(&self, theory: &Theory, clause: Clause) -> Result<u64, Diagnostic> {
        // Under another name, so that its recursive calls still reach the whole theory.
        let renamed = |atom: &Term| Term::compound("$clause", [atom.clone()]);
        let mut clauses = theory.clauses.clone();
        clauses.push(Clause { head: renamed(&clause.head), body: clause.body });
        let examples: Vec<Example> = (self.examples.iter())
            .map(|example| Example { atom: renamed(&example.atom), positive: example.positive })
            .collect();
        let scored = score(
            &self.program.with_theory(&clauses).map_err(unrunnable)?,
            theory.bound,
            &examples,
            self.cancel,
        );
        Ok(badness(&scored.tally).1)
    }

    /// The clause with its troublesome parts last and no retries of the others, if that is better,
    /// and the faults that remain.
    fn rearranged(&self, theory: &Theory, movable: &Movable) -> Result<(Clause, u64), Diagnostic> {
        let clause = &theory.clauses[movable.position];
        let with_body = |body| Clause { head: clause.head.clone(), body };
        let before = self.faults(theory, clause.clone())?;
        let parts = parts(&clause.body, &movable.inputs);
        if before == 0 || parts.len() < 2 {
            return Ok((clause.clone(), before));
        }
        let mut ranked = Vec::new();
        for part in parts {
            ranked.push((self.faults(theory, with_body(part.clone()))?, part));
        }
        ranked.sort_by_key(|(faults, _)| *faults);

        let last = ranked.len() - 1;
        let mut body = Vec::new();
        for (position, (_, part)) in ranked.into_iter().enumerate() {
            let mut bound =
                part.iter().flat_map(Term::vars).filter(|var| !movable.inputs.contains(var));
            let binds_an_output = bound.any(|var| clause.head.vars().any(|in_head| in_head == var));
            drop(bound);
            match position == last || binds_an_output {
                true => body.extend(part),
                false => body.push(Term::compound("once", [Term::conjunction(part)])),
            }
        }
        let candidate = with_body(body).renumbered();
        let after = self.faults(theory, candidate.clone())?;
        Ok(if after < before { (candidate, after) } else { (clause.clone(), before) })
    }
}
