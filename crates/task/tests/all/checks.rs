//! Each beginner's mistake, made in a small task that is otherwise correct.

use insta::assert_snapshot;

use crate::support::{Folder, shown, task};

const FAMILY: &str = "\
:- modeh(1, grandparent(+person, +person)).
:- modeb(*, parent(+person, -person)).
:- modeb(1, older(+person, +person)).
:- determination(grandparent/2, parent/2).
:- determination(grandparent/2, older/2).

parent(ann, bob).
parent(bob, cat).
age(ann, 70). age(bob, 40). age(cat, 10).
older(X, Y) :- age(X, A), age(Y, B), A > B.
first(Head, [Head|Tail]).
unused(X) :- never_defined(X).

pos(grandparent(ann, cat)).
neg(grandparent(bob, cat)).
";

/// What is said of the family task once each `right` in it is `wrong`. Learning must say the same.
fn warnings(edits: &[(&str, &str)]) -> String {
    let text = edits.iter().fold(FAMILY.to_owned(), |text, (right, wrong)| {
        assert!(text.contains(right));
        text.replace(right, wrong)
    });
    let task = task(&text);
    let found = task.check_thoroughly().unwrap();
    assert_eq!(found, task.check());
    shown(&[task.warnings, found].concat())
}

#[test]
fn a_correct_task_gets_no_warning() {
    assert_eq!(warnings(&[]), "");
}

#[test]
fn a_threshold_mode_may_need_its_constant_bound() {
    let modes = ":- modeb(1, age(+person, -years)). :- modeb(1, +years >= #years).
                 :- determination(grandparent/2, age/2). :- determination(grandparent/2, (>=)/2).";
    assert_eq!(warnings(&[("parent(ann, bob).", &format!("{modes} parent(ann, bob)."))]), "");
}

#[test]
fn negatives_are_not_missed_when_learning_from_positives_alone() {
    assert_eq!(warnings(&[("neg(grandparent(bob, cat)).", ":- set(evalfn, posonly).")]), "");
}

macro_rules! mistakes {
    ($($name:ident: $($right:literal => $wrong:literal),+;)*) => {$(
        #[test]
        fn $name() {
            let found = warnings(&[$(($right, $wrong)),+]);
            assert!(!found.is_empty());
            assert_snapshot!(found);
        }
    )*};
}

mistakes! {
    misspelt_mode: "parent(+person, -" => "parnet(+person, -", ", parent/2" => ", parnet/2";
    mode_with_wrong_arity: "older(+person, +person)" => "older(+person)", "older/2" => "older/1";
    mode_for_nothing: "parent(ann, bob).\nparent(bob, cat)." => "";
    misspelt_call: "age(Y, B)" => "aeg(Y, B)";
    call_with_wrong_arity: "age(Y, B)" => "age(Y, B, years)";
    mode_without_determination: ":- determination(grandparent/2, older/2)." => "";
    determination_without_mode: ":- modeb(1, older(+person, +person))." => "";
    misspelt_determination: ", older/2" => ", oldre/2";
    determination_for_another_target: "(grandparent/2," => "(grandparent/1,";
    misspelt_type: "older(+person" => "older(+persn";
    head_output_that_nothing_produces: "grandparent(+person, +person)" => "grandparent(+person, -child)";
    type_without_a_sign: "parent(+person, -person)" => "parent(+person, person)";
    setting_written_as_a_fact: "parent(ann, bob)." => "set(noise, 1).\nparent(ann, bob).";
    no_head_mode: ":- modeh(1, grandparent(+person, +person))." => "";
    examples_that_match_no_head_mode: "(grandparent(ann" => "(grandparnet(ann", "(grandparent(bob" => "(grandparnet(bob";
    example_with_a_variable: "neg(grandparent(bob" => "neg(grandparent(Bob";
    example_with_both_labels: "neg(grandparent(bob" => "neg(grandparent(ann";
    no_negatives: "neg(grandparent(bob, cat))." => "";
    examples_written_as_background: "pos(grandparent(ann, cat))." => "grandparent(ann, cat).";
    capitalised_constant_in_a_fact: "parent(bob, cat).\na" => "parent(Bob, cat).\na";
    capitalised_constant_in_a_rule: "age(Y, B)" => "age(Y, B), parent(Ann, Y)";
    background_that_loops: "older(X, Y) :- " => "older(X, Y) :- older(X, Z), older(Z, Y).\nolder(X, Y) :- ";
    background_that_raises: "age(ann, 70)" => "age(ann, old)";
    many_alike: ":- modeb(1, older" => ":- modeb(1, age(+person, -a)). :- modeb(1, var(+a)). :- modeb(1, atom(+a)). :- modeb(1, number(+a)).\n:- modeb(1, older";
}

#[test]
fn misspellings_in_a_popper_task() {
    let folder = Folder::with(&[
        ("bias.pl", "head_pred(happy,1). body_pred(frend,2). body_pred(level_1,1)."),
        ("bk.pl", "friend(ann, bob). level_2(ann)."),
        ("exs.pl", "pos(happy(ann)).\nneg(hapy(bob))."),
    ]);
    assert_snapshot!(folder.relative(shown(&folder.load(&[""]).check())));
}

#[test]
fn thousands_of_mistakes_fold_into_a_few_warnings() {
    let mistakes =
        |n| format!(":- modeb(1, q{n}(+t{n})). :- determination(p/1, z{n}/1). r{n}(a).\n");
    let text: String = (0..2000).map(mistakes).collect();
    let found = task(&(text + ":- modeh(1, p(+t)). pos(p(a)). neg(p(b)).")).check();
    assert!((1..10).contains(&found.len()), "{}", found.len());
}
