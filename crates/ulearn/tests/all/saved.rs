//! Theory files: saving them, and loading those that were written by the first release.

use std::error::Error as _;
use std::{fs, io};

use ulearn::{ErrorKind, Task, Theory};

use crate::support::{FAMILY, flies};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");

fn released(name: &str) -> (Task, Theory) {
    let task = Task::builder().path(format!("{FORMAT_1}/background.pl")).set("bound", 1).build();
    let task = task.unwrap();
    let theory = task.load_theory(format!("{FORMAT_1}/{name}.pl")).unwrap();
    assert_eq!(task.parse_theory(&theory.to_string()).unwrap(), theory);
    (task, theory)
}

/// Checks the label of each number's atom, and gives the steps of all the proofs.
fn labels(name: &str, count: u32, atom: fn(u32) -> String, expected: fn(u32) -> bool) -> u64 {
    let (task, theory) = released(name);
    let predictions = task.predictor(&theory).predict_each((0..count).map(atom)).unwrap();
    let found = Vec::from_iter(predictions.iter().map(|it| it.is_positive()));
    assert_eq!(found, Vec::from_iter((0..count).map(expected)));
    predictions.iter().map(|prediction| prediction.steps()).sum()
}

#[test]
fn format_1_with_plain_or_invented_predicates() {
    let steps = ["plain", "invented"].map(|name| {
        let (task, theory) = released(name);
        let prediction = task.predictor(&theory).all_answers().predict("grandparent(bob, X)");
        let prediction = prediction.unwrap();
        let mut found = Vec::from_iter(prediction.answers().iter().map(|it| it.to_string()));
        found.sort();
        assert_eq!(found, ["grandparent(bob,'Zoë')", "grandparent(bob,dan)"]);
        prediction.steps()
    });
    assert_eq!(steps, [11, 11]);
}

#[test]
fn format_1_with_layers() {
    assert_eq!(labels("layered", 700, |n| format!("flies({n})"), flies), 3360);
}

#[test]
fn format_1_with_a_scorecard() {
    let is_rich = |n: u32| [2, 3, 5, 7].into_iter().filter(|&it| n.is_multiple_of(it)).count() >= 2;
    assert_eq!(labels("scorecard", 210, |n| format!("rich({n})"), is_rich), 24605);
}

#[test]
fn format_1_with_a_bound_that_decides() {
    let atom = |n| format!("small({}0{})", "s(".repeat(n as usize), ")".repeat(n as usize));
    assert_eq!(labels("bounded", 13, atom, |n| n <= 8), 5513);
    assert!(released("bounded").1.relies_on_bound());
}

#[test]
fn any_line_endings_will_do() {
    let (task, theory) = released("bounded");
    for ending in ["\r\n", "\r"] {
        assert_eq!(task.parse_theory(&theory.to_string().replace('\n', ending)).unwrap(), theory);
    }
}

#[test]
fn a_later_format_is_refused() {
    let text = "% ulearn theory: format 3, cost table 1, bound 9*n\np(1).";
    let error = Task::parse("").unwrap().parse_theory(text).unwrap_err();
    assert!(error.to_string().contains("it has format 3"), "{error}");
}

#[test]
fn saving_replaces_an_old_theory_but_never_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("task.pl"), FAMILY).unwrap();
    let task = Task::load(path("task.pl")).unwrap();
    let theory = task.learn().unwrap().into_theory();

    assert_eq!(theory.save(path("task.pl")).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(fs::read_to_string(path("task.pl")).unwrap(), FAMILY);
    let error = theory.save(path("no/such.pl")).unwrap_err();
    let cause: &io::Error = error.source().unwrap().downcast_ref().unwrap();
    assert_eq!((error.kind(), cause.kind()), (ErrorKind::Output, io::ErrorKind::NotFound));

    fs::write(path("theory.pl"), "old(1).").unwrap();
    theory.save(path("theory.pl")).unwrap();
    assert_eq!(task.load_theory(path("theory.pl")).unwrap(), theory);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_helper_never_clashes_with_another_background() {
    let theory = "ok(X) :- red(X), \\+ exception(X). exception(X) :- odd(X).";
    let theory = Task::parse("red(a). odd(b).").unwrap().parse_theory(theory).unwrap();
    let other = Task::parse("red(X) :- exception(X). exception(a). odd(b).").unwrap();
    assert!(other.predict(&theory, "ok(a)").unwrap().is_positive());
    let score = other.predictor(&theory).test_on(["ok(a)"], ["ok(b)"]).unwrap();
    assert_eq!(score.accuracy(), Some(1.0));
}

#[test]
fn a_head_with_classes_is_scored_by_rows() {
    let task = ":- modeh(1, class(+row, #class)).
        pos(class(1, a)). neg(class(1, b)). neg(class(1, c)).
        pos(class(2, b)). neg(class(2, a)). neg(class(2, c)).";
    let task = Task::parse(task).unwrap();
    let score = task.test(&task.parse_theory("class(1, a).").unwrap()).unwrap();
    assert_eq!((score.rows(), score.accuracy()), (Some(2), Some(0.5)));
}
