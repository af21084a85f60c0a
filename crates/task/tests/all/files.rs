//! Paths, includes, encodings and errors.

use insta::assert_snapshot;
use ulearn_resolver::Outcome;
use ulearn_syntax::{Cancel, Stop};
use ulearn_task::Loader;

use crate::support::{Folder, errors, labels, outcome, proves, shown, task};

const MODES: &str = ":- modeh(1, p(+t)).\n:- modeb(1, q(+t)).\n";

#[test]
fn a_stem_is_found_by_its_name_its_background_its_folder_or_all_its_files() {
    let background = format!("{MODES}q(a). pos(f(x)).");
    let folder = Folder::with(&[("v1.2.b", &background), ("v1.2.f", "p(a)."), ("v1.2.n", "p(b).")]);
    for paths in [&["v1.2"][..], &["v1.2.b"], &[""], &["v1.2.b", "v1.2.f", "v1.2.n"]] {
        let task = folder.load(paths);
        assert_eq!(labels(&task.examples), "+p(a) -p(b)");
        assert!(proves(&task, "pos(f(x))"));
    }
}

#[test]
fn modes_and_examples_may_be_in_any_plain_file() {
    let folder = Folder::with(&[
        ("a.pl", "pos(p(a)). q(a). pos(left)."),
        ("b.pl", MODES),
        ("c.pl", "neg(p(b))."),
    ]);
    let task = folder.load(&["a.pl", "b.pl", "c.pl"]);
    assert_eq!(labels(&task.examples), "+p(a) -p(b)");
    assert_eq!((task.bias.heads.len(), task.bias.bodies.len()), (1, 1));
    assert!(proves(&task, "q(a), pos(left)"));
}

#[test]
fn a_folder_leaves_out_saved_theories_and_knows_files_of_atoms_by_name() {
    let theory = "% ulearn theory: format 1, cost table 1, bound 10\np(_).";
    let folder = Folder::with(&[
        ("mode.pl", MODES),
        ("pos.pl", "p(a)."),
        ("neg.pl", "p(b)."),
        ("out.pl", theory),
    ]);
    let task = folder.load(&[""]);
    assert_eq!(labels(&task.examples), "-p(b) +p(a)");
    assert_eq!(outcome(&task, "p(a)"), Outcome::Failed);
}

#[test]
fn a_folder_with_a_main_file_is_that_file_and_what_it_includes() {
    let main = format!("{MODES}:- [train].");
    let folder =
        Folder::with(&[("main.pl", &main), ("train.pl", "pos(p(a))."), ("extra.pl", "pos(p(z)).")]);
    let task = folder.load(&[""]);
    assert_eq!(labels(&task.examples), "+p(a)");
    assert_snapshot!(folder.relative(shown(&task.warnings)));
}

#[test]
fn files_of_examples_replace_the_tasks_own() {
    let folder = Folder::with(&[
        ("t.pl", "pos(p(own)). neg(p(old))."),
        ("yes.pl", "p(a). p(a)."),
        ("no.pl", "p(b)."),
    ]);
    let loader = folder.loader(&[""]).pos(folder.path("yes.pl")).neg(folder.path("no.pl"));
    let task = loader.load().unwrap();
    assert_eq!(labels(&task.examples), "+p(a) +p(a) -p(b)");
    assert_eq!(outcome(&task, "p(a)"), Outcome::Failed);
}

#[test]
fn included_files_are_found_from_the_including_file_and_read_once() {
    let folder = Folder::with(&[
        ("main.pl", ":- include(data/one).\n:- ['data/two.pl', library(lists)].\nq(3)."),
        ("data/one.pl", "q(1). :- consult(two)."),
        ("data/two.pl", "q(2). :- ensure_loaded('../main')."),
    ]);
    assert!(proves(&folder.load(&["main.pl"]), "findall(X, q(X), [1,2,3])"));
}

#[test]
fn an_include_cycle_is_refused() {
    let folder = Folder::with(&[("a.pl", ":- include(b)."), ("b.pl", "\n:- include(a).")]);
    assert_snapshot!(folder.errors(&["a.pl"]));
}

