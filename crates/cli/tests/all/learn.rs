//! `learn`, and the commands that use its theory.

use std::fs;

use serde_json::json;

use crate::support::{Scratch, json, ulearn};

const FAMILY: &str = "examples/family";

/// Random labels over many features: no search of this space ends soon.
fn hopeless_task() -> String {
    let mut text = String::from(":- modeh(1, p(+x)). :- modeb(*, f(+x, #n)).\n");
    text += ":- set(clauselength, 12). :- set(nodes, 1000000000). :- set(explore, true).\n";
    text += "pos(p(easy)). f(easy, 99).\n";
    for example in 0..200u64 {
        text += &format!("pos(p({example})). neg(p({example})).\n");
        let features =
            (0..90).filter(|feature| (example + 1) * (feature + 7) * 2654435761 % 97 < 80);
        text.extend(features.map(|feature| format!("f({example}, {feature}).\n")));
    }
    text
}

#[test]
fn each_example_task_is_learned_without_a_mistake() {
    let expected = [
        ("family", &["grandparent(A,B) :- parent(A,C), parent(C,B)."][..]),
        (
            "trains",
            &[
                "eastbound(A) :- has_car(A,B), short(B), roofed(B).",
                "eastbound(A) :- has_car(A,B), long(B), cargo(B,timber).",
            ],
        ),
        (
            "lists",
            &[
                "last_of(A,B) :- head(A,B), tail(A,C), empty(C).",
                "last_of(A,B) :- tail(A,C), last_of(C,B).",
            ],
        ),
    ];
    for (name, theory) in expected {
        let output = json(&["learn", &format!("examples/{name}")]);
        assert_eq!(output["theory"], json!(theory), "{name}");
        assert_eq!(output["train"]["accuracy"], 1.0);
        assert_eq!((&output["stop"], &output["warnings"]), (&json!("complete"), &json!([])));
    }
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    for name in ["family", "trains", "lists"] {
        for command in ["learn", "cv"] {
            let run =
                |threads| ulearn(&[command, &format!("examples/{name}"), "--threads", threads]);
            let alone = run("1").exits(0);
            assert_eq!([&run("2"), &run("8")], [&alone; 2]);
        }
    }
}

#[test]
fn a_saved_theory_tests_as_it_trained_and_keeps_its_bound() {
    let scratch = Scratch::new();
    let theory = scratch.path("theory.pl");
    let learned = json(&["learn", "examples/trains", "-o", &theory, "--bound", "50*n^2"]);
    let printed = ulearn(&["learn", "examples/trains", "--bound", "50*n^2"]).stdout;
    assert_eq!(fs::read_to_string(&theory).unwrap(), printed);
    let tested = json(&["test", &theory, "examples/trains"]);
    for (key, value) in learned["train"].as_object().unwrap() {
        assert_eq!(&tested[key], value, "{key}");
    }
    assert_eq!(tested["bound"], json!({ "coefficient": 50, "degree": 2 }));
    let starved = ulearn(&["test", &theory, "examples/trains", "--bound", "1", "--json"]).exits(0);
    assert_eq!(starved.says("raise --bound").json()["exhausted"], 20);
}

#[test]
fn finding_no_theory_exits_1_and_spares_the_output_file() {
    let scratch = Scratch::new();
    let theory = scratch.file("theory.pl", "earlier.");
    let run =
        ulearn(&["learn", FAMILY, "--set", "clauselength=2", "--set", "minpos=6", "-o", &theory]);
    assert!(run.exits(1).says("No theory was found").stdout.contains("%   grandparent(ada,gil)"));
    assert_eq!(fs::read_to_string(theory).unwrap(), "earlier.");
}

#[test]
fn a_timeout_keeps_the_best_theory_so_far() {
    let scratch = Scratch::new();
    let output = json(&["learn", &scratch.file("task.pl", &hopeless_task()), "--timeout", "2"]);
    assert_eq!(output["stop"], "timeout");
    assert_eq!(output["theory"][0], "p(A) :- f(A,99).");
}

#[test]
fn predict_labels_atoms_fills_in_variables_and_names_the_clause() {
    let scratch = Scratch::new();
    let theory = scratch.file("theory.pl", "kin(X,Y) :- parent(X,Y). kin(X,Y) :- parent(Y,X).");
    let atoms = scratch.file("new.pl", "kin(kit,hana). kin(kit,ada). kin(hana,Who).");
    let args = ["predict", &theory, FAMILY, "--examples", &atoms];
    let first =
        "pos(kin(kit,hana)).  % clause 2\nneg(kin(kit,ada)).\npos(kin(hana,kit)).  % clause 1\n";
    assert_eq!(ulearn(&args).exits(0).stdout, format!("% ulearn predictions\n{first}"));
    let all = json(&[&args[..], &["--all"]].concat());
    assert_eq!(all["predictions"][1]["positive"], false);
    assert_eq!(
        all["predictions"][2]["answers"][2],
        json!({ "atom": "kin(hana,eli)", "clause": 2 })
    );
}
