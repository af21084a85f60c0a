//! The six public tasks, end to end.

use std::fs;
use std::process::Command;

use crate::cv::assert_folds_match_learn;
use crate::support::{ROOT, Scratch, json, ulearn};

/// Each task, with Aleph's training accuracy in percent at the same settings.
const TASKS: [(&str, f64); 6] = [
    ("mutagenesis", 91.5),
    ("carcinogenesis", 84.6),
    ("amine", 76.7),
    ("mesh", 98.2),
    ("pyrimidines", 90.1),
    ("krk", 99.9),
];

fn stem(name: &str) -> String {
    format!("../shared/suite/{name}/{name}")
}

/// A `1` or `0` for each atom in the files: whether SWI-Prolog proves it from the program.
fn swi_prolog_labels(program: &str, stem: &str) -> String {
    let goal = format!(
        "forall((member(F, ['{stem}.f', '{stem}.n']), read_file_to_terms(F, Atoms, []), member(A, Atoms)),
                (call(A) -> write(1) ; write(0)))"
    );
    let mut swipl = Command::new("swipl");
    let output =
        swipl.args(["-q", "-g", &goal, "-t", "halt", program]).current_dir(ROOT).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs ../shared and SWI-Prolog"]
fn each_task_learns_a_theory_that_covers_the_same_examples_in_swi_prolog() {
    for (name, alephs) in TASKS {
        let (scratch, stem) = (Scratch::new(), stem(name));
        let (theory, program) = (scratch.path("theory.pl"), scratch.path("program.pl"));
        let train = &json(&["learn", &stem, "-o", &theory])["train"];
        // Aleph counts examples, also where ulearn counts rows.
        let [tp, fn_, tn, fp] = ["tp", "fn", "tn", "fp"].map(|key| train[key].as_f64().unwrap());
        assert!(100.0 * (tp + tn) / (tp + fn_ + tn + fp) >= alephs - 1.0, "{name}: {train}");

        let predicted = json(&["predict", &theory, &stem]);
        let labels = predicted["predictions"].as_array().unwrap().iter();
        let ours: String =
            labels.map(|it| if it["positive"] == true { '1' } else { '0' }).collect();
        let covered = train["tp"].as_u64().unwrap() + train["fp"].as_u64().unwrap();
        assert_eq!(ours.matches('1').count() as u64, covered, "{name}");
        ulearn(&["export", &theory, &stem, "-o", &program]).exits(0);
        assert!(swi_prolog_labels(&program, &stem) == ours, "{name}");

        let saved = fs::read_to_string(&theory).unwrap();
        for threads in ["1", "8"] {
            assert_eq!(ulearn(&["learn", &stem, "--threads", threads]).stdout, saved, "{name}");
        }
    }
}

#[test]
#[ignore = "needs ../shared and SWI-Prolog"]
fn trees_of_true_and_false_are_theories_like_any_other() {
    let (scratch, stem) = (Scratch::new(), stem("mutagenesis"));
    let [theory, program, page] = ["t.pl", "p.pl", "r.html"].map(|name| scratch.path(name));
    for form in ["tree", "boosted"] {
        let learned = json(&["learn", &stem, "--form", form, "-o", &theory, "--report", &page]);
        assert!(fs::read_to_string(&theory).unwrap().starts_with("% ulearn theory: format 1,"));
        assert!(fs::read_to_string(&page).unwrap().contains("lumo"));
        assert_eq!(learned["form"], form);
        assert_eq!(json(&["test", &theory, &stem])["accuracy"], learned["train"]["accuracy"]);

        let predicted = json(&["predict", &theory, &stem]);
        let labels = predicted["predictions"].as_array().unwrap().iter();
        let ours: String =
            labels.map(|it| if it["positive"] == true { '1' } else { '0' }).collect();
        ulearn(&["export", &theory, &stem, "-o", &program]).exits(0);
        assert_eq!(swi_prolog_labels(&program, &stem), ours, "{form}");

        let validated = json(&["cv", &stem, "--form", form, "--folds", "3", "--report", &page]);
        assert_eq!(validated["folds"][0]["form"], form);
        assert!(validated["accuracy"].as_f64().unwrap() > 0.75, "{}", validated["test"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_folds_theory_is_what_learn_gives_on_its_training_examples() {
    for name in ["mutagenesis", "amine", "mesh"] {
        assert_folds_match_learn(&stem(name), &format!("../shared/suite/{name}/folds"), name);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_mutagenesis_files_are_cross_validated_as_they_are() {
    let files = ["mode", "atom_bond", "logp", "lumo", "ring_struc"];
    let files = files.map(|file| format!("../shared/datasets/mutagenesis/data/{file}.pl"));
    let mut args = vec!["cv", "--folds", "../shared/datasets/mutagenesis/lp/188"];
    args.extend(files.iter().map(String::as_str));
    let pooled = &json(&args)["test"];
    assert_eq!(pooled["majority"], 125.0 / 188.0);
    assert!(pooled["accuracy"].as_f64().unwrap() > 0.8, "{pooled}");
}
