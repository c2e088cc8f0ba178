//! A pattern's syntax tree. Flags and differences between dialects are already resolved in it.

use std::ops::Range;

use super::CharSet;
use crate::hashed;

/// An index into `Tree::sets`.
pub type SetId = u32;
/// An index into `Tree::assertions`.
pub type AssertionId = u32;

pub const START: AssertionId = 0;
pub const END: AssertionId = 1;
pub const UNBOUNDED: u32 = u32::MAX;

/// The `Edge::answers` of `\b`.
pub const WORD_BOUNDARY: [bool; 4] = [false, true, true, false];

pub struct Tree {
    pub root: PatternNode,
    pub sets: Vec<CharSet>,
    pub assertions: Vec<Assertion>,
    /// The number of capturing groups. They are numbered from 1.
    pub groups: u32,
    /// The groups that have each name. Groups in different alternatives may share a name.
    pub names: hashed::Map<String, Vec<u32>>,
    /// Whether the tree has a back-reference or an atomic group. No automaton can match those.
    pub must_backtrack: bool,
}

pub enum PatternNode {
    Char(SetId),
    Assert(AssertionId),
    Sequence(Vec<PatternNode>),
    Choice(Vec<PatternNode>),
    Repeat(Box<PatternNode>, Quantifier),
    Capture(Box<PatternNode>, u32),
    Atomic(Box<PatternNode>),
    Reference(Box<BackReference>),
}

#[derive(Clone)]
pub struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The capturing groups inside the repeated node. Each iteration clears their captures.
    pub groups: Range<u32>,
}

pub struct BackReference {
    pub group: GroupName,
    pub ignores_case: bool,
    /// Whether the reference fails if its group has captured nothing. In JavaScript it does not
    /// fail, and matches the empty string.
    pub needs_group: bool,
}

#[derive(Clone)]
pub enum GroupName {
    Number(u32),
    Name(String),
}

/// A condition on a position between two characters.
pub enum Assertion {
    Start,
    End,
    Edge(Edge),
    Look(Look),
}

pub struct Look {
    pub body: PatternNode,
    pub direction: Direction,
    pub negated: bool,
}

/// An assertion about the two neighbouring characters alone, such as `\b`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub set: SetId,
    /// The assertion's answer in four cases: `set` holds neither neighbour, only the next
    /// character, only the previous one, or both.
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

    /// Returns the next character in this direction from `at`, and the offset beyond it.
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
        let byte = |part: &PatternNode| {
            let PatternNode::Char(set) = part else { return None };
            u8::try_from(self.set(*set).only()?).ok().filter(u8::is_ascii)
        };
        self.after_start().iter().map_while(byte).collect()
    }

    fn after_start(&self) -> &[PatternNode] {
        if let [PatternNode::Assert(START), rest @ ..] = self.root.parts() { rest } else { &[] }
    }

    /// The look-aheads straight after a leading `^`, each with whether it is negated. Each can be
    /// matched as a separate pattern.
    pub fn leading_look_aheads(&self) -> impl Iterator<Item = (AssertionId, bool)> {
        self.after_start().iter().map_while(|part| {
            let &PatternNode::Assert(id) = part else { return None };
            let Assertion::Look(look) = &self.assertions[id as usize] else { return None };
            (look.direction == Direction::Forward).then_some((id, look.negated))
        })
    }
}

impl PatternNode {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    /// Returns the parts of a sequence. Any other node counts as a sequence of one.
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
