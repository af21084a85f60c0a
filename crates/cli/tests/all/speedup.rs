//! `ulearn speedup` and `learn --revise`.

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, json, ulearn};

const NAIVE_REVERSE: &str = "
nrev([], []).
nrev([H|T], R) :- nrev(T, S), append(S, [H], R).
";

fn clauses(result: &Value) -> Vec<String> {
    let clauses = result["theory"].as_array().unwrap().iter();
    clauses.map(|clause| clause.as_str().unwrap().replace(' ', "")).collect()
}

fn rewrites(result: &Value) -> Vec<&str> {
    let changes = result["changes"].as_array().unwrap().iter();
    changes.map(|change| change["rewrite"].as_str().unwrap()).collect()
}

/// Speeds up an example, which must be checked on 1,000 goals larger than any training goal.
fn example(name: &str, target: &str) -> Value {
    let result = json(&[
        "speedup",
        &format!("examples/speedup/{name}.pl"),
        "--target",
        target,
        "--exact=false",
    ]);
    let (training, fresh) = (&result["training"], &result["fresh"]);
    assert_eq!((&fresh["goals"], &fresh["larger"]), (&1000.into(), &1000.into()), "{result}");
    assert!(fresh["smallest"].as_u64() > training["largest"].as_u64(), "{result}");
    assert_eq!((&result["train"]["fn"], &result["train"]["fp"]), (&0.into(), &0.into()));
    result
}

/// A program in a file, and the file for its faster form.
struct Trial {
    scratch: Scratch,
    program: String,
}

impl Trial {
    fn new(text: &str) -> Trial {
        let scratch = Scratch::new();
        Trial { program: scratch.file("slow.pl", &format!("{text}{NAIVE_REVERSE}")), scratch }
    }

    fn run(&self, flags: &[&str]) -> Value {
        let output = self.scratch.path("fast.pl");
        let usual = ["speedup", &self.program, "-o", &output, "--fresh", "100", "--json"];
        let licence: &[&str] = if flags.contains(&"--exact") { &[] } else { &["--exact=false"] };
        ulearn(&[&usual, flags, licence, &["--set", "effort=20000"]].concat()).json()
    }

    /// Asserts that the goal has the same outcome and answers with the result as without it.
    #[track_caller]
    fn agrees_on(&self, goal: &str) {
        let theory = self.scratch.path("fast.pl");
        let query = ["query", &self.program, "-g", goal, "--all", "--json", "--bound", "10000000"];
        let before = ulearn(&query).json();
        let after = ulearn(&[&query[..], &["--theory", &theory]].concat()).json();
        assert_eq!(before["outcome"], after["outcome"], "{goal}");
        assert_eq!(before["answers"], after["answers"], "{goal}");
    }
}

#[test]
fn a_badly_ordered_join_gets_ten_times_cheaper() {
    let result = example("join", "can_supply/2");
    assert!(result["ratio"].as_f64().unwrap() >= 10.0, "{result}");
    let clause = &clauses(&result)[0];
    assert!(clause.starts_with("can_supply(A,B):-member(C,A),"), "{clause}");
    // Some parts in stock are not in the catalogue, and the negation needs its town.
    assert!(clause.contains("part(C,") && clause.contains("\\+flooded("), "{clause}");
}

#[test]
fn a_quadratic_list_program_becomes_linear() {
    let result = example("last", "last_of/2");
    assert_eq!(result["before"]["bound"]["degree"], 2);
    assert_eq!(result["after"]["bound"]["degree"], 1);
    assert_eq!(rewrites(&result)[0], "learn");
    let mut clauses = clauses(&result);
    clauses.sort();
    assert_eq!(clauses, ["last_of([A],A).", "last_of([A|B],C):-last_of(B,C)."]);
}

#[test]
fn an_exponential_program_becomes_polynomial() {
    let result = example("sorted", "is_sorted/1");
    assert_eq!(result["before"]["steepens"], true);
    assert_eq!(result["after"]["steepens"], false);
    assert_eq!(result["after"]["bound"]["degree"], 1);
    assert_eq!(clauses(&result), ["is_sorted(A):-ascending(A)."]);
    let answered = result["fresh"]["answered"].as_u64().unwrap();
    assert!((200..800).contains(&answered), "{answered}");
}

#[test]
fn revision_shortens_a_partial_theory_into_a_complete_one() {
    let path = "examples/speedup/revise.pl";
    let revised = json(&["learn", path, "--revise"]);
    assert_eq!((&revised["train"]["fn"], &revised["train"]["fp"]), (&0.into(), &0.into()));
    assert_eq!(revised["length"], 5, "{revised}");
    assert!(json(&["learn", path])["length"].as_u64().unwrap() > 13);
}

#[test]
fn revision_keeps_what_no_example_mentions_and_drops_what_one_refutes() {
    let scratch = Scratch::new();
    let task = scratch.file(
        "task.pl",
        ":- modeh(1, flies(+animal)).  :- modeb(1, bird(+animal)).
         flies(X) :- bird(X), small(X).  flies(X) :- bat(X).  flies(X) :- fish(X).
         bird(wren). bird(swan). small(wren). bat(noctule). fish(cod). fish(eel).
         pos(flies(wren)). pos(flies(swan)). neg(flies(cod)). neg(flies(dog)).",
    );
    let mut clauses = clauses(&json(&["learn", &task, "--revise"]));
    clauses.sort();
    assert_eq!(clauses, ["flies(A):-bat(A).", "flies(A):-bird(A)."]);
}

