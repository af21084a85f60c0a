//! The one error type.

use std::fmt;

use ulearn_learn::LearnError;
use ulearn_syntax::{Cancel, Stop};
use ulearn_task::{self as task, Diagnostics, OutputError};

use crate::{Diagnostic, Place};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a call has no result. Finding no theory is not an error.
///
/// `{}` shows the first mistake on one line. `{:#}` shows them all, as the command line does.
///
/// ```
/// let error = ulearn::Task::parse("p(1).\nq(2 3).").unwrap_err();
/// assert_eq!(error.kind(), ulearn::ErrorKind::Input);
/// assert_eq!(error.place().map(|place| (place.line(), place.column())), Some((2, 5)));
/// ```
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    source: Option<Cause>,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a string, a setting or a choice of options cannot be used.
    Input,
    /// A file could not be written. The source is the [`std::io::Error`].
    Output,
    /// The time ran out before there was a result.
    TimedOut,
    /// The call was cancelled before there was a result.
    Cancelled,
    /// A [`Learner`](crate::Learner) gave [`Error::other`].
    Other,
    /// The system refused something that is needed, such as a thread.
    System,
}

// These are functions rather than `From`, whose implementations would show the internal types.
impl Error {
    /// An error of your own, for a [`Learner`](crate::Learner) to give. It comes back from
    /// [`Learning::run`](crate::Learning::run) with `cause` as its source.
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        let cause = cause.into();
        Error::new(ErrorKind::Other, cause.to_string(), Some(cause))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Each mistake, in the order in which it was found. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The place of the first mistake, if it has one.
    pub fn place(&self) -> Option<Place<'_>> {
        self.diagnostics.first()?.place()
    }

    fn new(kind: ErrorKind, message: impl Into<String>, source: Option<Cause>) -> Error {
        Error { kind, diagnostics: Diagnostic::all([task::Diagnostic::error(message)]), source }
    }

    pub(crate) fn input(diagnostics: impl Into<Diagnostics>) -> Error {
        let diagnostics = Diagnostic::all(diagnostics.into().0);
        Error { kind: ErrorKind::Input, diagnostics, source: None }
    }

    pub(crate) fn learning(error: impl Into<LearnError>) -> Error {
        match error.into() {
            LearnError::Input(diagnostics) => Error::input(diagnostics),
        }
    }

    pub(crate) fn output(error: OutputError) -> Error {
        let message = error.to_string();
        match error {
            OutputError::IsInput(_) => Error::new(ErrorKind::Input, message, None),
            OutputError::Io(_, cause) => Error::new(ErrorKind::Output, message, Some(cause.into())),
        }
    }

    pub(crate) fn system(cause: rayon::ThreadPoolBuildError) -> Error {
        Error::new(ErrorKind::System, format!("cannot start the threads: {cause}"), None)
    }

    pub(crate) fn if_stopped(cancel: &Cancel) -> Result<()> {
        let (kind, what) = match cancel.stop() {
            Stop::Complete => return Ok(()),
            Stop::Timeout => (ErrorKind::TimedOut, "the time ran out"),
            Stop::Interrupted => (ErrorKind::Cancelled, "the work was cancelled"),
        };
        Err(Error::new(kind, format!("{what} before there was a result"), None))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.diagnostics.split_first() else { return Ok(()) };
        match others.len() {
            _ if f.alternate() => {
                write!(f, "{first:#}")?;
                others.iter().try_for_each(|other| write!(f, "\n\n{other:#}"))
            }
            0 => write!(f, "{first}"),
            more => write!(f, "{first}; and {}", task::counted(more as u64, "more error")),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|cause| cause as _)
    }
}
