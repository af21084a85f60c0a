//! What every command runs with: the threads, the clock, and the way to the user.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Map, Value};
use ulearn_learn::threads;
use ulearn_syntax::{Cancel, Stop};
use ulearn_task::Diagnostic;

use crate::exit::Failure;
use crate::flags::GlobalFlags;
use crate::output::{to_stderr, to_stdout};
use crate::stopping::{self, Stake};

/// The version of the JSON output. It changes only when a key is removed or changes its meaning.
const JSON_FORMAT: u32 = 1;

/// The state of one run of the binary.
pub struct Context {
    /// Whether the result is to be JSON.
    pub json: bool,
    /// Raised by the timeout or Ctrl-C.
    pub cancel: Cancel,
    /// Raised a moment after `cancel`. The best result so far is checked under this one.
    pub grace: Cancel,
    /// Raised once there is a result that a late stop must not throw away.
    pub stake: Stake,
    /// When the timeout comes.
    pub deadline: Option<Instant>,
    quiet: bool,
    started: Instant,
    warnings: Mutex<Vec<String>>,
}

impl Context {
    /// Starts the clock and the pool of threads, of which the caller is one.
    pub fn start(flags: GlobalFlags) -> Result<Context, Failure> {
        let started = Instant::now();
        let stake = Stake::default();
        let (cancel, grace) = stopping::watch(flags.timeout, stake.clone())?;
        threads::pool(flags.threads.map_or(0, usize::from))
            .use_current_thread()
            .build_global()
            .map_err(|error| Failure::System(format!("cannot start the threads: {error}")))?;
        let (json, quiet) = (flags.json, flags.quiet);
        let deadline = flags.timeout.and_then(|timeout| started.checked_add(timeout));
        Ok(Context {
            json,
            cancel,
            grace,
            stake,
            deadline,
            quiet,
            started,
            warnings: Mutex::default(),
        })
    }

    /// The time since the start.
    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_micros() as f64 / 1e6
    }

    /// Fails if the timeout or Ctrl-C has come, for work that is worth nothing unless it is whole.
    pub fn check_running(&self) -> Result<(), Failure> {
        match self.cancel.stop() {
            Stop::Complete => Ok(()),
            stop => Err(Failure::Stopped(stop)),
        }
    }

    /// The failure to report for an error. After a timeout or Ctrl-C, that is the likely cause.
    pub fn blame(&self, error: impl Into<Failure>) -> Failure {
        self.check_running().err().unwrap_or_else(|| error.into())
    }

    /// Shows a warning now, and keeps it for the JSON output.
    pub fn warn(&self, warning: &Diagnostic) {
        self.inform(format_args!("{warning}\n"));
        self.warnings.lock().expect("a panic ends the process").push(warning.to_line());
    }

    /// The warnings that no JSON output has taken yet.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().expect("a panic ends the process").clone()
    }

    /// Shows a remark on standard error, unless `--quiet` was given.
    pub fn inform(&self, remark: impl Display) {
        if !self.quiet {
            to_stderr(remark);
        }
    }

    /// Writes text to standard output.
    pub fn print(&self, text: impl Display) -> Result<(), Failure> {
        self.stake.raise();
        to_stdout(|out| write!(out, "{text}"))
    }

    /// Writes [`Context::json_text`] as a line of standard output.
    pub fn print_json(&self, object: Value) -> Result<(), Failure> {
        self.print(self.json_text(object) + "\n")
    }

    /// An object on one line, with `format` and the warnings since the last one.
    pub fn json_text(&self, object: Value) -> String {
        let Value::Object(fields) = object else { unreachable!("each result is an object") };
        let warnings =
            std::mem::take(&mut *self.warnings.lock().expect("a panic ends the process"));
        let mut whole = Map::from_iter([("format".to_owned(), JSON_FORMAT.into())]);
        whole.extend(fields);
        whole.insert("warnings".to_owned(), warnings.into());
        Value::Object(whole).to_string()
    }

    /// A bar that is drawn only on a terminal, and is wiped when dropped.
    pub fn progress(&self) -> ProgressBar {
        if self.quiet || !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style =
            ProgressStyle::with_template("{spinner} {elapsed:>3} [{bar:24}] {prefix} {wide_msg}")
                .expect("the template is well formed")
                .progress_chars("=> ");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        bar
    }
}
