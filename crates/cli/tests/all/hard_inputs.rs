//! Inputs that are very large, or that have no end, under a cap of 2 GB on the address space.

#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use crate::support::{Run, Scratch, command};

const MILLION: usize = 1_000_000;
const EXAMPLES: &str = "pos(p(a)). pos(p(c)). neg(p(b)).";

fn capped(args: &[&str]) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 2097152 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_ulearn")]);
    shell.args(args).stdin(Stdio::null()).output().unwrap().into()
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// Runs a command on a task in which `q/1` is the one body predicate.
fn with_background(background: &str, args: &[&str]) -> Run {
    let (scratch, modes) = (Scratch::new(), ":- modeh(1, p(+t)). :- modeb(1, q(+t)).");
    let task = scratch.file("task.pl", &format!("{modes}\n{background}\n{EXAMPLES}"));
    capped(&[args, &[&task]].concat())
}

#[track_caller]
fn assert_learns_q(run: Run) {
    assert_eq!(run.exits(0).json()["theory"], serde_json::json!(["p(A) :- q(A)."]));
}

#[test]
fn a_list_of_a_million_elements() {
    let list = joined(MILLION, ",", |number| number.to_string());
    let background = format!("big([{list}]). q(X) :- X \\== b, big(L), length(L, {MILLION}).");
    assert_learns_q(with_background(&background, &["learn", "--json"]));
}

#[test]
fn recursion_a_million_deep() {
    let background = format!(
        "depth(0, 0) :- !. depth(N, D) :- M is N - 1, depth(M, E), D is E + 1.
         q(X) :- X \\== b, depth({MILLION}, {MILLION})."
    );
    assert_learns_q(with_background(&background, &["learn", "--json", "--bound", "5000000"]));
}

#[test]
fn a_clause_of_a_thousand_literals() {
    let body = joined(1000, ", ", |at| format!("e(X{at}, X{})", at + 1));
    let background = format!("e(a, a). e(c, c). q(X0) :- {body}.");
    for learner in ["progol", "shortest"] {
        assert_learns_q(with_background(&background, &["learn", "--json", "--learner", learner]));
    }
}

#[test]
fn a_predicate_of_arity_200() {
    let row = |key: &str| format!("w({key}, {}).", joined(199, ",", |at| format!("{key}{at}")));
    let (outputs, rows) = (joined(199, ",", |_| "-t".into()), ["a", "b", "c"].map(row).concat());
    let background =
        format!(":- modeb(1, w(+t, {outputs})). {} q(a7). q(c7).", rows.replace('.', ". "));
    let learned = with_background(&background, &["learn", "--json"]).exits(0).json();
    assert_eq!((&learned["length"], &learned["train"]["accuracy"]), (&3.into(), &1.0.into()));
    with_background(&background, &["learn", "--learner", "shortest"]).says("`w/200` is not used");
}

#[test]
fn a_long_chain_of_alternatives_can_be_explained() {
    let scratch = Scratch::new();
    let body = joined(60_000, " ; ", |at| format!("X = {at}"));
    let theory = scratch.file("theory.pl", &format!("p(X) :- {body}."));
    let run = with_background("q(a).", &["explain", "--theory", &theory, "--example", "p(7)"]);
    assert!(run.exits(0).stdout.contains("7=7"));
}

#[test]
fn goals_without_end_are_exhausted() {
    let background = "share(0, X, X) :- !. share(N, X, Y) :- M is N - 1, share(M, f(X, X), Y).
                      double(X) :- atom_concat(X, X, Y), double(Y).";
    for goal in [
        "X = f(X), Y = f(Y), X = Y",
        "share(80, a, X), share(80, a, Y), X == Y",
        "X is 9**(9**9)",
        "length(L, 10000000000)",
        "double(a)",
    ] {
        let run = with_background(background, &["query", "--json", "-g", goal]);
        assert_eq!(run.exits(3).json()["outcome"], "exhausted", "{goal}");
    }
}

#[test]
fn many_threads_do_not_multiply_the_memory_of_a_proof() {
    let (scratch, bound) = (Scratch::new(), "1000000000000");
    let theory =
        scratch.file("theory.pl", "p(N) :- N mod 64 =:= 0, functor(_, f, 16000000), p(N).");
    let examples = scratch.file("task.pl", &joined(512, "\n", |at| format!("pos(p({at})).")));
    let run = capped(&["test", &theory, &examples, "--bound", bound, "--threads", "32", "--json"]);
    assert_eq!(run.exits(0).json()["exhausted"], 8);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let deep = format!("q({}a{}).", "f(".repeat(200_000), ")".repeat(200_000));
    for (background, cause) in [
        (deep.as_str(), "nested more than 100000 deep"),
        ("\0\u{1}\0\u{2}", "not a text file"),
        (":- include(task).", "include one another in a cycle"),
        ("q(X) :- X is 9**9**9.", "add brackets"),
        (":- set(bound, '99999999999999999999*n').", "C below 2^64"),
    ] {
        with_background(background, &["learn"]).exits(2).says(cause);
    }
}

#[test]
fn a_bottom_clause_that_explodes_names_its_mode() {
    let background = ":- modeb(*, next(+t, -t)). next(_, N) :- between(1, inf, N). q(a).";
    with_background(background, &["learn"]).exits(2).says("the mode `next(+t,-t)`");
}

#[test]
fn a_message_does_not_spell_out_a_huge_example() {
    let list = joined(50_000, ",", |number| number.to_string());
    let run =
        with_background(&format!("q(a). q(c). pos(p([{list}]))."), &["learn"]).says("9,10,11");
    assert!(run.stderr.len() < 5000);
}

#[test]
fn a_timeout_ends_the_wait_for_a_silent_pipe() {
    let mut learn = command(&["learn", "/dev/stdin", "--timeout", "0.1"]);
    let mut child = learn.stdin(Stdio::piped()).spawn().unwrap();
    let _held_open = child.stdin.take();
    Run::from(child.wait_with_output().unwrap()).exits(1).says("the time ran out");
}
