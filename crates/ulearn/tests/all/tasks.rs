//! Building tasks, and what is said of bad ones.

use std::fs;

use ulearn::{ErrorKind, Outcome, Severity, Task};

use crate::support::{FAMILY, GRANDPARENT, clauses};

#[test]
fn each_mistake_comes_with_its_place() {
    let error = Task::builder().text("p(1).").text("q(1).\nq(2 3).\nq(.").build().unwrap_err();
    let places = error.diagnostics().iter().map(|it| it.place().unwrap().to_string());
    assert_eq!(Vec::from_iter(places), ["<text 2>:2:5", "<text 2>:3:3"]);
    let (line, whole) = (error.to_string(), format!("{error:#}"));
    assert!(line.starts_with("<text 2>:2:5: ") && line.ends_with("; and 1 more error"), "{line}");
    assert!(whole.contains("2 | q(2 3).") && whole.contains("3 | q(."), "{whole}");

    let error = Task::builder().negatives(["p(1)", "p(2 3)"]).build().unwrap_err();
    assert_eq!(error.place().unwrap().to_string(), "<negatives>.n:2:5");
}

#[test]
fn a_wrong_path_or_setting_is_named() {
    let error = Task::load("no/such.pl").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
    assert_eq!(error.to_string(), "cannot read `no/such.pl`: there is no such file");
    let error = Task::builder().text(FAMILY).set("nose", 1).build().unwrap_err();
    assert_eq!(error.diagnostics()[0].help(), Some("did you mean `noise`?"));
}

#[test]
fn a_misspelt_mode_is_a_warning_and_no_theory_is_no_error() {
    let task = Task::parse(&FAMILY.replace("*, parent", "*, parnet")).unwrap();
    let warning = &task.warnings()[0];
    assert_eq!((warning.severity(), warning.place().unwrap().line()), (Severity::Warning, 3));
    assert!(warning.help().unwrap().contains("parent/2"), "{warning}");
    let learned = task.learn().unwrap();
    assert!(learned.theory().is_empty() && !learned.warnings().is_empty());
    assert_eq!(learned.score().unwrap().false_negatives(), 2);
}

#[test]
fn a_setting_overrides_the_text() {
    let task = Task::builder().set("noise", 3).text(":- set(noise, 1). :- set(i, 4).").build();
    let task = task.unwrap();
    let values = ["noise", "i", "minscore", "nose"].map(|name| task.setting(name));
    assert_eq!(values, [Some("3".to_owned()), Some("4".to_owned()), None, None]);
}

#[test]
fn files_of_examples_replace_all_others() {
    let folder = tempfile::tempdir().unwrap();
    let (yes, no) = (folder.path().join("yes"), folder.path().join("no"));
    fs::write(&yes, b"grandparent(ann, col).").unwrap();
    fs::write(&no, b"grandparent(ann, zo\xeb). grandparent(bob, dan).").unwrap();
    let builder = Task::builder().text(FAMILY).positives(["grandparent(bob, dan)"]);
    let task = builder.positives_file(yes).negatives_file(no).encoding("latin1").build().unwrap();
    let score = task.test(&task.parse_theory(GRANDPARENT).unwrap()).unwrap();
    assert_eq!(
        [score.true_positives(), score.true_negatives(), score.false_positives()],
        [1, 1, 1]
    );
}

#[test]
fn named_text_is_read_in_the_dialect_of_its_name() {
    let task = Task::builder()
        .named_text("bias.pl", "head_pred(p,1). body_pred(q,1).")
        .text("q(1). r(1). pos(p(1)). neg(p(2)).");
    assert_eq!(clauses(task.build().unwrap().learn().unwrap().theory()), ["p(A) :- q(A)."]);
}

#[test]
fn a_prediction_says_how_its_proof_ended() {
    let task = Task::builder().text("q(1, [a, 2.5, \"s\"]).").set("bound", 50).build().unwrap();
    let theory =
        task.parse_theory("p(0, _) :- p(0, _). p(1, Y) :- q(1, Y). p(2, _) :- r.").unwrap();
    let atoms = ["p(0, x)", "p(1, Y)", "p(2, x)", "p(3, x)"];
    let found = task.predictor(&theory).predict_each(atoms).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.outcome())),
        [Outcome::Exhausted, Outcome::Proved, Outcome::Error, Outcome::Failed]
    );
    assert_eq!((found[0].steps(), found[1].clause()), (50, Some(1)));
    assert_eq!(found[2].fault(), Some("unknown procedure r/0"));

    let answer = &found[1].answers()[0];
    let items = answer.arg(1).unwrap().to_list().unwrap();
    assert_eq!((answer.name(), answer.arg(0).unwrap().as_i64()), (Some("p"), Some(1)));
    assert_eq!(
        (items[0].name(), items[1].as_f64(), items[2].as_str()),
        (Some("a"), Some(2.5), Some("s"))
    );

    let score = task.predictor(&theory).test_on(&atoms[..1], &atoms[2..]).unwrap();
    assert_eq!((score.exhausted(), score.errors(), score.warnings().len()), (1, 1, 2));
}

#[test]
fn a_bad_atom_or_theory_is_refused() {
    let task = Task::parse("q(1).").unwrap();
    let theory = task.parse_theory("p(X) :- q(X).").unwrap();
    let error = task.predictor(&theory).predict_each(["p(1)", "p(1 2)"]).unwrap_err();
    assert_eq!(error.place().unwrap().to_string(), "<atom 2>:1:5");
    assert!(task.test(&theory).unwrap_err().to_string().contains("no examples"));
    assert_eq!(task.parse_theory("p(1).\n3.").unwrap_err().place().unwrap().line(), 2);
    assert_eq!(task.parse_theory("(a, b).").unwrap_err().kind(), ErrorKind::Input);
}
