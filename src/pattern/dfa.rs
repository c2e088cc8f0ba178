//! A deterministic automaton, built from the NFA one transition at a time and kept between texts.
//!
//! A state is a set of NFA instructions. A state that has reached an assertion *asks* about it.
//! Such a state has two transitions, one for each answer, and the search works out the answer from
//! the text.
//!
//! A verdict must not depend on which transitions earlier messages have built. So a metered search
//! pays for a transition the first time its message uses it, even if the transition is already
//! built.

use super::alphabet::Alphabet;
use super::closure::Closure;
use super::nfa::{ACCEPT, Nfa, NfaAddress, NfaEntry};
use super::tree::{AssertionId, Direction, END, START, Tree};
use super::{BudgetSpent, MatchBudget};
use crate::hashed;

/// The states are dropped when one message has filled this many words of memory, or when a new
/// message finds more than this. Including what unmetered searches add, a pattern stays under 8 MB.
const MAX_WORDS: usize = 512 * 1024;

/// The fixed cost of building a transition. Each instruction visited adds `VISIT_STEPS`.
const BUILD_STEPS: usize = 32;
const VISIT_STEPS: usize = 3;

// The layout of a state's row in the table. The first five columns describe the state, and the rest
// are its transitions.
const MEMBERS_START: usize = 0;
const MEMBERS_END: usize = 1;
const QUESTION: usize = 2;
const SAME_BUCKET: usize = 3;
const HASH: usize = 4;
/// This transition is never filled in, so that `run` stops at a byte that is not ASCII.
const NOT_ASCII: usize = 5;
pub const TEXT_ENDS: usize = 6;
/// From here on, a row has one transition for each class of characters. In a state that asks, it
/// has one for each answer instead.
const FIRST_CLASS: usize = 7;
/// Classes beyond this many have no column, and use `rare_classes`. Otherwise a pattern that lists
/// Chinese names would make every row huge.
const MAX_COLUMNS: usize = 128;

/// The index at which the state's row starts in the table, with flags in the top three bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DfaState(u32);

impl DfaState {
    const ACCEPTS: u32 = 1 << 31;
    const ASKS: u32 = 1 << 30;
    const DEAD: u32 = 1 << 29;
    const UNKNOWN: u32 = u32::MAX;

    pub fn accepts(self) -> bool {
        self.0 & Self::ACCEPTS != 0
    }

    pub fn asks(self) -> bool {
        self.0 & Self::ASKS != 0
    }

    /// Whether no further text can lead to a match.
    pub fn is_dead(self) -> bool {
        self.0 & Self::DEAD != 0
    }

    /// Whether the state neither accepts nor asks, and is not dead.
    pub fn is_plain(self) -> bool {
        self.0 < Self::DEAD
    }

    fn row(self) -> usize {
        (self.0 & (Self::DEAD - 1)) as usize
    }
}

#[derive(Clone, Copy)]
pub enum Move {
    /// Starts a scan. The flag says whether it starts at an edge of the text, where `^` holds for a
    /// forward scan and `$` for a backward one.
    Enter(NfaEntry, bool),
    Read(DfaState, char),
    Answer(DfaState, bool),
    Finish(DfaState),
}

/// What a metered search pays the first time its message uses a transition.
#[derive(Clone, Copy, Default)]
struct Toll {
    steps: u32,
    /// The last `Dfa::round` that paid.
    paid_in: u32,
}

pub struct Dfa {
    nfa: Nfa,
    alphabet: Alphabet,
    columns: [u8; 256],
    pub row_length: usize,
    /// The transition table: first two start states for each entry point, then one row for each
    /// state.
    table: Vec<u32>,
    /// One toll for each cell of `table`. The toll in a row's first cell is for the state itself.
    tolls: Vec<Toll>,
    /// For each row and class that has no column, the cell of `table` that holds the transition.
    rare_classes: hashed::Map<(usize, usize), usize>,
    members: Vec<NfaAddress>,
    /// A chained hash table that finds a row by its members. Zero ends a chain.
    buckets: Vec<u32>,
    closure: Closure,
    message: u64,
    /// Counts the messages that have used this DFA.
    round: u32,
    words_paid: usize,
    /// The states of the scans that are suspended while an assertion is answered. `clear` rebuilds
    /// these states, so that they stay valid.
    pub waiting: Vec<DfaState>,
    /// Counts the times that the states were dropped.
    pub generation: u32,
    /// The most that building one transition can cost.
    pub worst_steps: u64,
    /// What it costs to find the class of a character outside ASCII.
    pub lookup_steps: usize,
}

