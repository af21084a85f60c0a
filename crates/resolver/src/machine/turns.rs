//! Proofs that need much memory take turns, so that more threads do not multiply the cap.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use ulearn_syntax::Cancel;

/// The memory that a proof may take without waiting for its turn.
pub(super) const MODEST_BYTES: usize = 32 << 20;
/// How often a waiting proof looks at the cancel flag.
const PATIENCE: Duration = Duration::from_millis(20);

/// The thread whose turn it is, among those that run one program.
#[derive(Default)]
pub(crate) struct Turns {
    holder: Mutex<Option<ThreadId>>,
    ended: Condvar,
}

/// A turn, which ends when it is dropped. A proof inside another's visitor shares that one's turn.
pub(super) struct Turn<'a>(Option<&'a Turns>);

impl Turns {
    /// Waits for a turn, unless `cancel` is requested first.
    pub(super) fn take(&self, cancel: &Cancel) -> Option<Turn<'_>> {
        let this = thread::current().id();
        let mut holder = self.holder.lock().unwrap_or_else(PoisonError::into_inner);
        while holder.is_some_and(|holder| holder != this) {
            if cancel.is_requested() {
                return None;
            }
            let waited = self.ended.wait_timeout(holder, PATIENCE);
            holder = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        Some(Turn(holder.replace(this).is_none().then_some(self)))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if let Some(turns) = self.0 {
            *turns.holder.lock().unwrap_or_else(PoisonError::into_inner) = None;
            turns.ended.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use ulearn_syntax::Stop;

    use super::*;

    #[test]
    fn one_thread_at_a_time_has_the_turn() {
        let (turns, cancelled) = (Turns::default(), Cancel::default());
        cancelled.request(Stop::Timeout);
        let is_free = || thread::scope(|s| s.spawn(|| turns.take(&cancelled).is_some()).join());
        let outer = turns.take(&cancelled).unwrap();
        drop(turns.take(&cancelled).expect("the same thread does not wait for itself"));
        assert!(!is_free().unwrap());
        drop(outer);
        assert!(is_free().unwrap());
    }
}
