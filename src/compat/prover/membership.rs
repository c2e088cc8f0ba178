//! Whether a given value is in a set.

use super::{MOST_NESTED, Prover};
use crate::compat::budget::EVALUATOR_STEPS_PER_STEP;
use crate::compat::sets::{Bits, Sample, SampleValue, SetRule, Term, ValueSet};
use crate::schema::parts::{Divisor, Regex};

impl Prover {
    pub(super) fn is_in_all(&mut self, sample: &Sample, sets: &[ValueSet]) -> bool {
        sets.iter().all(|&set| self.is_in(sample, set))
    }

    /// The result means nothing once the budget is spent.
    pub(super) fn is_in(&mut self, sample: &Sample, set: ValueSet) -> bool {
        if !self.budget.spend(if self.nesting < MOST_NESTED { 1 } else { usize::MAX }) {
            return false;
        }
        if let Some(verdict) = self.sets.settles(set, sample.sort()) {
            return verdict;
        }
        let term = self.sets.term(set);
        // An opaque rule is assumed to hold, because the real contracts will check the example. No
        // proof rests on this assumption: proofs test only strings and numbers one by one, and
        // opaque rules concern only containers.
        if matches!(term.rule, SetRule::Opaque(..)) {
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
            (SetRule::All, _) => self.is_in_all(sample, parts),
            (SetRule::Union, _) => parts.iter().any(|&branch| self.is_in(sample, branch)),
            (SetRule::AtLeast(_, bound), shape) => self.measure(shape) >= bound.number(),
            (SetRule::AtMost(_, bound), shape) => self.measure(shape) <= bound.number(),
            (SetRule::Numbers(list), SampleValue::Number(number)) => {
                list.contains(&Bits::of(*number))
            }
            (SetRule::MultipleOf(divisor), SampleValue::Number(number)) => {
                self.budget.spend(10);
                Divisor::new(divisor.number()).divides(*number)
            }
            (SetRule::Strings(list), SampleValue::String(text)) => {
                self.budget.spend(1 + text.len() / 256);
                list.contains(text)
            }
            (SetRule::Pattern(regex), SampleValue::String(text)) => self.matches(regex, text),
            (SetRule::Format(format), SampleValue::String(text)) => {
                self.budget.spend(format.steps(text) / EVALUATOR_STEPS_PER_STEP);
                format.accepts(text)
            }
            (SetRule::Content(content), SampleValue::String(text)) => {
                self.budget.spend(text.len());
                content.rule_broken_by(text).is_none()
            }
            (SetRule::Child(step), _) => {
                sample.child(step).is_none_or(|it| self.is_in(it, parts[0]))
            }
            (SetRule::Members, SampleValue::Object(members)) => {
                members.iter().all(|(name, value)| {
                    !self.is_in(&Sample::string(name.clone()), parts[0])
                        || self.is_in(value, parts[1])
                })
            }
            (SetRule::Items(from), SampleValue::Array(items)) => {
                items.iter().skip(*from).all(|item| self.is_in(item, parts[0]))
            }
            (SetRule::Contains(count), SampleValue::Array(items)) => {
                items.iter().filter(|item| self.is_in(item, parts[0])).count() >= *count
            }
            (SetRule::Unique, SampleValue::Array(items)) => (0..items.len()).all(|at| {
                self.budget.spend((at / 8 + 1).saturating_mul(1 + items[at].bytes / 64))
                    && !items[..at].contains(&items[at])
            }),
            _ => unreachable!("the value's sort settles all else"),
        }
    }

    fn measure(&mut self, shape: &SampleValue) -> f64 {
        match shape {
            SampleValue::Number(number) => *number,
            SampleValue::String(text) => {
                self.budget.spend(text.len() / 64);
                text.chars().count() as f64
            }
            SampleValue::Array(items) => items.len() as f64,
            SampleValue::Object(members) => members.len() as f64,
            SampleValue::Null | SampleValue::Bool(_) => 0.0,
        }
    }

    fn matches(&mut self, regex: &Regex, text: &str) -> bool {
        let lent = self.budget.left() as u64 * EVALUATOR_STEPS_PER_STEP as u64;
        self.matching.steps = lent;
        let cache = self.automata.entry(std::ptr::from_ref(regex)).or_default();
        let verdict = regex.pattern.is_match(text, cache, &mut self.matching);
        let spent = (lent - self.matching.steps) as usize + text.len();
        self.budget.spend(if verdict.is_ok() {
            2 + spent / EVALUATOR_STEPS_PER_STEP
        } else {
            usize::MAX
        });
        verdict == Ok(true)
    }
}
