//! Regular expressions as `new RegExp(source, 'u')` reads them, matched in bounded time.
//!
//! `syntax` parses the source into a `tree`, which one of three engines then matches:
//!
//! - Most trees become an `nfa`. `search` runs it in linear time, through a lazily built `dfa`.
//! - A pattern that only repeats one set of characters is matched by `repetition`.
//! - A pattern with back-references is matched by `backtrack`.
//!
//! All patterns share one `budget` for each message.

mod alphabet;
mod ascii;
mod backtrack;
mod budget;
mod closure;
mod dfa;
mod memo;
mod nfa;
#[cfg(feature = "compat")]
pub mod reader;
mod repetition;
mod search;
mod set;
mod simplify;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod unicode;

use std::cell::RefCell;

pub(super) use ascii::AsciiSet;
pub use budget::{BudgetSpent, MatchBudget};
pub(super) use set::CharSet;
pub use syntax::PatternError;
pub(super) use syntax::is_well_formed;
pub(super) use unicode::property;

use backtrack::Backtracker;
use nfa::Nfa;
use repetition::Repetition;
use search::Automaton;
use tree::Tree;

/// An automaton unrolls counted repetitions such as `a{500}`. If that would add more instructions
/// than this, the pattern uses the backtracker instead.
const MAX_UNROLLED: usize = 100_000;
/// If unrolling adds more instructions than this, the backtracker is tried first, with a small
/// budget. For `^#.{1,5000}$`, an automaton builds a new state for each character, where the
/// backtracker runs one loop.
const MANY_UNROLLED: usize = 1_000;
const PREFIX_STEPS: usize = 2;
const SHORT_TRY_STEPS_PER_BYTE: u64 = 16;

pub struct Pattern {
    /// The literal text after a leading `^`. For a pattern like `^x-`, it rejects most texts
    /// without running an engine.
    prefix: Box<[u8]>,
    tree: Tree,
    engine: Engine,
}

enum Engine {
    Repetition(Repetition),
    Automaton,
    BacktrackerFirst(Backtracker),
    Backtracker(Backtracker),
}

/// The states that one pattern's automaton has built so far. Each thread has its own.
#[derive(Default)]
pub struct PatternCache(RefCell<Option<Box<Automaton>>>);

impl Pattern {
    pub fn compile(source: &str) -> Result<Self, PatternError> {
        let mut tree = syntax::parse(source)?;
        if !tree.must_backtrack {
            simplify::simplify(&mut tree);
        }
        let unrolled = Nfa::size(&tree).saturating_sub(4 * source.len());
        let engine = if let Some(repetition) = Repetition::of(&tree) {
            Engine::Repetition(repetition)
        } else if tree.must_backtrack || unrolled > MAX_UNROLLED {
            Engine::Backtracker(Backtracker::new(&tree))
        } else if unrolled > MANY_UNROLLED {
            Engine::BacktrackerFirst(Backtracker::new(&tree))
        } else {
            Engine::Automaton
        };
        Ok(Self { prefix: tree.literal_prefix(), tree, engine })
    }

    /// Whether the pattern matches anywhere in `text`. `cache` must serve this pattern alone.
    pub fn is_match(
        &self,
        text: &str,
        cache: &PatternCache,
        budget: &mut MatchBudget,
    ) -> Result<bool, BudgetSpent> {
        let tree = &self.tree;
        if let Some(at) = self.prefix.iter().zip(text.bytes()).position(|(&a, b)| a != b) {
            return budget.spend(PREFIX_STEPS + at / 2).map(|()| false);
        }
        match &self.engine {
            Engine::Repetition(repetition) => return repetition.is_match(text, budget),
            Engine::Automaton => {}
            Engine::BacktrackerFirst(backtracker) => {
                let steps = (text.len() as u64 + 16) * SHORT_TRY_STEPS_PER_BYTE;
                let verdict = budget.up_to(steps, |part| backtracker.is_match(tree, text, part));
                if verdict.is_ok() {
                    return verdict;
                }
            }
            Engine::Backtracker(backtracker) => return backtracker.is_match(tree, text, budget),
        }
        let mut automaton = cache.0.borrow_mut();
        automaton.get_or_insert_with(|| new_automaton(tree)).is_match(tree, text, budget)
    }
}

#[cold]
#[inline(never)]
fn new_automaton(tree: &Tree) -> Box<Automaton> {
    Box::new(Automaton::new(tree))
}
