//! How a command ends.

use std::error::Error as _;
use std::io;

use ulearn::{Error, ErrorKind, Stop};

use crate::flags::spell;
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
            Stop::Cancelled => Exit::Interrupted,
            _ if found => Exit::Done,
            _ => Exit::No,
        }
    }

    /// Tells the user why there is no result, and gives the code for that.
    pub fn report(error: Error) -> Exit {
        let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        let exit = match error.kind() {
            // Whoever closed the pipe has all that they wanted.
            _ if cause.is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) => {
                return Exit::Done;
            }
            ErrorKind::Cancelled => {
                to_stderr("interrupted");
                return Exit::Interrupted;
            }
            ErrorKind::Input => Exit::BadInput,
            ErrorKind::TimedOut => Exit::No,
            _ => Exit::Fault,
        };
        to_stderr(format_args!("{:#}", error.spelled(spell)));
        exit
    }
}
