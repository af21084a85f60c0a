//! Models of a task's classes and numbers, held to SWI-Prolog.

use std::process::Command;

use crate::support::{ROOT, Scratch, json, ulearn};

#[test]
fn the_example_is_learned_exactly() {
    let learned = json(&["learn", "examples/parcels"]);
    assert_eq!((&learned["train"]["accuracy"], &learned["conditions"]), (&1.0.into(), &2.into()));
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn swi_prolog_gives_each_exported_form_the_same_labels_and_probabilities() {
    let scratch = Scratch::new();
    let task = std::fs::read_to_string(format!("{ROOT}/examples/parcels/parcels.pl")).unwrap();
    let priced = task.replace("post)", "2.5)").replace("courier)", "9)").replace("freight)", "30)");
    let (model, program) = (scratch.path("model.pl"), scratch.path("program.pl"));
    let goal = "forall((between(1, 40, N), atom_concat(p, N, P), send(P, L)),
        (writeln(L), forall((atom(L), probability(P, _, Chance)), writeln(Chance))))";
    for task in [scratch.file("classes.pl", &task), scratch.file("numbers.pl", &priced)] {
        for form in ["rules", "scorecard", "tree", "boosted"] {
            ulearn(&["learn", &task, "--form", form, "-o", &model]).exits(0);
            ulearn(&["export", &model, &task, "-o", &program]).exits(0);
            let output =
                Command::new("swipl").args(["-g", goal, "-t", "halt", &program]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stderr), "");
            let text = String::from_utf8(output.stdout).unwrap();
            let mut theirs = text.lines();
            for ours in json(&["predict", &model, &task])["predictions"].as_array().unwrap() {
                let chances = ["courier", "freight", "post"].map(|it| &ours["probabilities"][it]);
                for ours in
                    [&ours["prediction"]].into_iter().chain(chances).filter(|it| !it.is_null())
                {
                    let theirs = theirs.next().unwrap();
                    match ours.as_f64() {
                        Some(ours) => assert!((ours - theirs.parse::<f64>().unwrap()).abs() < 1e-9),
                        None => assert_eq!(ours, theirs, "{form}"),
                    }
                }
            }
            assert_eq!(theirs.next(), None, "{form}");
        }
    }
}
