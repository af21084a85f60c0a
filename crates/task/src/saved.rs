//! Files that ulearn has written: the marks by which they are known, and reading their clauses.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use ulearn_syntax::{Clause, Operators, Read, Reader};

use crate::diagnostic::Errors;
use crate::dialect::Syntax;
use crate::page::Page;
use crate::source::Source;
use crate::window::{Visitor, Window};
use crate::{Diagnostic, Diagnostics, Task};

/// What starts the first line of a theory.
pub const THEORY_MARK: &str = "% ulearn theory:";
/// What starts that of a background and a theory together.
pub const EXPORT_MARK: &str = "% ulearn export:";
const PREDICTIONS_MARK: &str = "% ulearn predictions";

/// The text before a file's first clause, where its heading is, whatever was put above that.
fn preamble(source: &Source) -> Result<String, Diagnostic> {
    const FRAMING: &[&str] = &[
        "encoding",
        "style_check",
        "module",
        "use_module",
        "dynamic",
        "discontiguous",
        "table",
        "op",
    ];
    let is_framing = |read: &Read| match read.term.parts() {
        Some((":-", [goal])) => goal.name().is_some_and(|name| FRAMING.contains(&name.as_str())),
        _ => false,
    };
    let mut count = 1 << 16;
    loop {
        let text = source.start(count)?;
        let mut reader = Reader::new(&text);
        let items = std::iter::from_fn(|| reader.next(Operators::standard()));
        let mut clauses = items.filter(|item| !item.as_ref().is_ok_and(is_framing));
        let is_whole = count as u64 >= source.length();
        let end = match clauses.next() {
            Some(Ok(read)) => read.span.start,
            // An error at a comment's opening means only that its end has not been decoded.
            Some(Err(error)) if is_whole || !text[error.span.start..].starts_with("/*") => {
                error.span.start
            }
            None if is_whole => text.len(),
            _ => {
                count *= 8;
                continue;
            }
        };
        return Ok(text[..end].to_owned());
    }
}

/// What follows `mark` on each line that has it.
fn marked<'a>(text: &'a str, mark: &'static str) -> impl Iterator<Item = &'a str> {
    text.split(['\r', '\n']).filter_map(move |line| line.trim_start().strip_prefix(mark))
}

/// Whether a file is a theory, an export or predictions, and so no part of a task.
pub(crate) fn is_our_output(source: &Source) -> Result<bool, Diagnostic> {
    let preamble = preamble(source)?;
    let is_marked = |mark: &&'static str| marked(&preamble, mark).next().is_some();
    Ok([THEORY_MARK, EXPORT_MARK].iter().any(is_marked) || are_predictions(source)?)
}

/// Whether a file is the output of `predict`.
pub(crate) fn are_predictions(source: &Source) -> Result<bool, Diagnostic> {
    // Predictions from a release that wrote no heading show by the comment after each positive.
    let is_predicted = |line: &str| {
        let by = line.strip_prefix("pos(").and_then(|rest| rest.rsplit_once(").  % "));
        let is_clause =
            |by: &str| by.strip_prefix("clause ").is_some_and(|it| it.parse::<u32>().is_ok());
        by.is_some_and(|(_, by)| by == "background" || is_clause(by))
    };
    Ok(marked(&preamble(source)?, PREDICTIONS_MARK).next().is_some()
        || source
            .opening()?
            .lines()
            .find(|it| !it.is_empty() && !it.starts_with('%') && !it.starts_with("neg("))
            .is_some_and(is_predicted))
}

struct TheoryReading {
    syntax: Arc<Syntax>,
    clauses: Vec<Clause>,
    errors: Errors,
}

impl TheoryReading {
    fn take(&mut self, read: &Read) -> Result<(), Diagnostic> {
        if let Some((":-" | "?-", [goal])) = read.term.parts() {
            return match goal.parts() {
                Some(("encoding" | "discontiguous" | "dynamic" | "style_check", [_])) => Ok(()),
                Some(("op", args @ [_, _, _])) => Arc::make_mut(&mut self.syntax).define(args),
                _ => Err(Diagnostic::error("a theory holds clauses, not this directive")
                    .help("the theory's file comes first, then the task's".to_owned())),
            };
        }
        let clause = Clause::from_term(&read.term).filter(|c| c.head.name() != Some(&"-->".into()));
        self.clauses.push(clause.ok_or_else(|| Diagnostic::error("this is not a clause"))?);
        Ok(())
    }
}

impl Visitor for TheoryReading {
    fn syntax(&self) -> &Arc<Syntax> {
        &self.syntax
    }

    fn clause(&mut self, read: Read, page: &mut Page) -> ControlFlow<()> {
        match self.take(&read) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => self.errors.push(error.at(page.locate(read.span))),
        }
    }

    fn error(&mut self, error: Diagnostic) -> ControlFlow<()> {
        self.errors.push(error)
    }
}

/// A file of plain clauses, such as a theory.
pub struct ClauseFile {
    source: Source,
    preamble: String,
}

impl ClauseFile {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<ClauseFile, Diagnostic> {
        ClauseFile::new(Source::file(path, encoding_rs::UTF_8)?)
    }

    /// Takes text in place of a file of this name.
    pub fn text(name: &str, text: &str) -> Result<ClauseFile, Diagnostic> {
        ClauseFile::new(Source::text(name, text))
    }

    fn new(source: Source) -> Result<ClauseFile, Diagnostic> {
        Ok(ClauseFile { preamble: preamble(&source)?, source })
    }

    /// Its name in messages.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// What follows `mark` on each line that has it, above the first clause.
    pub fn marked(&self, mark: &'static str) -> impl Iterator<Item = &str> {
        marked(&self.preamble, mark)
    }

    /// Its clauses, read with the operators of a task, or else with the standard ones.
    pub fn clauses(&self, task: Option<&Task>) -> Result<Vec<Clause>, Diagnostics> {
        let syntax = task.map(|task| task.syntax.clone()).unwrap_or_default();
        let mut reading = TheoryReading { syntax, clauses: Vec::new(), errors: Errors::default() };
        Window::open(&self.source)?.visit(&mut reading)?;
        reading.errors.take()?;
        Ok(reading.clauses)
    }
}