impl Dfa {
    pub fn new(tree: &Tree) -> Self {
        let (nfa, alphabet) = (Nfa::new(tree), Alphabet::new(&tree.sets));
        let mut columns = [NOT_ASCII as u8; 256];
        for byte in 0..128 {
            columns[usize::from(byte)] = (FIRST_CLASS + alphabet.class(char::from(byte))) as u8;
        }
        let row_length = FIRST_CLASS + alphabet.classes.clamp(2, MAX_COLUMNS);
        let closure = Closure::new(&nfa, tree);
        let transition = BUILD_STEPS + 2 * VISIT_STEPS * closure.capacity() + 3 * row_length;
        let mut dfa = Self {
            worst_steps: transition as u64,
            generation: 0,
            lookup_steps: alphabet.depth() + if alphabet.classes > MAX_COLUMNS { 25 } else { 2 },
            nfa,
            alphabet,
            columns,
            row_length,
            table: Vec::new(),
            tolls: Vec::new(),
            rare_classes: hashed::Map::default(),
            members: Vec::new(),
            buckets: Vec::new(),
            closure,
            message: 0,
            round: 0,
            words_paid: 0,
            waiting: Vec::new(),
        };
        dfa.clear();
        dfa
    }

    #[inline]
    pub fn begin(&mut self, budget: &MatchBudget) {
        self.waiting.clear();
        if self.message != budget.message {
            (self.message, self.words_paid) = (budget.message, 0);
            if self.round == u32::MAX || 3 * self.table.len() + self.members.len() > MAX_WORDS {
                self.round = 0;
                self.clear();
            }
            self.round += 1;
        }
    }

    #[inline]
    pub fn column(&self, byte: u8) -> usize {
        self.columns[usize::from(byte)].into()
    }

    pub fn question(&self, state: DfaState) -> AssertionId {
        self.table[state.row() + QUESTION]
    }

    /// Reads ASCII bytes forwards from a plain state. It stops before a transition that is not
    /// built, is not paid for, or leads to a state that is not plain. Nearly all matching happens
    /// in this loop.
    #[inline]
    pub fn run(
        &self,
        state: DfaState,
        bytes: &[u8],
        mut at: usize,
        metered: bool,
    ) -> (DfaState, usize) {
        let (table, mut row) = (&self.table[..], state.0);
        while let Some(&byte) = bytes.get(at) {
            let place = row as usize + self.column(byte);
            let next = table[place];
            if !DfaState(next).is_plain() || metered && self.tolls[place].paid_in != self.round {
                break;
            }
            (row, at) = (next, at + 1);
        }
        (DfaState(row), at)
    }

    /// Takes one transition. A metered search passes its budget.
    #[inline(always)]
    pub fn follow(
        &mut self,
        tree: &Tree,
        step: Move,
        direction: Direction,
        meter: Option<&mut MatchBudget>,
    ) -> Result<DfaState, BudgetSpent> {
        let place = match step {
            Move::Enter(entry, at_edge) => 2 * entry.index() + usize::from(at_edge),
            Move::Read(state, character) if character.is_ascii() => {
                state.row() + self.column(character as u8)
            }
            Move::Read(state, character) => self.place_beyond_ascii(state, character),
            Move::Answer(state, answer) => state.row() + FIRST_CLASS + usize::from(answer),
            Move::Finish(state) => state.row() + TEXT_ENDS,
        };
        if self.table[place] == DfaState::UNKNOWN {
            self.build(tree, step, direction, place);
        }
        match meter {
            Some(budget) if self.tolls[place].paid_in != self.round => self.pay(place, budget),
            _ => Ok(DfaState(self.table[place])),
        }
    }

    fn place_beyond_ascii(&mut self, state: DfaState, character: char) -> usize {
        let class = self.alphabet.class(character);
        if class < MAX_COLUMNS {
            return state.row() + FIRST_CLASS + class;
        }
        let end = self.table.len();
        let place = *self.rare_classes.entry((state.row(), class)).or_insert(end);
        if place == end {
            self.grow(1);
        }
        place
    }

    #[inline(never)]
    fn pay(&mut self, place: usize, budget: &mut MatchBudget) -> Result<DfaState, BudgetSpent> {
        let next = DfaState(self.table[place]);
        self.tolls[place].paid_in = self.round;
        budget.spend(self.tolls[place].steps as usize)?;
        if self.alphabet.classes > MAX_COLUMNS {
            self.words_paid += 8;
        }
        if std::mem::replace(&mut self.tolls[next.row()].paid_in, self.round) != self.round {
            self.words_paid += 3 * self.row_length + self.members_of(next.row()).len();
            budget.spend(self.row_length)?;
        }
        if self.words_paid <= MAX_WORDS {
            return Ok(next);
        }
        self.waiting.push(next);
        self.clear();
        Ok(self.waiting.pop().expect("it was just pushed"))
    }

