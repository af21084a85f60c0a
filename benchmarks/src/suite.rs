//! The suite: tasks in Aleph's form, each with its folds.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ulearn_datasets::{Chess, Dataset, Manifest};
use ulearn_learner::folds::{Folds, Groups, read_folds};
use ulearn_task::{Dataset as _, Loader, Task};

use crate::aleph_files::{write_examples, write_task};
use crate::groups::stem_of;
use crate::setup::{Setup, entries};

/// The manifest's tasks that belong to the suite.
const PUBLISHED: [&str; 5] = ["mutagenesis", "carcinogenesis", "amine", "mesh", "pyrimidines"];
/// The size of the king-rook-king task.
const POSITIONS: u64 = 10_000;
/// For a task that was published with no folds.
const RANDOM_FOLDS: u32 = 10;

#[derive(Clone)]
pub struct SuiteTask {
    pub name: String,
    pub stem: PathBuf,
    pub folds_folder: PathBuf,
}

impl SuiteTask {
    fn at(folder: &Path) -> SuiteTask {
        let name = stem_of(folder);
        SuiteTask { stem: folder.join(&name), folds_folder: folder.join("folds"), name }
    }

    /// The stem of each fold, in order of number.
    pub fn folds(&self) -> Vec<PathBuf> {
        let files = entries(&self.folds_folder).unwrap_or_default();
        let positives = files.iter().filter(|file| file.extension().is_some_and(|it| it == "f"));
        let mut stems: Vec<PathBuf> = positives.map(|file| file.with_extension("")).collect();
        stems.sort_by_key(|stem| stem.as_os_str().len());
        stems
    }
}

/// The tasks in `--suite`, or else those made from the public data sets.
pub fn suite(setup: &Setup) -> Result<Vec<SuiteTask>> {
    let folder = setup.suite.clone().map_or_else(|| make(setup), Ok)?;
    let mut tasks: Vec<_> = entries(&folder)?.iter().map(|folder| SuiteTask::at(folder)).collect();
    tasks.retain(|task| task.stem.with_added_extension("b").is_file());
    ensure!(!tasks.is_empty(), "{} holds no NAME/NAME.b", folder.display());
    Ok(tasks)
}

fn make(setup: &Setup) -> Result<PathBuf> {
    let folder = setup.input("suite");
    for dataset in &Manifest::ours().datasets {
        let advice = "run `cargo run -p ulearn-datasets -- fetch`, or give --suite";
        let is_whole = dataset.faulty_files(&setup.datasets).is_empty();
        ensure!(is_whole, "the data set `{}` has not been fetched; {advice}", dataset.name);
        for task in dataset.tasks.iter().filter(|task| PUBLISHED.contains(&&*task.name)) {
            convert(dataset, task, &setup.datasets, &SuiteTask::at(&folder.join(&task.name)))?;
        }
    }
    let (krk, drawn) = (SuiteTask::at(&folder.join("krk")), setup.input("chess/drawn"));
    Chess { examples: Some(POSITIONS), ..Chess::default() }.write(&drawn)?;
    write_with_folds(&Loader::new().path(drawn).load()?, None, &krk)?;
    Ok(folder)
}

fn convert(
    dataset: &Dataset,
    entry: &ulearn_datasets::Task,
    from: &Path,
    to: &SuiteTask,
) -> Result<()> {
    let loader = dataset.paths(entry, from).iter().fold(Loader::new(), Loader::path);
    let task =
        entry.settings().fold(loader, |loader, (key, value)| loader.set(key, value)).load()?;
    write_with_folds(&task, entry.examples.as_ref().map(|it| from.join(&dataset.name).join(it)), to)
}

fn write_with_folds(task: &Task, given: Option<PathBuf>, to: &SuiteTask) -> Result<()> {
    write_task(task, &to.stem, |_| true)?;
    let examples = task.examples.to_vec()?;
    let groups = Groups::new(&examples, &task.bias);
    let (folds, examples) = match (given, task.examples.fold_labels()?) {
        (Some(folder), _) => {
            read_folds(task, &folder).map(|(examples, folds)| (folds, examples))?
        }
        (None, Some(labels)) => (Folds::given(labels, &groups)?, examples),
        (None, None) => (Folds::stratified(&examples, &groups, RANDOM_FOLDS, 0)?, examples),
    };
    for &number in folds.numbers() {
        let held_out: Vec<_> =
            folds.held_out(number).iter().map(|&at| examples[at].clone()).collect();
        write_examples(&held_out, &to.folds_folder.join(format!("{}{number}", to.name)))?;
    }
    Ok(())
}