#[test]
fn the_result_is_a_theory_with_an_account_and_a_plot_on_any_thread_count() {
    let trial = Trial::new("same(L) :- nrev(L, L).");
    let plot = trial.scratch.path("steps.svg");
    let run = |threads| {
        let flags = ["-g", "same([a,b,a])", "--fresh", "100", "--set", "effort=1000"];
        let rest = ["--exact=false", "--plot", &plot, "--threads", threads];
        ulearn(&[&["speedup", &trial.program], &flags[..], &rest].concat()).exits(0).stdout
    };
    let text = run("1");
    assert_eq!(text, run("3"));
    for part in ["% ulearn theory:", "reverse(A,A)", "tested, not proved", "100 fresh goals"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(fs::read_to_string(plot).unwrap().contains("The cost of same/1"));
}

#[test]
fn nothing_is_written_if_nothing_is_faster_and_no_input_is_replaced() {
    let trial = Trial::new("");
    let output = trial.scratch.path("fast.pl");
    let run = |output: &str| {
        let flags = ["-g", "nrev([a,b], R)", "--exact", "--fresh", "50", "-o", output];
        ulearn(&[&["speedup", &trial.program], &flags[..]].concat())
    };
    assert_eq!(run(&output).exits(1).says("Nothing faster").stdout, "");
    assert!(!fs::exists(&output).unwrap());
    run(&trial.program).exits(2).says("is an input");
}

#[test]
fn near_misses_refute_a_program_that_forgets_a_special_case() {
    let trial = Trial::new(
        "final(L, X) :- nrev(L, [X|_]), short(L), allowed(X).
         short(L) :- length(L, N), N < 120.
         allowed(X) :- X \\== stop.",
    );
    assert_eq!(trial.run(&["-g", "final([a,b,c], X)"])["faster"], true);
    trial.agrees_on("final([a,stop], X)");
    trial.agrees_on("numlist(1, 119, L), final(L, X)");
    trial.agrees_on("numlist(1, 120, L), final(L, X)");
}

#[test]
fn goals_do_not_cross_a_cut_or_change_what_a_test_sees() {
    let trial = Trial::new(
        "p(X, Y) :- row(Z), var(X), \\+ key(Y), key(X), link(X, Y, Z).
         p(X, Y) :- row(X), key(Y), !, row(Z), row(W), link(X, W, Z).
         :- forall(between(1, 40, N), assertz(row(N))).
         key(3). key(1).  link(1, 2, 40). link(3, 5, 39).",
    );
    assert_eq!(trial.run(&["-g", "p(1, 3)", "--exact"])["faster"], true);
    for goal in ["p(X, Y)", "p(X, 2)", "p(1, Y)", "p(1, 2)", "p(3, 1)"] {
        trial.agrees_on(goal);
    }
}

#[test]
fn a_caller_that_takes_the_first_answer_keeps_it() {
    let trial = Trial::new(
        "pick(L, X) :- nrev(L, R), member(X, R).
         first(L, X) :- pick(L, X), !.",
    );
    let result = trial.run(&["-g", "pick([a,b,c], X)"]);
    assert_eq!((&result["faster"], &result["same_order"]), (&true.into(), &true.into()));
    trial.agrees_on("first([a,b,c], X)");
}

#[test]
fn errors_are_kept() {
    let trial = Trial::new("final(L, D, X) :- _ is 1 // D, nrev(L, [X|_]).");
    let result = trial.run(&["-g", "final([a,b], 2, X)"]);
    assert!(result["training"]["errors"].as_u64().unwrap() > 0, "{result}");
    trial.agrees_on("final([a,b], 0, X)");
    trial.agrees_on("final([a,b], 1, X)");
}

#[test]
fn a_teacher_that_loops_on_the_negatives_licenses_no_guess() {
    let trial = Trial::new(
        "path(X, Y) :- edge(X, Y).
         path(X, Y) :- path(X, Z), edge(Z, Y).
         edge(a, b). edge(b, c). edge(c, d). edge(e, d).
         pos(path(a, d)). neg(path(d, a)).",
    );
    let result = trial.run(&["--bound", "1000"]);
    assert!(result["training"]["undecided"].as_u64().unwrap() > 0, "{result}");
    assert!(result["changes"].as_array().unwrap().iter().all(|it| it["exact"] == true), "{result}");
    assert!(result["warnings"].to_string().contains("runs out of steps on 1 of the samples"));
}

#[test]
fn what_cannot_be_compared_is_refused_with_the_cause() {
    let trial = Trial::new("loud(X) :- write(X).  lost(X) :- missing(X).  spin(X) :- spin(X).");
    let refused = |flags: &[&str], cause| {
        ulearn(&[&["speedup", &trial.program], flags].concat()).exits(2).says(cause);
    };
    refused(&["-g", "loud(a)"], "writes output with write/1");
    refused(&["-g", "lost(a)"], "missing/1, which is not defined");
    refused(&["-g", "spin(a)", "--bound", "100"], "runs out of steps on every goal");
    refused(&["--target", "nrev/3"], "they define nrev/2");
    refused(&["--target", "nrev/2"], "no sample goals");
    refused(&["--target", "nrev"], "NAME/ARITY");
}
