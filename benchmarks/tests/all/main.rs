//! The harness, run on a script that stands in for ulearn.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

/// Makes a `ulearn` that prints this, and notes each of its runs.
fn stand_in(folder: &Path, output: &str) {
    let script = folder.join("ulearn");
    fs::write(&script, format!("#!/bin/sh\necho >> \"$0.runs\"\necho '{output}'\n")).unwrap();
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
}

fn harness(folder: &Path, args: &[&str]) -> (Output, usize) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ulearn-benchmarks"));
    command
        .args(["resolver", "--task", "tak", "--runs", "2"])
        .args(args)
        .arg("--output")
        .arg(folder);
    let output = command.env("ULEARN", folder.join("ulearn")).env_remove("SWIPL").output().unwrap();
    (output, fs::read(folder.join("ulearn.runs")).unwrap().len())
}

#[test]
fn only_new_builds_are_measured_again_and_a_failed_run_does_not_count() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    stand_in(folder, r#"{"outcome":"proved","steps":4321}"#);
    let (first, runs) = harness(folder, &[]);
    assert!(String::from_utf8_lossy(&first.stdout).contains("| 4321 |"));
    assert!(String::from_utf8_lossy(&first.stderr).contains("skipped; set SWIPL"));
    assert_eq!(runs, 2);

    let (resumed, runs) = harness(folder, &[]);
    assert_eq!((resumed.stdout, runs), (first.stdout, 2));
    assert_eq!(harness(folder, &["--again"]).1, 4);

    stand_in(folder, r#"{"outcome":"exhausted"}"#);
    let (failed, runs) = harness(folder, &[]);
    assert_eq!((failed.status.success(), failed.stdout.len(), runs), (false, 0, 5));
}
