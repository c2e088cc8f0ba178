//! Works out the members of one DFA state: all that the NFA reaches without reading a character.
//!
//! Members are the instructions that wait for something, and *facts*: the answers given so far at
//! this place in the text. Facts are numbered after the last instruction.

use super::nfa::{Address, Instruction, Nfa};
use super::tree::{AssertionId, Tree};

pub struct Closure {
    first_fact: Address,
    /// For each instruction and fact, the last `turn` that reached it.
    visited_in: Vec<u32>,
    turn: u32,
    pending: Vec<Address>,
    pub kept: Vec<Address>,
}

pub struct Found {
    /// The first assertion that needs an answer.
    pub question: Option<AssertionId>,
    pub is_alive: bool,
    pub visits: usize,
}

impl Closure {
    pub fn new(nfa: &Nfa, tree: &Tree) -> Self {
        Self {
            first_fact: nfa.instructions.len() as Address,
            visited_in: vec![0; nfa.instructions.len() + 2 * tree.assertions.len()],
            turn: 0,
            pending: Vec::new(),
            kept: Vec::new(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.visited_in.len()
    }

    pub fn restart(&mut self) {
        if self.turn == u32::MAX {
            self.visited_in.fill(0);
            self.turn = 0;
        }
        self.turn += 1;
        self.kept.clear();
    }

    pub fn fact(&self, assertion: AssertionId, answer: bool) -> Address {
        self.first_fact + 2 * assertion + Address::from(answer)
    }

    pub fn has(&self, address: Address) -> bool {
        self.visited_in[address as usize] == self.turn
    }

    fn visit(&mut self, address: Address) -> bool {
        std::mem::replace(&mut self.visited_in[address as usize], self.turn) != self.turn
    }

    /// Makes `address` a member as it is.
    pub fn keep(&mut self, address: Address) {
        if self.visit(address) {
            self.kept.push(address);
        }
    }

    /// Has `complete` go on from `address`.
    pub fn add(&mut self, address: Address) {
        if self.visit(address) {
            self.pending.push(address);
        }
    }

    pub fn read(&mut self, nfa: &Nfa, tree: &Tree, members: &[Address], character: char) {
        // Neighbours are mostly copies of one repeated set, and a set can be slow to search.
        let mut last = None;
        for &member in members {
            match nfa.instructions.get(member as usize) {
                Some(&Instruction::AnyChar(next)) => self.add(next),
                Some(&Instruction::Switch(id)) => {
                    nfa.switch(id, character).into_iter().for_each(|next| self.add(next));
                }
                Some(&Instruction::Char(set, next)) => {
                    let known = last.filter(|&(asked, _)| asked == set);
                    let answer = known.unwrap_or_else(|| (set, tree.set(set).contains(character)));
                    last = Some(answer);
                    if answer.1 {
                        self.add(next);
                    }
                }
                _ => {}
            }
        }
    }

    /// Starts from a state at the same place in the text, whose facts still hold.
    pub fn carry_over(&mut self, members: &[Address]) {
        for &member in members {
            if member < self.first_fact { self.add(member) } else { self.keep(member) }
        }
    }

    /// Nobody is asked about the two edges of the text. The `near` one is behind the scan unless a
    /// fact says otherwise, and the `far` one waits for the text to end.
    pub fn complete(&mut self, nfa: &Nfa, near: AssertionId, far: AssertionId) -> Found {
        let mut found = Found { question: None, is_alive: false, visits: 0 };
        while let Some(address) = self.pending.pop() {
            found.visits += 1;
            match nfa.instructions[address as usize] {
                Instruction::Split(first, second) => {
                    self.add(first);
                    self.add(second);
                }
                Instruction::Assert(id, next) if self.has(self.fact(id, true)) => self.add(next),
                Instruction::Assert(id, _) if id == near || self.has(self.fact(id, false)) => {}
                waiting => {
                    if let Instruction::Assert(id, _) = waiting
                        && id != far
                    {
                        found.question = Some(found.question.map_or(id, |other| other.min(id)));
                    }
                    found.is_alive = true;
                    self.kept.push(address);
                }
            }
        }
        found
    }

    /// The same in whatever order the members were found, so they need no sorting.
    pub fn hash(&self) -> u32 {
        self.kept.iter().fold(0, |sum, &member| {
            let spread = (member + 1).wrapping_mul(0x9E37_79B1);
            sum.wrapping_add((spread ^ spread >> 15).wrapping_mul(0x85EB_CA6B).rotate_left(16))
        })
    }

    /// Whether `members` are exactly those kept.
    pub fn equals(&mut self, members: &[Address]) -> bool {
        // Instructions that were only passed through are marked too, so mark afresh.
        let kept = std::mem::take(&mut self.kept);
        self.restart();
        for &member in &kept {
            self.visit(member);
        }
        self.kept = kept;
        members.len() == self.kept.len() && members.iter().all(|&member| self.has(member))
    }
}
