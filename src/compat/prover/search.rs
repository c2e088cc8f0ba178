//! Splits a question by the value's sort, and then at its unions, until only plain rules are left.
//!
//! Before each split, impossible options are removed. That step skips unchanged fields, and reduces
//! a tagged union to the one branch that has the right constant.

use std::collections::BTreeMap;

use super::case::{Case, Choice};
use super::{MOST_NESTED, Prover, ProverAnswer};
use crate::compat::sets::{Sample, SampleValue, SetRule, Sort, ValueSet};

/// The search of one sort gives up after this many undecided cases, because more are unlikely to
/// yield an example.
const MOST_DOUBTS: usize = 16;

/// How often each union has been a dead end. Splitting there first avoids trying every combination
/// of the unions that have nothing to do with it.
pub type DeadEnds = BTreeMap<ValueSet, usize>;

/// The sets that have been tried against a case, each with whether it was ruled out.
pub type Seen = BTreeMap<ValueSet, bool>;

impl Prover {
    pub(super) fn search(&mut self, question: &[ValueSet]) -> ProverAnswer {
        let mut answer = ProverAnswer::Empty;
        for sort in Sort::ALL {
            match (self.case(sort, question).map(|case| self.split(case, question)), &answer) {
                (Some(ProverAnswer::Example(sample)), _) if self.is_small(&sample) => {
                    return ProverAnswer::Example(sample);
                }
                (None | Some(ProverAnswer::Empty), _) | (_, ProverAnswer::Example(_)) => {}
                (Some(other), _) => answer = other,
            }
        }
        answer
    }

    fn split(&mut self, start: Case, question: &[ValueSet]) -> ProverAnswer {
        let (mut doubts, mut dead_ends) = (0, DeadEnds::new());
        // The stack of the cases that were split. Each has the union that it was split at, and the
        // number of options tried so far.
        let mut open: Vec<(Case, Choice, usize)> = Vec::new();
        let mut next = Some(start);
        while doubts < MOST_DOUBTS && !self.budget.is_spent() {
            if let Some(mut case) = next.take()
                && self.narrow(&mut case, &mut dead_ends)
            {
                match self.build(&case) {
                    ProverAnswer::Empty => {}
                    ProverAnswer::Example(sample) if self.is_in_all(&sample, question) => {
                        return ProverAnswer::Example(sample);
                    }
                    answer => match self.take_choice(&mut case, answer.example(), &dead_ends) {
                        Some(choice) => open.push((case, choice, 0)),
                        None => doubts += 1,
                    },
                }
            }
            let Some((case, choice, tried)) = open.last_mut() else {
                return if doubts == 0 { ProverAnswer::Empty } else { ProverAnswer::Unknown };
            };
            if let Some(&option) = choice.options.get(*tried) {
                *tried += 1;
                next = self.case_with(case, option);
            } else {
                *dead_ends.entry(choice.set).or_default() += 1;
                open.pop();
            }
        }
        ProverAnswer::Unknown
    }

    /// Chooses the union to split at next, and removes it from the case. `tried` is the candidate
    /// value that has just failed, if there was one.
    fn take_choice(
        &mut self,
        case: &mut Case,
        tried: Option<Sample>,
        dead_ends: &DeadEnds,
    ) -> Option<Choice> {
        let rank = |&at: &usize| {
            let Choice { set, options } = &case.choices[at];
            // Once the sender's branch is known, most of the receiver's are ruled out by their
            // tags.
            let is_spelled_out = self.sets.term(*set).rule == SetRule::Union;
            (std::cmp::Reverse(dead_ends.get(set)), !is_spelled_out, options.len())
        };
        if let Some(at) = (0..case.choices.len()).min_by_key(rank) {
            return Some(case.choices.remove(at));
        }
        let tried = tried?;
        let at = case.implied.iter().position(|choice| !self.is_in(&tried, choice.set))?;
        Some(case.implied.remove(at))
    }

    /// Removes the impossible options from each union, and assumes any option that is the only one
    /// left. Returns false if a union has no option left.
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

    /// Returns true only if no value of the case is in `set`. It never splits a union, so it can
    /// return false even when that is so.
    pub(super) fn rules_out(&mut self, case: &Case, set: ValueSet, seen: &mut Seen) -> bool {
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
            (None, SetRule::Child(step)) if set.is_complement() || case.has(step) => {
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

    /// Builds a value that meets the case's plain rules. The value may still be outside the
    /// undecided unions.
    fn build(&mut self, case: &Case) -> ProverAnswer {
        let answer = match case.sort {
            Sort::String => self.string(case),
            Sort::Whole | Sort::Fraction => self.number(case),
            Sort::True | Sort::False => {
                ProverAnswer::Example(SampleValue::Bool(case.sort == Sort::True).into())
            }
            Sort::Null => ProverAnswer::Example(SampleValue::Null.into()),
            Sort::Array => self.array(case),
            Sort::Object => self.object(case),
        };
        match answer {
            ProverAnswer::Example(sample) if sample.bytes > self.max_bytes => ProverAnswer::Unknown,
            answer => answer,
        }
    }
}
