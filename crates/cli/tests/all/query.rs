use serde_json::json;

use crate::support::{Scratch, json, ulearn};

const FAMILY: &str = "examples/family";

#[test]
fn answers_name_the_goals_variables() {
    let run = ulearn(&["query", FAMILY, "-g", "parent(ada, Child), _Hidden = 1", "--all"]).exits(0);
    assert_eq!(run.stdout, "Child = cleo.\nChild = dev.\n% proved in 4 steps\n");
    let first = json(&["query", FAMILY, "-g", "parent(ada, Child)."]);
    assert_eq!(first["answers"], json!([{ "Child": "cleo" }]));
    assert_eq!((&first["format"], &first["steps"]), (&json!(1), &json!(1)));
}

#[test]
fn each_outcome_has_its_exit_code() {
    for (goal, outcome, code, complete) in [
        ("male(bo)", "proved", 0, true),
        ("male(ada)", "failed", 1, true),
        ("repeat, fail", "exhausted", 3, false),
        ("X is foo + 1", "error", 3, false),
    ] {
        let output = ulearn(&["query", FAMILY, "-g", goal, "--json"]).exits(code).json();
        assert_eq!((&output["outcome"], &output["complete"]), (&json!(outcome), &json!(complete)));
    }
    ulearn(&["query", FAMILY, "-g", "male(bo"]).exits(2).says("--goal:1:8");
}

#[test]
fn naive_reverse_of_thirty_needs_exactly_496_steps() {
    let scratch = Scratch::new();
    let program = "app([],L,L). app([H|T],L,[H|R]) :- app(T,L,R).
                   rev([],[]). rev([H|T],R) :- rev(T,S), app(S,[H],R).";
    let file = scratch.file("reverse.pl", program);
    let goal = format!("rev({:?}, _)", Vec::from_iter(1..=30));
    ulearn(&["query", &file, "-g", &goal, "--bound", "496"]).exits(0);
    ulearn(&["query", &file, "-g", &goal, "--bound", "495"]).exits(3);
}

#[test]
fn a_theory_joins_the_background_and_what_it_writes_goes_to_standard_error() {
    let scratch = Scratch::new();
    let theory = scratch.file("theory.pl", "mother(X,Y) :- female(X), parent(X,Y), write(found).");
    let run = ulearn(&["query", FAMILY, "--theory", &theory, "-g", "mother(Who, kit)", "--json"]);
    assert_eq!(run.exits(0).says("found").json()["answers"], json!([{ "Who": "hana" }]));
}
