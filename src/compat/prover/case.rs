//! Splits a question by the value's sort, and then at its unions, until only plain rules are left.
//!
//! Before any split, the options that cannot be are struck out. That is what skips an unchanged
//! field, and what leaves a union the one branch that has the right constant.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Answer, MOST_NESTED, Prover};
use crate::compat::sets::{ANYTHING, NOTHING, Rule, Sample, Set, Shape, Sort, Step, Term};

/// After so many cases of one sort without an answer, more are unlikely to bring an example.
const MOST_DOUBTS: usize = 16;

/// What is assumed of a value.
#[derive(Clone)]
pub struct Case {
    pub sort: Sort,
    /// Every set that it is in.
    facts: BTreeSet<Set>,
    /// Those that are about one child,
    children: BTreeSet<(Step, Set)>,
    /// those that are other plain rules,
    pub rules: Vec<Set>,
    /// and the unions that are still undecided.
    pub choices: Vec<Choice>,
    /// The unions that follow from the rest, unless an assumption about a child was wrong.
    implied: Vec<Choice>,
}

#[derive(Clone)]
pub struct Choice {
    pub set: Set,
    pub options: Rc<[Set]>,
}

/// How often each union has been a dead end. Splitting there first avoids trying every combination
/// of the unions that have nothing to do with it.
pub type DeadEnds = BTreeMap<Set, usize>;

/// The sets that have been tried against a case, each with whether it was ruled out.
pub type Seen = BTreeMap<Set, bool>;

impl Case {
    /// The children that some rule names, in order.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::from_iter(self.children.iter().map(|(step, _)| step.clone()));
        steps.dedup();
        steps
    }

    fn about(&self, step: &Step) -> impl Iterator<Item = Set> {
        let from = self.children.range((step.clone(), ANYTHING)..);
        from.take_while(move |(other, _)| other == step).map(|(_, set)| *set)
    }

    /// A rule about a child can only be broken by a child that is there.
    pub fn has(&self, step: &Step) -> bool {
        self.about(step).any(Set::is_complement)
    }

    pub fn names(&self, step: &Step) -> bool {
        self.about(step).next().is_some()
    }

    pub fn knows(&self, set: Set) -> bool {
        self.facts.contains(&set)
    }
}

impl Prover {
    pub(super) fn search(&mut self, question: &[Set]) -> Answer {
        let mut answer = Answer::Empty;
        for sort in Sort::ALL {
            match self.case(sort, question).map(|case| self.split(case, question)) {
                None | Some(Answer::Empty) => {}
                Some(Answer::Unknown) => answer = Answer::Unknown,
                Some(example) => return example,
            }
        }
        answer
    }

    /// None if it plainly cannot be.
    pub(super) fn case(&mut self, sort: Sort, sets: &[Set]) -> Option<Case> {
        if sets.iter().any(|&set| self.sets.settles(set, sort) == Some(false)) {
            return None;
        }
        let (facts, children, rules, choices, implied) = Default::default();
        let mut case = Case { sort, facts, children, rules, choices, implied };
        sets.iter().all(|&set| self.assume(&mut case, set)).then_some(case)
    }

    pub(super) fn case_with(&mut self, case: &Case, set: Set) -> Option<Case> {
        self.budget.spend(4 + case.facts.len() / 2);
        let mut case = case.clone();
        self.assume(&mut case, set).then_some(case)
    }

    /// False if the case then plainly cannot be.
    pub(super) fn assume(&mut self, case: &mut Case, set: Set) -> bool {
        let mut pending = vec![set];
        while let Some(set) = pending.pop() {
            self.budget.spend(3);
            match self.sets.settles(set, case.sort) {
                Some(true) => continue,
                Some(false) => return false,
                None if case.knows(!set) => return false,
                None if !case.facts.insert(set) => continue,
                None => {}
            }
            let term = self.sets.term(set);
            match (term.needs_all(set), &term.rule) {
                (Some(true), _) => pending.extend(term.operands(set).rev()),
                (Some(false), _) => {
                    self.budget.spend(term.parts.len());
                    let is_open = |&it: &Set| self.sets.settles(it, case.sort) != Some(false);
                    match Vec::from_iter(term.operands(set).filter(is_open)) {
                        options if options.len() == 1 => pending.extend(options),
                        options => case.choices.push(Choice { set, options: options.into() }),
                    }
                }
                (None, Rule::Child(step)) => _ = case.children.insert((step.clone(), set)),
                (None, _) => case.rules.push(set),
            }
        }
        true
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

    /// The sets that the value at `step` is in, if there is one.
    pub(super) fn child(&mut self, case: &Case, step: &Step) -> Vec<Set> {
        let named = case.about(step).map(|set| self.sets.term(set).parts[0].signed_as(set));
        let mut sets = Vec::from_iter(named);
        self.budget.spend(4 + case.rules.len());
        for &set in case.rules.iter().filter(|set| !set.is_complement()) {
            let Term { rule, parts } = &*self.sets.term(set);
            match (rule, step) {
                (Rule::Items(from), Step::Index(index)) if index >= from => sets.push(parts[0]),
                (Rule::Members, Step::Name(name)) => {
                    let applies = self.is_in(&Sample::string(name.clone()), parts[0]);
                    sets.extend(applies.then_some(parts[1]));
                }
                _ => {}
            }
        }
        if sets.contains(&NOTHING) { vec![NOTHING] } else { sets }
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

    /// The case's plain rules, each with whether it is met or broken.
    pub(super) fn rules(&mut self, case: &Case) -> Vec<(Rc<Term>, bool)> {
        self.budget.spend(4 + case.rules.len());
        case.rules.iter().map(|&set| (self.sets.term(set), !set.is_complement())).collect()
    }

    /// Inclusive bounds on the number, or on the length.
    pub(super) fn range(&mut self, case: &Case) -> (f64, f64) {
        let (mut lowest, mut highest) = (f64::MIN, f64::MAX);
        for (term, is_met) in self.rules(case) {
            match (&term.rule, is_met) {
                (Rule::AtLeast(_, bound), true) => lowest = lowest.max(bound.number()),
                (Rule::AtLeast(_, bound), false) => {
                    highest = highest.min(bound.number().next_down())
                }
                (Rule::AtMost(_, bound), true) => highest = highest.min(bound.number()),
                (Rule::AtMost(_, bound), false) => lowest = lowest.max(bound.number().next_up()),
                _ => {}
            }
        }
        (lowest, highest)
    }

    /// None if no length is possible.
    pub(super) fn lengths(&mut self, case: &Case) -> Option<(usize, usize)> {
        let (lowest, highest) = self.range(case);
        let (shortest, longest) =
            (lowest.ceil().max(0.0), highest.floor().min(self.max_bytes as f64));
        (shortest <= longest).then_some((shortest as usize, longest as usize))
    }

    /// For a case whose value is one of `listed`.
    pub(super) fn one_of(&mut self, case: &Case, listed: impl Iterator<Item = Sample>) -> Answer {
        let choices = case.choices.iter().map(|choice| choice.set);
        let sets = Vec::from_iter(case.rules.iter().copied().chain(choices));
        let mut listed = listed.filter(|sample| sample.sort() == case.sort);
        listed.find(|sample| self.is_in_all(sample, &sets)).map_or(Answer::Empty, Answer::Example)
    }
}
