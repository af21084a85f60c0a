use std::fs;

use insta::assert_snapshot;
use ulearn_task::{EvalFn, Loader, Search, Settings};

use crate::support::{errors, shown, task};

#[test]
fn the_manual_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference/settings.md");
    if std::env::var_os("ULEARN_BLESS").is_some() {
        fs::write(path, Settings::manual()).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == Settings::manual(), "run with ULEARN_BLESS=1");
}

#[test]
fn every_default_reads_back() {
    let mut settings = Settings::default();
    for (name, value) in Settings::default().iter() {
        settings.set(name, &value.to_string()).unwrap();
    }
    assert_eq!(settings, Settings::default());
}

#[test]
fn an_override_wins_over_the_file() {
    let text =
        ":- set(noise, 3). :- set(i, 5). :- set(search, compression). :- set(bound, 50*n^2).";
    let settings = Loader::new().set("noise", "7").text("t.pl", text).load().unwrap().settings;
    assert_eq!((settings.noise, settings.i, settings.bound.budget(3)), (7, 5, 450));
    assert_eq!((settings.search, settings.evalfn), (Search::Heuristic, EvalFn::Compression));
}

#[test]
fn unknown_and_unsupported_settings_warn_and_harmless_ones_do_not() {
    let text = ":- set(clauselenght, 5).\n:- set(verbosity, 0).\n:- set(abduce, false).\n\
                :- set(evalfn, gini).\n:- set(tries, 20).";
    assert_snapshot!(shown(&task(text).warnings));
}

#[test]
fn a_bad_value_or_an_unknown_override_is_an_error() {
    assert_snapshot!(errors(":- set(minacc, 70)."));
    assert_snapshot!(Loader::new().set("nosie", "1").load().err().unwrap());
}
