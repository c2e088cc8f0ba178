//! A backtracking matcher that follows the ECMAScript specification. Backtracking can take
//! exponential time, so every step is charged to the budget.

mod program;

use program::{BacktrackOp, Program, first_register};

use super::tree::{Direction, SetId, Tree};
use super::{BudgetSpent, MatchBudget, unicode};

const INSTRUCTION_STEPS: usize = 4;
const FRAME_STEPS: usize = 2;
const EDGE_STEPS: usize = 10;
const FOLDING_STEPS: usize = 24;
/// Limits the backtracking stack to 16 MB in WebAssembly.
const MAX_FRAMES: usize = 1 << 20;
const UNSET: usize = usize::MAX;

pub struct Backtracker {
    program: Program,
    is_anchored: bool,
}

impl Backtracker {
    pub fn new(tree: &Tree) -> Self {
        Self { program: Program::new(tree), is_anchored: tree.root.is_anchored() }
    }

    #[inline(never)]
    pub fn is_match(
        &self,
        tree: &Tree,
        text: &str,
        budget: &mut MatchBudget,
    ) -> Result<bool, BudgetSpent> {
        budget.spend(16 * INSTRUCTION_STEPS + self.program.registers)?;
        let registers = vec![UNSET; self.program.registers];
        let instructions = &self.program.instructions;
        let mut machine =
            Machine { tree, instructions, text, budget, registers, stack: Vec::new() };
        let last_start = if self.is_anchored { 0 } else { text.len() };
        for start in (0..=last_start).filter(|&start| text.is_char_boundary(start)) {
            if machine.run(0, start)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// An entry on the backtracking stack, which says what to do after a failure.
#[derive(Clone, Copy)]
enum Frame {
    Restore {
        register: usize,
        value: usize,
    },
    Retry {
        address: usize,
        at: usize,
    },
    /// Shortens a `Run` that ends at `at` by one character, though not past `shortest`.
    GiveBack {
        address: usize,
        at: usize,
        shortest: usize,
    },
}

struct Machine<'a> {
    tree: &'a Tree,
    instructions: &'a [BacktrackOp],
    text: &'a str,
    budget: &'a mut MatchBudget,
    registers: Vec<usize>,
    stack: Vec<Frame>,
}

impl Machine<'_> {
    /// Runs the instructions from `address`, and returns the offset at which their first match
    /// ends. After a match, the only frames left on the stack by this call are those that restore
    /// registers. After a failure, the stack and the registers are unchanged.
    fn run(&mut self, mut address: usize, mut at: usize) -> Result<Option<usize>, BudgetSpent> {
        let base = self.stack.len();
        loop {
            self.budget.spend(INSTRUCTION_STEPS)?;
            let instruction = &self.instructions[address];
            if matches!(instruction, BacktrackOp::Accept) {
                self.commit(base)?;
                return Ok(Some(at));
            }
            address += 1;
            if let Some(beyond) = self.execute(instruction, &mut address, at)? {
                at = beyond;
            } else if let Some(other_way) = self.back_up(base) {
                (address, at) = other_way;
            } else {
                return Ok(None);
            }
        }
    }

    /// Returns the offset in the text after the instruction, or None if the instruction fails.
    #[inline]
    fn execute(
        &mut self,
        instruction: &BacktrackOp,
        address: &mut usize,
        at: usize,
    ) -> Result<Option<usize>, BudgetSpent> {
        let mut holds = true;
        match *instruction {
            BacktrackOp::Accept => {}
            BacktrackOp::Char(set, direction) => return self.read(set, direction, at),
            BacktrackOp::Run { set, direction, min, max } => {
                let (shortest, count) = self.read_many(set, direction, at, min)?;
                if count < min {
                    return Ok(None);
                }
                let (longest, _) = self.read_many(set, direction, shortest, max - min)?;
                if longest != shortest {
                    self.push(Frame::GiveBack { address: *address, at: longest, shortest })?;
                }
                return Ok(Some(longest));
            }
            BacktrackOp::Start => holds = at == 0,
            BacktrackOp::End => holds = at == self.text.len(),
            BacktrackOp::Edge(edge) => {
                self.budget.spend(EDGE_STEPS)?;
                holds = edge.holds(self.tree, self.text, at);
            }
            BacktrackOp::Look { negated, next } => {
                holds = self.run(std::mem::replace(address, next), at)?.is_some() != negated;
            }
            BacktrackOp::Atomic { next } => return self.run(std::mem::replace(address, next), at),
            BacktrackOp::Split(other) => self.push(Frame::Retry { address: other, at })?,
            BacktrackOp::Jump(target) => *address = target,
            BacktrackOp::Open(register) => self.set(register, at)?,
            BacktrackOp::Close(register) => {
                let opened = self.registers[register];
                self.set(register + 1, opened.min(at))?;
                self.set(register + 2, opened.max(at))?;
            }
            BacktrackOp::Reference { ref groups, direction, ignores_case, needs_group } => {
                self.budget.spend(groups.len())?;
                let mut captures = groups.iter().map(|&group| first_register(group) + 1);
                if let Some(start) = captures.find(|&start| self.registers[start] != UNSET) {
                    let captured = &self.text[self.registers[start]..self.registers[start + 1]];
                    return self.read_again(captured, direction, ignores_case, at);
                }
                holds = !needs_group;
            }
            BacktrackOp::ResetLoop(register) => self.set(register, 0)?,
            BacktrackOp::Loop { register, ref quantifier, exit } => {
                let rounds = self.registers[register];
                if rounds >= quantifier.max as usize {
                    *address = exit;
                } else if rounds >= quantifier.min as usize {
                    let later =
                        if quantifier.greedy { exit } else { std::mem::replace(address, exit) };
                    self.push(Frame::Retry { address: later, at })?;
                }
            }
            BacktrackOp::BeginRound { register, ref groups } => {
                self.budget.spend(groups.len())?;
                self.set(register + 1, at)?;
                groups.clone().try_for_each(|group| self.set(first_register(group) + 1, UNSET))?;
            }
            BacktrackOp::EndRound { register, min, head } => {
                // An optional iteration must consume at least one character.
                let rounds = self.registers[register];
                holds = rounds < min as usize || at != self.registers[register + 1];
                self.set(register, rounds + 1)?;
                *address = head;
            }
        }
        Ok(holds.then_some(at))
    }

    #[inline]
    fn read(
        &mut self,
        set: SetId,
        direction: Direction,
        at: usize,
    ) -> Result<Option<usize>, BudgetSpent> {
        let Some((character, beyond)) = direction.read(self.text, at) else { return Ok(None) };
        let set = self.tree.set(set);
        self.budget.spend(if character.is_ascii() { 2 } else { 2 * set.search_steps() })?;
        Ok(set.contains(character).then_some(beyond))
    }

    /// Reads up to `most` characters that are in a set. Returns the offset after them, and their
    /// number.
    fn read_many(
        &mut self,
        set: SetId,
        direction: Direction,
        mut at: usize,
        most: u32,
    ) -> Result<(usize, u32), BudgetSpent> {
        let mut count = 0;
        if direction == Direction::Forward {
            let end = self.text.len().min(at.saturating_add(most as usize));
            let skipped = self.tree.set(set).ascii().skip(&self.text.as_bytes()[..end], at) - at;
            self.budget.spend(INSTRUCTION_STEPS + skipped / 4)?;
            (at, count) = (at + skipped, skipped as u32);
        }
        while count < most
            && let Some(beyond) = self.read(set, direction, at)?
        {
            (at, count) = (beyond, count + 1);
        }
        Ok((at, count))
    }

    fn read_again(
        &mut self,
        captured: &str,
        direction: Direction,
        ignores_case: bool,
        mut at: usize,
    ) -> Result<Option<usize>, BudgetSpent> {
        let mut place = if direction == Direction::Forward { 0 } else { captured.len() };
        while let Some((wanted, next_place)) = direction.read(captured, place) {
            let Some((met, beyond)) = direction.read(self.text, at) else { return Ok(None) };
            self.budget.spend(INSTRUCTION_STEPS + met.len_utf8())?;
            if met != wanted && !(ignores_case && self.differ_only_in_case(met, wanted)?) {
                return Ok(None);
            }
            (place, at) = (next_place, beyond);
        }
        Ok(Some(at))
    }

    fn differ_only_in_case(&mut self, one: char, other: char) -> Result<bool, BudgetSpent> {
        if one.is_ascii() && other.is_ascii() {
            return Ok(one.eq_ignore_ascii_case(&other));
        }
        self.budget.spend(FOLDING_STEPS)?;
        Ok(unicode::differ_only_in_case(one, other))
    }

    #[inline]
    fn set(&mut self, register: usize, value: usize) -> Result<(), BudgetSpent> {
        match std::mem::replace(&mut self.registers[register], value) {
            before if before == value => Ok(()),
            before => self.push(Frame::Restore { register, value: before }),
        }
    }

    #[inline]
    fn push(&mut self, frame: Frame) -> Result<(), BudgetSpent> {
        if self.stack.len() == MAX_FRAMES {
            return Err(BudgetSpent);
        }
        self.stack.push(frame);
        self.budget.spend(FRAME_STEPS)
    }

    /// Drops the untried alternatives above `base`, because matching never backtracks into a
    /// look-around or an atomic group.
    fn commit(&mut self, base: usize) -> Result<(), BudgetSpent> {
        self.budget.spend(self.stack.len() - base)?;
        self.stack.extract_if(base.., |frame| !matches!(frame, Frame::Restore { .. })).count();
        Ok(())
    }

    /// Backtracks to the latest untried alternative above `base`, and returns its address and its
    /// offset in the text.
    #[inline]
    fn back_up(&mut self, base: usize) -> Option<(usize, usize)> {
        while self.stack.len() > base {
            match self.stack.pop()? {
                Frame::Restore { register, value } => self.registers[register] = value,
                Frame::Retry { address, at } => return Some((address, at)),
                Frame::GiveBack { address, at, shortest } => {
                    let back = if shortest < at { Direction::Backward } else { Direction::Forward };
                    let (_, at) = back.read(self.text, at)?;
                    if at != shortest {
                        self.stack.push(Frame::GiveBack { address, at, shortest });
                    }
                    return Some((address, at));
                }
            }
        }
        None
    }
}
