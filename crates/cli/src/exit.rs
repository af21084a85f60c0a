//! How a command ends.

use std::io;

use ulearn_learn::LearnError;
use ulearn_syntax::Stop;
use ulearn_task::{Diagnostic, Diagnostics, OutputError};

use crate::output::to_stderr;

/// The exit codes, which scripts rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The work is done.
    Done = 0,
    /// No theory was found, the goal failed, or the task has a likely mistake.
    No = 1,
    /// The input or the flags cannot be used.
    BadInput = 2,
    /// A query or a prediction exhausted its bound or raised an error.
    Undecided = 3,
    /// Output could not be written, or ulearn itself is at fault.
    Fault = 4,
    /// Ctrl-C, SIGTERM or SIGHUP came.
    Interrupted = 130,
}

impl Exit {
    /// The code for a search that ended for this reason, with or without a result.
    pub fn after_search(stop: Stop, found: bool) -> Exit {
        match stop {
            Stop::Interrupted => Exit::Interrupted,
            _ if found => Exit::Done,
            _ => Exit::No,
        }
    }
}

/// Why a command has no result to show.
#[derive(Debug)]
pub enum Failure {
    /// The input or the flags cannot be used.
    Input(Diagnostics),
    /// The named destination could not be written.
    Output(String, io::Error),
    /// A timeout or Ctrl-C came before there was anything to show.
    Stopped(Stop),
    /// The system refused something that ulearn needs.
    System(String),
}

impl Failure {
    /// Bad input that has no place in a file.
    pub fn usage(message: impl Into<String>) -> Failure {
        Diagnostic::error(message).into()
    }

    /// Tells the user, and gives the exit code.
    pub fn report(self) -> Exit {
        let (message, exit) = match self {
            Failure::Input(diagnostics) => (diagnostics.to_string(), Exit::BadInput),
            // Whoever closed the pipe has all that they wanted.
            Failure::Output(_, error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return Exit::Done;
            }
            Failure::Output(name, error) => {
                (format!("error: cannot write {name}: {error}"), Exit::Fault)
            }
            Failure::Stopped(Stop::Interrupted) => ("interrupted".to_owned(), Exit::Interrupted),
            Failure::Stopped(_) => {
                ("error: the time ran out before there was a result".to_owned(), Exit::No)
            }
            Failure::System(message) => (format!("error: {message}"), Exit::Fault),
        };
        to_stderr(message);
        exit
    }
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Failure::Input(diagnostics)
    }
}

impl From<LearnError> for Failure {
    fn from(error: LearnError) -> Self {
        match error {
            LearnError::Input(diagnostics) => Failure::Input(diagnostics),
        }
    }
}

impl From<OutputError> for Failure {
    fn from(error: OutputError) -> Self {
        match error {
            OutputError::IsInput(_) => Failure::usage(error.to_string()),
            OutputError::Io(path, error) => Failure::Output(path.display().to_string(), error),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::Input(diagnostic.into())
    }
}
