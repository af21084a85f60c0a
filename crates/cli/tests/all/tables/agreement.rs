//! Every way of running a model gives each row the same prediction and probabilities.

use std::io::Write;
use std::process::{Command, Stdio};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{FORMS, Rows, from_csv, learn, to_csv};
use crate::support::{Run, Scratch, ulearn};

const HEADER: [&str; 6] = ["it's \"size\"", "kind; DROP", "length", "Zoë %s", "flag", "y"];
const KINDS: [&str; 7] = ["O'Neil", "say \"hi\"", "a,b", "back\\slash", "X", "é 日本", "[]"];
const UNSEEN: [&str; 3] = ["o'neil", "'); --", "7"];
const CLASSES: [&str; 3] = ["it's", "\"B\"", "c, d"];

/// A table in which every column matters, also by being missing. No classes means numbers.
fn generated(seed: u64, rows: usize, classes: usize, unseen: &[&str]) -> Rows {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let kinds = [&KINDS, unseen].concat();
    let row = |_| {
        let (size, length) =
            (random.random_range(-40..40) as f64 / 10.0, random.random_range(0..9));
        let (kind, day) = (random.random_range(0..kinds.len()), random.random_range(1..29));
        let flag = random.random_bool(0.5);
        let effects = [
            size,
            (kind * 5 % 7) as f64,
            length as f64 / 2.0,
            day as f64 / 7.0,
            f64::from(flag) * 2.0,
        ];
        let date = format!("2024-02-{day:02}");
        let mut cells = vec![
            size.to_string(),
            kinds[kind].to_owned(),
            length.to_string(),
            date,
            flag.to_string(),
        ];
        let mut score = random.random_range(0.0..1.0);
        for (cell, effect) in cells.iter_mut().zip(effects) {
            if random.random_bool(0.12) {
                *cell = (*["", "NA", "?"].choose(&mut random).unwrap()).to_owned();
                score += 4.0;
            } else {
                score += effect;
            }
        }
        cells.push(match classes {
            0 => format!("{score:.2}"),
            _ => CLASSES[usize::from(score > 10.0) + usize::from(classes > 2 && score > 13.0)]
                .to_owned(),
        });
        cells
    };
    [HEADER.map(String::from).into()].into_iter().chain((0..rows).map(row)).collect()
}

/// A model, and rows that it has not seen.
struct Case {
    scratch: Scratch,
    model: String,
    new: String,
}

/// Holds `run` to `predict`, for each form and kind of target. It gives rows without a header.
fn agrees(run: impl Fn(&Case) -> Rows) {
    for (seed, (form, classes)) in (0..).zip(FORMS.iter().flat_map(|it| [0, 2, 3].map(|n| (it, n))))
    {
        let scratch = Scratch::new();
        let train = scratch.file("train/t.csv", &to_csv(&generated(seed, 400, classes, &[]), b','));
        let new = scratch.file("t.csv", &to_csv(&generated(!seed, 120, classes, &UNSEEN), b','));
        let model = scratch.path("model.pl");
        let size: &[&str] = if *form == "boosted" { &["--set", "rounds=12"] } else { &[] };
        let learned =
            learn(&train, "y", &[&["--form", form, "-o", &model, "--json"], size].concat());
        let learned = learned.exits(0).json();
        assert!(learned["conditions"].as_u64() > Some(4), "{form} {classes}");
        assert_eq!(learned["certified"], 400);

        let expected = from_csv(&ulearn(&["predict", &model, &new]).exits(0).stdout);
        let found = run(&Case { scratch, model, new });
        assert_eq!(found.len(), 120, "{form} {classes}");
        for (expected, found) in expected[1..].iter().zip(&found) {
            let same = |(left, right): (&String, &String)| match (
                left.parse::<f64>(),
                right.parse::<f64>(),
            ) {
                (Ok(left), Ok(right)) => (left - right).abs() < 1e-9,
                _ => left == right,
            };
            let all = expected.len() == found.len() && expected.iter().zip(found).all(same);
            assert!(all, "{form} {classes}: {expected:?} and {found:?}");
        }
    }
}

/// What another program prints, given this input.
fn piped(program: &str, args: &[&str], input: &str) -> String {
    let mut command = Command::new(program);
    command.args(args).env("LANG", "C.UTF-8");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let run = Run::from(child.wait_with_output().unwrap()).exits(0);
    assert_eq!(run.stderr, "");
    run.stdout
}

fn sql(case: &Case, dialect: &str) -> String {
    ulearn(&["export", &case.model, "--format", "sql", "--dialect", dialect]).exits(0).stdout
}

#[test]
fn the_plain_resolver_agrees() {
    agrees(|Case { scratch, model, new }| {
        // A clause that is no part of any form leaves the model to the resolver.
        let text = std::fs::read_to_string(model).unwrap() + "extra(X) :- X = 1.\n";
        let edited = scratch.file("edited.pl", &text);
        ulearn(&["export", &edited, "--format", "sql"]).exits(2).says("have been edited");
        from_csv(&ulearn(&["predict", &edited, new]).exits(0).stdout).split_off(1)
    });
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn swi_prolog_agrees() {
    agrees(|Case { scratch, model, new }| {
        let program = scratch.path("export.pl");
        ulearn(&["export", model, new, "-o", &program]).exits(0);
        let goal = "forall(between(1, 120, R), (
            findall(Y, y(R, Y), [Y]), format('~w\\t~w', [R, Y]),
            forall((current_predicate(probability/3), probability(R, _, P)),
                format('\\t~w', [P])), nl))";
        let text = piped("swipl", &["-q", "-g", goal, "-t", "halt", &program], "");
        text.lines().map(|line| line.split('\t').map(String::from).collect()).collect()
    });
}

#[test]
#[ignore = "needs SQLite"]
fn sqlite_agrees() {
    agrees(|case| {
        let query = sql(case, "sqlite");
        let run =
            |table: &str| from_csv(&piped("sqlite3", &["-csv"], &format!("{table}\n{query}")));
        let as_text = run(&format!(".import '{}' t", case.new));
        let columns = HEADER.map(|name| format!("\"{}\" NUMERIC", name.replace('"', "\"\"")));
        let typed =
            format!("CREATE TABLE t ({});\n.import --skip 1 '{}' t", columns.join(", "), case.new);
        assert_eq!(run(&typed), as_text);
        as_text
    });
}

#[test]
#[ignore = "needs DuckDB"]
fn duckdb_agrees() {
    agrees(|case| {
        let query = sql(case, "duckdb");
        let run = |options: &str| {
            let table = format!(
                "CREATE TABLE t AS FROM read_csv('{}', header = true, {options});",
                case.new
            );
            from_csv(&piped("duckdb", &["-csv", "-noheader"], &format!("{table}\n{query}")))
        };
        let as_text = run("all_varchar = true");
        assert_eq!(run("nullstr = ['', 'NA', '?']"), as_text);
        as_text
    });
}
