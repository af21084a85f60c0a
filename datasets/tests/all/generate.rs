//! The generated tasks, read back by the loader and labelled again by the resolver.

use std::fs;
use std::path::Path;

use ulearn_datasets::{Chess, Molecules, Written};
use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::Cancel;
use ulearn_task::{Dataset, Loader};

/// The share of the examples of `stem{part}` that the planted rule labels otherwise.
fn disagreement(stem: &Path, part: &str) -> f64 {
    let file = |suffix: &str| format!("{}{suffix}", stem.display());
    let loader = Loader::new().path(stem).path(file("-planted.pl"));
    let loader = loader.pos(file(&format!("{part}.f"))).neg(file(&format!("{part}.n")));
    let task = loader.load().unwrap_or_else(|errors| panic!("{errors}"));
    let examples = task.examples.to_vec().unwrap();
    let mut machine = Machine::new(Cancel::default());
    let wrong = examples.iter().filter(|example| {
        let proof = machine.prove(&task.background, &example.atom, 100_000);
        (proof.outcome == Outcome::Proved) != example.positive
    });
    wrong.count() as f64 / examples.len() as f64
}

#[test]
fn the_illegal_positions_are_counted_right() {
    let folder = tempfile::tempdir().unwrap();
    let written = Chess::default().write(&folder.path().join("krk")).unwrap();
    assert_eq!(written, Written { facts: 50, positives: 86_976, negatives: 175_168 });
    let legal = fs::read_to_string(folder.path().join("krk.n")).unwrap();
    assert!(legal.contains("illegal(3,2,3,0,3,6)."), "the white king blocks the rook");
    assert!(!legal.contains("illegal(3,0,3,2,3,6)."), "the white king is behind the rook");
}

#[test]
fn drawn_positions_depend_on_the_seed_alone() {
    let folder = tempfile::tempdir().unwrap();
    let positives = |seed| {
        let chess = Chess { examples: Some(300), noise: 0.1, seed };
        let written = chess.write(&folder.path().join("krk")).unwrap();
        assert_eq!(written.positives + written.negatives, 300);
        fs::read_to_string(folder.path().join("krk.f")).unwrap()
    };
    assert_eq!(positives(1), positives(1));
    assert_ne!(positives(1), positives(2));
}

#[test]
fn only_training_molecules_depart_from_the_planted_rule() {
    let folder = tempfile::tempdir().unwrap();
    let stem = folder.path().join("new/molecules");
    Molecules { test: 500, noise: 0.1, ..Molecules::default() }.write(&stem).unwrap();
    assert_eq!(disagreement(&stem, "-test"), 0.0);
    assert!((0.07..0.13).contains(&disagreement(&stem, "")));
}

#[test]
fn a_number_of_facts_is_reached_within_one_molecule() {
    let folder = tempfile::tempdir().unwrap();
    let molecules = Molecules { facts: Some(10_000), ..Molecules::default() };
    let written = molecules.write(&folder.path().join("m")).unwrap();
    assert!((10_000..10_100).contains(&written.facts), "{written:?}");
}
