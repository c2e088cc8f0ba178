//! Runs a pattern one character at a time. The compatibility prover uses this to search for a text
//! that matches, or that does not.
//!
//! The reader is exact for `^`, `$`, and look-aheads straight after a leading `^`. It assumes that
//! any other assertion has whichever answer favours the wanted verdict. So it may let too many
//! texts through, but it never misses a text that has that verdict.

use super::alphabet::Alphabet;
use super::nfa::{ACCEPT, Instruction, Nfa, NfaAddress, NfaEntry};
use super::tree::{END, START, Tree};
use super::{CharSet, MAX_UNROLLED, Pattern};
use crate::json::sort;

/// The characters that examples are made of where a pattern allows, in order of preference.
const PLAINEST: &str = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-_. é";

pub struct PatternReader<'a> {
    tree: &'a Tree,
    nfa: Nfa,
    must_match: bool,
    /// A *strand* is the pattern's body or one of its leading look-aheads. Each has a start
    /// address, and a flag that says whether it is negated.
    strands: Vec<(NfaAddress, bool)>,
    /// For each instruction, the last `turn` that reached it.
    visited_in: Vec<u32>,
    turn: u32,
}

/// The reader's state after some text. For each strand, it lists the instructions that wait for
/// more input. A strand that has matched lists only `ACCEPT`.
#[derive(PartialEq, Eq, Hash)]
pub struct ReaderState {
    strands: Vec<Vec<NfaAddress>>,
    is_at_start: bool,
}

impl ReaderState {
    pub fn size(&self) -> usize {
        self.strands.iter().map(|waiting| 1 + waiting.len()).sum()
    }
}

impl<'a> PatternReader<'a> {
    /// Returns None for a pattern that only the backtracker can match.
    pub fn new(pattern: &'a Pattern, must_match: bool) -> Option<Self> {
        let tree = &pattern.tree;
        let nfa =
            (!tree.must_backtrack && Nfa::size(tree) <= MAX_UNROLLED).then(|| Nfa::new(tree))?;
        let looks = tree.leading_look_aheads().map(|(id, negated)| (NfaEntry::Probe(id), negated));
        let strands = [(NfaEntry::Root, false)].into_iter().chain(looks);
        let strands =
            strands.map(|(entry, negated)| (nfa.entries[entry.index()], negated)).collect();
        let visited_in = vec![0; nfa.instructions.len()];
        Some(Self { tree, nfa, must_match, strands, visited_in, turn: 0 })
    }

    pub fn size(&self) -> usize {
        let ranges = self.tree.sets.iter().map(|set| set.ranges().len()).sum::<usize>();
        self.nfa.instructions.len() + 4 * ranges
    }

    pub fn start(&mut self) -> ReaderState {
        let starts = 0..self.strands.len();
        let strands =
            starts.map(|at| self.follow(at, vec![self.strands[at].0], true, false, &mut 0));
        ReaderState { strands: strands.collect(), is_at_start: true }
    }

    /// Reads one character, and adds the work done to `steps`. Returns None if no text with this
    /// prefix can get the wanted verdict.
    pub fn read(
        &mut self,
        from: &ReaderState,
        character: char,
        steps: &mut usize,
    ) -> Option<ReaderState> {
        let mut strands = Vec::new();
        for (at, waiting) in from.strands.iter().enumerate() {
            let next = waiting.iter().filter_map(|&it| match self.nfa.instructions[it as usize] {
                Instruction::Accept => Some(ACCEPT),
                Instruction::AnyChar(next) => Some(next),
                Instruction::Char(set, next) => {
                    self.tree.set(set).contains(character).then_some(next)
                }
                Instruction::Switch(id) => self.nfa.switch(id, character),
                Instruction::Assert(..) | Instruction::Split(..) => None,
            });
            *steps += 2 + waiting.len() / 2;
            strands.push(self.follow(at, next.collect(), false, false, steps));
        }
        // Tests whether a strand is certain to pass, or certain to fail, whatever text follows.
        let is_settled = |passes: bool| {
            move |(waiting, &(_, negated)): (&Vec<NfaAddress>, &(NfaAddress, bool))| {
                if passes == negated { waiting.is_empty() } else { waiting[..] == [ACCEPT] }
            }
        };
        let mut each = strands.iter().zip(&self.strands);
        let is_lost =
            if self.must_match { each.any(is_settled(false)) } else { each.all(is_settled(true)) };
        (!is_lost).then_some(ReaderState { strands, is_at_start: false })
    }

    /// Whether a text that ends here may have the wanted verdict.
    pub fn may_end(&mut self, reading: &ReaderState) -> bool {
        let matches = reading.strands.iter().enumerate().all(|(at, waiting)| {
            let ends = self.follow(at, waiting.clone(), reading.is_at_start, true, &mut 0);
            (ends == [ACCEPT]) != self.strands[at].1
        });
        matches == self.must_match
    }

    /// Returns the epsilon closure of `pending`: the instructions reached without reading a
    /// character.
    fn follow(
        &mut self,
        strand: usize,
        mut pending: Vec<NfaAddress>,
        is_at_start: bool,
        is_at_end: bool,
        steps: &mut usize,
    ) -> Vec<NfaAddress> {
        let others_hold = self.must_match != self.strands[strand].1;
        let mut waiting = Vec::new();
        self.turn += 1;
        while let Some(address) = pending.pop() {
            *steps += 1;
            if std::mem::replace(&mut self.visited_in[address as usize], self.turn) == self.turn {
                continue;
            }
            match self.nfa.instructions[address as usize] {
                Instruction::Accept => return vec![ACCEPT],
                Instruction::Split(first, second) => pending.extend([first, second]),
                Instruction::Assert(START, next) => pending.extend(is_at_start.then_some(next)),
                Instruction::Assert(END, next) if is_at_end => pending.push(next),
                Instruction::Assert(END, _) => waiting.push(address),
                Instruction::Assert(_, next) => pending.extend(others_hold.then_some(next)),
                _ => waiting.push(address),
            }
        }
        sort::sorted(waiting)
    }
}

/// Returns one character from each class that the readers tell apart. Each character in `named` is
/// a class of its own.
pub fn distinct_characters(
    readers: &[PatternReader],
    named: impl IntoIterator<Item = char>,
) -> Vec<char> {
    const AFTER_SURROGATES: u32 = 0xE000;
    let mut sets = Vec::from_iter(readers.iter().flat_map(|reader| reader.tree.sets.clone()));
    sets.extend(named.into_iter().map(|character| CharSet::of(&[(character, character)])));
    let alphabet = Alphabet::new(&sets);
    let edges = sets.iter().flat_map(CharSet::ranges).flat_map(|&(first, last)| [first, last + 1]);
    let edges = edges.chain([0, AFTER_SURROGATES]).filter_map(char::from_u32);
    let mut is_taken = vec![false; alphabet.classes];
    let is_new = |&it: &char| !std::mem::replace(&mut is_taken[alphabet.class(it)], true);
    PLAINEST.chars().chain('!'..='~').chain(edges).filter(is_new).collect()
}
