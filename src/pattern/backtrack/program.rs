//! Compiles a tree to instructions for the backtracker. Repetitions use counters, and are never
//! unrolled.

use super::super::tree::{
    Assertion, BackReference, Direction, Edge, GroupName, PatternNode, Quantifier, SetId, Tree,
};

/// A group has three registers: where it last opened, and the start and the end of its capture.
pub const GROUP_REGISTERS: usize = 3;

pub enum BacktrackOp {
    /// Ends the pattern, or the body of a `Look` or an `Atomic`.
    Accept,
    Char(SetId, Direction),
    /// A greedy repetition of one character, which needs one frame however long it is.
    Run {
        set: SetId,
        direction: Direction,
        min: u32,
        max: u32,
    },
    Start,
    End,
    Edge(Edge),
    /// The body follows, up to `next`.
    Look {
        negated: bool,
        next: usize,
    },
    Atomic {
        next: usize,
    },
    /// Continues with the next instruction. If that path fails, backtracks to the given address.
    Split(usize),
    Jump(usize),
    /// `Open` and `Close` hold the first register of their group.
    Open(usize),
    Close(usize),
    Reference {
        groups: Vec<u32>,
        direction: Direction,
        ignores_case: bool,
        needs_group: bool,
    },
    /// A loop has two registers. The given one counts its iterations, and the next one holds the
    /// offset at which the current iteration began.
    ResetLoop(usize),
    Loop {
        register: usize,
        quantifier: Quantifier,
        exit: usize,
    },
    BeginRound {
        register: usize,
        groups: std::ops::Range<u32>,
    },
    EndRound {
        register: usize,
        min: u32,
        head: usize,
    },
}

pub struct Program {
    pub instructions: Vec<BacktrackOp>,
    pub registers: usize,
}

pub fn first_register(group: u32) -> usize {
    GROUP_REGISTERS * (group as usize - 1)
}

impl Program {
    pub fn new(tree: &Tree) -> Self {
        let registers = first_register(tree.groups + 1);
        let mut program = Self { instructions: Vec::new(), registers };
        program.write(tree, &tree.root, Direction::Forward);
        program.push(BacktrackOp::Accept);
        program
    }

    fn push(&mut self, instruction: BacktrackOp) {
        self.instructions.push(instruction);
    }

    /// Adds a placeholder for an instruction whose target address is not yet known. `fill` replaces
    /// it.
    fn reserve(&mut self) -> usize {
        self.push(BacktrackOp::Accept);
        self.instructions.len() - 1
    }

    fn fill(&mut self, place: usize, instruction: impl FnOnce(usize) -> BacktrackOp) {
        self.instructions[place] = instruction(self.instructions.len());
    }

    fn write(&mut self, tree: &Tree, node: &PatternNode, direction: Direction) {
        match node {
            PatternNode::Char(set) => self.push(BacktrackOp::Char(*set, direction)),
            PatternNode::Assert(id) => match &tree.assertions[*id as usize] {
                Assertion::Start => self.push(BacktrackOp::Start),
                Assertion::End => self.push(BacktrackOp::End),
                Assertion::Edge(edge) => self.push(BacktrackOp::Edge(*edge)),
                Assertion::Look(look) => {
                    let place = self.write_body(tree, &look.body, look.direction);
                    self.fill(place, |next| BacktrackOp::Look { negated: look.negated, next });
                }
            },
            PatternNode::Atomic(body) => {
                let place = self.write_body(tree, body, direction);
                self.fill(place, |next| BacktrackOp::Atomic { next });
            }
            PatternNode::Sequence(parts) => {
                let write = |part| self.write(tree, part, direction);
                match direction {
                    Direction::Forward => parts.iter().for_each(write),
                    Direction::Backward => parts.iter().rev().for_each(write),
                }
            }
            PatternNode::Choice(branches) => {
                let (last, others) = branches.split_last().expect("a choice has branches");
                let mut exits = Vec::new();
                for branch in others {
                    let split = self.reserve();
                    self.write(tree, branch, direction);
                    exits.push(self.reserve());
                    self.fill(split, BacktrackOp::Split);
                }
                self.write(tree, last, direction);
                exits.into_iter().for_each(|exit| self.fill(exit, BacktrackOp::Jump));
            }
            PatternNode::Capture(body, group) => {
                self.push(BacktrackOp::Open(first_register(*group)));
                self.write(tree, body, direction);
                self.push(BacktrackOp::Close(first_register(*group)));
            }
            PatternNode::Reference(reference) => {
                let BackReference { ref group, ignores_case, needs_group } = **reference;
                let groups = match group {
                    GroupName::Number(number) => vec![*number],
                    GroupName::Name(name) => tree.names[name].clone(),
                };
                self.push(BacktrackOp::Reference { groups, direction, ignores_case, needs_group });
            }
            PatternNode::Repeat(body, quantifier) => {
                self.write_repeat(tree, body, quantifier, direction)
            }
        }
    }

    fn write_body(&mut self, tree: &Tree, body: &PatternNode, direction: Direction) -> usize {
        let place = self.reserve();
        self.write(tree, body, direction);
        self.push(BacktrackOp::Accept);
        place
    }

    fn write_repeat(
        &mut self,
        tree: &Tree,
        body: &PatternNode,
        quantifier: &Quantifier,
        direction: Direction,
    ) {
        let Quantifier { min, max, greedy, .. } = *quantifier;
        if let (&PatternNode::Char(set), true) = (body, greedy) {
            return self.push(BacktrackOp::Run { set, direction, min, max });
        }
        let register = self.registers;
        self.registers += 2;
        self.push(BacktrackOp::ResetLoop(register));
        let head = self.reserve();
        self.push(BacktrackOp::BeginRound { register, groups: quantifier.groups.clone() });
        self.write(tree, body, direction);
        self.push(BacktrackOp::EndRound { register, min, head });
        self.fill(head, |exit| BacktrackOp::Loop {
            register,
            quantifier: quantifier.clone(),
            exit,
        });
    }
}
