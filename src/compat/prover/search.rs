//! Splits a question by the value's sort, and then at its unions, until only plain rules are left.
//!
//! Before any split, the options that cannot be are struck out. That is what skips an unchanged
//! field, and what leaves a union the one branch that has the right constant.

use std::collections::BTreeMap;

use super::case::{Case, Choice};
use super::{Answer, MOST_NESTED, Prover};
use crate::compat::sets::{Rule, Sample, Set, Shape, Sort};

/// After so many cases of one sort without an answer, more are unlikely to bring an example.
const MOST_DOUBTS: usize = 16;

/// How often each union has been a dead end. Splitting there first avoids trying every combination
/// of the unions that have nothing to do with it.
pub type DeadEnds = BTreeMap<Set, usize>;

/// The sets that have been tried against a case, each with whether it was ruled out.
pub type Seen = BTreeMap<Set, bool>;

impl Prover {
    pub(super) fn search(&mut self, question: &[Set]) -> Answer {
        let mut answer = Answer::Empty;
        for sort in Sort::ALL {
            match (self.case(sort, question).map(|case| self.split(case, question)), &answer) {
                (Some(Answer::Example(sample)), _) if self.is_small(&sample) => {
                    return Answer::Example(sample);
                }
                (None | Some(Answer::Empty), _) | (_, Answer::Example(_)) => {}
                (Some(other), _) => answer = other,
            }
        }
        answer
    }

    fn split(&mut self, start: Case, question: &[Set]) -> Answer {
        let (mut doubts, mut dead_ends) = (0, DeadEnds::new());
        // Each case that was split, with the union and how many of its options have been tried.
        let mut open: Vec<(Case, Choice, usize)> = Vec::new();
        let mut next = Some(start);
        while doubts < MOST_DOUBTS && !self.budget.is_spent() {
            if let Some(mut case) = next.take()
                && self.narrow(&mut case, &mut dead_ends)
            {
                match self.build(&case) {
                    Answer::Empty => {}
                    Answer::Example(sample) if self.is_in_all(&sample, question) => {
                        return Answer::Example(sample);
                    }
                    answer => match self.take_choice(&mut case, answer.example(), &dead_ends) {
                        Some(choice) => open.push((case, choice, 0)),
                        None => doubts += 1,
                    },
                }
            }
            let Some((case, choice, tried)) = open.last_mut() else {
                return if doubts == 0 { Answer::Empty } else { Answer::Unknown };
            };
            if let Some(&option) = choice.options.get(*tried) {
                *tried += 1;
                next = self.case_with(case, option);
            } else {
                *dead_ends.entry(choice.set).or_default() += 1;
                open.pop();
            }
        }
        Answer::Unknown
    }

    /// The union to split at, after `tried` has turned out not to be an answer.
    fn take_choice(
        &mut self,
        case: &mut Case,
        tried: Option<Sample>,
        dead_ends: &DeadEnds,
    ) -> Option<Choice> {
        let rank = |&at: &usize| {
            let Choice { set, options } = &case.choices[at];
            // Once the sender's branch is known, most of the receiver's are ruled out by their tags.
            let is_spelled_out = self.sets.term(*set).rule == Rule::Union;
            (std::cmp::Reverse(dead_ends.get(set)), !is_spelled_out, options.len())
        };
        if let Some(at) = (0..case.choices.len()).min_by_key(rank) {
            return Some(case.choices.remove(at));
        }
        let tried = tried?;
        let at = case.implied.iter().position(|choice| !self.is_in(&tried, choice.set))?;
        Some(case.implied.remove(at))
    }

    /// Strikes out options, and takes those that are left alone. False if a union has none left.
    pub(super) fn narrow(&mut self, case: &mut Case, dead_ends: &mut DeadEnds) -> bool {
        loop {
            let (facts, seen) = (case.facts.len(), &mut Seen::new());
            for Choice { set, options } in std::mem::take(&mut case.choices) {
                if options.iter().any(|&option| self.rules_out(case, !option, seen)) {
                    case.implied.push(Choice { set, options });
                    continue;
                }
                let left =
                    options.iter().copied().filter(|&option| !self.rules_out(case, option, seen));
                match Vec::from_iter(left) {
                    options if options.len() > 1 => {
                        case.choices.push(Choice { set, options: options.into() });
                    }
                    options if options.first().is_some_and(|&only| self.assume(case, only)) => {}
                    _ => {
                        *dead_ends.entry(set).or_default() += 1;
                        return false;
                    }
                }
            }
            if case.facts.len() == facts || self.budget.is_spent() {
                return true;
            }
        }
    }

    /// True only if no value of the case is in `set`. It splits nothing, so it misses much.
    pub(super) fn rules_out(&mut self, case: &Case, set: Set, seen: &mut Seen) -> bool {
        if !self.budget.spend(2) || self.nesting >= MOST_NESTED / 2 {
            return false;
        }
        match self.sets.settles(set, case.sort) {
            Some(verdict) => return !verdict,
            None if case.knows(set) => return false,
            None if case.knows(!set) => return true,
            None => {}
        }
        if let Some(&is_ruled_out) = seen.get(&set) {
            return is_ruled_out;
        }
        let term = self.sets.term(set);
        self.budget.spend(3);
        self.nesting += 1;
        let is_ruled_out = match (term.needs_all(set), &term.rule) {
            (Some(true), _) => term.operands(set).any(|part| self.rules_out(case, part, seen)),
            (Some(false), _) => term.operands(set).all(|option| self.rules_out(case, option, seen)),
            (None, Rule::Child(step)) if set.is_complement() || case.has(step) => {
                let (child, value) = (self.child(case, step), term.parts[0].signed_as(set));
                match child.iter().find_map(|&set| self.sets.only_string(set)) {
                    Some(tag) if !self.is_in(&tag, value) => true,
                    _ => self.ask_with(&child, value).is_empty(),
                }
            }
            _ => false,
        };
        self.nesting -= 1;
        seen.insert(set, is_ruled_out);
        is_ruled_out
    }

    /// A value for the case's plain rules. It need not be in the unions that are undecided.
    fn build(&mut self, case: &Case) -> Answer {
        let answer = match case.sort {
            Sort::String => self.string(case),
            Sort::Whole | Sort::Fraction => self.number(case),
            Sort::True | Sort::False => {
                Answer::Example(Shape::Bool(case.sort == Sort::True).into())
            }
            Sort::Null => Answer::Example(Shape::Null.into()),
            Sort::Array => self.array(case),
            Sort::Object => self.object(case),
        };
        match answer {
            Answer::Example(sample) if sample.bytes > self.max_bytes => Answer::Unknown,
            answer => answer,
        }
    }
}
