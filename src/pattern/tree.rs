//! What a pattern means, with its flags and its way of writing resolved.

use std::ops::Range;

use super::CharSet;
use crate::hashed;

/// A place in `Tree::sets`.
pub type SetId = u32;
/// A place in `Tree::assertions`.
pub type AssertionId = u32;

pub const START: AssertionId = 0;
pub const END: AssertionId = 1;
pub const UNBOUNDED: u32 = u32::MAX;

/// The answers of `\b`, as an `Edge`.
pub const WORD_BOUNDARY: [bool; 4] = [false, true, true, false];

pub struct Tree {
    pub root: Node,
    pub sets: Vec<CharSet>,
    pub assertions: Vec<Assertion>,
    /// Capturing groups count from 1.
    pub groups: u32,
    /// Groups in different alternatives may share a name.
    pub names: hashed::Map<String, Vec<u32>>,
    /// There is a back-reference or an atomic group, which no automaton can match.
    pub must_backtrack: bool,
}

pub enum Node {
    Char(SetId),
    Assert(AssertionId),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat(Box<Node>, Quantifier),
    Capture(Box<Node>, u32),
    Atomic(Box<Node>),
    Reference(Box<Reference>),
}

#[derive(Clone)]
pub struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups inside, which each round forgets.
    pub groups: Range<u32>,
}

pub struct Reference {
    pub group: GroupName,
    pub ignores_case: bool,
    /// In JavaScript, a reference to a group that took no part matches the empty string.
    pub needs_group: bool,
}

#[derive(Clone)]
pub enum GroupName {
    Number(u32),
    Name(String),
}

/// Something that is true or false of a place between two characters.
pub enum Assertion {
    Start,
    End,
    Edge(Edge),
    Look(Look),
}

pub struct Look {
    pub body: Node,
    pub direction: Direction,
    pub negated: bool,
}

/// An assertion about the two neighbouring characters alone, such as `\b`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub set: SetId,
    /// The answers when `set` holds neither neighbour, the next, the previous, and both.
    pub answers: [bool; 4],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    pub fn reversed(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }

    /// The character met on going this way from `at`, and the place beyond it.
    #[inline]
    pub fn read(self, text: &str, at: usize) -> Option<(char, usize)> {
        match self {
            Self::Forward => text[at..].chars().next().map(|met| (met, at + met.len_utf8())),
            Self::Backward => text[..at].chars().next_back().map(|met| (met, at - met.len_utf8())),
        }
    }
}

impl Edge {
    pub fn holds(self, tree: &Tree, text: &str, at: usize) -> bool {
        let is_member = |direction: Direction| {
            direction.read(text, at).is_some_and(|(met, _)| tree.set(self.set).contains(met))
        };
        let (previous, next) = (is_member(Direction::Backward), is_member(Direction::Forward));
        self.answers[2 * usize::from(previous) + usize::from(next)]
    }
}

impl Tree {
    pub fn set(&self, id: SetId) -> &CharSet {
        &self.sets[id as usize]
    }

    /// The ASCII characters straight after a leading `^`.
    pub fn literal_prefix(&self) -> Box<[u8]> {
        let byte = |part: &Node| {
            let Node::Char(set) = part else { return None };
            u8::try_from(self.set(*set).only()?).ok().filter(u8::is_ascii)
        };
        self.after_start().iter().map_while(byte).collect()
    }

    fn after_start(&self) -> &[Node] {
        if let [Node::Assert(START), rest @ ..] = self.root.parts() { rest } else { &[] }
    }

    /// The look-aheads straight after a leading `^`, each with whether it is negated. They are as
    /// good as patterns of their own.
    pub fn leading_look_aheads(&self) -> impl Iterator<Item = (AssertionId, bool)> {
        self.after_start().iter().map_while(|part| {
            let &Node::Assert(id) = part else { return None };
            let Assertion::Look(look) = &self.assertions[id as usize] else { return None };
            (look.direction == Direction::Forward).then_some((id, look.negated))
        })
    }
}

impl Node {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    /// The node as a sequence.
    pub fn parts(&self) -> &[Self] {
        if let Self::Sequence(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// True only if every match begins at the start of the text.
    pub fn is_anchored(&self) -> bool {
        match self {
            Self::Assert(id) => *id == START,
            Self::Sequence(parts) => parts.iter().any(Self::is_anchored),
            Self::Choice(branches) => branches.iter().all(Self::is_anchored),
            Self::Repeat(body, quantifier) => quantifier.min > 0 && body.is_anchored(),
            Self::Capture(body, _) | Self::Atomic(body) => body.is_anchored(),
            Self::Char(_) | Self::Reference(_) => false,
        }
    }
}
