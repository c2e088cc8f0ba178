//! Merges sets that have the same structure, even if they are recursive.
//!
//! The method is partition refinement, as in DFA minimisation. Terms start in one class for each
//! rule. A class is then split for as long as its members have parts in different classes.

use std::collections::HashMap;
use std::rc::Rc;

use super::{SetRule, Sets, Term, ValueSet};
use crate::compat::budget::ProofBudget;

impl Sets {
    /// Merges the sets, and returns a function that maps each old set to its new one. If the budget
    /// runs out, nothing is merged.
    pub fn merge(&mut self, budget: &mut ProofBudget) -> impl Fn(ValueSet) -> ValueSet + use<> {
        let classes = self.classes(budget).unwrap_or_else(|| (0..self.terms.len()).collect());
        let old = std::mem::take(self);
        let mut positions = HashMap::new();
        let mut kept = Vec::new();
        let merged = Vec::from_iter(classes.iter().enumerate().map(|(at, class)| {
            *positions.entry(class).or_insert_with(|| {
                kept.push(ValueSet::at(at));
                ValueSet::at(kept.len() - 1)
            })
        }));
        for set in kept {
            let term = old.term(set);
            let mut parts = old.parts_as(&term, |part| merged[part.position()].signed_as(part));
            if term.rule == SetRule::All {
                // Tags go first, so that the first test can rule out a union's branch.
                let tags = term.parts.iter().filter(|&&part| old.is_tag(part));
                let mut tags = Vec::from_iter(tags.map(|tag| merged[tag.position()]));
                tags.sort_unstable();
                parts.sort_by_key(|part| tags.binary_search(part).is_err());
            }
            let term = Rc::new(Term { rule: term.rule.clone(), parts });
            let new = self.push(term.clone(), [old.whole_sorts(set), old.whole_sorts(!set)]);
            self.known.entry(term).or_insert(new);
        }
        move |set| merged[set.position()].signed_as(set)
    }

    /// Returns the set that a placeholder stands for, or else `set` itself. Only a placeholder is
    /// an intersection of one part.
    fn target(&self, set: ValueSet) -> ValueSet {
        match &*self.terms[set.position()] {
            Term { rule: SetRule::All, parts } if parts.len() == 1 => parts[0].signed_as(set),
            _ => set,
        }
    }

    fn parts_as(&self, term: &Term, rename: impl Fn(ValueSet) -> ValueSet) -> Vec<ValueSet> {
        let mut parts = Vec::from_iter(term.parts.iter().map(|&part| rename(self.target(part))));
        if matches!(term.rule, SetRule::All | SetRule::Union) {
            parts.sort_unstable();
            parts.dedup();
        }
        parts
    }

    /// Whether the set limits a field to a list of constants.
    fn is_tag(&self, set: ValueSet) -> bool {
        let is_list =
            |part| matches!(self.term(part).rule, SetRule::Strings(_) | SetRule::Numbers(_));
        let term = self.term(set);
        matches!(term.rule, SetRule::Child(_))
            && !set.is_complement()
            && self.nearest_parts(self.target(term.parts[0])).any(is_list)
    }

    fn classes(&self, budget: &mut ProofBudget) -> Option<Vec<usize>> {
        let mut by_rule = HashMap::new();
        let mut classes = Vec::new();
        let mut users = vec![Vec::new(); self.terms.len()];
        for (at, term) in self.terms.iter().enumerate() {
            let next = by_rule.len();
            classes.push(*by_rule.entry(&term.rule).or_insert(next));
            term.parts.iter().for_each(|&part| users[self.target(part).position()].push(at));
        }
        let mut sizes = vec![0; by_rule.len()];
        classes.iter().for_each(|&class| sizes[class] += 1);

        // The worklist: terms with a part that has changed class, which may now differ from the
        // rest of their own class.
        let mut unsettled = Vec::from_iter(0..self.terms.len());
        while !unsettled.is_empty() {
            let class_of = |part: ValueSet| ValueSet::at(classes[part.position()]).signed_as(part);
            let described = |at: usize| (classes[at], self.parts_as(&self.terms[at], class_of), at);
            let mut terms = Vec::from_iter(unsettled.drain(..).map(described));
            if !budget.spend(terms.iter().map(|(_, parts, _)| 4 + parts.len()).sum()) {
                return None;
            }
            terms.sort_unstable();
            for of_class in terms.chunk_by(|a, b| a.0 == b.0) {
                let class = of_class[0].0;
                let mut groups = Vec::from_iter(of_class.chunk_by(|a, b| a.1 == b.1));
                if of_class.len() == sizes[class] {
                    groups.swap_remove((0..groups.len()).max_by_key(|&at| groups[at].len())?);
                }
                for group in groups {
                    for &(_, _, at) in group {
                        classes[at] = sizes.len();
                        unsettled.extend(&users[at]);
                    }
                    sizes[class] -= group.len();
                    sizes.push(group.len());
                }
            }
            unsettled.sort_unstable();
            unsettled.dedup();
        }
        Some(classes)
    }
}
