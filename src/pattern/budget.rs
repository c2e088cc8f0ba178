//! Limits the work that pattern matching may do on one message. Work is counted in steps and not in
//! time, so a message gets the same verdict on every machine. A step takes about two nanoseconds in
//! WebAssembly.

use std::sync::atomic::{AtomicU64, Ordering};

const STEPS_PER_BYTE: u64 = 64;
/// A message shorter than this gets the budget of a message of this length.
const MIN_BYTES: usize = 256 * 1024;
/// Searches skip the accounting for each DFA transition for as long as their worst cases add up to
/// less than this.
const UNMETERED_STEPS: u64 = 4_000_000;

/// The patterns cost too much on this message, and there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BudgetSpent;

pub struct MatchBudget {
    pub steps: u64,
    unmetered: u64,
    /// A number unique to this message, by which a pattern's cache notices that a new message has
    /// begun.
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

    /// Deducts a search's worst-case cost from the unmetered allowance. Returns false if the
    /// allowance does not cover it, and the search must then be metered.
    #[inline]
    pub(super) fn prepay(&mut self, worst: u64) -> bool {
        self.unmetered.checked_sub(worst).map(|left| self.unmetered = left).is_some()
    }

    /// Runs `work` with at most `steps` of the remaining budget.
    pub(super) fn up_to<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let withheld = self.steps.saturating_sub(steps);
        self.steps -= withheld;
        let result = work(self);
        self.steps += withheld;
        result
    }
}
