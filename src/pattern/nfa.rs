//! A tree as a nondeterministic automaton (Thompson's construction). It only has to say whether
//! there is a match, so captures and greed play no part.

use super::tree::{Assertion, AssertionId, Direction, PatternNode, SetId, Tree, UNBOUNDED};
use crate::json::sort;

/// An index into `Nfa::instructions`.
pub type NfaAddress = u32;

pub const ACCEPT: NfaAddress = 0;
/// The longest prefix that the branches of a choice may share. Each shared character takes one
/// level of recursion.
const MAX_SHARED_PREFIX: usize = 32;

#[derive(Clone, Copy)]
pub enum Instruction {
    Accept,
    Char(SetId, NfaAddress),
    AnyChar(NfaAddress),
    /// Branches on the next character. The number is an index into `Nfa::switches`.
    Switch(u32),
    Assert(AssertionId, NfaAddress),
    Split(NfaAddress, NfaAddress),
}

/// Where a scan of the text starts in the automaton.
#[derive(Clone, Copy)]
pub enum NfaEntry {
    /// The pattern without its leading look-aheads, anywhere in the text.
    Root,
    /// A look-around's body, matched from one position.
    Probe(AssertionId),
    /// A look-around's body, matched in reverse, from every position at once.
    Sweep(AssertionId),
}

impl NfaEntry {
    pub fn index(self) -> usize {
        match self {
            Self::Root => 0,
            Self::Probe(id) => 2 * id as usize,
            Self::Sweep(id) => 2 * id as usize + 1,
        }
    }
}

pub struct Nfa {
    pub instructions: Vec<Instruction>,
    /// The start addresses, indexed by `NfaEntry::index`. `Root` uses the index of the assertion
    /// `^`, which needs no entry.
    pub entries: Vec<NfaAddress>,
    /// For each `Switch`, a list of code points with the address that each leads to, sorted by code
    /// point.
    switches: Vec<Vec<(u32, NfaAddress)>>,
}

impl Nfa {
    /// About how many instructions `new` would write.
    pub fn size(tree: &Tree) -> usize {
        tree.assertions.iter().fold(size(&tree.root), |sum, assertion| match assertion {
            Assertion::Look(look) => sum.saturating_add(size(&look.body).saturating_mul(2)),
            _ => sum,
        })
    }

    pub fn new(tree: &Tree) -> Self {
        let entries = vec![ACCEPT; 2 * tree.assertions.len()];
        let nfa = Self { instructions: vec![Instruction::Accept], entries, switches: Vec::new() };
        let mut writer = NfaBuilder { tree, nfa, direction: Direction::Forward, shared_prefix: 0 };
        let root = match tree.leading_look_aheads().count() {
            0 => writer.write(&tree.root, ACCEPT),
            leading => writer.write_sequence(&tree.root.parts()[1 + leading..], ACCEPT),
        };
        writer.nfa.entries[NfaEntry::Root.index()] =
            if tree.root.is_anchored() { root } else { writer.anywhere(root) };
        for (id, assertion) in (0..).zip(&tree.assertions) {
            if let Assertion::Look(look) = assertion {
                writer.direction = look.direction;
                writer.nfa.entries[NfaEntry::Probe(id).index()] = writer.write(&look.body, ACCEPT);
                writer.direction = look.direction.reversed();
                let reversed = writer.write(&look.body, ACCEPT);
                writer.nfa.entries[NfaEntry::Sweep(id).index()] = writer.anywhere(reversed);
            }
        }
        writer.nfa
    }

    pub fn switch(&self, id: u32, character: char) -> Option<NfaAddress> {
        let cases = &self.switches[id as usize];
        cases.binary_search_by_key(&character.into(), |case| case.0).ok().map(|at| cases[at].1)
    }
}

/// Builds the NFA from back to front. Each method writes a node that continues at `next`, and
/// returns the node's start address.
struct NfaBuilder<'a> {
    tree: &'a Tree,
    nfa: Nfa,
    direction: Direction,
    shared_prefix: usize,
}

