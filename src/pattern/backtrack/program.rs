//! A tree as instructions for the backtracker. Repetitions are counted, and never written out.

use super::super::tree::{
    Assertion, Direction, Edge, GroupName, Node, Quantifier, Reference, SetId, Tree,
};

/// A group's registers hold where it opened in this round, and the start and end of its capture.
pub const GROUP_REGISTERS: usize = 3;

pub enum Instruction {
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
    /// Goes on, and comes back for the address if that fails.
    Split(usize),
    Jump(usize),
    /// These two name a group's first register.
    Open(usize),
    Close(usize),
    Reference {
        groups: Vec<u32>,
        direction: Direction,
        ignores_case: bool,
        needs_group: bool,
    },
    /// A loop's register counts its rounds, and the next holds where this round began.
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
    pub instructions: Vec<Instruction>,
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
        program.push(Instruction::Accept);
        program
    }

    fn push(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    /// Keeps a place for an instruction that names an address still to come.
    fn reserve(&mut self) -> usize {
        self.push(Instruction::Accept);
        self.instructions.len() - 1
    }

    fn fill(&mut self, place: usize, instruction: impl FnOnce(usize) -> Instruction) {
        self.instructions[place] = instruction(self.instructions.len());
    }

    fn write(&mut self, tree: &Tree, node: &Node, direction: Direction) {
        match node {
            Node::Char(set) => self.push(Instruction::Char(*set, direction)),
            Node::Assert(id) => match &tree.assertions[*id as usize] {
                Assertion::Start => self.push(Instruction::Start),
                Assertion::End => self.push(Instruction::End),
                Assertion::Edge(edge) => self.push(Instruction::Edge(*edge)),
                Assertion::Look(look) => {
                    let place = self.write_body(tree, &look.body, look.direction);
                    self.fill(place, |next| Instruction::Look { negated: look.negated, next });
                }
            },
            Node::Atomic(body) => {
                let place = self.write_body(tree, body, direction);
                self.fill(place, |next| Instruction::Atomic { next });
            }
            Node::Sequence(parts) => {
                let write = |part| self.write(tree, part, direction);
                match direction {
                    Direction::Forward => parts.iter().for_each(write),
                    Direction::Backward => parts.iter().rev().for_each(write),
                }
            }
            Node::Choice(branches) => {
                let (last, others) = branches.split_last().expect("a choice has branches");
                let mut exits = Vec::new();
                for branch in others {
                    let split = self.reserve();
                    self.write(tree, branch, direction);
                    exits.push(self.reserve());
                    self.fill(split, Instruction::Split);
                }
                self.write(tree, last, direction);
                exits.into_iter().for_each(|exit| self.fill(exit, Instruction::Jump));
            }
            Node::Capture(body, group) => {
                self.push(Instruction::Open(first_register(*group)));
                self.write(tree, body, direction);
                self.push(Instruction::Close(first_register(*group)));
            }
            Node::Reference(reference) => {
                let Reference { ref group, ignores_case, needs_group } = **reference;
                let groups = match group {
                    GroupName::Number(number) => vec![*number],
                    GroupName::Name(name) => tree.names[name].clone(),
                };
                self.push(Instruction::Reference { groups, direction, ignores_case, needs_group });
            }
            Node::Repeat(body, quantifier) => self.write_repeat(tree, body, quantifier, direction),
        }
    }

    fn write_body(&mut self, tree: &Tree, body: &Node, direction: Direction) -> usize {
        let place = self.reserve();
        self.write(tree, body, direction);
        self.push(Instruction::Accept);
        place
    }

    fn write_repeat(
        &mut self,
        tree: &Tree,
        body: &Node,
        quantifier: &Quantifier,
        direction: Direction,
    ) {
        let Quantifier { min, max, greedy, .. } = *quantifier;
        if let (&Node::Char(set), true) = (body, greedy) {
            return self.push(Instruction::Run { set, direction, min, max });
        }
        let register = self.registers;
        self.registers += 2;
        self.push(Instruction::ResetLoop(register));
        let head = self.reserve();
        self.push(Instruction::BeginRound { register, groups: quantifier.groups.clone() });
        self.write(tree, body, direction);
        self.push(Instruction::EndRound { register, min, head });
        self.fill(head, |exit| Instruction::Loop {
            register,
            quantifier: quantifier.clone(),
            exit,
        });
    }
}
