//! A task that has been read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use indexmap::IndexSet;
use ulearn_resolver::Program;
use ulearn_syntax::{Atom, Cancel, Operators, Predicate, Read, read_term};

use crate::check::Landmarks;
use crate::dialect::Syntax;
use crate::load::{Names, Reading, USER};
use crate::{
    Bias, Diagnostic, Diagnostics, Example, ExampleFiles, ExampleSource, Location, Settings,
};

/// Background, examples, bias and settings, whatever dialect they were written in.
pub struct Task {
    /// The background.
    pub program: Program,
    /// The operators in force at the end of its files, for reading goals.
    pub operators: Operators,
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
    pub(crate) names: Names,
    /// Whether the variables in its examples are plainly not constants that begin with a capital.
    pub(crate) variables_are_meant: bool,
    pub(crate) landmarks: Landmarks,
}

impl Task {
    /// The task's files, included ones too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The predicates of the examples that are held in memory.
    pub fn example_predicates(&self) -> IndexSet<Predicate> {
        let test = self.test_examples.iter().flat_map(|examples| examples.held());
        self.examples.held().chain(test).filter_map(|example| example.atom.predicate()).collect()
    }

    /// Reads one term with the task's operators. In an error, `name` stands for a file's name.
    pub fn read_term(&self, name: &str, text: &str) -> Result<Read, Diagnostic> {
        let read = read_term(text, &self.operators).map_err(|error| {
            let position = error.span.position(text);
            let (line, column) = (position.line, position.column);
            let (excerpt, marked) = (position.source_line.into(), column - 1..column);
            let place = Location { file: name.into(), line, column, excerpt, marked };
            Diagnostic::error(error.message).at(place)
        })?;
        Ok(Read { term: self.names.rename(&Atom::new(USER), &read.term).term, ..read })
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