impl NfaBuilder<'_> {
    fn push(&mut self, instruction: Instruction) -> NfaAddress {
        self.nfa.instructions.push(instruction);
        self.nfa.instructions.len() as NfaAddress - 1
    }

    fn anywhere(&mut self, start: NfaAddress) -> NfaAddress {
        let skip = self.push(Instruction::AnyChar(self.nfa.instructions.len() as NfaAddress + 1));
        self.push(Instruction::Split(start, skip))
    }

    fn write_sequence(&mut self, parts: &[PatternNode], next: NfaAddress) -> NfaAddress {
        match self.direction {
            Direction::Forward => parts.iter().rfold(next, |next, part| self.write(part, next)),
            Direction::Backward => parts.iter().fold(next, |next, part| self.write(part, next)),
        }
    }

    /// Writes the branches as a trie, so that a list of a thousand words has few instructions
    /// active at once.
    fn write_choice(&mut self, branches: &[&[PatternNode]], next: NfaAddress) -> NfaAddress {
        let (mut starts, mut by_set, mut rests) = (Vec::new(), Vec::new(), Vec::new());
        for &branch in branches {
            match (self.direction, branch) {
                (Direction::Forward, [PatternNode::Char(set), rest @ ..])
                | (Direction::Backward, [rest @ .., PatternNode::Char(set)])
                    if branches.len() > 1 && self.shared_prefix < MAX_SHARED_PREFIX =>
                {
                    by_set.push((*set, rests.len() as u32));
                    rests.push(rest);
                }
                _ => starts.push(self.write_sequence(branch, next)),
            }
        }
        by_set = sort::sorted(by_set);
        let mut cases = Vec::new();
        self.shared_prefix += 1;
        for alike in by_set.chunk_by(|one, other| one.0 == other.0) {
            let rests: Vec<_> = alike.iter().map(|&(_, index)| rests[index as usize]).collect();
            let (set, after) = (alike[0].0, self.write_choice(&rests, next));
            match self.tree.set(set).only() {
                Some(code_point) => cases.push((code_point, after)),
                None => starts.push(self.push(Instruction::Char(set, after))),
            }
        }
        self.shared_prefix -= 1;
        if !cases.is_empty() {
            cases = sort::sorted(cases);
            starts.push(self.push(Instruction::Switch(self.nfa.switches.len() as u32)));
            self.nfa.switches.push(cases);
        }
        let either = |others, start| self.push(Instruction::Split(others, start));
        starts.into_iter().reduce(either).expect("a choice has branches")
    }

    fn write(&mut self, node: &PatternNode, next: NfaAddress) -> NfaAddress {
        match node {
            PatternNode::Char(set) => self.push(Instruction::Char(*set, next)),
            PatternNode::Assert(id) => self.push(Instruction::Assert(*id, next)),
            PatternNode::Capture(body, _) => self.write(body, next),
            PatternNode::Sequence(parts) => self.write_sequence(parts, next),
            PatternNode::Choice(branches) => self
                .write_choice(&branches.iter().map(PatternNode::parts).collect::<Vec<_>>(), next),
            PatternNode::Repeat(body, quantifier) => {
                let (mut start, mut required) = (next, quantifier.min);
                if quantifier.max == UNBOUNDED {
                    let again = self.push(Instruction::Accept);
                    let round = self.write(body, again);
                    self.nfa.instructions[again as usize] = Instruction::Split(round, next);
                    start = if required == 0 { again } else { round };
                    required = required.saturating_sub(1);
                } else {
                    // Optional repetitions are nested as `(a(a)?)?` and not written as `a?a?`, so
                    // that few instructions are active at once.
                    for _ in quantifier.min..quantifier.max {
                        let round = self.write(body, start);
                        start = self.push(Instruction::Split(round, next));
                    }
                }
                (0..required).fold(start, |next, _| self.write(body, next))
            }
            PatternNode::Atomic(_) | PatternNode::Reference(_) => {
                unreachable!("the tree must backtrack")
            }
        }
    }
}

fn size(node: &PatternNode) -> usize {
    match node {
        PatternNode::Char(_) | PatternNode::Assert(_) | PatternNode::Reference(_) => 1,
        PatternNode::Capture(body, _) | PatternNode::Atomic(body) => size(body),
        PatternNode::Sequence(parts) => {
            parts.iter().map(size).fold(0, usize::saturating_add).max(1)
        }
        PatternNode::Choice(parts) => {
            parts.iter().map(size).fold(parts.len(), usize::saturating_add)
        }
        PatternNode::Repeat(body, quantifier) => {
            let (rounds, splits) = match quantifier.max {
                UNBOUNDED => (quantifier.min.max(1), 1),
                max => (max, max - quantifier.min),
            };
            size(body).saturating_mul(rounds as usize).saturating_add(splits.max(1) as usize)
        }
    }
}
