//! What all commands share: errors, output files, pipes and stopping.

use std::fs;
use std::io::{BufRead, BufReader};

use crate::support::{Run, Scratch, command, json, ulearn};

const FAMILY: &str = "examples/family";
const ENDLESS: &str = "100000000000000";

#[test]
fn every_syntax_error_is_shown_with_its_line() {
    let scratch = Scratch::new();
    let file = scratch.file("bad.pl", "p(1.\nq(2).\nr(3 4).\n");
    let run = ulearn(&["query", &file, "-g", "q(X)"]).exits(2);
    assert_eq!(run.says("bad.pl:1:4").says("bad.pl:3:5").says("r(3 4).").stdout, "");
}

#[test]
fn bad_flags_are_refused_with_their_cause() {
    for (flag, value, cause) in [
        ("--threads", "0", "1..=1024"),
        ("--timeout", "nan", "positive number of seconds"),
        ("--set", "noise", "KEY=VALUE"),
        ("--set", "nose=1", "did you mean `noise`"),
        ("--bound", "n!", "--bound"),
    ] {
        ulearn(&["query", FAMILY, "-g", "true", flag, value]).exits(2).says(cause);
    }
}

#[test]
fn an_output_file_is_replaced_whole_and_is_never_an_input() {
    let scratch = Scratch::new();
    let (task, theory) =
        (scratch.file("task.pl", "q(1).\n"), scratch.file("theory.pl", "p(X) :- q(X).\n"));
    for input in [scratch.path("./task.pl"), theory.clone()] {
        ulearn(&["export", &theory, &task, "-o", &input]).exits(2).says("is an input");
    }
    assert_eq!(fs::read_to_string(&task).unwrap(), "q(1).\n");
    ulearn(&["export", &theory, &task, "-o", &scratch.path("no/such.pl")])
        .exits(4)
        .says("cannot write");

    let output = scratch.file("out.pl", "old");
    ulearn(&["export", &theory, &task, "-o", &output]).exits(0);
    assert_eq!(fs::read_to_string(output).unwrap(), json(&["export", &theory, &task])["program"]);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let args = ["query", FAMILY, "-g", "between(1, inf, X)", "--all", "--bound", ENDLESS];
    let mut child = command(&args).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap();
    assert_eq!(first.unwrap(), "X = 1.");
    assert_eq!(Run::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command(&["query", FAMILY, "-g", "true"]).stdout(full).output().unwrap();
    Run::from(output).exits(4).says("cannot write standard output");
}

#[test]
fn a_timeout_ends_a_proof() {
    let args =
        ["query", FAMILY, "-g", "repeat, fail", "--bound", ENDLESS, "--timeout", "1", "--json"];
    assert_eq!(ulearn(&args).exits(3).json()["stop"], "timeout");
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_proof() {
    let args = ["query", FAMILY, "-g", "true ; repeat, fail", "--all", "--bound", ENDLESS];
    let mut child = command(&args).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "true.");
    std::process::Command::new("sh")
        .arg("-c")
        .arg(format!("kill -INT {}", child.id()))
        .status()
        .unwrap();
    assert_eq!(lines.next().unwrap(), "% stopped (interrupted)");
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn every_command_has_examples_in_its_help_and_is_completed() {
    let help = ulearn(&["--help"]).exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"query"));
    let script = ulearn(&["completions", "bash"]).exits(0).stdout;
    for name in names.into_iter().filter(|name| *name != "help") {
        assert!(ulearn(&[name, "--help"]).stdout.contains("Example"), "{name}");
        assert!(script.contains(name));
    }
}
