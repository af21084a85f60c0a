//! `learn --layered` and `plan layers`.

use std::process::Command;

use serde_json::Value;

use crate::support::{Scratch, json, ulearn};

const BACKGROUND: &str = "bird(N) :- N mod 2 =:= 0.
penguin(N) :- N mod 10 =:= 0.
rocket(N) :- N mod 70 =:= 0.
";
const BIAS: &str = ":- modeh(1, flies(+animal)).
:- modeb(1, bird(+animal)).
:- modeb(1, penguin(+animal)).
:- modeb(1, rocket(+animal)).
:- set(noise, 6000).
";
const ANIMALS: u32 = 6000;

fn flies(animal: u32) -> bool {
    (animal.is_multiple_of(2) && !animal.is_multiple_of(10)) || animal.is_multiple_of(70)
}

/// Writes the task, and gives its stem.
fn birds(scratch: &Scratch) -> String {
    scratch.file("birds.b", &format!("{BIAS}{BACKGROUND}"));
    for (name, label) in [("birds.f", true), ("birds.n", false)] {
        let animals = (0..ANIMALS).filter(|&animal| flies(animal) == label);
        scratch.file(name, &animals.map(|it| format!("flies({it}).\n")).collect::<String>());
    }
    scratch.path("birds")
}

fn column(result: &Value, key: &str) -> Vec<f64> {
    result["layers"].as_array().unwrap().iter().map(|layer| layer[key].as_f64().unwrap()).collect()
}

#[test]
fn the_plan_is_the_papers_table() {
    let plan = json(&["plan", "layers", "--bits", "10000"]);
    let b = 10_000.0 + 20f64.ln();
    let x = [1.0, 2.0, 3.574, 6.098, 10.165, 16.728, 27.320, 44.422, 72.033, 116.615];
    let t = [1.0, 0.632, 0.619, 0.616, 0.615, 0.615, 0.615, 0.615, 0.615, 0.615];
    let error = [0.632, 0.393, 0.244, 0.151, 0.094, 0.058, 0.036, 0.022, 0.014, 0.0085];
    for (key, unit, expected) in [("seen", b, x), ("trained_on", b, t), ("error", 1.0, error)] {
        let found = column(&plan, key);
        assert_eq!(found.len(), 10);
        let is_close = |(found, expected): (&f64, f64)| (found / unit - expected).abs() < 0.0006;
        assert!(found.iter().zip(expected).all(is_close), "{key}: {found:?}");
    }
    assert!(ulearn(&["plan", "layers", "--bits", "10000"]).exits(0).stdout.contains("116.615"));
}

#[test]
fn a_plan_stops_at_epsilon_or_says_why_it_cannot() {
    let plan = json(&["plan", "layers", "--bits", "10000", "--epsilon", "0.1"]);
    assert_eq!(column(&plan, "seen").len(), 5);
    ulearn(&["plan", "layers", "--bits", "10", "--layers", "500"]).exits(2).says("2^64");
    ulearn(&["plan", "layers", "--bits", "1e12", "--window", "2", "--epsilon", "0.1"])
        .exits(2)
        .says("larger --window");
    ulearn(&["plan", "layers", "--bits", "nan"]).exits(2).says("expected a number");
}

#[test]
fn a_layered_theory_is_an_ordinary_one() {
    let scratch = Scratch::new();
    let (stem, theory) = (birds(&scratch), scratch.path("theory.pl"));
    let learned = json(&["learn", &stem, "--layered", "-o", &theory]);
    assert!(column(&learned, "seen").is_sorted() && column(&learned, "seen").len() > 1);
    assert_eq!(column(&learned, "error").last(), Some(&0.0));
    assert!(std::fs::read_to_string(&theory).unwrap().contains("trained on"));
    assert_eq!(json(&["test", &theory, &stem])["accuracy"], 1.0);

    let atoms = scratch.file("new.pl", "flies(7000).\nflies(7010).\n");
    let labels = ulearn(&["predict", &theory, &stem, "--examples", &atoms]).exits(0).stdout;
    assert!(labels.contains("pos(flies(7000))") && labels.contains("neg(flies(7010))"), "{labels}");
}

#[test]
fn shortest_is_layered_with_modes_or_without() {
    let scratch = Scratch::new();
    let stem = birds(&scratch);
    for bias in [BIAS, ""] {
        scratch.file("birds.b", &format!("{bias}{BACKGROUND}"));
        let learned = json(&["learn", &stem, "--layered", "--noisy"]);
        assert_eq!(learned["train"]["accuracy"], 1.0, "{learned}");
        assert!(learned["theory"].to_string().contains("flies_exception_1"));
        assert_eq!(learned["optimal"], false);
    }
}

#[test]
fn cross_validation_layers_each_fold() {
    let scratch = Scratch::new();
    let result = json(&["cv", &birds(&scratch), "--layered", "--folds", "3", "--window", "300"]);
    assert_eq!(result["accuracy"], 1.0);
    assert!(column(&result["folds"][2], "trained_on").iter().all(|&size| size <= 300.0));
}

#[test]
fn a_revision_is_layered_or_tuned_and_says_how() {
    let scratch = Scratch::new();
    let (stem, given) = (birds(&scratch), "flies(N) :- N mod 4 =:= 0, \\+ penguin(N).\n");
    let given = scratch.file("given.pl", given);
    for flags in [&["--layered"][..], &["--tune"], &["--layered", "--tune"]] {
        let learned = json(&[&["learn", &stem, &given, "--revise"], flags].concat());
        assert_eq!(learned["train"]["accuracy"], 1.0, "{learned}");
        assert!(!learned["theory"].to_string().contains("mod"), "{learned}");
        assert_eq!(learned["layers"].is_array(), flags.contains(&"--layered"));
        assert_eq!(learned["tuning"].is_object(), flags.contains(&"--tune"));
    }
}

#[test]
fn layering_flags_are_checked() {
    ulearn(&["learn", "examples/family", "--window", "50"]).exits(2).says("--layered");
    ulearn(&["learn", "examples/family", "--layered", "--target-error", "5"])
        .exits(2)
        .says("0.001");
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn swi_prolog_gives_the_same_labels() {
    let scratch = Scratch::new();
    let (stem, theory) = (birds(&scratch), scratch.path("theory.pl"));
    ulearn(&["learn", &stem, "--layered", "-o", &theory]).exits(0);
    let goal = format!("forall((between(1, {ANIMALS}, N), once(flies(N))), writeln(N))");
    let mut swipl = Command::new("swipl");
    swipl.args(["-g", &goal, "-t", "halt", &scratch.file("background.pl", BACKGROUND), &theory]);
    let output = swipl.output().unwrap();
    let expected: String =
        (1..=ANIMALS).filter(|&it| flies(it)).map(|it| format!("{it}\n")).collect();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}
