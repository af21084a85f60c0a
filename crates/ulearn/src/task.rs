//! A task, and the way to build one.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ulearn_task::{self as task, Loader, SettingValue, Settings};

use crate::control::Limits;
use crate::{
    Cancel, Diagnostic, Error, Learned, Learning, Prediction, Predictor, Result, Score, Theory,
};

/// What stands for the file's name in an error about a theory's text.
pub(crate) const THEORY_NAME: &str = "<theory>";

/// Background knowledge, examples, bias and settings.
///
/// A task never changes. Its clones share its memory, and any number of threads may learn or
/// predict from it at once. Example files of over 8 MB are read again at each pass, so they must
/// stay where and as they are.
#[derive(Clone)]
pub struct Task(Arc<Loaded>);

struct Loaded {
    task: task::Task,
    warnings: Vec<Diagnostic>,
    /// Absolute, so that they are still known if the working directory changes.
    inputs: Arc<[PathBuf]>,
}

impl Task {
    /// A builder, for a task of several parts or with settings.
    pub fn builder() -> TaskBuilder {
        TaskBuilder::default()
    }

    /// Reads the task at one [path](TaskBuilder::path).
    pub fn load(path: impl AsRef<Path>) -> Result<Task> {
        Task::builder().path(path).build()
    }

    /// Reads the task in one [text](TaskBuilder::text).
    pub fn parse(text: &str) -> Result<Task> {
        Task::builder().text(text).build()
    }

    /// The likely mistakes that were found, such as a misspelt predicate in a mode.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// A setting's value, unless it is unset or unknown.
    pub fn setting(&self, name: &str) -> Option<String> {
        setting(&self.inner().settings, name)
    }

    /// Learns with the learner that suits the task, as `ulearn learn` does with no flags.
    pub fn learn(&self) -> Result<Learned> {
        self.learning().run()
    }

    /// Starts a run of learning that has options.
    pub fn learning(&self) -> Learning<'_> {
        Learning::new(self)
    }

    /// Labels one atom, and fills in its variables.
    pub fn predict(&self, theory: &Theory, atom: impl Display) -> Result<Prediction> {
        self.predictor(theory).predict(atom)
    }

    /// Scores a theory on the task's examples. It is an error if there are none.
    pub fn test(&self, theory: &Theory) -> Result<Score> {
        self.predictor(theory).test()
    }

    /// Prepares to run a theory on many atoms, on other examples, or with options.
    pub fn predictor<'a>(&'a self, theory: &'a Theory) -> Predictor<'a> {
        Predictor::new(self, theory)
    }

    /// Reads a file that [`Theory::save`] or `ulearn learn` wrote, which records its own bound.
    /// Any other file of clauses will do too, and takes the task's operators and bound.
    pub fn load_theory(&self, path: impl AsRef<Path>) -> Result<Theory> {
        let path = path.as_ref();
        Limits::default().run(|_| self.theory(task::ClauseFile::open(path)))
    }

    /// Reads a theory from text, as [`Task::load_theory`] does from a file.
    pub fn parse_theory(&self, text: &str) -> Result<Theory> {
        Limits::default().run(|_| self.theory(task::ClauseFile::text(THEORY_NAME, text)))
    }

    /// A theory that has been read, if it can be run.
    pub(crate) fn theory(
        &self,
        file: Result<task::ClauseFile, task::Diagnostic>,
    ) -> Result<Theory> {
        let theory = ulearn_model::Theory::read(&file.map_err(Error::input)?, self.inner())
            .map_err(Error::input)?;
        self.inner().program.with_theory(&theory.clauses).map_err(Error::learning)?;
        Ok(Theory::new(theory, self))
    }

    pub(crate) fn inner(&self) -> &task::Task {
        &self.0.task
    }

    pub(crate) fn inputs(&self) -> Arc<[PathBuf]> {
        self.0.inputs.clone()
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("files", &self.inner().files()).finish_non_exhaustive()
    }
}

pub(crate) fn setting(settings: &Settings, name: &str) -> Option<String> {
    match settings.iter().find(|(known, _)| *known == name)?.1 {
        SettingValue::Unset => None,
        value => Some(value.to_string()),
    }
}

