//! Walks two sets side by side to find where they part. This only explains a verdict: whether a
//! change is safe is decided on the whole sets, so a mistake here cannot make it look safe.

use std::collections::BTreeSet;

use jsonschema::canonical::{
    ArrayView, CanonicalSchema, CanonicalView, ObjectView, Satisfiability,
};
use serde_json::Value;

use super::samples::{Sampler, member};
use super::{all_or_none, is_within};
use crate::json::escape_segment;

const DEEPEST: usize = 16;
const MOST_STEPS: usize = 300;

/// A place where the sent values could not be shown to be accepted.
pub struct Gap {
    /// A JSON Pointer.
    pub path: String,
    /// Whole values that are likely to be sent, and refused at that place.
    pub attempts: Vec<Value>,
}

pub fn between(sent: &CanonicalSchema, accepted: &CanonicalSchema) -> Vec<Gap> {
    Walk::default().explain(sent, accepted)
}

#[derive(Default)]
struct Walk {
    /// The pairs being explained, so that a recursive schema's gap is reported once.
    open: Vec<(CanonicalSchema, CanonicalSchema)>,
    steps: usize,
}

impl Walk {
    fn compare(&mut self, sent: &CanonicalSchema, accepted: &CanonicalSchema) -> Vec<Gap> {
        let pair = (resolved(sent), resolved(accepted));
        if self.open.len() == DEEPEST || self.steps == MOST_STEPS || self.open.contains(&pair) {
            return Vec::new();
        }
        if is_within(sent, accepted) { Vec::new() } else { self.explain(sent, accepted) }
    }

    fn explain(&mut self, sent: &CanonicalSchema, accepted: &CanonicalSchema) -> Vec<Gap> {
        let (sent, accepted) = (resolved(sent), resolved(accepted));
        self.steps += 1;
        self.open.push((sent.clone(), accepted.clone()));
        let mut gaps = match (sent.view(), accepted.view()) {
            (CanonicalView::AnyOf(branches) | CanonicalView::OneOf(branches), _) => {
                branches.iter().flat_map(|branch| self.compare(branch, &accepted)).collect()
            }
            (
                CanonicalView::Object(_) | CanonicalView::Array(_),
                CanonicalView::AnyOf(branches) | CanonicalView::OneOf(branches),
            ) => {
                let near = branches.iter().filter(|branch| may_overlap(&sent, branch));
                near.flat_map(|branch| self.compare(&sent, branch)).collect()
            }
            (CanonicalView::Object(from), CanonicalView::Object(to)) => {
                self.members((&sent, &from), (&accepted, &to))
            }
            (CanonicalView::Array(from), CanonicalView::Array(to)) => {
                self.items((&sent, &from), (&accepted, &to))
            }
            _ => Vec::new(),
        };
        self.open.pop();
        if gaps.is_empty() {
            let rest = sent.subtract(&accepted).ok();
            let attempts = rest.iter().chain([&sent]).flat_map(|set| Sampler::default().of(set));
            gaps.push(Gap { path: String::new(), attempts: attempts.collect() });
        }
        gaps
    }

    fn members(
        &mut self,
        (sent, from): (&CanonicalSchema, &ObjectView),
        (accepted, to): (&CanonicalSchema, &ObjectView),
    ) -> Vec<Gap> {
        // Built on an object that both sides accept, each example has a single fault.
        let shared = sent.intersect(accepted).ok().and_then(|both| Sampler::default().one(&both));
        let base = match shared {
            Some(Value::Object(object)) => Some(object),
            _ => Sampler::default().object(sent, from),
        };
        let with = |name: &str, value: Option<Value>| {
            let mut object = base.clone()?;
            object.remove(name);
            object.extend(value.map(|value| (name.to_owned(), value)));
            Some(Value::Object(object))
        };

        let mut gaps = Vec::new();
        let mut names = BTreeSet::from_iter(Sampler::default().names(sent, from));
        names.extend(Sampler::default().names(accepted, to));
        for name in &names {
            let step = format!("/{}", escape_segment(name));
            if to.required.contains(name) && !from.required.contains(name) {
                gaps.push(Gap { path: step.clone(), attempts: Vec::from_iter(with(name, None)) });
            }
            let inner = self.compare(&member(sent, from, name), &member(accepted, to, name));
            gaps.extend(
                inner.into_iter().map(|gap| gap.inside(&step, |value| with(name, Some(value)))),
            );
        }
        gaps
    }

    fn items(
        &mut self,
        (sent, from): (&CanonicalSchema, &ArrayView),
        (accepted, to): (&CanonicalSchema, &ArrayView),
    ) -> Vec<Gap> {
        let item = |set: &CanonicalSchema, rules: &ArrayView, index: usize| {
            let declared = rules.prefix_items.get(index).or(rules.items.as_ref());
            declared.cloned().unwrap_or_else(|| all_or_none(true, set.draft()))
        };
        let most = from.max_items.as_ref().and_then(|n| n.as_u64()).unwrap_or(u64::MAX);
        let positions = 0..=from.prefix_items.len().max(to.prefix_items.len());
        let mut gaps = Vec::new();
        for index in positions.take_while(|index| (*index as u64) < most) {
            let inner = self.compare(&item(sent, from, index), &item(accepted, to, index));
            let base = Sampler::default().array(sent, from, index + 1);
            let with = |value| {
                let mut array = base.clone()?;
                *array.get_mut(index)? = value;
                Some(array)
            };
            gaps.extend(inner.into_iter().map(|gap| gap.inside(&format!("/{index}"), with)));
        }
        gaps
    }
}

impl Gap {
    /// The same gap, seen from the container that holds the value.
    fn inside(self, step: &str, wrap: impl Fn(Value) -> Option<Value>) -> Self {
        Self {
            path: format!("{step}{}", self.path),
            attempts: self.attempts.into_iter().filter_map(wrap).collect(),
        }
    }
}

fn resolved(set: &CanonicalSchema) -> CanonicalSchema {
    let target = |set: &CanonicalSchema| match set.view() {
        CanonicalView::Reference(uri) => set.definition(&uri),
        _ => None,
    };
    std::iter::successors(target(set), target).take(DEEPEST).last().unwrap_or_else(|| set.clone())
}

fn may_overlap(a: &CanonicalSchema, b: &CanonicalSchema) -> bool {
    !a.intersect(b).is_ok_and(|both| both.satisfiability() == Satisfiability::No)
}
