//! The resolver and the loader, beside SWI-Prolog.

use std::path::Path;
use std::rc::Rc;

use anyhow::Result;

use super::{Comparison, Group, Row, stem_of};
use crate::job::{Job, Prepare};
use crate::results::write;
use crate::setup::{Setup, entries, workspace};
use crate::systems::{swipl, ulearn};
use crate::table::Column;

pub const RESOLVER: Group = Group {
    name: "resolver",
    systems: &["ulearn", "SWI-Prolog"],
    columns: &[Column::Count("steps", "steps")],
    comparison: Comparison::SpeedUp,
    rows: programs,
};

pub const LOAD: Group = Group { name: "load", columns: &[], rows: facts, ..RESOLVER };

const FACTS: u64 = 1_000_000;

fn both(program: &Path, goal: &str) -> [Job; 2] {
    [ulearn::prove(program, goal), swipl::prove(program, goal)]
}

fn programs(_: &Setup) -> Result<Vec<Row>> {
    let programs = entries(&workspace().join("benchmarks/programs"))?;
    Ok(programs.iter().map(|path| Row::single(stem_of(path), both(path, "bench"))).collect())
}

/// Three-place facts over 100,000 names. The goal is the last of them.
fn facts(setup: &Setup) -> Result<Vec<Row>> {
    let fact = |i: u64| format!("link(n{}, n{}, {})", i / 10, i * 7919 % (FACTS / 10), i % 1000);
    let file = setup.input("facts.pl");
    let jobs = both(&file, &fact(FACTS - 1));
    let generate: Prepare =
        Rc::new(move || write(&file, (0..FACTS).map(|i| fact(i) + ".\n").collect::<String>()));
    Ok(vec![Row::single("million-facts", jobs.map(|job| job.after(generate.clone())))])
}
