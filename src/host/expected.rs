//! Where a contract's schemas ask for a big integer or for the text of a date, and which fields
//! they declare.
//!
//! JavaScript has separate types for numbers and big integers. Python and Go use one type for both,
//! so an integer's place in the schema decides whether it is written as a string.
//!
//! The answer pools the union branches of all the schemas that it is given, so it can be a false
//! yes. The message's own schema then refuses the string, and `lenient` finds the integers that
//! must be written as numbers.

use serde_json::{Map, Value};

use super::PathStep;
use crate::contract::outline::{PlaceNumbering, SchemaOutline, SchemaStep};
use crate::hashed;
use crate::schema::native::{KEYWORD, NativeType};
use crate::schema::{self, Refs, Targets};

/// The number of the place that no schema describes.
const NOWHERE: usize = 0;

/// The places in a message, indexed by their numbers.
pub struct Expected(Vec<ExpectedPlace>);

#[derive(Default)]
pub struct ExpectedPlace {
    pub takes_big_integer: bool,
    takes_date_text: bool,
    fields: hashed::Map<Box<[u8]>, usize>,
    other_fields: usize,
    items: Vec<usize>,
    other_items: usize,
}

impl Expected {
    /// Finds the places of the schemas in `roots`, which must already have compiled without errors.
    pub fn new(roots: Vec<&Value>, refs: &Map<String, Value>) -> Self {
        let refs = Refs::new(refs).expect("it has compiled");
        let targets = |root| schema::targets(root, &refs).expect("it has compiled");
        let outline =
            SchemaOutline { targets: &Targets::from_iter(roots.iter().copied().flat_map(targets)) };
        let mut walk = PlaceNumbering::new(&Value::Null, ());
        let _ = walk.number(roots, ());
        let mut places = Vec::new();
        while let Some((schemas, ())) = walk.get(places.len()) {
            let number = |schemas| walk.number(schemas, ()).unwrap_or(NOWHERE);
            places.push(ExpectedPlace::new(outline, &outline.parts(&schemas), number));
        }
        Self(places)
    }

    pub fn root(&self) -> &ExpectedPlace {
        &self.0[NOWHERE + 1]
    }

    pub fn field(&self, object: &ExpectedPlace, name: &[u8]) -> &ExpectedPlace {
        &self.0[*object.fields.get(name).unwrap_or(&object.other_fields)]
    }

    pub fn item(&self, array: &ExpectedPlace, index: usize) -> &ExpectedPlace {
        &self.0[*array.items.get(index).unwrap_or(&array.other_items)]
    }

    pub fn takes_date_text(&self, path: &[PathStep]) -> bool {
        let next = |place, step: &PathStep| match step {
            PathStep::Key(name) => self.field(place, name.as_bytes()),
            PathStep::Index(index) => self.item(place, *index),
        };
        path.iter().fold(self.root(), next).takes_date_text
    }
}

/// The fields that a schema declares at one place in a message, in any of its branches.
#[derive(Clone, Copy)]
pub struct Declared<'a>(&'a Expected, &'a ExpectedPlace);

impl<'a> Declared<'a> {
    pub(super) fn root(expected: &'a Expected) -> Self {
        Self(expected, expected.root())
    }

    pub fn field(self, name: &str) -> Self {
        Self(self.0, self.0.field(self.1, name.as_bytes()))
    }

    pub fn item(self, index: usize) -> Self {
        Self(self.0, self.0.item(self.1, index))
    }

    /// Whether `key` is not declared, but differs only in case from a field that is. A parser that
    /// ignores case would read it as that field, although the field's rules have not checked it.
    pub fn has_lookalike_of(self, key: &str) -> bool {
        fn folded(name: &str) -> impl Iterator<Item = char> {
            name.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase)
        }
        let is_alike =
            |name: &[u8]| str::from_utf8(name).is_ok_and(|it| folded(it).eq(folded(key)));
        let fields = &self.1.fields;
        !fields.contains_key(key.as_bytes()) && fields.keys().any(|name| is_alike(name))
    }
}

impl ExpectedPlace {
    fn new<'a>(
        outline: SchemaOutline<'a>,
        parts: &[&'a Value],
        mut number: impl FnMut(Vec<&'a Value>) -> usize,
    ) -> Self {
        let any = |name, holds: &dyn Fn(&Value) -> bool| {
            parts.iter().any(|part| holds(outline.keyword(part, name)))
        };
        let is_big_integer = |keyword: &Value| {
            let named = NativeType::demanded_by(keyword).or(NativeType::offered_by(keyword));
            named == Some(NativeType::BigInt)
        };
        let mut place = Self {
            takes_big_integer: any(KEYWORD, &is_big_integer),
            takes_date_text: any("format", &|format| format == "date-time"),
            ..Self::default()
        };
        let mut of_other_fields = Vec::new();
        for step in outline.steps(parts) {
            let children = outline.children(parts, step);
            match step {
                SchemaStep::Field(name) => {
                    _ = place.fields.insert(name.as_bytes().into(), number(children))
                }
                SchemaStep::Pattern(_) | SchemaStep::OtherFields => {
                    of_other_fields.extend(children)
                }
                SchemaStep::Item(_) => place.items.push(number(children)),
                SchemaStep::OtherItems => place.other_items = number(children),
            }
        }
        Self { other_fields: number(of_other_fields), ..place }
    }
}
