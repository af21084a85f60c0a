//! The early end of proofs that repeat themselves.

use ulearn_resolver::Outcome;

use crate::support::*;

fn repeats(theory: &str, goal: &str, budget: u64) -> bool {
    let background = program("q(1). q(2). edge(1, 2). edge(2, 3). edge(3, 1). spin :- q(_), spin.");
    let (laid, goal) = (background.with_theory(&clauses(theory)).unwrap(), term(goal));
    let mut watching = machine();
    watching.set_repeat_detection(true);
    let (watched, plain) =
        (watching.prove(&laid, &goal, budget), machine().prove(&laid, &goal, budget));
    assert_eq!((watched.outcome, watched.steps), (plain.outcome, plain.steps), "{theory}");
    watched.outcome == Outcome::Exhausted && watched.fault.unwrap().repeats
}

#[test]
fn plain_loops_are_noticed_within_tens_of_steps() {
    assert!(repeats("p :- p.", "\\+ p", 20));
    assert!(repeats("p(_) :- p(_).", "p(a)", 20));
    assert!(repeats("p(X) :- p(X), q(X).", "p(1)", 20));
    assert!(repeats("p(X) :- edge(X, Y), p(Y).", "p(1)", 80));
    assert!(repeats("p(X) :- q(X). p(X) :- p(X).", "p(X), X > 5", 80));
    assert!(repeats("p :- spin.", "p", 400));
}

#[test]
fn a_variant_call_that_can_still_lead_somewhere_is_left_to_run() {
    assert!(!repeats("n(0). n(Y) :- n(X), Y is X + 1.", "n(200)", 100_000));
    assert!(!repeats("l([]). l([_|T]) :- l(T).", "l(L), length(L, 200)", 100_000));
    assert!(!repeats("p :- flag(k, N, N + 1), N > 200, !. p :- p.", "p", 100_000));
    assert!(!repeats("p :- random(300) =:= 0, !. p :- p.", "p", 100_000));
}
