//! Remembers the paths that short ASCII texts took through a DFA, in a form that is faster to
//! follow.
//!
//! In a DFA, each table load depends on the previous one, so the CPU cannot overlap them. But only
//! a few states occur at any one offset of a UUID or a date. All their transitions for one
//! character therefore fit in one word. Here the text alone decides which word to load, and the
//! state decides only how far to shift that word.

use super::dfa::{Dfa, DfaState, Move, TEXT_ENDS};
use super::nfa::NfaEntry;
use super::tree::{Direction, Tree};
use super::{BudgetSpent, MatchBudget};

pub const MAX_BYTES: usize = 80;

/// Each state that occurs at an offset gets a slot, which owns four bits in each word of that
/// offset. A slot is represented by the shift that reaches its bits. After the shift they are bits
/// 2 to 5, so this mask yields the next slot's shift directly. Slot 0 means "not known yet", and
/// leads to itself.
const SLOT_MASK: u64 = 0b11_1100;
const SLOTS: usize = 15;
const FIRST_SLOT: u64 = 4;
/// The slots that the end of a text leads to: the first for no match, and the second for a match.
const VERDICTS: [u64; 2] = [4, 8];

#[derive(Default)]
pub struct ShortTextMemo {
    /// For each offset, a word for each of the DFA's columns.
    words: Vec<u64>,
    /// For each offset, the states in slots 1 and up.
    states: Vec<Vec<DfaState>>,
    /// The `Dfa::generation` that those states belong to.
    generation: u32,
}

impl ShortTextMemo {
    #[inline(always)]
    pub fn recall(&self, dfa: &Dfa, text: &[u8]) -> Option<bool> {
        let (mut slot, mut row) = (FIRST_SLOT, 0);
        let mut read = |column: usize| {
            slot = self.words.get(row + column)? >> slot & SLOT_MASK;
            row += dfa.row_length;
            Some(())
        };
        let (blocks, rest) = text.as_chunks::<4>();
        for block in blocks {
            block.iter().try_for_each(|&byte| read(dfa.column(byte)))?;
        }
        rest.iter().try_for_each(|&byte| read(dfa.column(byte)))?;
        read(TEXT_ENDS)?;
        (slot != 0).then_some(slot == VERDICTS[1])
    }

    /// Returns whether `entry` matches an ASCII text, and records the path taken. `entry` must
    /// reach no assertion other than `^` and `$`.
    #[inline(never)]
    pub fn learn(
        &mut self,
        tree: &Tree,
        dfa: &mut Dfa,
        entry: NfaEntry,
        text: &[u8],
        mut meter: Option<&mut MatchBudget>,
    ) -> Result<bool, BudgetSpent> {
        if self.generation != dfa.generation {
            *self = Self { generation: dfa.generation, ..Self::default() };
        }
        if self.states.len() <= text.len() {
            self.states.resize(text.len() + 1, Vec::new());
            self.words.resize(self.states.len() * dfa.row_length, 0);
        }
        let mut follow =
            |dfa: &mut Dfa, step| dfa.follow(tree, step, Direction::Forward, meter.as_deref_mut());
        let mut state = follow(dfa, Move::Enter(entry, true))?;
        let mut slot = self.slot(dfa, 0, state);
        for (at, &byte) in text.iter().enumerate() {
            if state.is_plain() {
                state = follow(dfa, Move::Read(state, byte.into()))?;
            }
            if let Some(from) = slot {
                slot = self.slot(dfa, at + 1, state);
                self.words[at * dfa.row_length + dfa.column(byte)] |= slot.unwrap_or(0) << from;
            }
        }
        if state.is_plain() {
            state = follow(dfa, Move::Finish(state))?;
        }
        if let Some(from) = slot {
            let verdict = VERDICTS[usize::from(state.accepts())];
            self.words[text.len() * dfa.row_length + TEXT_ENDS] |= verdict << from;
        }
        Ok(state.accepts())
    }

    /// Returns the slot of `state` at offset `at`, and assigns one if needed. Returns None if the
    /// offset has no slot left, or if the DFA has dropped the states that the slots refer to.
    fn slot(&mut self, dfa: &Dfa, at: usize, state: DfaState) -> Option<u64> {
        let states = &mut self.states[at];
        let index = states.iter().position(|&known| known == state).unwrap_or(states.len());
        if index == SLOTS - 1 || self.generation != dfa.generation {
            return None;
        }
        if index == states.len() {
            states.push(state);
        }
        Some(FIRST_SLOT * (index as u64 + 1))
    }
}
