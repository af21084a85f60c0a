//! Dynamic and tabled predicates.

use ulearn_resolver::Outcome;
use ulearn_syntax::Predicate;

use crate::support::*;

#[test]
fn a_proofs_asserts_end_with_it() {
    let (program, mut machine) = (program(":- dynamic(p/1). p(1)."), machine());
    let change = term("retract(p(1)), assertz(p(2)), assertz(q), p(2), \\+ p(1), q");
    for _ in 0..2 {
        assert_eq!(machine.prove(&program, &change, AMPLE).outcome, Outcome::Proved);
    }
    assert_eq!(machine.prove(&program, &term("q"), AMPLE).outcome, Outcome::Error);
}

#[test]
fn a_directives_asserts_join_the_program() {
    let program = program(
        ":- dynamic(p/1). p(1). p(2). early(X) :- last([a], X).
         :- early(a), retract(p(1)), asserta(p(0)), assertz((p(X) :- X = made_by_a_directive)).
         p(4). last(_, redefined).",
    );
    assert_eq!(answers(&program, "p(X) ; early(X)"), "0; 2; made_by_a_directive; 4; redefined");
    assert!(program.is_dynamic(&Predicate::new("p", 1)));
}

#[test]
fn a_call_sees_the_clauses_of_its_own_time() {
    let program = program(":- dynamic(p/1). p(1). p(2). fixed(1).");
    assert_eq!(answers(&program, "p(X), assertz(p(9))"), "1; 2");
    assert_eq!(answers(&program, "assertz(p(3)), p(X), retractall(p(_))"), "1; 2; 3");
    assert_eq!(answers(&program, "once(retract(p(_))), assertz(p(3)), p(X)"), "2; 3");
    assert_eq!(answers(&program, "asserta((p(0) :- !)), p(X)"), "0");
    assert_eq!(
        answers(&program, "assertz(fixed(2))"),
        "no permission to modify static procedure fixed/1"
    );
}

#[test]
fn changing_a_predicate_does_not_change_what_its_clauses_cost() {
    let program = program(":- dynamic(n/1). n(0). n(s(X)) :- n(X).");
    let plain = prove(&program, "n(s(s(s(0))))", AMPLE).steps;
    assert_eq!(prove(&program, "assertz(n(z)), n(s(s(s(0))))", AMPLE).steps, plain + 1);
}

#[test]
fn tabling_ends_left_and_mutual_recursion() {
    let program = program(
        ":- table path/2, a/1, b/1, double/2, fib/2, risky/1.
         path(X, Y) :- path(X, Z), edge(Z, Y). path(X, Y) :- edge(X, Y).
         double(X, Y) :- double(X, Z), double(Z, Y). double(X, Y) :- edge(X, Y).
         edge(1, 2). edge(2, 3). edge(3, 1). edge(3, 4).
         a(X) :- b(X). a(1). b(Y) :- a(X), edge(X, Y).
         fib(0, 0). fib(1, 1).
         fib(N, F) :- N > 1, A is N-1, B is N-2, fib(A, G), fib(B, H), F is G+H.
         risky(1). risky(2) :- \\+ recorded(k, _), recorda(k, v), throw(once). risky(3).",
    );
    for goal in ["path(1, Y)", "double(2, Y)", "b(Y)"] {
        assert_eq!(answers(&program, &format!("findall(Y, {goal}, L), msort(L, X)")), "[1,2,3,4]");
    }
    assert_eq!(answers(&program, "aggregate_all(count, double(_, _), X)"), "12");
    assert_eq!(answers(&program, "\\+ path(4, _), fib(100, X)"), "354224848179261915075");
    assert_eq!(answers(&program, "catch(risky(_), once, true), risky(X)"), "1; 3");
    assert_eq!(prove(&program, "fib(100, _)", 100).outcome, Outcome::Exhausted);
}
