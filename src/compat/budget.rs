//! Work is counted in steps and not in time, so that a verdict is the same on every machine.

/// A step is about 25 nanoseconds of WebAssembly.
pub struct Budget(usize);

/// So many steps of the evaluator, or of a pattern, make one of these.
pub const SMALL_STEPS: usize = 8;

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self(steps)
    }

    /// Returns whether any is left.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.0 = self.0.saturating_sub(steps);
        self.0 > 0
    }

    pub fn left(&self) -> usize {
        self.0
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Leaves at most `steps`, and returns the rest.
    pub fn limit_to(&mut self, steps: usize) -> Self {
        let withheld = self.0.saturating_sub(steps);
        self.0 -= withheld;
        Self(withheld)
    }

    pub fn add(&mut self, other: Self) {
        self.0 += other.0;
    }
}
