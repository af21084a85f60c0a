//! What `manifest.toml` says about each public data set.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use indexmap::IndexMap;
use serde::Deserialize;

/// The list of data sets.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// In the manifest's order.
    #[serde(rename = "dataset")]
    pub datasets: Vec<Dataset>,
}

/// One published folder of files.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dataset {
    /// The name of its folder, here and in a mirror.
    pub name: String,
    /// `owner/name` on GitHub.
    pub repository: String,
    /// The commit that the checksums belong to.
    pub commit: String,
    /// The folder within the repository.
    pub path: String,
    /// Whose data they are, and on what terms.
    pub credit: String,
    /// Each file's SHA-256.
    pub files: IndexMap<String, String>,
    /// The learning tasks that we make of it.
    #[serde(rename = "task")]
    pub tasks: Vec<Task>,
}

/// Some of a data set's files, with our settings.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// Its name in tables.
    pub name: String,
    files: Vec<String>,
    /// A folder with a file of examples for each fold, unless `files` hold the examples.
    pub examples: Option<String>,
    settings: IndexMap<String, toml::Value>,
}

impl Manifest {
    /// The project's own manifest.
    pub fn ours() -> Manifest {
        toml::from_str(include_str!("../manifest.toml")).expect("the manifest is well formed")
    }

    /// The data sets with these names, or all of them if there are no names.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Dataset>> {
        if names.is_empty() {
            return Ok(self.datasets.iter().collect());
        }
        let find = |name: &String| {
            self.datasets.iter().find(|dataset| dataset.name == *name).ok_or_else(|| {
                let known: Vec<_> = self.datasets.iter().map(|it| it.name.as_str()).collect();
                anyhow!("there is no data set `{name}`; there are {}", known.join(", "))
            })
        };
        names.iter().map(find).collect()
    }
}

impl Dataset {
    /// The files that make up one of its tasks, if the data sets are in `folder`.
    pub fn paths(&self, task: &Task, folder: &Path) -> Vec<PathBuf> {
        let holds_examples = |file: &&String| {
            task.examples.as_ref().is_some_and(|it| Path::new(file).starts_with(it))
        };
        let files = task.files.iter().chain(self.files.keys().filter(holds_examples));
        files.map(|file| folder.join(&self.name).join(file)).collect()
    }
}

impl Task {
    /// Each setting's name and value.
    pub fn settings(&self) -> impl Iterator<Item = (&str, String)> {
        self.settings.iter().map(|(name, value)| {
            let text = match value {
                toml::Value::Integer(integer) => integer.to_string(),
                toml::Value::Float(float) => float.to_string(),
                other => other.as_str().expect("a setting is a number or a name").to_owned(),
            };
            (name.as_str(), text)
        })
    }
}
