//! Whole-theory selection.

use ulearn_fit::Pooled;
use ulearn_learner::{Form, Learned};
use ulearn_task::Task;

use ulearn_testing::planted::{Object, mistakes, notes, text};
use ulearn_testing::{certificate, clauses, labelled, task, try_learn};

fn rules(text: &str) -> (Task, Learned) {
    let task = task(text);
    let learned = try_learn(&Pooled(Form::Rules), &task).unwrap();
    (task, learned)
}

fn mentions(learned: &Learned, text: &str) -> bool {
    clauses(learned).concat().contains(text)
}

#[test]
fn a_negated_part_is_used_where_it_pays_unless_negation_is_off() {
    let text = text(200, 0.0, |object| object.has[0] && !object.has[1]);
    assert_eq!(clauses(&rules(&text).1), ["t(A):-p0(A),\\+p1(A)."]);
    let (_, plain) = rules(&format!("{text} :- set(negation, false). :- set(exceptions, 0)."));
    assert!(!mentions(&plain, "\\+"));
}

#[test]
fn strict_comparisons_get_their_thresholds_from_the_seeds() {
    let text = text(200, 0.0, |object| (300..600).contains(&object.weight));
    let (task, learned) = rules(&text.replace("over(+n, #n)", "+n > #n"));
    assert_eq!(mistakes(&task, &learned), 0);
    assert_eq!(clauses(&learned).concat().matches('>').count(), 2);
}

#[test]
fn flipped_labels_are_left_unexplained() {
    let rule = |object: &Object| object.has[0] && object.has[1] || object.has[2] && object.has[3];
    let (_, learned) = rules(&(text(400, 0.1, rule) + ":- set(literalcost, 2)."));
    assert_eq!(learned.theory.length(), 6);
    assert_eq!(mistakes(&task(&text(400, 0.0, rule)), &learned), 0);
}

#[test]
fn exceptions_and_their_exceptions_get_layers_of_their_own() {
    let text = text(1500, 0.0, |Object { has, .. }| {
        let is_exception = (has[2] && has[3] || has[4] && has[5]) && !(has[6] && has[7]);
        (has[0] || has[1]) && !is_exception
    });
    let (task, layered) = rules(&text);
    assert_eq!(mistakes(&task, &layered), 0);
    assert!(mentions(&layered, "\\+exception(t(A))") && mentions(&layered, "exception_2(t(A)):-"));
    let (_, flat) = rules(&format!("{text} :- set(exceptions, 0)."));
    assert!(!mentions(&flat, "exception") && flat.theory.length() > layered.theory.length());
}

#[test]
fn heads_keep_their_constants_and_repeated_variables() {
    let pairs = |keep: fn(u32, u32) -> bool, kind: &str| {
        let all = (0..6).flat_map(|left| (0..6).map(move |right| (left, right)));
        all.filter(|&(left, right)| keep(left, right))
            .map(|(l, r)| format!("c({l},{r},{kind}) "))
            .collect::<String>()
    };
    let (task, learned) = rules(&format!(
        ":- modeh(1, c(+n, +n, #k)). :- modeb(1, +n < +n). :- set(exceptions, 0). {} {}",
        labelled("pos", &(pairs(|l, r| l == r, "same") + &pairs(|l, r| l < r, "less"))),
        labelled("neg", &(pairs(|l, r| l != r, "same") + &pairs(|l, r| l >= r, "less"))),
    ));
    assert_eq!(clauses(&learned), ["c(A,B,less):-A<B.", "c(A,A,same)."]);
    assert_eq!(mistakes(&task, &learned), 0);
}

#[test]
fn a_part_that_does_not_end_on_some_example_is_left_out_and_named() {
    let text = text(60, 0.0, |object| object.has[0] && object.has[1]);
    let looping =
        ":- set(bound, 500). :- modeb(1, loop(+o)). loop(X) :- p0(X), p1(X). loop(X) :- loop(X).";
    let (task, learned) = rules(&(text + looping));
    assert_eq!(clauses(&learned), ["t(A):-p0(A),p1(A)."]);
    assert!(notes(&learned, "loop(A)"));
    assert_eq!(certificate(&task, &learned).tally.exhausted, 0);
}

#[test]
fn parts_that_would_thrash_are_wrapped_in_once() {
    let mut text = text(200, 0.0, |object| object.has[..3] == [true; 3])
        .replace(":- modeb(1, p", ":- modeb(1, q");
    for property in 0..3 {
        text += &format!("q{property}(X) :- p{property}(X), between(1, 40, _).\n");
    }
    let (task, learned) = rules(&(text + ":- set(bound, 1000)."));
    assert!(mentions(&learned, "once(q0(A))"));
    assert_eq!((mistakes(&task, &learned), certificate(&task, &learned).tally.exhausted), (0, 0));
}

#[test]
fn an_empty_theory_and_missing_modes_are_explained() {
    let (_, learned) = rules(&(text(100, 0.1, |_| false) + ":- set(literalcost, 5)."));
    assert!(learned.theory.clauses.is_empty() && notes(&learned, "literalcost"));
    let error = try_learn(&Pooled(Form::Rules), &task("p(a). pos(t(a)). neg(t(b)).")).unwrap_err();
    assert!(error.to_string().contains("need mode declarations"));
}
