use std::fs;

use crate::support::{Scratch, ulearn};

const HOSTILE: &str = "
:- modeh(1, '<b>'(+x)). :- modeb(1, '</pre><script>'(+x)). :- set(noise, 1).
'</pre><script>'('<i>'). '</pre><script>'(b). '</pre><script>'(c). '</pre><script>'('<u>&').
pos('<b>'('<i>')). pos('<b>'(b)). pos('<b>'(c)). pos('<b>'('<s>')).
neg('<b>'('<u>&')). neg('<b>'(e)). neg('<b>'(f)). neg('<b>'(g)).
";

fn page(args: &[&str]) -> String {
    let scratch = Scratch::new();
    let path = scratch.path("report.html");
    let run = ulearn(&[args, &["--report", &path]].concat()).exits(0);
    assert_eq!(run.stdout, ulearn(args).stdout);
    fs::read_to_string(path).unwrap()
}

#[test]
fn atoms_stay_text_and_mistakes_are_listed() {
    let scratch = Scratch::new();
    let task = scratch.file("<q>.pl", HOSTILE);
    for command in ["learn", "cv"] {
        let page = page(&[command, &task]);
        for tag in ["<script", "<b>", "<i>", "<u>", "<s>", "<q>", " src=", " href="] {
            assert!(!page.contains(tag), "{tag}");
        }
        let listed = "Negatives proved (1)</summary><ul class=\"atoms\"><li>'&lt;b&gt;'('&lt;u&gt;&amp;')</li>";
        assert!(page.contains(listed), "{page}");
    }
}

#[test]
fn each_clause_shows_what_it_covers() {
    let page = page(&["learn", "examples/trains"]);
    for text in
        ["4 of 10 positives", "Positives covered (4)", "Positives covered (6)", "Steps for each"]
    {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn a_layered_theory_has_its_curves() {
    let page = page(&["learn", "examples/trains", "--layered"]);
    assert!(page.contains("<h2>Layers</h2>") && page.contains("Examples for each layer"));
}

#[test]
fn a_scorecard_has_its_roc_area_and_tuning_its_choices() {
    for command in ["learn", "cv"] {
        let page = page(&[command, "examples/trains", "--tune", "--form", "scorecard"]);
        for text in ["<th>ROC area</th>", "Every choice (12)", "<tr class=\"chosen\">"] {
            assert!(page.contains(text), "{command}: {text}");
        }
    }
}

#[test]
fn each_item_of_a_scorecard_shows_who_meets_it() {
    let page = page(&["learn", "examples/trains", "--form", "scorecard", "--set", "items=1"]);
    assert!(page.contains("that meet it (") && !page.contains("no examples of its own"), "{page}");
}

#[test]
fn a_clause_that_every_fold_finds_is_shown_once() {
    let page = page(&["cv", "examples/family", "--folds", "3"]);
    assert!(page.contains("1 different clause.") && page.contains("3 of 3 folds"));
}

#[test]
fn a_report_replaces_neither_an_input_nor_the_theory() {
    let scratch = Scratch::new();
    let folds = ["t1.f", "t2.f"].map(|name| scratch.file(name, "eastbound(t1)."));
    ulearn(&["cv", "examples/trains", "--folds", &scratch.path(""), "--report", &folds[0]])
        .exits(2);
    let both = scratch.path("new");
    ulearn(&["learn", "examples/trains", "-o", &both, "--report", &both]).exits(2).says("for two");
}
