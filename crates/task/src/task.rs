//! A task that has been read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use indexmap::IndexSet;
use ulearn_syntax::{Cancel, Predicate};

use crate::check::Landmarks;
use crate::dialect::Syntax;
use crate::load::Reading;
use crate::{Background, Bias, Dataset, Diagnostic, Diagnostics, Example, ExampleFiles, Settings};

/// Background, examples, bias and settings, whatever dialect they were written in.
pub struct Task {
    /// What is known already.
    pub background: Background,
    /// The form that a theory may take.
    pub bias: Bias,
    /// The files' settings, with the overrides applied.
    pub settings: Settings,
    /// The training examples.
    pub examples: ExampleFiles,
    /// The examples that `test_pos` and `test_neg` name.
    pub test_examples: Option<ExampleFiles>,
    /// What was noticed while reading. [`Task::check`] finds more.
    pub warnings: Vec<Diagnostic>,
    /// What its directives wrote, up to a megabyte.
    pub output: String,

    pub(crate) files: Vec<PathBuf>,
    pub(crate) syntax: Arc<Syntax>,
    pub(crate) encoding: &'static Encoding,
    pub(crate) cancel: Cancel,
    /// The predicates that fail, rather than raise an error, if they have no clauses.
    pub named: IndexSet<Predicate>,
    /// Whether the variables in its examples are plainly not constants that begin with a capital.
    pub(crate) variables_are_meant: bool,
    pub(crate) landmarks: Landmarks,
}

impl Task {
    /// The task's files: included ones too, and those of its folder that were left out.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The predicates of the examples that are held in memory.
    pub fn example_predicates(&self) -> IndexSet<Predicate> {
        let test = self.test_examples.iter().flat_map(|examples| examples.held());
        self.examples.held().chain(test).filter_map(|example| example.atom.predicate()).collect()
    }

    /// Opens further files of examples, such as one fold's, in any dialect. A plain atom is
    /// negative in a `.n` file or `neg.pl`, and positive elsewhere.
    pub fn example_files(&self, paths: &[impl AsRef<Path>]) -> Result<ExampleFiles, Diagnostics> {
        let paths = paths.iter().map(|path| path.as_ref().to_owned());
        Reading::new(self.encoding, self.cancel.clone()).examples_in(self.syntax.clone(), paths)
    }

    /// All the examples of [`Task::example_files`].
    pub fn read_examples(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Example>, Diagnostics> {
        self.example_files(paths)?.to_vec()
    }
}
