//! The timeout and Ctrl-C: the only places where the clock or a signal can affect a run.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use ulearn_learn::threads::GRACE;
use ulearn_syntax::{Cancel, Stop};

use crate::exit::{Exit, Failure};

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
            std::process::exit(Failure::Stopped(stop).report() as i32);
        }
    }
}

/// Gives the flag that stops a search, and the one raised [`GRACE`] later. A run that has nothing at
/// `stake` by then is ended, wherever it is: it may be waiting on a pipe, or preparing a large task.
pub fn watch(timeout: Option<Duration>, stake: Stake) -> Result<(Cancel, Cancel), Failure> {
    let flags = (Cancel::default(), Cancel::default());
    let (interrupt, interrupts) = mpsc::channel();
    let search = flags.0.clone();
    let on_interrupt = move || {
        // A second Ctrl-C gives up the result.
        if search.stop() == Stop::Interrupted {
            std::process::exit(Exit::Interrupted as i32);
        }
        search.request(Stop::Interrupted);
        let _ = interrupt.send(());
    };
    let (search, grace) = flags.clone();
    let timer = move || {
        match interrupts.recv_timeout(timeout.unwrap_or(Duration::MAX)) {
            Err(RecvTimeoutError::Timeout) => search.request(Stop::Timeout),
            Err(RecvTimeoutError::Disconnected) => return,
            Ok(()) => {}
        }
        thread::sleep(GRACE);
        stake.exit_unless_raised(search.stop());
        grace.request(search.stop());
    };
    ctrlc::set_handler(on_interrupt)
        .map_err(|error| Failure::System(format!("cannot watch for Ctrl-C: {error}")))?;
    thread::Builder::new()
        .spawn(timer)
        .map_err(|error| Failure::System(format!("cannot start a thread: {error}")))?;
    Ok(flags)
}

/// The reason, as the JSON key `stop` gives it.
pub fn stop_name(stop: Stop) -> &'static str {
    match stop {
        Stop::Complete => "complete",
        Stop::Timeout => "timeout",
        Stop::Interrupted => "interrupted",
    }
}
