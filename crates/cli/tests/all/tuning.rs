//! `--form` and `--tune`.

use std::fs;

use crate::support::{Scratch, json, ulearn};

/// The numbers below 64, of which those with four or more of their six bits set are positive.
fn bits(scratch: &Scratch) -> String {
    let mut text = ":- modeh(1, many(+n)).\n:- modeb(*, bit(+n, #place)).\n".to_owned();
    for number in 0..64u32 {
        let places = (0..6).filter(|place| number >> place & 1 == 1);
        text.extend(places.map(|place| format!("bit({number}, {place}).\n")));
        text +=
            &format!("{}(many({number})).\n", if number.count_ones() >= 4 { "pos" } else { "neg" });
    }
    scratch.file("bits.pl", &text)
}

#[test]
fn a_saved_scorecard_is_tested_with_its_roc_area() {
    let scratch = Scratch::new();
    let (task, theory) = (bits(&scratch), scratch.path("theory.pl"));
    ulearn(&["learn", &task, "--form", "scorecard", "-o", &theory]).exits(0);
    assert_eq!(fs::read_to_string(&theory).unwrap().matches("bit(").count(), 6);
    let tested = json(&["test", &theory, &task]);
    assert_eq!((&tested["accuracy"], &tested["roc_area"]), (&1.0.into(), &1.0.into()));
    assert!(ulearn(&["test", &theory, &task]).stdout.contains("ROC area            1.000"));

    ulearn(&["learn", &task, "--form", "rules", "--set", "literalcost=0.1", "-o", &theory])
        .exits(0);
    assert!(json(&["test", &theory, &task])["roc_area"].is_null());
}

#[test]
fn tuning_names_flags_that_give_the_same_theory() {
    let scratch = Scratch::new();
    let (task, theory) = (bits(&scratch), scratch.path("theory.pl"));
    let tuned = json(&["learn", &task, "--tune", "-o", &theory]);
    let flags = tuned["tuning"]["chosen"]["flags"].as_str().unwrap();
    assert!(fs::read_to_string(theory).unwrap().contains(&format!("% Tuning chose {flags}\n")));
    let args: Vec<&str> = ["learn", &task].into_iter().chain(flags.split(' ')).collect();
    assert_eq!(json(&args)["theory"], tuned["theory"]);
}

#[test]
fn cross_validation_tunes_within_each_fold() {
    let scratch = Scratch::new();
    let task = bits(&scratch);
    let args = ["cv", &task, "--folds", "4", "--tune", "--form", "scorecard"];
    let validation = json(&args);
    assert!(validation["roc_area"].as_f64().unwrap() > 0.75);
    let folds = validation["folds"].as_array().unwrap();
    assert!(folds.iter().all(|fold| fold["tuning"]["chosen"]["form"] == "scorecard"));
    assert_eq!(ulearn(&args).stdout.matches("--form scorecard --set items=").count(), 4);
}
