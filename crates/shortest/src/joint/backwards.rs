//! Ruling out a recursion that runs away, by running it from its base cases to the example.
//!
//! `f(A,B) :- grow(A,C), f(C,B)` never ends, so only the whole bound shows that it proves nothing. But a
//! proof would end in a base case with the example's own `B`, and from there the terms only shrink.

use ulearn_resolver::Program;
use ulearn_syntax::{Clause, Term};

use crate::Rule;
use crate::language::is_pure;
use crate::search::Search;

const START: &str = "$start";
const BACK: &str = "$back";

/// Whether `clauses` are seen, within `cap` steps for each, to miss more than `allowed` positives.
pub(super) fn refutes(search: &mut Search, clauses: &[Clause], allowed: usize, cap: u64) -> bool {
    let ask = |atom: &Term| (atom.predicate()? == clauses[0].predicate()).then(|| goal(atom));
    let program = search.pruning.has(Rule::Backwards).then(|| program(search, clauses));
    program.flatten().is_some_and(|it| search.prover.refutes(&it, ask, allowed, cap))
}

/// A program that proves [`goal`] of every atom that `clauses` entail, and perhaps of more. There is
/// none unless they are all that defines one predicate.
fn program(search: &Search, clauses: &[Clause]) -> Option<Vec<Clause>> {
    let own = Some(clauses.first()?.predicate());
    let is_own = |goal: &&Term| goal.predicate() == own;
    let background = search.prover.background();
    if !search.prover.given.is_empty() || !clauses.iter().all(|it| is_own(&&it.head)) {
        return None;
    }
    // Leaving a literal out can only prove more, so one call is followed in each clause.
    let call = |clause: &'_ Clause| clause.body.iter().find(is_own).cloned();
    let is_passed_on = |place: usize| {
        let keeps =
            |it: &Clause| call(it).is_none_or(|call| call.args()[place] == it.head.args()[place]);
        clauses.iter().all(keeps)
    };
    let back = |from: &Term, to: &Term| Term::compound(BACK, [from.clone(), to.clone()]);
    let reversed = clauses.iter().map(|clause| {
        let fresh = |number: usize| Term::var(clause.var_limit() + number as u32);
        let args = clause.head.args().iter().enumerate();
        let args =
            args.map(|(place, arg)| if is_passed_on(place) { arg.clone() } else { fresh(place) });
        let example = Term::compound(clause.predicate().name, args);
        let head = call(clause).map_or_else(|| goal(&example), |call| back(&call, &example));
        let others = clause.body.iter().filter(|it| !is_own(it) && is_reversible(background, it));
        Clause { head, body: others.cloned().chain([back(&clause.head, &example)]).collect() }
    });
    let arrived = Clause { head: back(&Term::var(0), &Term::var(0)), body: Vec::new() };
    Some([arrived].into_iter().chain(reversed).collect())
}

/// Whether a goal has the same answers whichever of its arguments are given. `plus/3` does not: taking
/// a float away may not give back the one that it was added to.
fn is_reversible(background: &Program, goal: &Term) -> bool {
    let rounds = || background.reach(goal).predicates.iter().any(|it| it.name.as_str() == "plus");
    is_pure(background, goal) && !rounds()
}

/// What asks such a program about an atom.
fn goal(atom: &Term) -> Term {
    Term::compound(START, [atom.clone()])
}
