//! Aleph's single file, Progol and GILPS.

use ulearn_resolver::Outcome;
use ulearn_syntax::Predicate;
use ulearn_task::{Mode, Recall, Strategy};

use crate::support::{Folder, labels, outcome, proves, shown, task};

fn schemes<'a>(modes: impl IntoIterator<Item = &'a Mode>) -> String {
    modes.into_iter().map(Mode::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn alephs_single_file() {
    let task = task(
        ":- use_module(library(aleph)).
         :- if(current_predicate(use_rendering/1)). :- use_rendering(prolog). q(no).
         :- elif(fail). :- if(true). q(never). :- endif.
         :- else. q(yes).
         :- endif.
         :- aleph.
         :- aleph_set(clauselength, 2 + 1).
         :- mode(1, p(+t)). :- mode(*, q(+t)).
         :- determination(p/1, q/1).
         :- begin_bg. q(a). :- end_bg.
         :- begin_in_pos. p(a). :- end_in_pos.
         :- begin_in_neg. p(b). :- end_in_neg.
         :- aleph_read_all.",
    );
    assert_eq!(labels(&task.examples), "+p(a) -p(b)");
    assert_eq!(task.settings.clauselength, 3);
    assert_eq!(schemes(&task.bias.heads), "p(+t)");
    assert!(proves(&task, "findall(X, q(X), [yes, a])"));
    assert_eq!(shown(&task.warnings) + &shown(&task.check()), "");
}

#[test]
fn body_modes_follow_the_order_of_the_determinations() {
    let modes = ":- modeh(1, p(+t)). :- modeb(1, q(+t)). :- modeb(1, q(+t)). :- modeb(2, r(+t, [-t|#u])). :- modeb(1, s(+t)).";
    let target = Predicate::new("p", 1);
    assert_eq!(schemes(task(modes).bias.bodies_for(&target)), "q(+t) r(+t,[-t|#u]) s(+t)");
    let determined =
        task(&format!("{modes} :- determination(p/1, r/2). :- determination(p/1, q/1)."));
    assert_eq!(schemes(determined.bias.bodies_for(&target)), "r(+t,[-t|#u]) q(+t)");
}

#[test]
fn progols_examples_are_recognised_in_any_order_of_files() {
    let folder = Folder::with(&[
        (
            "mode.pl",
            ":- modeh(1, p(+int))?\n:- set(c, 5)?\n:- nosplit?\nq(X) :- int(X).\np(0) :- q(0).",
        ),
        ("fold.pl", "p(1).\n:- p(2).\np(3)."),
    ]);
    for order in [["mode.pl", "fold.pl"], ["fold.pl", "mode.pl"]] {
        let task = folder.load(&order);
        assert_eq!(labels(&task.examples), "+p(1) -p(2) +p(3)");
        assert_eq!(task.settings.clauselength, 6);
        assert!(proves(&task, "q(7), \\+ q(a), p(0), \\+ p(1)"));
        assert_eq!(shown(&task.warnings), "");
    }
}

#[test]
fn progols_negatives_reveal_the_dialect_without_question_marks() {
    assert_eq!(labels(&task(":- modeh(1, p(+t)). p(a). :- p(b).").examples), "+p(a) -p(b)");
}

#[test]
fn a_targets_facts_are_background_where_examples_are_wrapped() {
    let task = task(":- modeh(1, p(+t)). p(base). pos(p(a)).");
    assert_eq!(labels(&task.examples), "+p(a)");
    assert!(proves(&task, "p(base)"));
}

#[test]
fn gilps_examples_have_signs_and_folds() {
    let task = task(
        ":- modeh(p(+t)). :- modeb(*, q(+t, -t)). :- set(star_default_recall, 5). :- set(clause_length, 6).
         example(p(a), 1, 2). example(p(b), -1, 1). example(e1, 4).",
    );
    assert_eq!(labels(&task.examples), "+p(a) -p(b)");
    assert_eq!(task.examples.fold_labels().unwrap(), Some(vec![2, 1]));
    assert_eq!(task.bias.bodies[0].recall, Recall::AtMost(5.try_into().unwrap()));
    assert_eq!(task.settings.clauselength, 6);
    assert!(proves(&task, "example(e1, 4)"));
}

#[test]
fn a_fold_is_read_in_any_dialect() {
    let folder = Folder::with(&[
        ("1.f", "p(a)."),
        ("1.n", "p(b)."),
        ("2.pl", "p(c).\n:- p(d)."),
        ("3.pl", "neg(p(e)). example(p(f), 1)."),
    ]);
    let examples =
        task("").read_examples(&["1.f", "1.n", "2.pl", "3.pl"].map(|name| folder.path(name)));
    assert_eq!(labels(&examples.unwrap()), "+p(a) -p(b) +p(c) -p(d) -p(e) +p(f)");
}

#[test]
fn settings_name_the_files_of_examples() {
    let background = ":- set(train_pos, ['1.f', '2.f']). :- set(test_pos, 'held.f'). :- set(test_neg, 'held.n').";
    let folder = Folder::with(&[
        ("t.b", background),
        ("t.f", "p(unused)."),
        ("t.n", "p(n)."),
        ("1.f", "p(1)."),
        ("2.f", "p(2)."),
        ("held.f", "p(yes)."),
        ("held.n", "p(no)."),
    ]);
    let task = folder.load(&["t"]);
    assert_eq!(labels(&task.examples), "-p(n) +p(1) +p(2)");
    assert_eq!(labels(&task.test_examples.unwrap()), "+p(yes) -p(no)");
}

#[test]
fn hooks_are_recorded_and_constraints_can_be_called() {
    for constraint in [
        "false :- hypothesis(_, _, _).",
        "aleph_false :- hypothesis(_, _, _).",
        ":- hypothesis(_, _, _), true.",
    ] {
        let task = task(&format!("{constraint} prune(_). :- lazy_evaluate(q/2). :- induce_cover."));
        let hooks = &task.bias.hooks;
        assert!(hooks.constraints && hooks.prune && !hooks.cost);
        assert!(hooks.lazy.contains(&Predicate::new("q", 2)));
        assert_eq!(task.settings.strategy, Strategy::InduceCover);
        assert_eq!(outcome(&task, "aleph_false"), Outcome::Failed);
    }
}

#[test]
fn clpfd_comparisons_work_on_bound_arguments() {
    let task = task(":- use_module(library(clpfd)).\nnext(X, Y) :- X #< 5, Y #= X + 1.");
    assert!(proves(&task, "next(1, 2), next(2, Y), Y == 3, \\+ next(5, _)"));
    assert_eq!(outcome(&task, "next(_, 2)"), Outcome::Error);
}

#[test]
fn many_progol_examples_may_come_before_their_head_mode() {
    let examples =
        (0..20_000).fold(String::new(), |text, n| text + &format!("p({n}). :- p(-{n}.5).\n"));
    let task = task(&(examples + ":- modeh(1, p(+t))?"));
    assert_eq!((task.examples.held().count(), task.warnings.len()), (40_000, 0));
}
