//! Work is counted in steps and not in time, so that a verdict is the same on every machine.

/// The steps that the prover may still take. A step takes about 25 nanoseconds in WebAssembly.
pub struct ProofBudget(usize);

/// How many steps of the schema evaluator, or of a pattern, count as one step of the prover.
pub const EVALUATOR_STEPS_PER_STEP: usize = 8;

impl ProofBudget {
    pub fn new(steps: usize) -> Self {
        Self(steps)
    }

    /// Spends `steps`, and returns whether any budget is left.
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

    /// Reduces the budget to at most `steps`, and returns the part withheld. [`Self::add`] gives it
    /// back.
    pub fn limit_to(&mut self, steps: usize) -> Self {
        let withheld = self.0.saturating_sub(steps);
        self.0 -= withheld;
        Self(withheld)
    }

    pub fn add(&mut self, other: Self) {
        self.0 += other.0;
    }
}
