//! Learning from one table, and from several.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ulearn_datasets::Shop;

use super::{Comparison, Group, Row, stem_of};
use crate::job::Job;
use crate::results;
use crate::setup::{Setup, entries};
use crate::systems::ulearn;
use crate::table::Column;

pub const TABLES: Group = Group {
    name: "tables",
    systems: &["default", "boosted"],
    columns: &[Column::Score, Column::Count("conditions", "conditions")],
    comparison: Comparison::None,
    rows: |setup| sets(setup, true),
};

pub const ROWS: Group = Group {
    name: "rows",
    columns: &[Column::Score],
    comparison: Comparison::Growth,
    rows,
    ..TABLES
};

pub const DATABASES: Group =
    Group { name: "databases", rows: |setup| sets(setup, false), ..TABLES };

pub const ORDERS: Group = Group { name: "orders", systems: &["default"], rows: orders, ..ROWS };

fn both_forms(job: Job) -> [Job; 2] {
    [job.clone(), job.args(["--form", "boosted"])]
}

/// The sets of one table, or else those of several, which run on one thread.
fn sets(setup: &Setup, are_single: bool) -> Result<Vec<Row>> {
    let folder = setup.tables()?;
    let row = |folds: &PathBuf| {
        let name = stem_of(folds);
        let set = folder.join(&name);
        let is_single =
            set.join(&name).with_extension("csv").exists() && entries(&set).ok()?.len() == 2;
        let job = ulearn::cv(&set, folds).args(["--threads", "1"].iter().filter(|_| !is_single));
        (is_single == are_single).then(|| Row::single(name, both_forms(job)))
    };
    Ok(entries(&folder.join("folds"))?.iter().filter_map(row).collect())
}

fn rows(setup: &Setup) -> Result<Vec<Row>> {
    let row = |rows: usize| {
        let path = setup.input("tables").join(format!("{rows}.csv"));
        let job = ulearn::learn(&path).args(["--target", "y"]);
        Row::single(
            format!("{rows}-rows"),
            both_forms(job.after(Rc::new(move || generate(&path, rows)))),
        )
    };
    Ok([100_000, 1_000_000].map(row).into())
}

fn orders(setup: &Setup) -> Result<Vec<Row>> {
    let row = |customers: u64| {
        let folder = setup.input("shops").join(customers.to_string());
        let job = ulearn::learn(&folder);
        let write = move || Shop { customers, ..Shop::default() }.write(&folder).map(drop);
        Row::single(format!("{}-orders", 10 * customers), [job.after(Rc::new(write))])
    };
    Ok([100_000, 1_000_000].map(row).into())
}

/// Twelve columns of numbers and eight of categories. Three rules give the class, but for a tenth of the rows.
fn generate(path: &Path, rows: usize) -> Result<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let names = (0..12).map(|it| format!("n{it},")).chain((0..8).map(|it| format!("c{it},")));
    let mut text = String::from_iter(names) + "y\n";
    for _ in 0..rows {
        let numbers: [f64; 12] = std::array::from_fn(|_| random.random_range(0.0..1000.0));
        let categories: [usize; 8] = std::array::from_fn(|it| random.random_range(0..3 + 4 * it));
        let class = numbers[0] > 600.0 && categories[0] == 1
            || numbers[1] < 200.0 && numbers[2] > 300.0
            || categories[1] == 2 && numbers[3] < 500.0;
        numbers.iter().try_for_each(|number| write!(text, "{number:.2},"))?;
        categories.iter().try_for_each(|category| write!(text, "kind{category},"))?;
        text += if class != random.random_bool(0.1) { "yes\n" } else { "no\n" };
    }
    results::write(path, text)
}
