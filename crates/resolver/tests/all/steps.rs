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

#[test]
fn the_cost_table_is_pinned() {
    assert_eq!(ulearn_resolver::COST_TABLE_VERSION, 1);
    let list = format!("{:?}", (1..=200).collect::<Vec<_>>());
    let program = program(&format!(
        ":- dynamic(d/1). :- table t/1. t(X) :- t(X). t(1). d(1). d(2).
         f(1). f(2). f(3). same(X, X). big({list})."
    ));
    let golden = [
        // Control constructs and failed heads are free.
        ("true, !, \\+ f(4), not(f(5)), once(true), (true -> true ; true)", 0),
        ("f(3)", 1),
        ("f(X), X > 2", 6),
        ("fail ; true", 1),
        ("call(f, 1)", 2),
        ("G = f(1), G", 3),
        ("X is 1 + 2 * 3, X =:= 7", 2),
        ("between(1, 3, X), X > 2", 6),
        ("catch(throw(a), a, f(1))", 3),
        ("findall(X, f(X), _)", 4),
        ("forall(f(X), X > 0)", 7),
        ("bagof(X, f(X), _)", 4),
        ("setof(X, f(X), _)", 5),
        ("bagof(X, member(X-Y, [1-a]), _)", 4),
        ("aggregate_all(count, f(_), _)", 6),
        // The library costs what its clauses do.
        ("append([1,2,3], [], _)", 4),
        ("member(3, [1,2,3])", 3),
        ("memberchk(3, [1,2,3])", 3),
        ("last([1,2,3], _)", 3),
        ("reverse([1,2,3], _)", 5),
        ("nth1(3, [a,b,c], _)", 11),
        ("maplist(f, [1,2])", 7),
        ("length([1,2,3], _), msort([3,2,1], _)", 2),
        // The database and tables.
        ("assertz(d(3)), d(3)", 2),
        ("clause(d(2), true)", 2),
        ("retract(d(2))", 2),
        ("retractall(d(_))", 3),
        ("t(1)", 9),
        // Work beyond the allowance: 256 units free, then 16 to a step.
        ("length(_, 128)", 1),
        ("length(_, 129)", 2),
        ("big(_)", 11),
        ("big(L), same(L, L)", 21),
        ("big(L), L == L", 21),
        ("big(L), copy_term(L, _)", 21),
        ("big(L), msort(L, _)", 74),
        ("_ is 7 ** 3000", 309),
        ("format(atom(A), '~*c', [1000, 0'a]), atom_length(A, _)", 159),
    ];
    let counts = golden.map(|(goal, _)| {
        let proof = prove(&program, goal, AMPLE);
        assert_eq!(proof.outcome, Outcome::Proved, "{goal}");
        (goal, proof.steps)
    });
    let changed: Vec<_> = counts.iter().zip(golden).filter(|(now, then)| **now != *then).collect();
    assert_eq!(changed, []);
}
