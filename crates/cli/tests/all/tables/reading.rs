//! Files as people save them give the model of the clean file, or a message with the cause.

use std::process::Command;

use super::{CUSTOMERS, Rows, example, from_csv, learn, to_csv};
use crate::support::{Scratch, json, ulearn};

/// The model in words. It is large enough to test every column.
fn words(path: &str) -> String {
    let file = learn(path, "churned", &["--form", "tree", "--set", "leaves=40"]).exits(0).stdout;
    Vec::from_iter(file.lines().filter(|line| line.starts_with("%   "))).join("\n")
}

/// The customers, with `change` made to each cell of a column.
fn changed(column: &str, change: impl Fn(&str) -> String) -> Rows {
    let mut rows = example(CUSTOMERS);
    let column = rows[0].iter().position(|name| name == column).unwrap();
    rows[1..].iter_mut().for_each(|row| row[column] = change(&row[column]));
    rows
}

fn dates(spell: impl Fn(&str, &str, &str) -> String) -> String {
    let change = |date: &str| match date.split('-').collect::<Vec<_>>()[..] {
        [year, month, day] => spell(year, month, day),
        _ => date.to_owned(),
    };
    to_csv(&changed("last_login", change), b',')
}

#[test]
fn saved_files_give_the_model_of_the_clean_one() {
    let (scratch, rows, expected) = (Scratch::new(), example(CUSTOMERS), words(CUSTOMERS));
    assert!(expected.contains("last_login") && expected.contains("monthly_spend"), "{expected}");
    let clean = to_csv(&rows, b',');
    let missing = |mark: &str| {
        let cell = |cell: &String| if cell.is_empty() { mark.to_owned() } else { cell.clone() };
        to_csv(&rows.iter().map(|row| row.iter().map(cell).collect()).collect(), b',')
    };
    let months =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let variants = [
        ("mark.csv", format!("\u{feff}{clean}")),
        ("crlf.csv", clean.replace('\n', "\r\n")),
        ("tabs.tsv", to_csv(&rows, b'\t')),
        ("german.csv", to_csv(&changed("monthly_spend", |it| it.replace('.', ",")), b';')),
        ("title.csv", format!("Customers in June\n\n{clean}")),
        ("gaps.csv", clean.replacen("\nC0007", "\n\n,,,,,,,\nC0007", 1) + "\n\n"),
        ("na.csv", missing("NA")),
        ("question.csv", missing("?")),
        ("day.csv", dates(|year, month, day| format!("{day}/{month}/{year}"))),
        ("month.csv", dates(|year, month, day| format!("{month}/{day}/{year}"))),
        (
            "named.csv",
            dates(|y, m, d| format!("{d} {} {y}", months[m.parse::<usize>().unwrap() - 1])),
        ),
        ("unlabelled.csv", clean.clone() + "C9999,,,,,,,\n"),
    ];
    for (name, text) in variants {
        assert_eq!(words(&scratch.file(name, &text)), expected, "{name}");
    }
}

#[test]
#[ignore = "needs SQLite and DuckDB"]
fn a_database_and_a_parquet_file_give_it_too() {
    let (scratch, expected) = (Scratch::new(), words(CUSTOMERS));
    let (database, parquet) = (scratch.path("shop.sqlite"), scratch.path("customers.parquet"));
    let run = |program: &str, args: &[&str]| {
        let status = Command::new(program).args(args).current_dir(crate::support::ROOT).status();
        assert!(status.unwrap().success());
    };
    run("sqlite3", &[&database, &format!(".import --csv {CUSTOMERS} customers")]);
    run("duckdb", &["-c", &format!("COPY (FROM '{CUSTOMERS}') TO '{parquet}'")]);
    assert_eq!(words(&database), expected);
    // DuckDB takes `yes` and `no` for truth values.
    assert_eq!(words(&parquet).replace(": true", ": yes").replace(": false", ": no"), expected);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_place_and_cause() {
    let scratch = Scratch::new();
    let cases = [
        ("a,when,y\n1,01/02/2024,p\n2,03/04/2024,q\n1,01/02/2024,p\n", ["t.csv:2", "01/02/2024"]),
        ("a,b,y\n1,2,p\n3,q\n4,5,q\n6,7,p\n", ["t.csv:3", "cells"]),
        ("a,a,y\n1,2,p\n3,4,q\n", ["columns 1 and 2", "`a`"]),
        ("a,yy\n1,p\n2,q\n", ["`y`", "`yy`"]),
        ("a,y\n", ["t.csv", "empty"]),
        ("a,y\n1,p\n2,p\n", ["`y`", "`p`"]),
    ];
    for (text, said) in cases {
        learn(&scratch.file("t.csv", text), "y", &[]).exits(2).says(said[0]).says(said[1]);
    }
}

#[test]
fn predict_matches_columns_by_name_and_reads_them_with_the_models_types() {
    let scratch = Scratch::new();
    let model = scratch.path("model.pl");
    learn(CUSTOMERS, "churned", &["-o", &model]).exits(0);
    let mut rows = example(CUSTOMERS);
    for row in &mut rows {
        row.pop();
        row.reverse();
    }
    let predict = |path: &str| ulearn(&["predict", &model, path]);
    let turned = predict(&scratch.file("turned.csv", &to_csv(&rows, b','))).exits(0);
    assert_eq!(turned.stdout, predict(CUSTOMERS).stdout);

    let wordy = to_csv(&changed("support_calls", |_| "many".to_owned()), b',');
    predict(&scratch.file("wordy.csv", &wordy)).exits(2).says("wordy.csv:2").says("many");
    predict(&scratch.file("few.csv", "customer,plan\nC1,pro\n")).exits(2).says("no column");
}

#[test]
fn predictions_stay_text_in_a_spreadsheet_and_whole_in_parquet() {
    let scratch = Scratch::new();
    let rows = (0..40).map(|it| format!("@k{it},{},{}\n", it % 2, ["=1+1", "+cmd"][it % 2]));
    let table = scratch.file("t.csv", &format!("id,x,y\n{}", String::from_iter(rows)));
    let (model, parquet) = (scratch.path("model.pl"), scratch.path("scores.parquet"));
    learn(&table, "y", &["-o", &model]).exits(0);
    let scores = from_csv(&ulearn(&["predict", &model, &table]).exits(0).stdout);
    assert_eq!([&scores[1][..2], &scores[2][..2]], [["'@k0", "'=1+1"], ["'@k1", "'+cmd"]]);

    ulearn(&["predict", &model, &table, "-o", &parquet]).exits(0);
    let again = json(&["learn", &parquet, "--target", "prediction"]);
    assert!(again["theory"].to_string().contains("'=1+1'"), "{again}");
}
