//! One case of a question: a sort of value, and what is assumed of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Answer, Prover};
use crate::compat::sets::{ANYTHING, NOTHING, Rule, Sample, Set, Sort, Step, Term};

/// What is assumed of a value.
#[derive(Clone)]
pub struct Case {
    pub sort: Sort,
    /// Every set that it is in.
    pub facts: BTreeSet<Set>,
    /// Those that are about one child,
    children: BTreeSet<(Step, Set)>,
    /// those that are other plain rules,
    pub rules: Vec<Set>,
    /// and the unions that are still undecided.
    pub choices: Vec<Choice>,
    /// The unions that follow from the rest, unless an assumption about a child was wrong.
    pub implied: Vec<Choice>,
}

#[derive(Clone)]
pub struct Choice {
    pub set: Set,
    pub options: Rc<[Set]>,
}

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
        self.budget.spend(10 + case.facts.len());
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
        let mut answer = Answer::Empty;
        for sample in listed.filter(|sample| sample.sort() == case.sort) {
            if self.is_in_all(&sample, &sets) {
                let is_small = self.is_small(&sample);
                answer = Answer::Example(sample);
                if is_small {
                    break;
                }
            }
        }
        answer
    }

    /// Whether an example leaves room for the rest of a message. If not, another is looked for.
    pub(super) fn is_small(&self, sample: &Sample) -> bool {
        sample.bytes <= self.max_bytes / 4
    }
}
