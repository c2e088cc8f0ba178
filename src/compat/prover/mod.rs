//! Answers one question: is there a value that is in all of these sets? A change is safe where
//! there is none that is in what is sent and in the complement of what is accepted.
//!
//! `search` splits it into each `case`, and `strings`, `numbers`, `objects` and `arrays` each
//! answer what is left for their sort. `gaps` lists the places where two sets part.

mod arrays;
mod case;
mod divisors;
mod formats;
mod gaps;
mod membership;
mod numbers;
mod objects;
mod search;
mod strings;
mod text_search;

use std::collections::HashMap;
use std::rc::Rc;

use super::budget::Budget;
use super::sets::{ANYTHING, Sample, Set, Sets};
use crate::schema::parts::{MatchBudget, PatternCache, Regex};
pub use gaps::Gap;

/// How far one search goes into a message, which bounds the stack. What lies deeper is put off.
const DEEPEST: usize = 12;
/// How deep intersections and unions are followed, all levels of a message together.
const MOST_NESTED: usize = 600;
/// What a question costs that has not been asked before.
const QUESTION: usize = 40;
/// A question that ran out of budget is asked again only if it had less than this.
const FAIR_TRY: usize = 50_000;

#[derive(Clone)]
pub enum Answer {
    /// Proved. Nothing else is ever taken as safe.
    Empty,
    Example(Sample),
    Unknown,
}

impl Answer {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    pub fn example(self) -> Option<Sample> {
        if let Self::Example(sample) = self { Some(sample) } else { None }
    }
}

/// The sets that a value has to be in, in order.
type Question = Rc<[Set]>;

enum Progress {
    Open { was_assumed_empty: bool },
    Answered(Answer),
}

pub struct Prover {
    pub sets: Sets,
    pub budget: Budget,
    /// No string, array or object in a message is longer.
    max_bytes: usize,
    asked: HashMap<Question, Progress>,
    /// The questions answered `Empty`, oldest first, so that those that rest on a wrong assumption
    /// can be taken back.
    proved: Vec<Question>,
    /// Those that were too deep, and have been assumed empty.
    put_off: Vec<Question>,
    depth: usize,
    nesting: usize,
    matching: MatchBudget,
    /// By the address of each pattern, which `sets` keeps alive.
    automata: HashMap<*const Regex, PatternCache>,
    formats: formats::Compiled,
}

impl Prover {
    pub fn new(sets: Sets, max_bytes: usize) -> Self {
        Self {
            sets,
            budget: Budget::new(0),
            max_bytes,
            asked: HashMap::new(),
            proved: Vec::new(),
            put_off: Vec::new(),
            depth: 0,
            nesting: 0,
            matching: MatchBudget::for_message(0),
            automata: HashMap::new(),
            formats: formats::Compiled::default(),
        }
    }

    pub fn ask(&mut self, sets: &[Set]) -> Answer {
        self.with_half_the_budget(|this| {
            loop {
                let proved = this.proved.len();
                let answer = this.ask_inside(sets);
                let is_example = matches!(answer, Answer::Example(_));
                if this.put_off.is_empty() || (!is_example && this.catch_up()) {
                    return answer;
                }
                this.put_off.clear();
                this.take_back(proved);
                if is_example {
                    return answer;
                }
            }
        })
    }

    /// So that one hard question leaves some for the next.
    fn with_half_the_budget<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let withheld = self.budget.limit_to(self.budget.left() / 2);
        let result = work(self);
        self.budget.add(withheld);
        result
    }

    /// Whether all that was put off is as empty as was assumed. If not, more is known than before.
    fn catch_up(&mut self) -> bool {
        while let Some(question) = self.put_off.pop() {
            if !self.ask_inside(&question).is_empty() {
                return false;
            }
        }
        true
    }

    /// For work whose result proves nothing, and may rest on what was put off.
    fn tentatively<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let proved = self.proved.len();
        let result = self.with_half_the_budget(work);
        if !std::mem::take(&mut self.put_off).is_empty() {
            self.take_back(proved);
        }
        result
    }

    /// For a member, an item or a name of the value that the open question is about.
    ///
    /// An open question that comes up again is assumed to be empty. That is sound because values
    /// are finite: if it had any, the shallowest of them would hold no other.
    fn ask_inside(&mut self, sets: &[Set]) -> Answer {
        let question = normal(sets);
        if !self.budget.spend(3 + sets.len()) {
            return Answer::Unknown;
        }
        match self.asked.get_mut(&question) {
            Some(Progress::Answered(answer)) => return answer.clone(),
            Some(Progress::Open { was_assumed_empty }) => {
                *was_assumed_empty = true;
                return Answer::Empty;
            }
            None if self.depth == DEEPEST => {
                self.put_off.push(question);
                return Answer::Empty;
            }
            None => {}
        }
        self.budget.spend(QUESTION);
        self.asked.insert(question.clone(), Progress::Open { was_assumed_empty: false });
        let (proved, budget) = (self.proved.len(), self.budget.left());
        self.depth += 1;
        let answer = match self.search(&question) {
            // Once the budget is spent, checks end early and their results mean nothing.
            _ if self.budget.is_spent() => Answer::Unknown,
            answer => answer,
        };
        self.depth -= 1;
        let before = self.asked.insert(question.clone(), Progress::Answered(answer.clone()));
        if self.budget.is_spent() && budget < FAIR_TRY {
            self.asked.remove(&question);
        }
        if answer.is_empty() {
            self.proved.push(question);
        } else if matches!(before, Some(Progress::Open { was_assumed_empty: true })) {
            self.take_back(proved);
        }
        answer
    }

    fn ask_with(&mut self, sets: &[Set], more: Set) -> Answer {
        self.ask_inside(&[sets, &[more]].concat())
    }

    fn take_back(&mut self, from: usize) {
        for question in self.proved.drain(from..) {
            self.asked.remove(&question);
        }
    }
}

fn normal(sets: &[Set]) -> Question {
    let mut sets = Vec::from_iter(sets.iter().copied().filter(|&set| set != ANYTHING));
    sets.sort_unstable();
    sets.dedup();
    sets.into()
}
