//! A count of work that does not depend on the clock.

use ulearn_syntax::Cancel;

/// The work done so far, in units of about one candidate, and the point at which to stop.
#[derive(Clone, Debug)]
pub(super) struct Effort {
    pub spent: u64,
    pub limit: u64,
    pub cancel: Cancel,
}

impl Effort {
    /// Counts some work, and says whether more may be done.
    #[inline]
    pub fn spend(&mut self, units: u64) -> bool {
        self.spent += units;
        !self.is_over()
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.spent > self.limit || self.cancel.is_requested()
    }

    /// Lowers the limit to allow `units` more, and returns the limit to be put back afterwards.
    pub fn allow(&mut self, units: u64) -> u64 {
        let lower = self.limit.min(self.spent.saturating_add(units));
        std::mem::replace(&mut self.limit, lower)
    }
}
