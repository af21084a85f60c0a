//! The timeout and Ctrl-C: the only places where the clock or a signal can affect a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use ulearn_learn::threads::GRACE;
use ulearn_syntax::{Cancel, Stop};

use crate::exit::{Exit, Failure};

/// How often a stopped run is looked at, to see whether it is reading.
const GLANCE: Duration = Duration::from_millis(100);

/// Gives the flag that stops a search, and the one raised [`GRACE`] later. After that, a run that is
/// `reading` is ended, since a pipe may keep it waiting where it cannot see the flags.
pub fn watch(
    timeout: Option<Duration>,
    reading: Arc<AtomicBool>,
) -> Result<(Cancel, Cancel), Failure> {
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
        grace.request(search.stop());
        while !reading.load(Ordering::Relaxed) {
            thread::sleep(GLANCE);
        }
        std::process::exit(Failure::Stopped(search.stop()).report() as i32);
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
