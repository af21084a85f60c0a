//! Overlays, values, queries and fact tables.

use std::ops::ControlFlow;

use ulearn_resolver::{Outcome, Query, Values};
use ulearn_syntax::{Predicate, Var};

use crate::support::*;

#[test]
fn a_theory_replaces_definitions_for_the_background_too() {
    let base = program("t(old). uses(X) :- t(X). final(X) :- last([1,2], X).");
    let theory = clauses("t(X) :- invented_one(X). invented_one(a_long_new_atom). last(_, mine).");
    let laid = base.with_theory(&theory).unwrap();
    assert_eq!(answers(&laid, "uses(X) ; final(X)"), "a_long_new_atom; mine");
    assert_eq!(answers(&base, "uses(X) ; final(X)"), "old; 2");
    let emptied = base.declaring(&[Predicate::new("member", 2), Predicate::new("new", 0)]);
    let laid = emptied.with_theory(&clauses("t(X) :- member(X, [1]) ; new ; X = 2.")).unwrap();
    assert_eq!(answers(&laid, "uses(X)"), "2");
}

#[test]
fn users_definitions_win_without_changing_the_library() {
    let program = program("append(_, _, mine). succ(a, b). not(_). false :- true.");
    assert_eq!(answers(&program, "append([], [], X) ; append([[1],[2]], X)"), "mine; [1,2]");
    assert_eq!(answers(&program, "succ(a, X), not(true), false"), "b");
}

#[test]
fn faults_name_the_predicate() {
    let program = program("p(X) :- q(_), X > 1. q(1). r :- missing(1). s :- q(_), s.");
    assert_eq!(answers(&program, "p(_)"), "an argument is not sufficiently instantiated in p/1");
    assert_eq!(answers(&program, "r"), "unknown procedure missing/1");
    assert_eq!(answers(&program, "s"), "ran out of steps in s/0");
    assert_eq!(answers(&program, "catch(r, error(existence_error(_, X), _), true)"), "missing/1");
}

#[test]
fn values_agree_with_fact_tables_and_answers() {
    let program = program("ring(d1, [a,b], 0.5). ring(d2, [a,c], 1.0e200). ring(d1, [a,c], 2).");
    let values = Values::new(&program);
    let value = |text: &str| values.intern(&term(text)).unwrap();
    let table = program.facts(&Predicate::new("ring", 3)).unwrap();
    assert_eq!(table.index(0b10).rows(&[value("[a,c]")]), [1, 2]);
    assert_eq!(table.index(0b11).rows(&[value("d1"), value("[a,c]")]), [2]);
    assert_eq!(table.row(1)[2], value("1.0e200"));
    assert!(table.index(0b11).is_unique() && !table.index(0b1).is_unique());

    let query = Query::new(&program, &term("ring(D, R, _), append(R, [not_in_the_program], L)"), 1);
    let mut found = Vec::new();
    let proof = machine().run(&program, &values, &query, &[value("d1")], AMPLE, |answer| {
        found.push(answer.value(Var(3)).unwrap());
        ControlFlow::Continue(())
    });
    assert_eq!((proof.outcome, proof.steps), (Outcome::Failed, 8));
    assert_eq!(found, [value("[a,b,not_in_the_program]"), value("[a,c,not_in_the_program]")]);
    assert_eq!(values.term(found[1]), term("[a,c,not_in_the_program]"));
}

#[test]
fn reach_follows_clauses_and_goal_arguments() {
    let program = program("a :- findall(X, b(X), _). b(X) :- \\+ c(X). c(1). d(G) :- call(G, 1).");
    let reach = program.reach(&term("a"));
    let names: Vec<_> = reach.predicates.iter().map(ToString::to_string).collect();
    assert_eq!(names, ["a/0", "findall/3", "b/1", "c/1"]);
    assert!(!reach.opaque && !reach.stateful);
    assert!(program.reach(&term("d(c)")).opaque);
    let reach = program.reach(&term("maplist(user:b, [1]), assertz(e)"));
    assert!(reach.stateful && reach.predicates.contains(&Predicate::new("c", 1)));
}
