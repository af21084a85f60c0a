use std::fs;

use serde_json::{Value, json};

use crate::support::{ROOT, Scratch, json, ulearn};

const TRAINS: &str = "examples/trains/trains";

fn lines(extension: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{ROOT}/{TRAINS}.{extension}")).unwrap();
    text.lines().map(|line| line.trim_end_matches('.').to_owned()).collect()
}

/// The trains' positives or negatives in one of three folds, each written by `form`.
fn part(extension: &str, fold: usize, form: impl Fn(&str) -> String) -> String {
    lines(extension).iter().skip(fold - 1).step_by(3).map(|atom| form(atom)).collect()
}

/// Asserts that each fold's theory is what `learn` gives on the files of the others.
pub fn assert_folds_match_learn(task: &str, folder: &str, name: &str) -> Value {
    let output = json(&["cv", task, "--folds", folder]);
    let folds = output["folds"].as_array().unwrap();
    for (held_out, fold) in (1..).zip(folds) {
        let mut args = vec!["learn".to_owned(), task.to_owned()];
        for other in (1..=folds.len()).filter(|other| *other != held_out) {
            args.push(format!("--pos={folder}/{name}{other}.f"));
            args.push(format!("--neg={folder}/{name}{other}.n"));
        }
        let learned = json(&args.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(fold["theory"], learned["theory"], "{name} {held_out}");
    }
    output
}

#[test]
fn given_folds_in_each_form_give_what_learn_gives() {
    let scratch = Scratch::new();
    let (mut positives, mut negatives) = (String::new(), String::new());
    for fold in 1..=3 {
        let plain = |atom: &str| format!("{atom}.\n");
        scratch.file(&format!("aleph/t{fold}.f"), &part("f", fold, plain));
        scratch.file(&format!("aleph/t{fold}.n"), &part("n", fold, plain));
        let denials = part("n", fold, |atom| format!(":- {atom}.\n"));
        scratch.file(&format!("progol/s{fold}.pl"), &(part("f", fold, plain) + &denials));
        positives += &part("f", fold, |atom| format!("example({atom}, 1, {fold}).\n"));
        negatives += &part("n", fold, |atom| format!("example({atom}, -1, {fold}).\n"));
    }
    let aleph = assert_folds_match_learn(TRAINS, &scratch.path("aleph"), "t");
    assert_eq!(aleph["folds"].as_array().unwrap().len(), 3);
    assert_eq!(json(&["cv", TRAINS, "--folds", &scratch.path("progol")])["folds"], aleph["folds"]);
    let background = fs::read_to_string(format!("{ROOT}/{TRAINS}.b")).unwrap();
    let gilps = scratch.file("gilps.pl", &(background + &positives + &negatives));
    assert_eq!(json(&["cv", &gilps])["folds"], aleph["folds"]);
}

#[test]
fn random_folds_are_stratified_seeded_and_can_be_run_singly() {
    let run = |more: &[&str]| json(&[&["cv", TRAINS, "--folds", "5"], more].concat());
    let whole = run(&[]);
    let count = |test: &Value, keys: [&str; 2]| {
        keys.map(|key| test[key].as_u64().unwrap()).iter().sum::<u64>()
    };
    let mut right = 0;
    for fold in whole["folds"].as_array().unwrap() {
        assert_eq!(
            [count(&fold["test"], ["tp", "fn"]), count(&fold["test"], ["tn", "fp"])],
            [2, 2]
        );
        right += count(&fold["test"], ["tp", "tn"]);
    }
    assert_eq!(whole["accuracy"], right as f64 / 20.0);
    assert_eq!(run(&["--fold", "4"])["folds"], json!([whole["folds"][3]]));
    assert_ne!(run(&["--seed", "1"])["folds"], whole["folds"]);
    assert_eq!(json(&["cv", TRAINS, "--folds", "loo"])["folds"][19]["fold"], 20);
}

#[test]
fn impossible_folds_are_refused() {
    let scratch = Scratch::new();
    for name in ["train1.f", "train2.f", "test1.f"] {
        scratch.file(name, "eastbound(t1).");
    }
    for (flag, value, cause) in [
        ("--folds", "1", "at least two folds"),
        ("--folds", "21", "21 folds cannot be made of 20 different examples"),
        ("--fold", "11", "they run from 1 to 10"),
        ("--folds", "nowhere", "cannot take folds from nowhere"),
        ("--folds", &scratch.path(""), "both `test` and `train`"),
    ] {
        ulearn(&["cv", TRAINS, flag, value]).exits(2).says(cause);
    }
}
