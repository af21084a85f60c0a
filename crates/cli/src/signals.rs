//! Ctrl-C, SIGTERM and SIGHUP, and the end of a run that does not heed a stop.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use ulearn::internal::GRACE;
use ulearn::{Cancel, Error, Result};
use ulearn_syntax::Stop;

use crate::exit::Exit;

/// Signals this close together are one request: `timeout` and a closing terminal each send two.
const ECHO: Duration = Duration::from_millis(200);

/// Whether the run has anything to lose.
#[derive(Clone, Default)]
pub struct Stake(Arc<Mutex<bool>>);

impl Stake {
    /// Notes that there is a result, or part of one, to be delivered.
    pub fn raise(&self) {
        *self.0.lock().expect("a panic ends the process") = true;
    }

    /// Ends the process unless there is something to lose. No result can begin meanwhile.
    fn exit_unless_raised(&self, stop: Stop) {
        let is_raised = self.0.lock().expect("a panic ends the process");
        if !*is_raised {
            std::process::exit(Exit::report(Error::stopped(stop)) as i32);
        }
    }
}

/// Gives the switch that a signal throws. A run that has nothing at `stake` by [`GRACE`] after that
/// or the timeout is ended, wherever it is: it may be waiting on a pipe, or preparing a large task.
pub fn watch(timeout: Option<Duration>, stake: Stake) -> Result<Cancel> {
    let (cancel, (interrupt, interrupts)) = (Cancel::new(), mpsc::channel());
    let (switch, seen) = (cancel.clone(), cancel.clone());
    let mut first = None;
    let on_interrupt = move || {
        // A second Ctrl-C gives up the result.
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            std::process::exit(Exit::Interrupted as i32);
        }
        switch.cancel();
        let _ = interrupt.send(());
    };
    let watchdog = move || {
        if interrupts.recv_timeout(timeout.unwrap_or(Duration::MAX))
            != Err(RecvTimeoutError::Disconnected)
        {
            thread::sleep(GRACE);
            stake.exit_unless_raised(if seen.is_cancelled() {
                Stop::Interrupted
            } else {
                Stop::Timeout
            });
        }
    };
    keeping_ignored(|| ctrlc::set_handler(on_interrupt))
        .map_err(|error| Error::other(format!("cannot watch for Ctrl-C: {error}")))?;
    thread::Builder::new()
        .spawn(watchdog)
        .map_err(|error| Error::other(format!("cannot start a thread: {error}")))?;
    Ok(cancel)
}

/// Installs handlers, but for the signals that the parent has set to be ignored, as `nohup` does.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe interface tells whether a signal is ignored")]
fn keeping_ignored<T>(install: impl FnOnce() -> T) -> T {
    let is_ignored = |&signal: &libc::c_int| {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    };
    let ignored =
        Vec::from_iter([libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_ignored));
    let installed = install();
    for signal in ignored {
        // SAFETY: ignoring a signal runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    installed
}

#[cfg(not(unix))]
fn keeping_ignored<T>(install: impl FnOnce() -> T) -> T {
    install()
}
