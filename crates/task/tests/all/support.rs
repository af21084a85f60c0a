use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use ulearn_resolver::{Machine, Outcome};
use ulearn_syntax::{Cancel, read_term};
use ulearn_task::{Dataset, Diagnostic, Diagnostics, Loader, Task};

/// A temporary folder of task files.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn loader(&self, names: &[&str]) -> Loader {
        names.iter().fold(Loader::new(), |loader, name| loader.path(self.path(name)))
    }

    pub fn load(&self, names: &[&str]) -> Task {
        self.loader(names).load().unwrap_or_else(|errors| panic!("{errors}"))
    }

    /// The text with the folder's own path left out.
    pub fn relative(&self, text: impl ToString) -> String {
        spelled(text).replace(&format!("{}/", self.0.path().display()), "")
    }

    pub fn errors(&self, names: &[&str]) -> String {
        self.relative(self.loader(names).load().err().expect("the task should be refused"))
    }
}

pub fn task(text: &str) -> Task {
    Loader::new().text("task.pl", text).load().unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn errors(text: &str) -> String {
    Loader::new()
        .text("task.pl", text)
        .load()
        .err()
        .expect("the task should be refused")
        .to_string()
}

/// The text, with each option that it mentions in angle brackets.
fn spelled(text: impl ToString) -> String {
    ulearn_task::spell(&text.to_string(), |name, value| match value {
        Some(value) => format!("<{name} {value}>"),
        None => format!("<{name}>"),
    })
}

pub fn shown(diagnostics: &[Diagnostic]) -> String {
    spelled(Diagnostics(diagnostics.to_vec()))
}

pub fn outcome(task: &Task, goal: &str) -> Outcome {
    let goal = read_term(goal, task.background.operators()).unwrap().term;
    Machine::new(Cancel::default()).prove(&task.background, &goal, 100_000).outcome
}

pub fn proves(task: &Task, goal: &str) -> bool {
    outcome(task, goal) == Outcome::Proved
}

/// The examples as `+atom -atom ...`.
pub fn labels(examples: &dyn Dataset) -> String {
    let examples = examples.to_vec().unwrap_or_else(|errors| panic!("{errors}"));
    let shown =
        examples.iter().map(|e| format!("{}{}", if e.positive { '+' } else { '-' }, e.atom));
    shown.collect::<Vec<_>>().join(" ")
}
