//! Answers one kind of question: is there a value that is in all of the given sets? A change is
//! safe if no value is both in the set that is sent and in the complement of the set that is
//! accepted.
//!
//! `search` splits a question into cases, which `case` defines. `strings`, `numbers`, `objects` and
//! `arrays` each solve the cases for one sort of value. `gaps` lists the paths at which two sets
//! differ.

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

use super::budget::ProofBudget;
use super::sets::{ANYTHING, Sample, Sets, ValueSet};
use crate::schema::parts::{MatchBudget, PatternCache, Regex};
pub use gaps::ProofGap;

/// How many levels of a message one search descends, which bounds the stack. Deeper questions are
/// deferred.
const MAX_SEARCH_DEPTH: usize = 12;
/// The limit on nested intersections and unions, summed over all levels of a message.
const MOST_NESTED: usize = 600;
/// The cost in steps of a question that has not been asked before.
const QUESTION_STEPS: usize = 40;
/// If a question runs out of budget, its `Unknown` is cached only if it started with at least this
/// many steps. Otherwise it may be tried again.
const MIN_STEPS_OF_FAIR_TRY: usize = 50_000;

#[derive(Clone)]
pub enum ProverAnswer {
    /// It is proved that no value is in all the sets. Only this answer ever counts as safe.
    Empty,
    Example(Sample),
    Unknown,
}

impl ProverAnswer {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    pub fn example(self) -> Option<Sample> {
        if let Self::Example(sample) = self { Some(sample) } else { None }
    }
}

/// The sets that a value must be in, sorted and without duplicates.
type Question = Rc<[ValueSet]>;

enum Progress {
    Open { was_assumed_empty: bool },
    Answered(ProverAnswer),
}

pub struct Prover {
    pub sets: Sets,
    pub budget: ProofBudget,
    /// The larger of the two contracts' size limits. No string, array or object in a message can be
    /// longer.
    max_bytes: usize,
    asked: HashMap<Question, Progress>,
    /// The questions answered `Empty`, oldest first, so that those that rest on a wrong assumption
    /// can be taken back.
    proved: Vec<Question>,
    /// The questions that were too deep to search. They are assumed to be empty until
    /// `verify_deferred` checks them.
    deferred: Vec<Question>,
    depth: usize,
    nesting: usize,
    matching: MatchBudget,
    /// Each pattern's cache, keyed by the pattern's address. `sets` keeps the patterns alive.
    automata: HashMap<*const Regex, PatternCache>,
    formats: formats::FormatPatterns,
}

impl Prover {
    pub fn new(sets: Sets, max_bytes: usize) -> Self {
        Self {
            sets,
            budget: ProofBudget::new(0),
            max_bytes,
            asked: HashMap::new(),
            proved: Vec::new(),
            deferred: Vec::new(),
            depth: 0,
            nesting: 0,
            matching: MatchBudget::for_message(0),
            automata: HashMap::new(),
            formats: formats::FormatPatterns::default(),
        }
    }

    pub fn ask(&mut self, sets: &[ValueSet]) -> ProverAnswer {
        self.with_half_the_budget(|this| {
            loop {
                let proved = this.proved.len();
                let answer = this.ask_inside(sets);
                let is_example = matches!(answer, ProverAnswer::Example(_));
                if this.deferred.is_empty() || (!is_example && this.verify_deferred()) {
                    return answer;
                }
                this.deferred.clear();
                this.retract_proofs(proved);
                if is_example {
                    return answer;
                }
            }
        })
    }

    /// Runs `work` with half of the remaining budget, so that one hard question leaves some for the
    /// next.
    fn with_half_the_budget<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let withheld = self.budget.limit_to(self.budget.left() / 2);
        let result = work(self);
        self.budget.add(withheld);
        result
    }

    /// Asks the deferred questions, and returns whether all are empty, as was assumed. If one is
    /// not, its answer is now cached, so the caller's next attempt gets further.
    fn verify_deferred(&mut self) -> bool {
        while let Some(question) = self.deferred.pop() {
            if !self.ask_inside(&question).is_empty() {
                return false;
            }
        }
        true
    }

    /// Runs `work` for a result that need not be a proof. Deferred questions are dropped unchecked,
    /// and the proofs that may rest on them are retracted.
    fn tentatively<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let proved = self.proved.len();
        let result = self.with_half_the_budget(work);
        if !std::mem::take(&mut self.deferred).is_empty() {
            self.retract_proofs(proved);
        }
        result
    }

    /// Asks a nested question, about a member, an item or a key of the value under consideration.
    ///
    /// If a question comes up again while it is still open, it is assumed to be empty. That is
    /// sound because values are finite. If any value satisfied the question, the shallowest such
    /// value would have no other one nested in it.
    fn ask_inside(&mut self, sets: &[ValueSet]) -> ProverAnswer {
        let question = question_of(sets);
        if !self.budget.spend(3 + sets.len()) {
            return ProverAnswer::Unknown;
        }
        match self.asked.get_mut(&question) {
            Some(Progress::Answered(answer)) => return answer.clone(),
            Some(Progress::Open { was_assumed_empty }) => {
                *was_assumed_empty = true;
                return ProverAnswer::Empty;
            }
            None if self.depth == MAX_SEARCH_DEPTH => {
                self.deferred.push(question);
                return ProverAnswer::Empty;
            }
            None => {}
        }
        self.budget.spend(QUESTION_STEPS);
        self.asked.insert(question.clone(), Progress::Open { was_assumed_empty: false });
        let (proved, budget) = (self.proved.len(), self.budget.left());
        self.depth += 1;
        let answer = match self.search(&question) {
            // Once the budget is spent, checks end early and their results mean nothing.
            _ if self.budget.is_spent() => ProverAnswer::Unknown,
            answer => answer,
        };
        self.depth -= 1;
        let before = self.asked.insert(question.clone(), Progress::Answered(answer.clone()));
        if self.budget.is_spent() && budget < MIN_STEPS_OF_FAIR_TRY {
            self.asked.remove(&question);
        }
        if answer.is_empty() {
            self.proved.push(question);
        } else if matches!(before, Some(Progress::Open { was_assumed_empty: true })) {
            self.retract_proofs(proved);
        }
        answer
    }

    fn ask_with(&mut self, sets: &[ValueSet], more: ValueSet) -> ProverAnswer {
        self.ask_inside(&[sets, &[more]].concat())
    }

    fn retract_proofs(&mut self, from: usize) {
        for question in self.proved.drain(from..) {
            self.asked.remove(&question);
        }
    }
}

fn question_of(sets: &[ValueSet]) -> Question {
    let mut sets = Vec::from_iter(sets.iter().copied().filter(|&set| set != ANYTHING));
    sets.sort_unstable();
    sets.dedup();
    sets.into()
}
