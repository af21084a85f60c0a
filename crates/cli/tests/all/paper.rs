//! `enumerate`, `stream`, `simulate` and `plan samples`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{ROOT, Run, Scratch, command, json, ulearn};

/// A command over p/1, 0 and s/1.
fn over_numerals(line: &str) -> Run {
    let alphabet = ["--predicates", "p/1", "--functions", "0/0,s/1"];
    ulearn(&line.split(' ').chain(alphabet).collect::<Vec<_>>())
}

fn last_object(run: &Run) -> Value {
    serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap()
}

#[test]
fn enumerate_lists_counts_and_draws() {
    assert_eq!(over_numerals("enumerate --length 3").exits(0).stdout, "p(s(A)).\np(s(0)).\n");
    let listed = over_numerals("enumerate --length 10 --json").exits(0).json();
    assert_eq!(listed["programs"].as_array().unwrap().len(), 3923);
    for flag in ["--count", "--walk"] {
        assert_eq!(
            over_numerals(&format!("enumerate --length 10 {flag} --json")).json()["count"],
            3923
        );
    }
    assert_eq!(over_numerals("enumerate --length 7 --family polynomial --count").stdout, "36\n");
    let draw =
        |seed| over_numerals(&format!("enumerate --length 90 --draw 3 --seed {seed}")).stdout;
    assert_eq!(draw(1).lines().count(), 3);
    assert!(draw(1) == draw(1) && draw(1) != draw(2));
}

#[test]
fn enumerate_reads_the_alphabet_off_a_task() {
    let count = json(&["enumerate", "examples/streams/even.pl", "--length", "8", "--count"]);
    assert_eq!(count["count"], 518);
}

#[test]
fn a_head_too_wide_for_the_default_variables_is_pointed_out() {
    let args = ["enumerate", "--predicates", "p/6", "--length", "7", "--count"];
    ulearn(&args).exits(0).says("--variables 6");
}

#[test]
fn a_length_too_large_to_list_is_refused_with_its_count() {
    let count = over_numerals("enumerate --length 60 --count").exits(0).stdout;
    assert!(over_numerals("enumerate --length 60").exits(2).says(count.trim()).stdout.is_empty());
    over_numerals("enumerate --length 1000000").exits(2).says("up to length 300");
    over_numerals("enumerate --length 2 --measure literals").exits(2).says("infinitely many");
    ulearn(&["enumerate", "--length", "2"]).exits(2).says("--predicates");
}

#[test]
fn stream_answers_each_line_of_a_pipe_before_the_next_is_written() {
    let mut child =
        command(&["stream", "--examples", "-", "--json"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let stream = fs::read_to_string(format!("{ROOT}/examples/streams/even.pl")).unwrap();
    let mut answer = Value::Null;
    for (line, m) in stream.lines().filter(|line| line.ends_with(").")).zip(1..) {
        writeln!(input, "{line}").unwrap();
        answer = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["m"], m);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(answer["theory"], json!(["even(0).", "even(s(s(A))) :- even(A)."]));
    assert_eq!(answer["bound"], json!({ "coefficient": 8, "degree": 1 }));
    assert_eq!(answer["consistent"], true);
}

#[test]
fn stream_says_when_the_horizon_prevents_an_answer() {
    let args = ["stream", "examples/streams/small.pl", "--json"];
    let run = ulearn(&args).exits(1).says("E_4 after 16 examples");
    assert_eq!(last_object(&run)["reason"], "horizon");
    let run = ulearn(&[&args[..], &["--horizon", "none"]].concat()).exits(0);
    assert_eq!(last_object(&run)["relies_on_bound"], true);
}

#[test]
fn stream_points_out_an_example_that_the_language_cannot_define() {
    over_numerals("stream examples/streams/small.pl").exits(1).says("small/1, which no program");
}

#[test]
fn a_malformed_line_is_named_and_the_last_hypothesis_is_kept() {
    let scratch = Scratch::new();
    for (line, cause) in
        [("pos(p(c)", "pos(Atom)."), ("p(c).", "labelled"), ("neg(p(X)).", "variables")]
    {
        let text =
            format!("\u{feff}pos(p(a)).\r\n\r\n% a comment\r\nneg(p(b)).\r\n{line}\r\npos(p(d)).");
        let (stream, theory) = (scratch.file("stream.pl", &text), scratch.path("theory.pl"));
        let run = ulearn(&["stream", "--examples", &stream, "--horizon", "2", "-o", &theory]);
        let run = run.exits(2).says("stream.pl:5:").says(cause);
        assert_eq!(run.stdout, "   1  2*n     p(A).\n   2  2*n     p(a).\n");
        assert!(fs::read_to_string(&theory).unwrap().ends_with("\np(a).\n"));
    }
}

#[test]
fn stream_runs_progol_on_a_task_with_modes() {
    let run =
        ulearn(&["stream", "examples/trains/trains", "--learner", "progol", "--json"]).exits(0);
    assert_eq!(last_object(&run)["consistent"], true);
    ulearn(&["stream", "examples/streams/even.pl", "--learner", "progol"]).exits(2).says("mode");
}

#[test]
fn simulate_checks_both_theorems_and_draws_the_curve() {
    let scratch = Scratch::new();
    let plot = scratch.path("curve.svg");
    let result =
        over_numerals(&format!("simulate --trials 50 --json --plot {plot}")).exits(0).json();
    assert_eq!(
        (&result["delay"]["holds"], &result["theorem_3"]["holds"]),
        (&json!(true), &json!(true))
    );
    let plan = over_numerals("plan samples --json").exits(0).json();
    assert_eq!(result["delay"]["m"], plan["exponential"]["delay"]);
    assert_eq!(result["theorem_3"]["m"], plan["exponential"]["average_case"]);
    assert_eq!(fs::read_to_string(plot).unwrap().matches("<polyline").count(), 3);
}

#[test]
fn plan_gives_blumers_bound_from_bits_or_from_real_counts() {
    assert_eq!(json(&["plan", "samples", "--bits", "100"])["blumer"], 724);
    // There are 792 programs up to length 8, and (ln 792 + ln 20) / 0.1 = 96.7.
    assert_eq!(over_numerals("plan samples --length 8 --json").json()["blumer"], 97);
    ulearn(&["plan", "samples", "--bits", "9", "--delta", "1"]).exits(2).says("below 1");
}
