//! A tree as a nondeterministic automaton (Thompson's construction). It only has to say whether
//! there is a match, so captures and greed play no part.

use super::tree::{Assertion, AssertionId, Direction, Node, SetId, Tree, UNBOUNDED};
use crate::json::sort;

/// A place in `Nfa::instructions`.
pub type Address = u32;

pub const ACCEPT: Address = 0;
/// Each character that branches share takes a level of recursion.
const MAX_SHARED_PREFIX: usize = 32;

#[derive(Clone, Copy)]
pub enum Instruction {
    Accept,
    Char(SetId, Address),
    AnyChar(Address),
    /// A place in `Nfa::switches`.
    Switch(u32),
    Assert(AssertionId, Address),
    Split(Address, Address),
}

/// Where a scan of the text starts in the automaton.
#[derive(Clone, Copy)]
pub enum Entry {
    /// The pattern without its leading look-aheads, anywhere in the text.
    Root,
    /// A look-around's body, from one place.
    Probe(AssertionId),
    /// A look-around's body, read from its far end, from every place at once.
    Sweep(AssertionId),
}

impl Entry {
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
    /// By `Entry::index`. `Root` has the place of `^`, which needs none.
    pub entries: Vec<Address>,
    /// Where each of several code points leads, in their order.
    switches: Vec<Vec<(u32, Address)>>,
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
        let mut writer = Writer { tree, nfa, direction: Direction::Forward, shared_prefix: 0 };
        let root = match tree.leading_look_aheads().count() {
            0 => writer.write(&tree.root, ACCEPT),
            leading => writer.write_sequence(&tree.root.parts()[1 + leading..], ACCEPT),
        };
        writer.nfa.entries[Entry::Root.index()] =
            if tree.root.is_anchored() { root } else { writer.anywhere(root) };
        for (id, assertion) in (0..).zip(&tree.assertions) {
            if let Assertion::Look(look) = assertion {
                writer.direction = look.direction;
                writer.nfa.entries[Entry::Probe(id).index()] = writer.write(&look.body, ACCEPT);
                writer.direction = look.direction.reversed();
                let reversed = writer.write(&look.body, ACCEPT);
                writer.nfa.entries[Entry::Sweep(id).index()] = writer.anywhere(reversed);
            }
        }
        writer.nfa
    }

    pub fn switch(&self, id: u32, character: char) -> Option<Address> {
        let cases = &self.switches[id as usize];
        cases.binary_search_by_key(&character.into(), |case| case.0).ok().map(|at| cases[at].1)
    }
}

/// Its methods write a node so that it goes on to `next`, and return where it starts.
struct Writer<'a> {
    tree: &'a Tree,
    nfa: Nfa,
    direction: Direction,
    shared_prefix: usize,
}

impl Writer<'_> {
    fn push(&mut self, instruction: Instruction) -> Address {
        self.nfa.instructions.push(instruction);
        self.nfa.instructions.len() as Address - 1
    }

    fn anywhere(&mut self, start: Address) -> Address {
        let skip = self.push(Instruction::AnyChar(self.nfa.instructions.len() as Address + 1));
        self.push(Instruction::Split(start, skip))
    }

    fn write_sequence(&mut self, parts: &[Node], next: Address) -> Address {
        match self.direction {
            Direction::Forward => parts.iter().rfold(next, |next, part| self.write(part, next)),
            Direction::Backward => parts.iter().fold(next, |next, part| self.write(part, next)),
        }
    }

    /// As a trie, so that a list of a thousand words has few instructions live at once.
    fn write_choice(&mut self, branches: &[&[Node]], next: Address) -> Address {
        let (mut starts, mut by_set, mut rests) = (Vec::new(), Vec::new(), Vec::new());
        for &branch in branches {
            match (self.direction, branch) {
                (Direction::Forward, [Node::Char(set), rest @ ..])
                | (Direction::Backward, [rest @ .., Node::Char(set)])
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

    fn write(&mut self, node: &Node, next: Address) -> Address {
        match node {
            Node::Char(set) => self.push(Instruction::Char(*set, next)),
            Node::Assert(id) => self.push(Instruction::Assert(*id, next)),
            Node::Capture(body, _) => self.write(body, next),
            Node::Sequence(parts) => self.write_sequence(parts, next),
            Node::Choice(branches) => {
                self.write_choice(&branches.iter().map(Node::parts).collect::<Vec<_>>(), next)
            }
            Node::Repeat(body, quantifier) => {
                let (mut start, mut required) = (next, quantifier.min);
                if quantifier.max == UNBOUNDED {
                    let again = self.push(Instruction::Accept);
                    let round = self.write(body, again);
                    self.nfa.instructions[again as usize] = Instruction::Split(round, next);
                    start = if required == 0 { again } else { round };
                    required = required.saturating_sub(1);
                } else {
                    // As `(a(a)?)?` and not `a?a?`, so that few instructions are live at once.
                    for _ in quantifier.min..quantifier.max {
                        let round = self.write(body, start);
                        start = self.push(Instruction::Split(round, next));
                    }
                }
                (0..required).fold(start, |next, _| self.write(body, next))
            }
            Node::Atomic(_) | Node::Reference(_) => unreachable!("the tree must backtrack"),
        }
    }
}

fn size(node: &Node) -> usize {
    match node {
        Node::Char(_) | Node::Assert(_) | Node::Reference(_) => 1,
        Node::Capture(body, _) | Node::Atomic(body) => size(body),
        Node::Sequence(parts) => parts.iter().map(size).fold(0, usize::saturating_add).max(1),
        Node::Choice(parts) => parts.iter().map(size).fold(parts.len(), usize::saturating_add),
        Node::Repeat(body, quantifier) => {
            let (rounds, splits) = match quantifier.max {
                UNBOUNDED => (quantifier.min.max(1), 1),
                max => (max, max - quantifier.min),
            };
            size(body).saturating_mul(rounds as usize).saturating_add(splits.max(1) as usize)
        }
    }
}
