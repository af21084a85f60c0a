//! ulearn alone, on inputs of any size.

use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use ulearn_datasets::{Chess, Molecules};

use super::{Comparison, Group, Row};
use crate::job::Prepare;
use crate::setup::Setup;
use crate::systems::ulearn;
use crate::table::Column;

pub const SCALE: Group = Group {
    name: "scale",
    systems: &["ulearn"],
    columns: &[Column::Accuracy],
    comparison: Comparison::Growth,
    rows: scale,
};

pub const LAYERED: Group = Group {
    name: "layered",
    columns: &[Column::Count("trained_on", "examples trained on"), Column::Mistakes],
    rows: layered,
    ..SCALE
};

pub const ENUMERATE: Group = Group {
    name: "enumerate",
    columns: &[Column::Count("count", "programs"), Column::Rate("count")],
    comparison: Comparison::None,
    rows: enumerate,
    ..SCALE
};

/// A name, then the flags that give the language and the length.
const LANGUAGES: [(&str, &str); 2] = [
    ("numerals", "--predicates p/1 --functions 0/0,s/1 --length 19"),
    ("lists", "--predicates p/2 --functions []/0,[|]/2 --length 15"),
];

fn scale(setup: &Setup) -> Result<Vec<Row>> {
    let row = |facts: u64| {
        let stem = setup.input("molecules").join(facts.to_string());
        let (job, generator) =
            (ulearn::learn(&stem), Molecules { facts: Some(facts), ..Molecules::default() });
        Row::single(
            format!("{facts}-facts"),
            [job.after(Rc::new(move || generator.write(&stem).map(drop)))],
        )
    };
    Ok([50_000, 500_000, 5_000_000].map(row).into())
}

/// Writes so many random king-rook-king positions.
fn chess(stem: &Path, examples: u64) -> Prepare {
    let (stem, generator) =
        (stem.to_owned(), Chess { examples: Some(examples), ..Chess::default() });
    Rc::new(move || generator.write(&stem).map(drop))
}

fn layered(setup: &Setup) -> Result<Vec<Row>> {
    let row = |examples: u64| {
        let stem = setup.input("chess").join(examples.to_string());
        let job = ulearn::learn(&stem).arg("--layered").after(chess(&stem, examples));
        Row::single(format!("{examples}-positions"), [job])
    };
    Ok([100_000, 1_000_000, 10_000_000].map(row).into())
}

fn enumerate(_: &Setup) -> Result<Vec<Row>> {
    let row = |(name, flags): (&str, &str)| {
        Row::single(name, [ulearn::command("enumerate").arg("--walk").args(flags.split(' '))])
    };
    Ok(LANGUAGES.map(row).into())
}
