//! Errors and warnings about a user's files, and how they are shown.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Nothing is wrong with the task, but part of it has no effect here.
    Note,
    /// A likely mistake. Work goes on.
    Warning,
    /// The input cannot be used.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

/// A place in a file, with enough of its line to show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's name, as the user gave it.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
    /// The line's text, cut short if it is long.
    pub excerpt: String,
    /// The characters of the excerpt that are meant.
    pub marked: std::ops::Range<usize>,
}

impl Location {
    /// Where a span starts in a text that is known by the name `file`.
    pub fn in_text(file: &str, text: &str, span: ulearn_syntax::Span) -> Location {
        let ulearn_syntax::Position { line, column, source_line, .. } = span.position(text);
        let (excerpt, marked) = (source_line.into(), column - 1..column);
        Location { file: file.into(), line, column, excerpt, marked }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub place: Option<Box<Location>>,
    /// What to do about it.
    pub help: Option<String>,
}

/// How many bytes are kept at each end of a message that quotes a huge term.
const KEPT_BYTES: usize = 1000;

fn abridged(mut message: String) -> String {
    if message.len() > 4 * KEPT_BYTES {
        let end = message.floor_char_boundary(message.len() - KEPT_BYTES);
        message.replace_range(message.floor_char_boundary(KEPT_BYTES)..end, " ... ");
    }
    message
}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Self {
        Diagnostic { severity, message: abridged(message), place: None, help: None }
    }

    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Error, message.into())
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Warning, message.into())
    }

    /// A note with no place yet.
    pub fn note(message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Note, message.into())
    }

    /// The same, at this place.
    pub fn at(self, place: impl Into<Option<Location>>) -> Self {
        Diagnostic { place: place.into().map(Box::new), ..self }
    }

    /// The same, at this place unless it has one.
    pub(crate) fn or_at(self, place: Location) -> Self {
        if self.place.is_some() { self } else { self.at(place) }
    }

    /// The same, with this advice.
    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Diagnostic { help: help.into(), ..self }
    }

    /// `place: message (help)`, for logs and JSON.
    pub fn to_line(&self) -> String {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let help = self.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{place}{}{help}", self.message)
    }
}

/// Several lines in the style of rustc, with no final newline.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.severity, self.message)?;
        let mut gutter = String::from(" ");
        if let Some(place) = &self.place {
            gutter = " ".repeat(place.line.to_string().len());
            let indent = " ".repeat(place.marked.start);
            let carets = "^".repeat(place.marked.len().max(1));
            write!(f, "\n{gutter}--> {place}\n{gutter} |")?;
            write!(f, "\n{} | {}\n{gutter} | {indent}{carets}", place.line, place.excerpt)?;
        }
        match &self.help {
            Some(help) => write!(f, "\n{gutter} = help: {help}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// Everything that kept some input from being used, in the order in which it was found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Diagnostics(vec![diagnostic])
    }
}

/// The diagnostics with a blank line between them, and no final newline.
impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&shown.join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// The errors of one reading, up to a number past which more would not help.
#[derive(Default)]
pub(crate) struct Errors(Vec<Diagnostic>);

impl Errors {
    const MOST: usize = 100;

    /// Keeps the error, and breaks once there are enough.
    pub fn push(&mut self, error: Diagnostic) -> ControlFlow<()> {
        if !self.is_full() {
            self.0.push(error);
        }
        if self.0.len() == Errors::MOST {
            self.0.push(Diagnostic::error(format!("stopped after {} errors", Errors::MOST)));
        }
        if self.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > Errors::MOST
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails with the errors so far, if there are any.
    pub fn take(&mut self) -> Result<(), Diagnostics> {
        if self.is_empty() { Ok(()) } else { Err(Diagnostics(std::mem::take(&mut self.0))) }
    }
}
