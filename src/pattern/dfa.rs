//! A deterministic automaton, built from the NFA one transition at a time and kept between texts.
//!
//! A state is a set of NFA instructions. One that has reached an assertion *asks*: its two
//! transitions are the answers, which the search works out from the text.
//!
//! A verdict must not depend on what earlier messages left here. So a metered search pays for a
//! transition the first time that its message uses it, whether or not it had to be built.

use super::alphabet::Alphabet;
use super::closure::Closure;
use super::nfa::{ACCEPT, Address, Entry, Nfa};
use super::tree::{AssertionId, Direction, END, START, Tree};
use super::{BudgetSpent, MatchBudget};
use crate::hashed;

/// The words of memory that one message may fill before the states are dropped, and the most that
/// a message inherits. With what unmetered searches add, a pattern stays under 8 MB.
const MAX_WORDS: usize = 512 * 1024;

/// The steps to build a transition, beside those for each instruction that it visits.
const BUILD_STEPS: usize = 32;
const VISIT_STEPS: usize = 3;

// A state's row in the table begins with what is known of the state.
const MEMBERS_START: usize = 0;
const MEMBERS_END: usize = 1;
const QUESTION: usize = 2;
const SAME_BUCKET: usize = 3;
const HASH: usize = 4;
/// Never filled in, so that `run` stops at a byte that is not ASCII.
const NOT_ASCII: usize = 5;
pub const TEXT_ENDS: usize = 6;
/// Classes of characters follow, or the two answers.
const FIRST_CLASS: usize = 7;
/// Further classes have no column, as a list of Chinese names would make every row huge.
const MAX_COLUMNS: usize = 128;

/// Where the state's row starts, with flags above that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct State(u32);

impl State {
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

    /// No more text can lead to a match.
    pub fn is_dead(self) -> bool {
        self.0 & Self::DEAD != 0
    }

    pub fn is_plain(self) -> bool {
        self.0 < Self::DEAD
    }

    fn row(self) -> usize {
        (self.0 & (Self::DEAD - 1)) as usize
    }
}

#[derive(Clone, Copy)]
pub enum Move {
    /// The flag says that the scan starts at the edge of the text: `^` forwards, `$` backwards.
    Enter(Entry, bool),
    Read(State, char),
    Answer(State, bool),
    Finish(State),
}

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
    /// The entries' transitions, then the rows.
    table: Vec<u32>,
    /// One for each place in `table`. That at the start of a row is for the state itself.
    tolls: Vec<Toll>,
    /// The places in `table` of the transitions that have no column, by row and class.
    rare_classes: hashed::Map<(usize, usize), usize>,
    members: Vec<Address>,
    /// Finds a row by its members. Zero ends a chain.
    buckets: Vec<u32>,
    closure: Closure,
    message: u64,
    /// Counts the messages that came here.
    round: u32,
    words_paid: usize,
    /// The states of scans that wait for an answer. They outlive `clear`.
    pub waiting: Vec<State>,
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

    pub fn question(&self, state: State) -> AssertionId {
        self.table[state.row() + QUESTION]
    }

    /// Reads ASCII forwards from a plain state, for as long as it leads to plain states by
    /// transitions that are built and paid for. Nearly all matching happens here.
    #[inline]
    pub fn run(&self, state: State, bytes: &[u8], mut at: usize, metered: bool) -> (State, usize) {
        let (table, mut row) = (&self.table[..], state.0);
        while let Some(&byte) = bytes.get(at) {
            let place = row as usize + self.column(byte);
            let next = table[place];
            if !State(next).is_plain() || metered && self.tolls[place].paid_in != self.round {
                break;
            }
            (row, at) = (next, at + 1);
        }
        (State(row), at)
    }

    /// Takes one transition. A metered search passes its budget.
    #[inline(always)]
    pub fn follow(
        &mut self,
        tree: &Tree,
        step: Move,
        direction: Direction,
        meter: Option<&mut MatchBudget>,
    ) -> Result<State, BudgetSpent> {
        let place = match step {
            Move::Enter(entry, at_edge) => 2 * entry.index() + usize::from(at_edge),
            Move::Read(state, character) if character.is_ascii() => {
                state.row() + self.column(character as u8)
            }
            Move::Read(state, character) => self.place_beyond_ascii(state, character),
            Move::Answer(state, answer) => state.row() + FIRST_CLASS + usize::from(answer),
            Move::Finish(state) => state.row() + TEXT_ENDS,
        };
        if self.table[place] == State::UNKNOWN {
            self.build(tree, step, direction, place);
        }
        match meter {
            Some(budget) if self.tolls[place].paid_in != self.round => self.pay(place, budget),
            _ => Ok(State(self.table[place])),
        }
    }

    fn place_beyond_ascii(&mut self, state: State, character: char) -> usize {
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
    fn pay(&mut self, place: usize, budget: &mut MatchBudget) -> Result<State, BudgetSpent> {
        let next = State(self.table[place]);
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
            self.waiting[index] = State(self.intern(row[QUESTION]) | flags);
        }
    }

    fn grow(&mut self, places: usize) {
        self.table.resize(self.table.len() + places, State::UNKNOWN);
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
            (self.closure.has(ACCEPT), State::ACCEPTS),
            (found.question.is_some(), State::ASKS),
            (!found.is_alive, State::DEAD),
        ];
        let flags: u32 = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum();
        self.tolls[place].steps =
            (BUILD_STEPS + VISIT_STEPS * (source.len() + found.visits)) as u32;
        self.table[place] = self.intern(found.question.unwrap_or(START)) | flags;
    }

    /// The row of the state whose members the closure has kept.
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

    /// Puts a row at the head of its bucket's chain, and returns the row that it led to before.
    fn link(&mut self, row: usize) -> u32 {
        let bucket = self.table[row + HASH] as usize & (self.buckets.len() - 1);
        let head = std::mem::replace(&mut self.buckets[bucket], row as u32);
        std::mem::replace(&mut self.table[row + SAME_BUCKET], head)
    }
}
