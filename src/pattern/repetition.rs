//! Matches the most common kind of pattern, such as `^[\w-]{1,64}$`: one set of characters,
//! repeated from the start of the text to its end. This needs no automaton, however large the
//! count.

use super::tree::{END, PatternNode, START, Tree};
use super::{BudgetSpent, CharSet, MatchBudget};

const START_STEPS: usize = 4;
const ASCII_BYTES_PER_STEP: usize = 8;

pub struct Repetition {
    set: CharSet,
    counts: std::ops::RangeInclusive<usize>,
}

impl Repetition {
    pub fn of(tree: &Tree) -> Option<Self> {
        let [
            PatternNode::Assert(START),
            PatternNode::Repeat(body, count),
            PatternNode::Assert(END),
        ] = tree.root.parts()
        else {
            return None;
        };
        let PatternNode::Char(set) = **body else { return None };
        Some(Self { set: tree.set(set).clone(), counts: count.min as usize..=count.max as usize })
    }

    #[inline]
    pub fn is_match(&self, text: &str, budget: &mut MatchBudget) -> Result<bool, BudgetSpent> {
        let mut count = self.set.ascii().skip(text.as_bytes(), 0);
        budget.spend(START_STEPS + count / ASCII_BYTES_PER_STEP)?;
        for character in text[count..].chars() {
            budget.spend(if character.is_ascii() { 1 } else { self.set.search_steps() })?;
            if !self.set.contains(character) {
                return Ok(false);
            }
            count += 1;
        }
        Ok(self.counts.contains(&count))
    }
}
