//! Counts of steps, which are a format: changing one needs a new version of the cost table.

use ulearn_resolver::Outcome;

use crate::support::*;

#[test]
fn naive_reverse_of_thirty_takes_496_steps() {
    let program = program(
        "nrev([], []). nrev([X|Xs], R) :- nrev(Xs, Ys), app(Ys, [X], R).
         app([], L, L). app([X|Xs], L, [X|Ys]) :- app(Xs, L, Ys).",
    );
    let goal = format!("nrev({:?}, R)", (1..=30).collect::<Vec<_>>());
    let proof = prove(&program, &goal, 496);
    assert_eq!((proof.outcome, proof.steps), (Outcome::Proved, 496));
    let proof = prove(&program, &goal, 495);
    assert_eq!((proof.outcome, proof.steps), (Outcome::Exhausted, 495));
}

#[test]
fn loops_end_as_exhausted_whatever_surrounds_them() {
    let program = program("p :- p. grow(X) :- grow(f(X)).");
    let loops = ["p", "\\+ p", "repeat, fail", "grow(a)", "findall(x, p, _)", "catch(p, _, true)"];
    let free_loops = ["G = (true, G), G", "G = (\\+ G), G", "G = once(G), G", "G = call(G), G"];
    for goal in loops.into_iter().chain(free_loops) {
        let proof = prove(&program, goal, 5000);
        assert_eq!((proof.outcome, proof.steps), (Outcome::Exhausted, 5000), "{goal}");
    }
    let doubling = format!("{}\\+ true", "(true ; true), ".repeat(60));
    assert_eq!(prove(&program, &doubling, 100).outcome, Outcome::Exhausted);
}
