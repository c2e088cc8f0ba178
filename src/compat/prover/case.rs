//! One case of a question: a sort of value, and what is assumed of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Prover, ProverAnswer};
use crate::compat::sets::{ANYTHING, ChildStep, NOTHING, Sample, SetRule, Sort, Term, ValueSet};

/// What is assumed of a value.
#[derive(Clone)]
pub struct Case {
    pub sort: Sort,
    /// Every set that the value is assumed to be in.
    pub facts: BTreeSet<ValueSet>,
    /// The facts that are rules about one child, each with the step to that child.
    children: BTreeSet<(ChildStep, ValueSet)>,
    /// The facts that are other plain rules, and not intersections or unions.
    pub rules: Vec<ValueSet>,
    /// The unions for which no option has been chosen yet.
    pub choices: Vec<Choice>,
    /// The unions that the other facts already imply. They are kept in case an assumption about a
    /// child turns out to be wrong.
    pub implied: Vec<Choice>,
}

/// A union, and those of its options that are still possible.
#[derive(Clone)]
pub struct Choice {
    pub set: ValueSet,
    pub options: Rc<[ValueSet]>,
}

impl Case {
    /// The children that some rule names, in order.
    pub fn steps(&self) -> Vec<ChildStep> {
        let mut steps = Vec::from_iter(self.children.iter().map(|(step, _)| step.clone()));
        steps.dedup();
        steps
    }

    fn about(&self, step: &ChildStep) -> impl Iterator<Item = ValueSet> {
        let from = self.children.range((step.clone(), ANYTHING)..);
        from.take_while(move |(other, _)| other == step).map(|(_, set)| *set)
    }

    /// Whether the child at `step` must exist. It must if the case breaks a rule about it, because
    /// only a child that exists can break a rule.
    pub fn has(&self, step: &ChildStep) -> bool {
        self.about(step).any(ValueSet::is_complement)
    }

    pub fn names(&self, step: &ChildStep) -> bool {
        self.about(step).next().is_some()
    }

    pub fn knows(&self, set: ValueSet) -> bool {
        self.facts.contains(&set)
    }
}

impl Prover {
    /// Builds the case of a value of this sort that is in all of `sets`. Returns None if that is an
    /// obvious contradiction.
    pub(super) fn case(&mut self, sort: Sort, sets: &[ValueSet]) -> Option<Case> {
        if sets.iter().any(|&set| self.sets.settles(set, sort) == Some(false)) {
            return None;
        }
        let (facts, children, rules, choices, implied) = Default::default();
        let mut case = Case { sort, facts, children, rules, choices, implied };
        sets.iter().all(|&set| self.assume(&mut case, set)).then_some(case)
    }

    pub(super) fn case_with(&mut self, case: &Case, set: ValueSet) -> Option<Case> {
        self.budget.spend(10 + case.facts.len());
        let mut case = case.clone();
        self.assume(&mut case, set).then_some(case)
    }

    /// Adds the fact that the value is in `set`. Returns false if that is an obvious contradiction.
    pub(super) fn assume(&mut self, case: &mut Case, set: ValueSet) -> bool {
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
                    let is_open = |&it: &ValueSet| self.sets.settles(it, case.sort) != Some(false);
                    match Vec::from_iter(term.operands(set).filter(is_open)) {
                        options if options.len() == 1 => pending.extend(options),
                        options => case.choices.push(Choice { set, options: options.into() }),
                    }
                }
                (None, SetRule::Child(step)) => _ = case.children.insert((step.clone(), set)),
                (None, _) => case.rules.push(set),
            }
        }
        true
    }

    /// The sets that the value at `step` is in, if there is one.
    pub(super) fn child(&mut self, case: &Case, step: &ChildStep) -> Vec<ValueSet> {
        let named = case.about(step).map(|set| self.sets.term(set).parts[0].signed_as(set));
        let mut sets = Vec::from_iter(named);
        self.budget.spend(4 + case.rules.len());
        for &set in case.rules.iter().filter(|set| !set.is_complement()) {
            let Term { rule, parts } = &*self.sets.term(set);
            match (rule, step) {
                (SetRule::Items(from), ChildStep::Index(index)) if index >= from => {
                    sets.push(parts[0])
                }
                (SetRule::Members, ChildStep::Name(name)) => {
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
                (SetRule::AtLeast(_, bound), true) => lowest = lowest.max(bound.number()),
                (SetRule::AtLeast(_, bound), false) => {
                    highest = highest.min(bound.number().next_down())
                }
                (SetRule::AtMost(_, bound), true) => highest = highest.min(bound.number()),
                (SetRule::AtMost(_, bound), false) => lowest = lowest.max(bound.number().next_up()),
                _ => {}
            }
        }
        (lowest, highest)
    }

    /// Returns the shortest and the longest possible length, or None if no length is possible.
    pub(super) fn lengths(&mut self, case: &Case) -> Option<(usize, usize)> {
        let (lowest, highest) = self.range(case);
        let (shortest, longest) =
            (lowest.ceil().max(0.0), highest.floor().min(self.max_bytes as f64));
        (shortest <= longest).then_some((shortest as usize, longest as usize))
    }

    /// Solves a case whose value must be one of `listed`, by testing each of them.
    pub(super) fn one_of(
        &mut self,
        case: &Case,
        listed: impl Iterator<Item = Sample>,
    ) -> ProverAnswer {
        let choices = case.choices.iter().map(|choice| choice.set);
        let sets = Vec::from_iter(case.rules.iter().copied().chain(choices));
        let mut answer = ProverAnswer::Empty;
        for sample in listed.filter(|sample| sample.sort() == case.sort) {
            if self.is_in_all(&sample, &sets) {
                let is_small = self.is_small(&sample);
                answer = ProverAnswer::Example(sample);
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
