//! A JSON value that shares its parts, since one example is built into many others.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use super::{ANYTHING, Bits, NOTHING, Rule, Set, Sets, Sort, Step};

#[derive(Clone, PartialEq)]
pub struct Sample {
    /// About its length as JSON. Sharing can make that far more than the memory it takes.
    pub bytes: usize,
    pub shape: Shape,
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    Null,
    Bool(bool),
    Number(f64),
    String(Rc<str>),
    Array(Rc<Vec<Sample>>),
    Object(Rc<BTreeMap<Rc<str>, Sample>>),
}

impl From<Shape> for Sample {
    fn from(shape: Shape) -> Self {
        let sum = |sizes: &mut dyn Iterator<Item = usize>| sizes.fold(1, usize::saturating_add);
        let bytes = match &shape {
            Shape::String(text) => text.len() + 2,
            Shape::Array(items) => sum(&mut items.iter().flat_map(|item| [item.bytes, 1])),
            Shape::Object(members) => {
                sum(&mut members.iter().flat_map(|(name, value)| [name.len() + 4, value.bytes]))
            }
            _ => 1,
        };
        Self { bytes, shape }
    }
}

impl Sample {
    pub fn string(text: impl Into<Rc<str>>) -> Self {
        Shape::String(text.into()).into()
    }

    pub fn of(value: &Value) -> Self {
        Self::from(match value {
            Value::Null => Shape::Null,
            Value::Bool(flag) => Shape::Bool(*flag),
            Value::Number(number) => Shape::Number(number.as_f64().unwrap_or_default()),
            Value::String(text) => Shape::String(text.as_str().into()),
            Value::Array(items) => Shape::Array(Rc::new(items.iter().map(Self::of).collect())),
            Value::Object(members) => {
                let members = members.iter().map(|(name, it)| (name.as_str().into(), Self::of(it)));
                Shape::Object(Rc::new(members.collect()))
            }
        })
    }

    pub fn to_value(&self) -> Value {
        match &self.shape {
            Shape::Null => Value::Null,
            Shape::Bool(flag) => (*flag).into(),
            Shape::Number(number) if *number == *number as i64 as f64 => (*number as i64).into(),
            Shape::Number(number) => (*number).into(),
            Shape::String(text) => (**text).into(),
            Shape::Array(items) => items.iter().map(Self::to_value).collect(),
            Shape::Object(members) => {
                members.iter().map(|(name, value)| (&**name, value.to_value())).collect()
            }
        }
    }

    pub fn sort(&self) -> Sort {
        match self.shape {
            Shape::Null => Sort::Null,
            Shape::Bool(true) => Sort::True,
            Shape::Bool(false) => Sort::False,
            Shape::Number(number) if number.fract() == 0.0 => Sort::Whole,
            Shape::Number(_) => Sort::Fraction,
            Shape::String(_) => Sort::String,
            Shape::Array(_) => Sort::Array,
            Shape::Object(_) => Sort::Object,
        }
    }

    pub fn child(&self, step: &Step) -> Option<&Self> {
        match (&self.shape, step) {
            (Shape::Object(members), Step::Name(name)) => members.get(name),
            (Shape::Array(items), Step::Index(index)) => items.get(*index),
            _ => None,
        }
    }

    /// A copy with another value at a step where it has one.
    pub fn with(&self, step: &Step, value: Self) -> Option<Self> {
        let mut shape = self.shape.clone();
        *match (&mut shape, step) {
            (Shape::Object(members), Step::Name(name)) => Rc::make_mut(members).get_mut(name),
            (Shape::Array(items), Step::Index(index)) => Rc::make_mut(items).get_mut(*index),
            _ => None,
        }? = value;
        Some(shape.into())
    }
}

impl Sets {
    /// The set of just these values.
    pub fn listing(&mut self, values: &[Sample]) -> Set {
        let (mut sorts, mut strings, mut numbers) = (0, BTreeSet::new(), BTreeSet::new());
        let mut branches = Vec::new();
        for value in values {
            match &value.shape {
                Shape::Array(items) => {
                    let steps = (0..).map(Step::Index);
                    branches.push(self.container(Sort::Array, steps.zip(items.iter()).collect()));
                    continue;
                }
                Shape::Object(members) => {
                    let members = members.iter().map(|(name, it)| (Step::Name(name.clone()), it));
                    branches.push(self.container(Sort::Object, members.collect()));
                    continue;
                }
                Shape::String(text) => _ = strings.insert(text.clone()),
                Shape::Number(number) => _ = numbers.insert(Bits::of(*number)),
                Shape::Null | Shape::Bool(_) => {}
            }
            sorts |= value.sort().bit();
        }
        let scalars = [
            self.add(Rule::Sorts(sorts), &[]),
            if strings.is_empty() { ANYTHING } else { self.add(Rule::Strings(strings), &[]) },
            if numbers.is_empty() { ANYTHING } else { self.add(Rule::Numbers(numbers), &[]) },
        ];
        branches.push(self.all(scalars));
        self.union(branches)
    }

    fn container(&mut self, sort: Sort, children: Vec<(Step, &Sample)>) -> Set {
        let mut parts = vec![self.of_sort(sort)];
        let mut names = Vec::new();
        for (step, value) in &children {
            let only = self.listing(std::slice::from_ref(value));
            parts.push(self.having(step, only));
            if let Step::Name(name) = step {
                names.push(name.clone());
            }
        }
        let others = !self.strings(names);
        parts.push(self.add(Rule::Members, &[others, NOTHING]));
        parts.push(self.add(Rule::Items(children.len()), &[NOTHING]));
        self.all(parts)
    }
}
