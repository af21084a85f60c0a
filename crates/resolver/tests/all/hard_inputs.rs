//! Inputs that are huge, cyclic or explosive. They work, or end quickly and say why.

use std::ops::ControlFlow;

use ulearn_resolver::{ClauseError, Machine, Outcome, Program, ProgramBuilder, Query, Values};
use ulearn_syntax::{Cancel, Stop, Term, Var};

use crate::support::*;

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

#[test]
fn recursion_a_million_deep_and_lists_a_million_long_work() {
    let program = program("len([], 0). len([_|T], N) :- len(T, M), N is M + 1.");
    let goal = "numlist(1, 1000000, L), len(L, 1000000), copy_term(L, C), C = L, C == L, ground(C),
        findall(X, member(X, L), F), assertz(big(F)), big(L), T =.. [f|L], arg(1000000, T, 1000000)";
    assert_eq!(prove(&program, goal, u64::MAX).outcome, Outcome::Proved);
}

#[test]
fn a_long_list_passes_through_clauses_values_and_answers() {
    let list = Term::list((0..1_000_000).map(Term::Int));
    let mut builder = ProgramBuilder::new();
    builder.add(&Term::compound("big", [list.clone()])).unwrap();
    let program = builder.finish();
    let (values, query) = (Values::new(&program), Query::new(&program, &term("big(L), big(M)"), 1));
    let input = values.intern(&list).unwrap();
    let proof = machine().run(&program, &values, &query, &[input], AMPLE, |answer| {
        assert!(answer.value(Var(1)) == Some(input) && answer.term(Var(1)).as_ref() == Some(&list));
        ControlFlow::Break(())
    });
    assert_eq!(proof.outcome, Outcome::Proved);
}

#[test]
fn wide_predicates_and_long_clauses_work() {
    let (numbers, vars) = (listed(200, |n| n.to_string()), listed(200, |n| format!("V{n}")));
    let chain = listed(1000, |n| format!("succ(N{n}, N{})", n + 1));
    let cases = (0..1000).map(|n| format!("N =:= {n} -> X = {n} ; ")).collect::<String>();
    let program = program(&format!(
        "wide({numbers}). pass({vars}) :- wide({vars}). final(V199) :- pass({vars}).
         long(N0, N1000) :- {chain}. pick(N, X) :- {cases} X = none."
    ));
    assert_eq!(answers(&program, "final(X) ; long(0, X) ; pick(999, X)"), "199; 1000; 999");
}

#[test]
fn control_nested_past_the_limit_is_refused() {
    let deep = |depth| term(&format!("p :- {}true{}", "\\+ (".repeat(depth), ")".repeat(depth)));
    assert_eq!(ProgramBuilder::new().add(&deep(5000)), Err(ClauseError::TooDeep(200)));
    let mut builder = ProgramBuilder::new();
    builder.add(&deep(200)).unwrap();
    assert_eq!(answers(&builder.finish(), "p"), "yes");
    let goal = deep(5000).args()[1].clone();
    assert_eq!(machine().prove(&Program::default(), &goal, AMPLE).outcome, Outcome::Proved);
}

#[test]
fn cyclic_and_exponentially_shared_terms_exhaust_whatever_walks_them() {
    let program = program(
        ":- table t/1. t(_). same(X, X). share(0, 1) :- !. share(N, T+T) :- M is N - 1, share(M, T).",
    );
    let walks = [
        "X = X",
        "same(X, X)",
        "X == X",
        "ground(X)",
        "copy_term(X, _)",
        "assertz(p(X))",
        "write(X)",
        "findall(X, true, _)",
        "_ is X",
        "sort([X, X], _)",
        "catch(throw(X), _, true)",
        "t(X)",
        "unify_with_occurs_check(_, X)",
        "bagof(_, member(_, [X]), _)",
        "phrase(X, _)",
        "X =@= X",
    ];
    for make in ["X = X + 1", "share(200, X)"] {
        for walk in walks {
            let proof = prove(&program, &format!("{make}, {walk}"), 5000);
            assert_eq!(proof.outcome, Outcome::Exhausted, "{make}, {walk}");
        }
    }
    for walk in [
        "length(X, _)",
        "is_list(X)",
        "msort(X, _)",
        "atom_codes(_, X)",
        "_ =.. X",
        "predsort(compare, X, _)",
    ] {
        assert_eq!(
            prove(&program, &format!("X = [a|X], {walk}"), 5000).outcome,
            Outcome::Exhausted
        );
    }
    machine().solve(&program, &term("X = f(X)"), AMPLE, |answer| {
        assert_eq!(answer.term(Var(0)), None);
        ControlFlow::Break(())
    });
}

#[test]
fn explosions_are_paid_for_before_they_happen() {
    let program = program(
        "double(A) :- atom_concat(A, A, B), double(B). square(N) :- M is N * N, square(M).",
    );
    let goals = [
        "_ is 9**(9**9)",
        "_ is 1 << (1 << 50)",
        "length(_, 10000000000)",
        "functor(_, f, 16000000)",
        "double(a)",
        "square(3)",
        "tab(1 << 40)",
        "format('~*c', [10000000000, 0'a])",
    ];
    for goal in goals {
        assert_eq!(prove(&program, goal, 100_000).outcome, Outcome::Exhausted, "{goal}");
    }
}

#[test]
fn with_no_real_bound_the_memory_cap_ends_a_proof() {
    let program = program("grow(T) :- functor(U, f, 1000000), arg(1, U, T), grow(U).");
    for goal in ["length(_, 10000000000)", "catch(grow(a), _, true)", "_ is 9**(9**9)"] {
        let proof = prove(&program, goal, u64::MAX);
        assert_eq!(proof.outcome, Outcome::Exhausted);
        assert!(proof.fault.unwrap().to_string().starts_with("ran out of memory"), "{goal}");
    }
}

#[test]
fn cancellation_is_noticed_in_loops_and_in_scans_that_take_no_step() {
    let rows: String = (0..500).map(|n| format!("row({n}, a). rule({n}, a, _). ")).collect();
    let (program, cancel) = (program(&rows), Cancel::default());
    let mut machine = Machine::new(cancel.clone());
    cancel.request(Stop::Timeout);
    for goal in
        ["repeat, fail", "row(X, X)", "rule(X, X, _)", "clause(row(X, X), _)", "X = f(X), X = X"]
    {
        let proof = machine.prove(&program, &term(goal), u64::MAX);
        assert_eq!(proof.outcome, Outcome::Exhausted, "{goal}");
    }
}

/// Found by the fuzzer. Counting each answer up to the limit on its size would take hours here.
#[test]
fn cyclic_and_shared_answers_are_measured_by_their_parts() {
    let program =
        program("share(0, X, X) :- !. share(N, X, Y) :- M is N - 1, share(M, f(X, X), Y).");
    let sizes = |goal: &str| {
        let mut sizes = Vec::new();
        machine().solve(&program, &term(goal), AMPLE, |answer| {
            sizes.push(answer.term(Var(0)).map(|term| term.size()));
            ControlFlow::Continue(())
        });
        sizes
    };
    assert_eq!(sizes("X = [X|_], between(1, 100000, _)"), [None; 100_000]);
    assert_eq!(sizes("share(30, a, X), between(1, 1000, _)"), [None; 1000]);
    assert_eq!(sizes("share(12, a, X)"), [Some(8191)]);
}
