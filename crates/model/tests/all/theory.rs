use insta::assert_snapshot;
use ulearn_model::{Comments, Theory};

use ulearn_testing::task;

use crate::parse;

#[test]
fn a_theory_file_reads_back_whatever_its_comments_hold() {
    let task = task(":- op(700, xfx, likes).");
    let plain =
        parse(&task, "plain.pl", "p(X) :- X likes 'Zoë', \\+ q(X, _).\nq(a, \"b\").\np(a).")
            .unwrap();
    assert_eq!(plain.bound, task.settings.bound);
    let theory = Theory { bound: "20*n^2".parse().unwrap(), relies_on_bound: true, ..plain };
    let comments = Comments {
        header: "two\nlines".to_owned(),
        clauses: vec!["covers 3\r:- halt.".to_owned()],
        footer: "the end".to_owned(),
    };
    let file = theory.to_file(&comments);
    assert_snapshot!(file);
    assert_eq!(parse(&task, "theory.pl", &file).unwrap(), theory);
}

#[test]
fn a_theory_of_another_version_is_refused() {
    let file = "% ulearn theory: format 1, cost table 99, bound 10\np.";
    assert_snapshot!(parse(&task(""), "theory.pl", file).unwrap_err());
}

#[test]
fn length_counts_the_literals_inside_negation_and_once() {
    let text = "p(X) :- \\+ (a(X), b(X)), once((c(X), \\+ d(X))), X.\np(1).";
    assert_eq!(parse(&task(""), "t.pl", text).unwrap().length(), 7);
}
