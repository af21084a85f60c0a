//! Where a call's work runs, and what stops it.
//!
//! Each call has threads of its own. So it has deep stacks whatever its caller has, and it never
//! waits behind the work of another call. The caller's thread keeps the time and takes the progress.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use ulearn_learn::threads::{self, GRACE, MOST_THREADS};
use ulearn_learn::{Event, Observer};
use ulearn_syntax as syntax;
use ulearn_task::{Diagnostic, Diagnostics, Example, ExampleSource};

use crate::{Error, Progress, Result};

/// How often the caller's thread looks at the clock and at its [`Cancel`].
const TICK: Duration = Duration::from_millis(10);

/// The most reports that wait for a slow callback, before the learner does.
const BACKLOG: usize = 256;

/// Stops work from another thread, or from a progress callback. Its clones are the same switch.
///
/// One may serve any number of calls. Once thrown it stays so, and a timeout never throws it.
///
/// ```
/// # let task = ulearn::Task::parse(
/// #     ":- modeh(1, p(+t)). :- modeb(1, q(+t)). q(1). q(2). q(4). pos(p(1)). pos(p(2)). neg(p(3)).",
/// # )?;
/// let cancel = ulearn::Cancel::new();
/// cancel.cancel();
/// let error = task.learning().cancel_on(&cancel).run().unwrap_err();
/// assert_eq!(error.kind(), ulearn::ErrorKind::Cancelled);
/// # Ok::<(), ulearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(syntax::Cancel);

impl Cancel {
    /// A switch that has not been thrown.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// Asks every call that was given this switch to stop.
    pub fn cancel(&self) {
        self.0.request(syntax::Stop::Interrupted);
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_requested()
    }
}

/// Why learning ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stop {
    /// It ran to its end, and would give the same result again.
    Complete,
    /// Its time was up.
    TimedOut,
    /// Its [`Cancel`] was thrown.
    Cancelled,
}

impl Stop {
    pub(crate) fn new(stop: syntax::Stop) -> Stop {
        match stop {
            syntax::Stop::Complete => Stop::Complete,
            syntax::Stop::Timeout => Stop::TimedOut,
            syntax::Stop::Interrupted => Stop::Cancelled,
        }
    }
}

/// What a caller allows one call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    /// Zero is one for each core.
    pub threads: usize,
    pub timeout: Option<Duration>,
    pub cancel: Cancel,
}

/// The flags by which one call is stopped.
#[derive(Default)]
pub(crate) struct Flags {
    pub cancel: syntax::Cancel,
    /// Raised [`GRACE`] after `cancel`. The best result so far is checked under this one.
    pub grace: syntax::Cancel,
}

/// If a callback panics, the work must end before the panic can go on.
struct StopOnPanic<'a>(&'a Flags);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.cancel.request(syntax::Stop::Interrupted);
            self.0.grace.request(syntax::Stop::Interrupted);
        }
    }
}

/// Passes events to the caller's thread, if it wants them. Dropping it says that the work is over.
struct Relay {
    sender: SyncSender<Progress>,
    is_wanted: bool,
}

impl Observer for Relay {
    fn observe(&self, event: &Event) {
        if self.is_wanted
            && let Some(progress) = Progress::new(event)
        {
            let _ = self.sender.send(progress);
        }
    }
}

impl Limits {
    /// Runs work that is worth nothing unless it is whole.
    pub fn run<T: Send>(
        &self,
        work: impl FnOnce(&syntax::Cancel) -> Result<T> + Send,
    ) -> Result<T> {
        let flags = Flags::default();
        let result = self.watch(&flags, None, |_| work(&flags.cancel));
        Error::if_stopped(&flags.cancel).and(result)
    }

    /// Runs work, and raises its flags when it should stop. An error that comes after that is put
    /// down to the stop.
    pub fn watch<T: Send>(
        &self,
        flags: &Flags,
        mut callback: Option<&mut dyn FnMut(Progress)>,
        work: impl FnOnce(&dyn Observer) -> Result<T> + Send,
    ) -> Result<T> {
        let (started, mut stopped) = (Instant::now(), None);
        let mut keep_time = || {
            flags.cancel.request(self.cancel.0.stop());
            if self.timeout.is_some_and(|timeout| started.elapsed() >= timeout) {
                flags.cancel.request(syntax::Stop::Timeout);
            }
            if flags.cancel.is_requested()
                && stopped.get_or_insert_with(Instant::now).elapsed() >= GRACE
            {
                flags.grace.request(flags.cancel.stop());
            }
        };
        keep_time();
        Error::if_stopped(&flags.cancel)?;

        let pool = threads::pool(self.threads.min(MOST_THREADS)).build().map_err(Error::system)?;
        let (sender, reports) = mpsc::sync_channel(BACKLOG);
        let relay = Relay { sender, is_wanted: callback.is_some() };
        let mut result = None;
        pool.in_place_scope(|scope| {
            let (_guard, reports, result) = (StopOnPanic(flags), reports, &mut result);
            scope.spawn(move |_| *result = Some(work(&relay)));
            loop {
                match (reports.recv_timeout(TICK), &mut callback) {
                    (Err(RecvTimeoutError::Disconnected), _) => break,
                    (Ok(progress), Some(callback)) => callback(progress),
                    _ => {}
                }
                keep_time();
            }
        });
        let result = result.expect("the scope has waited for the work, or passed on its panic");
        result.map_err(|error| Error::if_stopped(&flags.cancel).err().unwrap_or(error))
    }
}

/// Examples whose scan fails once it is cancelled. A task outlives the call that read it, so its
/// files know nothing of the flag of a later call.
pub(crate) struct Interruptible<'a>(pub &'a dyn ExampleSource, pub &'a syntax::Cancel);

impl ExampleSource for Interruptible<'_> {
    fn scan(&self, visit: &mut dyn FnMut(Example) -> ControlFlow<()>) -> Result<(), Diagnostics> {
        let mut is_cut_short = false;
        self.0.scan(&mut |example| {
            is_cut_short = self.1.is_requested();
            if is_cut_short { ControlFlow::Break(()) } else { visit(example) }
        })?;
        match is_cut_short {
            true => Err(Diagnostic::error("stopped before the examples had been read").into()),
            false => Ok(()),
        }
    }
}
