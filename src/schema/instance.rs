//! Lets the `jsonschema` crate validate a tape in place, with no tree of values built.

use std::borrow::Cow;
use std::ops::ControlFlow;

use jsonschema::JsonType;
use jsonschema::json::{self, Json, NodeIdentity};
use jsonschema_value::LazyInstance;
use serde_json::{Number, Value};

use super::budget::{BUDGET, Budget};
use crate::json::{Canonical, Elements, Key, Kind, Members, Node, Tape, Token};

pub struct OnTape;

impl Json for OnTape {
    type Node<'a> = Node<'a>;
    type PreparedKey = Key;
    type StringBuffer = Tape;

    // A lookup is itself a pass over the members, so one pass for all keys is always cheaper.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Key {
        Key::new(key)
    }

    fn with_string_node<T>(tape: &mut Tape, string: &str, f: impl FnOnce(Node<'_>) -> T) -> T {
        tape.load(string.as_bytes());
        tape.tokens.push(Token::new(Kind::Escaped, 0, [0, string.len()]));
        f(tape.root())
    }
}

impl<'a> json::Node<'a, OnTape> for Node<'a> {
    type Object = Self;
    type Array = Self;
    type Number = Number;

    #[inline]
    fn as_object(&self) -> Option<Self> {
        (self.kind() == Kind::Object).then_some(*self)
    }

    #[inline]
    fn as_array(&self) -> Option<Self> {
        (self.kind() == Kind::Array).then_some(*self)
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.as_str().map(Cow::Borrowed)
    }

    #[inline]
    fn as_number(&self) -> Option<Number> {
        match self.kind() {
            Kind::Integer => Some(Number::from(self.number() as i64)),
            Kind::Decimal => Number::from_f64(self.number()),
            _ => None,
        }
    }

    #[inline]
    fn as_boolean(&self) -> Option<bool> {
        matches!(self.kind(), Kind::True | Kind::False).then(|| self.kind() == Kind::True)
    }

    #[inline]
    fn is_null(&self) -> bool {
        self.kind() == Kind::Null
    }

    #[inline]
    fn is_number(&self) -> bool {
        matches!(self.kind(), Kind::Integer | Kind::Decimal)
    }

    #[inline]
    fn is_string(&self) -> bool {
        matches!(self.kind(), Kind::Ascii | Kind::Unicode | Kind::Escaped)
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self.kind() {
            Kind::Null => JsonType::Null,
            Kind::False | Kind::True => JsonType::Boolean,
            Kind::Integer | Kind::Decimal => JsonType::Number,
            Kind::Ascii | Kind::Unicode | Kind::Escaped => JsonType::String,
            Kind::Array => JsonType::Array,
            Kind::Object => JsonType::Object,
        }
    }

    #[inline]
    fn string_length(&self) -> Option<u64> {
        let text = self.as_str()?;
        Some(if self.kind() == Kind::Ascii { text.len() } else { text.chars().count() } as u64)
    }

    #[inline(always)]
    fn string_length_within(&self, min: u64, max: u64) -> Option<bool> {
        // A character takes one to four bytes, which settles most bounds without counting.
        let bytes = self.is_string().then_some(u64::from(self.token.data[1]))?;
        Some((bytes <= max && bytes.div_ceil(4) >= min) || has_characters(*self, min, max))
    }

    fn equals_value(&self, expected: &Value) -> bool {
        match (self.kind(), expected) {
            (Kind::Null, Value::Null) => true,
            (_, Value::Bool(flag)) => self.as_boolean() == Some(*flag),
            (_, Value::String(text)) => self.as_str() == Some(text),
            (Kind::Integer | Kind::Decimal, Value::Number(number)) => {
                number.as_f64() == Some(self.number())
            }
            (Kind::Array, Value::Array(items)) => {
                self.count() == items.len()
                    && self.elements().zip(items).all(|(node, item)| node.equals_value(item))
            }
            (Kind::Object, Value::Object(map)) => {
                self.count() == map.len()
                    && self.members().all(|(key, node)| {
                        map.get(key.text()).is_some_and(|item| node.equals_value(item))
                    })
            }
            _ => false,
        }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        let owned = |node: Self| node.to_value().into_owned();
        Cow::Owned(match self.kind() {
            Kind::Null => Value::Null,
            Kind::False | Kind::True => self.as_boolean().into(),
            Kind::Integer | Kind::Decimal => self.as_number().into(),
            Kind::Ascii | Kind::Unicode | Kind::Escaped => self.text().into(),
            Kind::Array => self.elements().map(owned).collect(),
            Kind::Object => self.members().map(|(key, node)| (key.text(), owned(node))).collect(),
        })
    }

    fn lazy_value(&self) -> LazyInstance<'a> {
        BUDGET.with(|budget| budget.stand_in_for(*self))
    }

    #[inline]
    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(std::ptr::from_ref(self.token).addr()))
    }
}

impl<'a> json::Object<'a, OnTape> for Node<'a> {
    type Node = Self;
    type MemberName = &'a str;
    type MembersIter = NamedMembers<'a>;

    #[inline]
    fn len(&self) -> usize {
        self.count()
    }

    #[inline]
    fn get(&self, key: &Key) -> Option<Self> {
        Node::get(*self, key)
    }

    #[inline]
    fn members(&self) -> NamedMembers<'a> {
        NamedMembers(Metered(Node::members(*self)))
    }

    fn try_for_each_name_node<B>(
        &self,
        _: &mut Tape,
        mut f: impl FnMut(Node<'_>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        Metered(Node::members(*self)).try_for_each(|(key, _)| f(key))
    }
}

impl<'a> json::Array<'a, OnTape> for Node<'a> {
    type Node = Self;
    type ElementsIter = Metered<Elements<'a>>;

    #[inline]
    fn len(&self) -> usize {
        self.count()
    }

    #[inline]
    fn elements(&self) -> Self::ElementsIter {
        Metered(Node::elements(*self))
    }

    /// Equal values have equal canonical bytes. Sorting those stays O(n log n) on any input,
    /// whereas the crate's own hash collides on nested empty arrays.
    fn is_unique(&self) -> bool {
        let mut canonical = Canonical::default();
        let spans: Vec<_> = Node::elements(*self)
            .map(|element| {
                let start = canonical.bytes().len();
                canonical.append(element);
                start..canonical.bytes().len()
            })
            .collect();
        let mut texts: Vec<_> = spans.into_iter().map(|span| &canonical.bytes()[span]).collect();
        texts.sort_unstable();
        texts.windows(2).all(|pair| pair[0] != pair[1])
    }
}

#[inline(never)]
fn has_characters(string: Node, min: u64, max: u64) -> bool {
    json::Node::string_length(&string).is_some_and(|count| (min..=max).contains(&count))
}

/// Ends early once a report has used up its budget. A verdict has none, and sees everything.
pub struct Metered<I>(I);

impl<I: Iterator> Iterator for Metered<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        if BUDGET.with(Budget::allows_step) { self.0.next() } else { None }
    }
}

pub struct NamedMembers<'a>(Metered<Members<'a>>);

impl<'a> Iterator for NamedMembers<'a> {
    type Item = (&'a str, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key.text(), value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use jsonschema::json::conformance;

    #[test]
    fn meets_the_validator_s_own_conformance_check() {
        let mut tape = Tape::default();
        tape.load(conformance::document().to_string().as_bytes());
        crate::json::scan(&mut tape).unwrap();
        conformance::assert_conformance::<OnTape>(&tape.root());
    }
}
