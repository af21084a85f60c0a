//! The one error type.

use std::fmt;

use ulearn_enumerator::LanguageError;
use ulearn_learner::LearnError;
use ulearn_online::StreamError;
use ulearn_online::prior::PriorError;
use ulearn_online::teacher::TeacherError;
use ulearn_syntax::{Cancel, Stop};
use ulearn_task::{self as task, Diagnostics, METHODS, Mention, OutputError, Spelling};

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
    /// The same, with their options not yet spelled.
    marked: Vec<task::Diagnostic>,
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
    /// The system refused something that is needed, such as a thread, or a check of ulearn's own failed.
    System,
}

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

    /// The same, with the options that it names in this [spelling](crate::SessionBuilder::spelling).
    pub fn spelled(self, spelling: Spelling) -> Error {
        let spelled = self.marked.iter().map(|it| Diagnostic::new(it.clone(), spelling));
        Error { diagnostics: spelled.collect(), ..self }
    }

    fn new(kind: ErrorKind, message: impl Into<String>, source: Option<Cause>) -> Error {
        Error { kind, source, ..task::Diagnostic::error(message).into() }
    }

    #[doc(hidden)]
    pub fn input(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Input, message, None)
    }

    /// A fault of ulearn's own, which has been caught before it could give a wrong result.
    pub(crate) fn fault(what: String) -> Error {
        Error::new(ErrorKind::System, format!("an internal fault in ulearn: {what}"), None)
    }

    pub(crate) fn system(cause: rayon::ThreadPoolBuildError) -> Error {
        Error::new(ErrorKind::System, format!("cannot start the threads: {cause}"), None)
    }

    #[doc(hidden)]
    pub fn stopped(stop: Stop) -> Error {
        let (kind, what) = match stop {
            Stop::Interrupted => (ErrorKind::Cancelled, "the work was cancelled"),
            _ => (ErrorKind::TimedOut, "the time ran out"),
        };
        Error::new(kind, format!("{what} before there was a result"), None)
    }

    #[doc(hidden)]
    pub fn if_stopped(cancel: &Cancel) -> Result<()> {
        if cancel.is_requested() { Err(Error::stopped(cancel.stop())) } else { Ok(()) }
    }
}

/// Conversions from the internal crates' errors, which the reference does not show.
macro_rules! from {
    ($($error:ident: $kind:ty => $conversion:expr,)+) => {$(
        #[doc(hidden)]
        impl From<$kind> for Error {
            fn from($error: $kind) -> Error {
                $conversion
            }
        }
    )+};
}

from! {
    all: Diagnostics => {
        Error { kind: ErrorKind::Input, diagnostics: Vec::new(), marked: all.0, source: None }
            .spelled(METHODS)
    },
    error: task::Diagnostic => Diagnostics::from(error).into(),
    error: LearnError => match error {
        LearnError::Input(diagnostics) => diagnostics.into(),
    },
    error: OutputError => match (error.to_string(), error) {
        (message, OutputError::IsInput(_)) => Error::input(message),
        (message, OutputError::Io(_, cause)) => {
            Error::new(ErrorKind::Output, message, Some(cause.into()))
        }
    },
    error: LanguageError => {
        let option = Mention::Predicates.with("p/1");
        let help = format!("give a task with examples or a head mode, or a flag such as {option}");
        let help = (error == LanguageError::NoPredicate).then_some(help);
        task::Diagnostic::error(error.to_string()).help(help).into()
    },
    error: PriorError => Error::input(error.to_string()),
    error: StreamError => match error {
        StreamError::Language(error) => error.into(),
        StreamError::Learn(error) => error.into(),
        _ => Error::input(error.to_string()),
    },
    error: TeacherError => match error {
        TeacherError::Stream(error) => error.into(),
        _ => Error::input(error.to_string()),
    },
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
