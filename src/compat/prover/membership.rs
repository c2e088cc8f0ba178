//! Whether a given value is in a set.

use super::{MOST_NESTED, Prover};
use crate::compat::budget::SMALL_STEPS;
use crate::compat::sets::{Bits, Rule, Sample, Set, Shape, Term};
use crate::schema::parts::{Divisor, Regex};

impl Prover {
    pub(super) fn is_in_all(&mut self, sample: &Sample, sets: &[Set]) -> bool {
        sets.iter().all(|&set| self.is_in(sample, set))
    }

    /// The result means nothing once the budget is spent.
    pub(super) fn is_in(&mut self, sample: &Sample, set: Set) -> bool {
        if !self.budget.spend(if self.nesting < MOST_NESTED { 1 } else { usize::MAX }) {
            return false;
        }
        if let Some(verdict) = self.sets.settles(set, sample.sort()) {
            return verdict;
        }
        let term = self.sets.term(set);
        // The real contracts will judge the example. No proof rests on this, since only strings
        // and numbers are ever tried one by one.
        if matches!(term.rule, Rule::Opaque(..)) {
            return true;
        }
        self.budget.spend(1);
        self.nesting += 1;
        let meets = self.meets(sample, &term);
        self.nesting -= 1;
        meets != set.is_complement()
    }

    fn meets(&mut self, sample: &Sample, Term { rule, parts }: &Term) -> bool {
        match (rule, &sample.shape) {
            (Rule::All, _) => self.is_in_all(sample, parts),
            (Rule::Union, _) => parts.iter().any(|&branch| self.is_in(sample, branch)),
            (Rule::AtLeast(_, bound), shape) => self.measure(shape) >= bound.number(),
            (Rule::AtMost(_, bound), shape) => self.measure(shape) <= bound.number(),
            (Rule::Numbers(list), Shape::Number(number)) => list.contains(&Bits::of(*number)),
            (Rule::MultipleOf(divisor), Shape::Number(number)) => {
                self.budget.spend(10);
                Divisor::new(divisor.number()).divides(*number)
            }
            (Rule::Strings(list), Shape::String(text)) => {
                self.budget.spend(1 + text.len() / 256);
                list.contains(text)
            }
            (Rule::Pattern(regex), Shape::String(text)) => self.matches(regex, text),
            (Rule::Format(format), Shape::String(text)) => {
                self.budget.spend(format.steps(text) / SMALL_STEPS);
                format.accepts(text)
            }
            (Rule::Content(content), Shape::String(text)) => {
                self.budget.spend(text.len());
                content.rule_broken_by(text).is_none()
            }
            (Rule::Child(step), _) => sample.child(step).is_none_or(|it| self.is_in(it, parts[0])),
            (Rule::Members, Shape::Object(members)) => members.iter().all(|(name, value)| {
                !self.is_in(&Sample::string(name.clone()), parts[0]) || self.is_in(value, parts[1])
            }),
            (Rule::Items(from), Shape::Array(items)) => {
                items.iter().skip(*from).all(|item| self.is_in(item, parts[0]))
            }
            (Rule::Contains(count), Shape::Array(items)) => {
                items.iter().filter(|item| self.is_in(item, parts[0])).count() >= *count
            }
            (Rule::Unique, Shape::Array(items)) => (0..items.len()).all(|at| {
                self.budget.spend((at / 8 + 1).saturating_mul(1 + items[at].bytes / 64))
                    && !items[..at].contains(&items[at])
            }),
            _ => unreachable!("the value's sort settles all else"),
        }
    }

    fn measure(&mut self, shape: &Shape) -> f64 {
        match shape {
            Shape::Number(number) => *number,
            Shape::String(text) => {
                self.budget.spend(text.len() / 64);
                text.chars().count() as f64
            }
            Shape::Array(items) => items.len() as f64,
            Shape::Object(members) => members.len() as f64,
            Shape::Null | Shape::Bool(_) => 0.0,
        }
    }

    fn matches(&mut self, regex: &Regex, text: &str) -> bool {
        let lent = self.budget.left() as u64 * SMALL_STEPS as u64;
        self.matching.steps = lent;
        let cache = self.automata.entry(std::ptr::from_ref(regex)).or_default();
        let verdict = regex.pattern.is_match(text, cache, &mut self.matching);
        let spent = (lent - self.matching.steps) as usize + text.len();
        self.budget.spend(if verdict.is_ok() { 2 + spent / SMALL_STEPS } else { usize::MAX });
        verdict == Ok(true)
    }
}