    #[cold]
    fn clear(&mut self) {
        let (table, members) = (std::mem::take(&mut self.table), std::mem::take(&mut self.members));
        (self.tolls, self.buckets, self.words_paid) = (Vec::new(), vec![0; 16], 0);
        self.generation = self.generation.wrapping_add(1);
        self.rare_classes.clear();
        self.grow(2 * self.nfa.entries.len());
        for index in 0..self.waiting.len() {
            let state = self.waiting[index];
            let row = &table[state.row()..];
            self.closure.restart();
            for &member in &members[row[MEMBERS_START] as usize..row[MEMBERS_END] as usize] {
                self.closure.keep(member);
            }
            let flags = state.0 - state.row() as u32;
            self.waiting[index] = DfaState(self.intern(row[QUESTION]) | flags);
        }
    }

    fn grow(&mut self, places: usize) {
        self.table.resize(self.table.len() + places, DfaState::UNKNOWN);
        self.tolls.resize(self.table.len(), Toll::default());
    }

    fn members_of(&self, row: usize) -> std::ops::Range<usize> {
        self.table[row + MEMBERS_START] as usize..self.table[row + MEMBERS_END] as usize
    }

    #[inline(never)]
    fn build(&mut self, tree: &Tree, step: Move, direction: Direction, place: usize) {
        let (near, far) = if direction == Direction::Forward { (START, END) } else { (END, START) };
        let (source, fact) = match step {
            Move::Enter(_, at_edge) => (0..0, at_edge.then_some((near, true))),
            Move::Read(state, _) => (self.members_of(state.row()), None),
            Move::Answer(state, answer) => {
                (self.members_of(state.row()), Some((self.question(state), answer)))
            }
            Move::Finish(state) => (self.members_of(state.row()), Some((far, true))),
        };
        let source = &self.members[source];
        self.closure.restart();
        if let Some((assertion, answer)) = fact {
            self.closure.keep(self.closure.fact(assertion, answer));
        }
        match step {
            Move::Enter(entry, _) => self.closure.add(self.nfa.entries[entry.index()]),
            Move::Read(_, character) => self.closure.read(&self.nfa, tree, source, character),
            Move::Answer(..) | Move::Finish(_) => self.closure.carry_over(source),
        }
        let found = self.closure.complete(&self.nfa, near, far);
        let flags = [
            (self.closure.has(ACCEPT), DfaState::ACCEPTS),
            (found.question.is_some(), DfaState::ASKS),
            (!found.is_alive, DfaState::DEAD),
        ];
        let flags: u32 = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum();
        self.tolls[place].steps =
            (BUILD_STEPS + VISIT_STEPS * (source.len() + found.visits)) as u32;
        self.table[place] = self.intern(found.question.unwrap_or(START)) | flags;
    }

    /// Returns the row of the state whose members are in `closure.kept`, and adds the row if it is
    /// new.
    fn intern(&mut self, question: AssertionId) -> u32 {
        let hash = self.closure.hash();
        let mut row = self.buckets[hash as usize & (self.buckets.len() - 1)] as usize;
        while row != 0 {
            let members = &self.members[self.members_of(row)];
            if self.table[row + HASH] == hash && self.closure.equals(members) {
                return row as u32;
            }
            row = self.table[row + SAME_BUCKET] as usize;
        }
        let (row, start) = (self.table.len(), self.members.len());
        self.members.extend(&self.closure.kept);
        self.grow(self.row_length);
        self.table[row + MEMBERS_START] = start as u32;
        self.table[row + MEMBERS_END] = self.members.len() as u32;
        self.table[row + QUESTION] = question;
        self.table[row + HASH] = hash;
        if self.table.len() > self.buckets.len() * self.row_length {
            let larger = vec![0; 4 * self.buckets.len()];
            for mut row in std::mem::replace(&mut self.buckets, larger) {
                while row != 0 {
                    row = self.link(row as usize);
                }
            }
        }
        self.link(row);
        row as u32
    }

    /// Puts a row at the head of its bucket's chain. Returns the row that followed it in its old
    /// chain.
    fn link(&mut self, row: usize) -> u32 {
        let bucket = self.table[row + HASH] as usize & (self.buckets.len() - 1);
        let head = std::mem::replace(&mut self.buckets[bucket], row as u32);
        std::mem::replace(&mut self.table[row + SAME_BUCKET], head)
    }
}
