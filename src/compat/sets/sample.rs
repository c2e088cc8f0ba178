//! A JSON value that shares its parts, since one example is built into many others.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use super::{ANYTHING, Bits, ChildStep, NOTHING, SetRule, Sets, Sort, ValueSet};

#[derive(Clone, PartialEq)]
pub struct Sample {
    /// The value's approximate length as JSON. Because parts are shared, this can far exceed its
    /// size in memory.
    pub bytes: usize,
    pub shape: SampleValue,
}

#[derive(Clone, PartialEq)]
pub enum SampleValue {
    Null,
    Bool(bool),
    Number(f64),
    String(Rc<str>),
    Array(Rc<Vec<Sample>>),
    Object(Rc<BTreeMap<Rc<str>, Sample>>),
}

impl From<SampleValue> for Sample {
    fn from(shape: SampleValue) -> Self {
        let sum = |sizes: &mut dyn Iterator<Item = usize>| sizes.fold(1, usize::saturating_add);
        let bytes = match &shape {
            SampleValue::String(text) => text.len() + 2,
            SampleValue::Array(items) => sum(&mut items.iter().flat_map(|item| [item.bytes, 1])),
            SampleValue::Object(members) => {
                sum(&mut members.iter().flat_map(|(name, value)| [name.len() + 4, value.bytes]))
            }
            _ => 1,
        };
        Self { bytes, shape }
    }
}

impl Sample {
    pub fn string(text: impl Into<Rc<str>>) -> Self {
        SampleValue::String(text.into()).into()
    }

    pub fn of(value: &Value) -> Self {
        Self::from(match value {
            Value::Null => SampleValue::Null,
            Value::Bool(flag) => SampleValue::Bool(*flag),
            Value::Number(number) => SampleValue::Number(number.as_f64().unwrap_or_default()),
            Value::String(text) => SampleValue::String(text.as_str().into()),
            Value::Array(items) => {
                SampleValue::Array(Rc::new(items.iter().map(Self::of).collect()))
            }
            Value::Object(members) => {
                let members = members.iter().map(|(name, it)| (name.as_str().into(), Self::of(it)));
                SampleValue::Object(Rc::new(members.collect()))
            }
        })
    }

    pub fn to_value(&self) -> Value {
        match &self.shape {
            SampleValue::Null => Value::Null,
            SampleValue::Bool(flag) => (*flag).into(),
            SampleValue::Number(number) if *number == *number as i64 as f64 => {
                (*number as i64).into()
            }
            SampleValue::Number(number) => (*number).into(),
            SampleValue::String(text) => (**text).into(),
            SampleValue::Array(items) => items.iter().map(Self::to_value).collect(),
            SampleValue::Object(members) => {
                members.iter().map(|(name, value)| (&**name, value.to_value())).collect()
            }
        }
    }

    pub fn sort(&self) -> Sort {
        match self.shape {
            SampleValue::Null => Sort::Null,
            SampleValue::Bool(true) => Sort::True,
            SampleValue::Bool(false) => Sort::False,
            SampleValue::Number(number) if number.fract() == 0.0 => Sort::Whole,
            SampleValue::Number(_) => Sort::Fraction,
            SampleValue::String(_) => Sort::String,
            SampleValue::Array(_) => Sort::Array,
            SampleValue::Object(_) => Sort::Object,
        }
    }

    pub fn child(&self, step: &ChildStep) -> Option<&Self> {
        match (&self.shape, step) {
            (SampleValue::Object(members), ChildStep::Name(name)) => members.get(name),
            (SampleValue::Array(items), ChildStep::Index(index)) => items.get(*index),
            _ => None,
        }
    }

    /// Returns a copy with the child at `step` replaced, or None if there is no such child.
    pub fn with(&self, step: &ChildStep, value: Self) -> Option<Self> {
        let mut shape = self.shape.clone();
        *match (&mut shape, step) {
            (SampleValue::Object(members), ChildStep::Name(name)) => {
                Rc::make_mut(members).get_mut(name)
            }
            (SampleValue::Array(items), ChildStep::Index(index)) => {
                Rc::make_mut(items).get_mut(*index)
            }
            _ => None,
        }? = value;
        Some(shape.into())
    }
}

impl Sets {
    /// The set of just these values.
    pub fn listing(&mut self, values: &[Sample]) -> ValueSet {
        let (mut sorts, mut strings, mut numbers) = (0, BTreeSet::new(), BTreeSet::new());
        let mut branches = Vec::new();
        for value in values {
            match &value.shape {
                SampleValue::Array(items) => {
                    let steps = (0..).map(ChildStep::Index);
                    branches.push(self.container(Sort::Array, steps.zip(items.iter()).collect()));
                    continue;
                }
                SampleValue::Object(members) => {
                    let members =
                        members.iter().map(|(name, it)| (ChildStep::Name(name.clone()), it));
                    branches.push(self.container(Sort::Object, members.collect()));
                    continue;
                }
                SampleValue::String(text) => _ = strings.insert(text.clone()),
                SampleValue::Number(number) => _ = numbers.insert(Bits::of(*number)),
                SampleValue::Null | SampleValue::Bool(_) => {}
            }
            sorts |= value.sort().bit();
        }
        let scalars = [
            self.add(SetRule::Sorts(sorts), &[]),
            if strings.is_empty() { ANYTHING } else { self.add(SetRule::Strings(strings), &[]) },
            if numbers.is_empty() { ANYTHING } else { self.add(SetRule::Numbers(numbers), &[]) },
        ];
        branches.push(self.all(scalars));
        self.union(branches)
    }

    fn container(&mut self, sort: Sort, children: Vec<(ChildStep, &Sample)>) -> ValueSet {
        let mut parts = vec![self.of_sort(sort)];
        let mut names = Vec::new();
        for (step, value) in &children {
            let only = self.listing(std::slice::from_ref(value));
            parts.push(self.having(step, only));
            if let ChildStep::Name(name) = step {
                names.push(name.clone());
            }
        }
        let others = !self.strings(names);
        parts.push(self.add(SetRule::Members, &[others, NOTHING]));
        parts.push(self.add(SetRule::Items(children.len()), &[NOTHING]));
        self.all(parts)
    }
}
