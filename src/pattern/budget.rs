//! How much matching one message may cost. It is counted in steps and not in time, so a message
//! gets the same verdict on every machine. A step is about two nanoseconds of WebAssembly.

use std::sync::atomic::{AtomicU64, Ordering};

const STEPS_PER_BYTE: u64 = 64;
/// A shorter message has the budget of one this long.
const MIN_BYTES: usize = 256 * 1024;
/// Searches that could not cost more than this together need not be metered.
const UNMETERED_STEPS: u64 = 4_000_000;

/// The patterns cost too much on this message, and there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BudgetSpent;

pub struct MatchBudget {
    pub steps: u64,
    unmetered: u64,
    /// Tells a pattern's cache that another message has begun.
    pub(super) message: u64,
}

impl MatchBudget {
    pub fn for_message(bytes: usize) -> Self {
        static MESSAGES: AtomicU64 = AtomicU64::new(1);
        Self {
            steps: bytes.max(MIN_BYTES) as u64 * STEPS_PER_BYTE,
            unmetered: UNMETERED_STEPS,
            message: MESSAGES.fetch_add(1, Ordering::Relaxed),
        }
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), BudgetSpent> {
        let left = self.steps.checked_sub(steps as u64);
        self.steps = left.unwrap_or(0);
        left.map(drop).ok_or(BudgetSpent)
    }

    /// Pays ahead for the worst that a search can cost, if the allowance for that still covers it.
    #[inline]
    pub(super) fn prepay(&mut self, worst: u64) -> bool {
        self.unmetered.checked_sub(worst).map(|left| self.unmetered = left).is_some()
    }

    /// Lends `work` no more than `steps` of what is left.
    pub(super) fn up_to<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let withheld = self.steps.saturating_sub(steps);
        self.steps -= withheld;
        let result = work(self);
        self.steps += withheld;
        result
    }
}