#[test]
fn a_missing_file_is_named_with_its_likeliest_neighbour() {
    let folder = Folder::with(&[("family.b", ":- [relatives].")]);
    assert_snapshot!(folder.errors(&["famly", "family"]));
}

#[test]
fn all_errors_of_a_file_come_at_once() {
    let text = "q(a).\nq(b c).\n\tq(é, ).\n:- modeb(0, q(+t)).\n:- modeh(1, p(+T)).\nq(1), q(2).\n:- determination(p, q/1).";
    assert_snapshot!(errors(text));
}

#[test]
fn a_rule_among_listed_examples_is_an_error() {
    let folder = Folder::with(&[("t.b", MODES), ("t.f", "p(a).\np(X) :- q(X).")]);
    assert_snapshot!(folder.errors(&["t"]));
}

#[test]
fn directives_change_how_the_rest_is_read() {
    let task = task(
        ":- op(700, xfx, [likes, ?]).\nann likes bob. a ? b.\nbefore(\"a\").\n\
         :- set_prolog_flag(double_quotes, codes).\nafter(\"a\").\n\
         :- dynamic seen/1, other/2.",
    );
    assert!(proves(&task, "ann likes bob, a ? b, before(S), string(S), after([97])"));
    assert_eq!(outcome(&task, "seen(_)"), Outcome::Failed);
    assert_eq!(outcome(&task, "unheard_of(_)"), Outcome::Error);
}

#[test]
fn a_directive_that_goes_wrong_is_a_warning() {
    assert_snapshot!(shown(&task(":- modb(1, q(+t)).\n:- 1 > 2.").warnings));
}

#[test]
fn a_target_hides_the_library_and_a_body_mode_does_not() {
    let task =
        task(":- modeh(1, last(+l, -e)).\n:- modeb(*, member(-e, +l)).\n:- modeb(1, absent(+e)).");
    assert_eq!(outcome(&task, "last([a], a)"), Outcome::Failed);
    assert_eq!(outcome(&task, "absent(a)"), Outcome::Failed);
    assert!(proves(&task, "member(a, [a])"));
}

#[test]
fn files_as_people_save_them_give_the_same_task() {
    let text = "% café\nq(zoë).\nq('北京').\npos(p(zoë)).";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
    };
    let folder = Folder::with(&[]);
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"% caf\xe9\n", text.as_bytes()].concat(),
    ] {
        folder.write("my task.pl", bytes);
        let task = folder.load(&["my task.pl"]);
        assert_eq!(labels(&task.examples), "+p(zoë)");
        assert!(proves(&task, "q(zoë), q('北京')"));
    }
}

#[test]
fn undecodable_bytes_outside_comments_need_an_encoding() {
    let folder = Folder::with(&[]);
    folder.write("t.pl", b"q(zo\xeb).\nq('caf\xe9').");
    assert_snapshot!(folder.errors(&["t.pl"]));
    assert!(proves(
        &folder.loader(&["t.pl"]).encoding("latin1").load().unwrap(),
        "q(zoë), q(café)"
    ));
}

#[test]
fn a_binary_file_is_refused() {
    let folder = Folder::with(&[("t.pl", "\x7fELF\x02\x01\0\0")]);
    assert!(folder.errors(&["t.pl"]).starts_with("error: `t.pl` is not a text file"));
}

#[test]
fn a_cancelled_load_gives_no_task() {
    let cancel = Cancel::default();
    cancel.request(Stop::Timeout);
    assert!(Loader::new().text("t.pl", "q(a).").cancel(cancel).load().is_err());
}

#[test]
fn what_a_directive_asserts_joins_the_background() {
    let task = task(
        "m(1). m(2). :- forall(m(X), assertz(n(X))). :- retract(n(1)), format('~w gone', [1]).",
    );
    assert_eq!(task.output, "1 gone");
    assert!(proves(&task, "findall(X, n(X), [2])"));
}