/// Gathers the parts of a [`Task`], which are read in the order given. Any dialect that the
/// command line reads will do: ulearn's, Aleph's, Progol's or Popper's.
#[derive(Clone, Default)]
#[must_use = "nothing is read until `build` is called"]
pub struct TaskBuilder {
    loader: Loader,
    limits: Limits,
    texts: usize,
}

impl TaskBuilder {
    /// Adds a Prolog file, a folder that holds a task, or an Aleph stem: `x` for `x.b`, `x.f` and
    /// `x.n`.
    pub fn path(self, path: impl AsRef<Path>) -> Self {
        TaskBuilder { loader: self.loader.path(path), ..self }
    }

    /// Adds Prolog text: background, declarations, and examples as `pos(Atom).` and `neg(Atom).`
    /// In an error, the file `<text 2>` is the second text.
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.texts += 1;
        let name = format!("<text {}>", self.texts);
        self.named_text(name, text)
    }

    /// Adds text that is read as a file of this name would be, and has that name in errors. So
    /// `x.f` holds plain positive atoms, and `bias.pl` Popper's declarations.
    pub fn named_text(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        TaskBuilder { loader: self.loader.text(name, text), ..self }
    }

    /// Adds positive examples: atoms as Prolog text, with no full stop. In an error, the line is
    /// the atom's number in the file `<positives>.f`.
    pub fn positives(self, atoms: impl IntoIterator<Item: Display>) -> Self {
        self.named_text("<positives>.f", facts(atoms))
    }

    /// Adds negative examples, as [`TaskBuilder::positives`] adds positive ones.
    pub fn negatives(self, atoms: impl IntoIterator<Item: Display>) -> Self {
        self.named_text("<negatives>.n", facts(atoms))
    }

    /// Takes positives from this file of atoms, as `--pos` does. Once such a file is given, of
    /// either label, such files hold the only examples.
    pub fn positives_file(self, path: impl AsRef<Path>) -> Self {
        TaskBuilder { loader: self.loader.pos(path), ..self }
    }

    /// Takes negatives from this file of atoms, as [`TaskBuilder::positives_file`] takes positives.
    pub fn negatives_file(self, path: impl AsRef<Path>) -> Self {
        TaskBuilder { loader: self.loader.neg(path), ..self }
    }

    /// Gives a setting, such as `noise`, `seed` or `bound`, whatever the files say.
    pub fn set(self, name: &str, value: impl Display) -> Self {
        TaskBuilder { loader: self.loader.set(name, value.to_string()), ..self }
    }

    /// Names the files' encoding, such as `latin1`. The default is UTF-8.
    pub fn encoding(self, name: &str) -> Self {
        TaskBuilder { loader: self.loader.encoding(name), ..self }
    }

    /// Reads with this many threads, up to 1024. The default, 0, is one for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.limits.threads = count;
        self
    }

    /// Makes [`build`](Self::build) fail if it takes longer than this. It has no hold on the task.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = Some(timeout);
        self
    }

    /// Makes [`build`](Self::build) fail once `cancel` is thrown. It has no hold on the task.
    pub fn cancel_on(mut self, cancel: &Cancel) -> Self {
        self.limits.cancel = cancel.clone();
        self
    }

    /// Reads everything, runs its directives, and looks for likely mistakes.
    ///
    /// # Errors
    ///
    /// If any part cannot be read or a setting is wrong, there is no task, and the error lists each
    /// mistake.
    pub fn build(self) -> Result<Task> {
        self.limits.run(|cancel| {
            let task = self.loader.cancel(cancel.clone()).load().map_err(Error::input)?;
            let warnings = Diagnostic::all(task.warnings.iter().cloned().chain(task.check()));
            let inputs = task.files().iter().flat_map(std::path::absolute).collect();
            Ok(Task(Arc::new(Loaded { task, warnings, inputs })))
        })
    }
}

impl fmt::Debug for TaskBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskBuilder").finish_non_exhaustive()
    }
}

fn facts(atoms: impl IntoIterator<Item: Display>) -> String {
    atoms.into_iter().map(|atom| format!("{atom}.\n")).collect()
}
