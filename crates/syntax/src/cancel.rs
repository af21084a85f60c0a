//! The flag by which a timeout or an interrupt reaches every long loop, the reader's included.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

/// Why a piece of work ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Stop {
    /// It ran to its end.
    Complete,
    /// Its time was up.
    Timeout,
    /// The user interrupted it.
    Interrupted,
}

/// A request to stop, shared by all its clones. Checking it is one relaxed load and reads no clock:
/// whoever owns the deadline calls [`Cancel::request`].
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicU8>);

impl Cancel {
    /// Asks all work under this flag to stop. Of several reasons, an interrupt is the one kept.
    pub fn request(&self, reason: Stop) {
        self.0.fetch_max(reason as u8, Ordering::Relaxed);
    }

    /// Whether work should stop.
    #[inline]
    pub fn is_requested(&self) -> bool {
        self.stop() != Stop::Complete
    }

    /// The reason given, or [`Stop::Complete`] if nobody has asked to stop.
    #[inline]
    pub fn stop(&self) -> Stop {
        match self.0.load(Ordering::Relaxed) {
            0 => Stop::Complete,
            1 => Stop::Timeout,
            _ => Stop::Interrupted,
        }
    }
}
