//! Computes the epsilon closure that makes up one DFA state: every instruction that the NFA reaches
//! without reading a character.
//!
//! A state has two kinds of member. The first is an instruction that waits for a character or for
//! an assertion's answer. The second is a *fact*: the answer that an assertion has already got at
//! this position in the text. Facts are numbered after the last instruction.

use super::nfa::{Instruction, Nfa, NfaAddress};
use super::tree::{AssertionId, Tree};

pub struct Closure {
    first_fact: NfaAddress,
    /// For each instruction and fact, the last `turn` that reached it. Incrementing `turn`
    /// therefore marks everything as unvisited.
    visited_in: Vec<u32>,
    turn: u32,
    pending: Vec<NfaAddress>,
    pub kept: Vec<NfaAddress>,
}

pub struct ClosureSummary {
    /// The first assertion that needs an answer.
    pub question: Option<AssertionId>,
    pub is_alive: bool,
    pub visits: usize,
}

impl Closure {
    pub fn new(nfa: &Nfa, tree: &Tree) -> Self {
        Self {
            first_fact: nfa.instructions.len() as NfaAddress,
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

    pub fn fact(&self, assertion: AssertionId, answer: bool) -> NfaAddress {
        self.first_fact + 2 * assertion + NfaAddress::from(answer)
    }

    pub fn has(&self, address: NfaAddress) -> bool {
        self.visited_in[address as usize] == self.turn
    }

    fn visit(&mut self, address: NfaAddress) -> bool {
        std::mem::replace(&mut self.visited_in[address as usize], self.turn) != self.turn
    }

    /// Makes `address` a member of the state, without following it.
    pub fn keep(&mut self, address: NfaAddress) {
        if self.visit(address) {
            self.kept.push(address);
        }
    }

    /// Queues `address` for [`Self::complete`] to follow.
    pub fn add(&mut self, address: NfaAddress) {
        if self.visit(address) {
            self.pending.push(address);
        }
    }

    pub fn read(&mut self, nfa: &Nfa, tree: &Tree, members: &[NfaAddress], character: char) {
        // Consecutive members often test the same set, and a lookup can be slow, so the last answer
        // is reused.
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

    /// Starts from the members of another state at the same position in the text. That state's
    /// facts still hold.
    pub fn carry_over(&mut self, members: &[NfaAddress]) {
        for &member in members {
            if member < self.first_fact { self.add(member) } else { self.keep(member) }
        }
    }

    /// Follows all queued instructions.
    ///
    /// The assertions `^` and `$` never become questions. `near` is the one for the edge that the
    /// scan moves away from, and is false unless a fact says otherwise. `far` is the one for the
    /// edge that the scan moves towards, and waits until the text ends.
    pub fn complete(&mut self, nfa: &Nfa, near: AssertionId, far: AssertionId) -> ClosureSummary {
        let mut found = ClosureSummary { question: None, is_alive: false, visits: 0 };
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

    /// Hashes the members. The hash does not depend on their order, so they need no sorting.
    pub fn hash(&self) -> u32 {
        self.kept.iter().fold(0, |sum, &member| {
            let spread = (member + 1).wrapping_mul(0x9E37_79B1);
            sum.wrapping_add((spread ^ spread >> 15).wrapping_mul(0x85EB_CA6B).rotate_left(16))
        })
    }

    /// Whether `members` holds exactly the members in `kept`, in any order.
    pub fn equals(&mut self, members: &[NfaAddress]) -> bool {
        // `visited_in` also marks the instructions that were only passed through, so the kept ones
        // are marked again in a new turn.
        let kept = std::mem::take(&mut self.kept);
        self.restart();
        for &member in &kept {
            self.visit(member);
        }
        self.kept = kept;
        members.len() == self.kept.len() && members.iter().all(|&member| self.has(member))
    }
}
