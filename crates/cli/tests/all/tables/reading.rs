//! Files as people save them give the model of the clean file, or a message with the cause.

use std::process::Command;

use super::{CUSTOMERS, Rows, example, from_csv, learn, to_csv};
use crate::support::{Run, Scratch, json, ulearn};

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
        ("d,y\n2024-01-03,p\n25/03/2024,q\n2024-02-03,p\n26/03/2024,q\n", ["t.csv:2", "swapped"]),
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

    let gap = scratch.file("gap.csv", "months,plan,support_calls\n1,pro,5\n,,\n2,pro,0\n");
    predict(&gap).exits(0).says("1 empty row, from line 3");

    let wordy = to_csv(&changed("support_calls", |_| "many".to_owned()), b',');
    predict(&scratch.file("wordy.csv", &wordy)).exits(2).says("wordy.csv:2").says("many");
    predict(&scratch.file("few.csv", "customer,plan\nC1,pro\n")).exits(2).says("no column");
}

/// A table of 60 rows, each made from its number.
fn small(header: &str, row: impl Fn(usize) -> String) -> String {
    (0..60).fold(format!("{header}\n"), |text, number| text + &row(number) + "\n")
}

/// Tests the model of one table on another.
fn carried_over(train: &str, test: &str) -> Run {
    let scratch = Scratch::new();
    let model = scratch.path("model.pl");
    learn(&scratch.file("train.csv", train), "y", &["-o", &model]).exits(0);
    ulearn(&["test", &model, &scratch.file("test.csv", test), "--json"])
}

#[test]
fn classes_and_truth_values_match_however_they_are_spelt() {
    let table =
        |x: [&str; 2], y: [&str; 2]| small("x,y", |it| format!("{},{}", x[it % 2], y[it % 2]));
    let train = table(["false", "true"], ["0.00", "1.00"]);
    for test in [&train, &table(["0", "1"], ["0", "1"]), &table(["No", "Yes"], ["no", "yes"])] {
        assert_eq!(carried_over(&train, test).exits(0).json()["accuracy"], 1.0, "{test}");
    }
}

#[test]
fn a_decimal_mark_that_differs_from_the_models_is_not_guessed() {
    let train = small("v;y", |it| format!("{}.100,5;{}", it % 4 + 1, ["a", "b"][it % 4 / 2]));
    carried_over(&train, "v,y\n3.500,b\n1.200,a\n").exits(2).says("ambiguous");
}

#[test]
#[ignore = "needs SQLite"]
fn a_true_number_has_no_decimal_mark() {
    let scratch = Scratch::new();
    let database = scratch.path("t.db");
    let fill = "CREATE TABLE t AS SELECT value % 8 + 1.125 AS w, (value % 7) || ',37' AS v,
        value % 8 < 4 AS y FROM generate_series(1, 60)";
    assert!(Command::new("sqlite3").args([&database, fill]).status().unwrap().success());
    learn(&database, "y", &["-o", &scratch.path("model.pl")]).exits(0).says(" 5: ");
}

#[test]
fn a_row_of_sums_is_passed_over_whatever_its_label() {
    let table =
        small("name,x,y", |it| format!("n{},{},{}", it % 3, it % 2, it % 2 * 3)) + ",30,90\n";
    learn(&Scratch::new().file("t.csv", &table), "y", &[]).exits(0).says("line 62").says("totals");
}

#[test]
fn codes_that_have_lost_their_zeros_are_pointed_out() {
    let table = |codes: [&str; 2]| small("zip,y", |it| format!("{},{}", codes[it % 2], it % 2));
    carried_over(&table(["0501", "0777"]), &table(["501", "777"])).exits(0).says("zeros");
}

#[test]
fn a_stated_number_is_learned_from_even_if_it_is_the_key() {
    let scratch = Scratch::new();
    let table = scratch.file("t.csv", &small("price,y", |it| format!("{it},{}", it < 30)));
    let schema = ulearn(&["schema", &table, "--target", "y"]).exits(0).stdout;
    let schema = scratch.file("s.toml", &schema.replace("\"text\"", "\"number\""));
    assert_eq!(json(&["learn", &table, "--schema", &schema])["train"]["accuracy"], 1.0);
}

#[test]
fn row_numbers_are_not_learned_from() {
    let scratch = Scratch::new();
    for (name, step, modulus) in [("", 37, 101), ("Unnamed: 0", 37, 101), ("ticket", 998, 1000)] {
        let row = |it: usize| {
            let number = (it + 1) * step % modulus;
            format!("{number},{},{}", it % 3, number > [50, 940][modulus / 1000])
        };
        let run = learn(&scratch.file("t.csv", &small(&format!("{name},x,y"), row)), "y", &[]);
        run.exits(0).says("is the key");
    }
}

#[test]
fn a_workbook_gives_the_model_of_its_values() {
    // It has a title, dates as dates, and `plan` merged downwards wherever it repeats.
    assert_eq!(words("crates/cli/tests/all/tables/customers.xlsx"), words(CUSTOMERS));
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
