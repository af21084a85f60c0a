//! The learners on public tasks, beside Aleph and Popper.

use anyhow::{Context, Result};

use super::{Comparison, Group, Row, stem_of};
use crate::aleph_files;
use crate::setup::{Setup, entries};
use crate::suite::{SuiteTask, suite};
use crate::systems::{aleph, popper, ulearn};
use crate::table::Column;

pub const LEARN: Group = Group {
    name: "learn",
    systems: &["ulearn", "Aleph"],
    columns: &[Column::Accuracy],
    comparison: Comparison::SpeedUp,
    rows: learn,
};

pub const CV: Group =
    Group { name: "cv", columns: &[Column::Accuracy, Column::BalancedAccuracy], rows: cv, ..LEARN };

pub const LADDER: Group = Group { name: "ladder", rows: ladder, ..CV };

pub const TUNE: Group = Group {
    name: "tune",
    systems: &["ulearn"],
    columns: &[
        Column::Accuracy,
        Column::BalancedAccuracy,
        Column::Count("conditions", "conditions"),
    ],
    comparison: Comparison::None,
    rows: tune,
};

pub const THREADS: Group = Group {
    name: "threads",
    systems: &["2-threads", "1-thread"],
    columns: &[],
    rows: threads,
    ..LEARN
};

pub const POPPER: Group = Group {
    name: "popper",
    systems: &["ulearn", "Popper"],
    columns: &[Column::Count("length", "literals"), Column::Mistakes],
    rows: popper_tasks,
    ..LEARN
};

const POPPER_TIMEOUT: u64 = 60;

/// The body predicates that each rung of the ladder may use. The last may use all.
const RUNGS: [(&str, Option<&[&str]>); 3] = [
    ("atoms-bonds", Some(&["atm", "bond", "gteq", "lteq", "="])),
    ("logp-lumo", Some(&["atm", "bond", "gteq", "lteq", "=", "logp", "lumo"])),
    ("rings", None),
];

/// Where a long search's task is.
#[derive(Clone, Copy)]
enum Among {
    Suite,
    Popper,
    Tables,
}

/// Searches that take long enough for threads to matter: a name for each, its task, and its flags.
const LONG_SEARCHES: [(&str, Among, &str, &str); 10] = [
    ("progol", Among::Suite, "amine", "--set clauselength=8 --set nodes=3000000"),
    ("progol", Among::Suite, "carcinogenesis", "--set clauselength=6 --set nodes=1000000"),
    ("progol", Among::Suite, "pyrimidines", "--set clauselength=7 --set nodes=2000000"),
    ("shortest", Among::Popper, "1d_flip", "--set effort=3000000"),
    ("shortest", Among::Popper, "noisy-zendo2-10", "--noisy"),
    ("shortest", Among::Popper, "synthesis-filter", "--set effort=2000000"),
    ("tune", Among::Suite, "carcinogenesis", "--tune"),
    ("tune", Among::Suite, "pyrimidines", "--tune"),
    ("scorecard", Among::Suite, "carcinogenesis", "--form scorecard --set parts=50000"),
    ("default", Among::Tables, "adult", ""),
];

fn named(setup: &Setup, name: &str) -> Result<SuiteTask> {
    let found = suite(setup)?.into_iter().find(|task| task.name == name);
    found.with_context(|| format!("the suite has no task `{name}`"))
}

fn learn(setup: &Setup) -> Result<Vec<Row>> {
    let row = |SuiteTask { name, stem, .. }| {
        Row::single(name, [ulearn::learn(&stem), aleph::learn(&stem, &stem)])
    };
    Ok(suite(setup)?.into_iter().map(row).collect())
}

fn cv_row(task: &SuiteTask, setup: &Setup) -> Row {
    let scratch = setup.input("training").join(&task.name);
    let ours = vec![ulearn::cv(&task.stem, &task.folds_folder)];
    Row::new(&task.name, [ours, aleph::cv(&task.stem, &task.folds(), &scratch)])
}

fn cv(setup: &Setup) -> Result<Vec<Row>> {
    Ok(suite(setup)?.iter().map(|task| cv_row(task, setup)).collect())
}

fn tune(setup: &Setup) -> Result<Vec<Row>> {
    let job = |task: &SuiteTask| ulearn::cv(&task.stem, &task.folds_folder).arg("--tune");
    Ok(suite(setup)?.iter().map(|task| Row::single(&task.name, [job(task)])).collect())
}

fn ladder(setup: &Setup) -> Result<Vec<Row>> {
    let whole = named(setup, "mutagenesis")?;
    let task = ulearn_task::Loader::new().path(&whole.stem).load()?;
    let rung = |(name, allowed): (&str, Option<&[&str]>)| {
        let stem = setup.input("ladder").join(name);
        aleph_files::write_task(&task, &stem, |body| allowed.is_none_or(|it| it.contains(&body)))?;
        Ok(cv_row(&SuiteTask { name: name.to_owned(), stem, ..whole.clone() }, setup))
    };
    RUNGS.into_iter().map(rung).collect()
}

fn threads(setup: &Setup) -> Result<Vec<Row>> {
    let row = |(search, among, name, flags): (&str, Among, &str, &str)| {
        let task = match among {
            Among::Suite => named(setup, name)?.stem,
            Among::Popper => setup.popper_tasks()?.join(name),
            Among::Tables => setup.tables()?.join(name),
        };
        let job = ulearn::learn(&task).args(flags.split_whitespace());
        let jobs = ["2", "1"].map(|count| job.clone().args(["--threads", count]));
        Ok(Row::single(format!("{search}-{name}"), jobs))
    };
    LONG_SEARCHES.into_iter().map(row).collect()
}

fn popper_tasks(setup: &Setup) -> Result<Vec<Row>> {
    let folders = entries(&setup.popper_tasks()?)?;
    let tasks = folders.iter().filter(|folder| folder.join("bias.pl").is_file());
    let rows = tasks.map(|folder| {
        let name = stem_of(folder);
        let noisy = name.starts_with("noisy-").then_some("--noisy");
        let jobs = [ulearn::learn(folder), popper::learn(folder)];
        Row::single(name, jobs.map(|job| job.timeout(POPPER_TIMEOUT).args(noisy)))
    });
    Ok(rows.collect())
}
