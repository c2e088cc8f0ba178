//! Seeded schemas and values, drawn from so few parts that they often meet at a bound.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Map, Value, json};

pub const DRAFTS: [&str; 5] = [
    "http://json-schema.org/draft-04/schema#",
    "http://json-schema.org/draft-06/schema#",
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    "https://json-schema.org/draft/2020-12/schema",
];

const KEYS: [&str; 7] =
    ["a", "b", "ab", "é", "a/b", "a key of over sixteen bytes", "a key of over sixteen BYTES"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
const PATTERNS: [&str; 4] = ["^a", "b$", "^.{2}$", "[é😀]"];
const SMALL_VALUES: &str = r#"[
    null, true, false, -1, 0, -0.0, 1, 1.0, 1.5, 2, 3, 0.3, 19.99, 1e21, "", "a", "b", "ab", "é😀",
    "\n\"", "界界界", "2024-02-29", "MQ==", [], [1], [1, 1.0], [1, "a", null], {}, { "a": 1 }
]"#;
const DEFINITIONS: usize = 3;

pub fn small_values() -> Vec<Value> {
    serde_json::from_str(SMALL_VALUES).unwrap()
}

/// Keywords that hold no subschema, each with a value.
pub fn simple_keywords() -> Vec<(&'static str, Value)> {
    let bounds = "minLength maxLength minItems maxItems minProperties maxProperties \
                  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf const";
    let mut keywords = vec![
        ("type", json!(["string", "integer"])),
        ("enum", json!(["a", "é😀"])),
        ("enum", json!(["ab", 1])),
        ("enum", json!([1.5])),
        ("const", json!("a")),
        ("const", json!([1])),
        ("required", json!(["a"])),
        ("uniqueItems", json!(true)),
        ("pattern", json!("^a")),
    ];
    keywords.extend(TYPES.map(|name| ("type", name.into())));
    keywords.extend(bounds.split(' ').flat_map(|name| [(name, json!(1)), (name, json!(2))]));
    keywords
}

pub struct Generator {
    random: TestRng,
    small_values: Vec<Value>,
    /// A position in `DRAFTS`.
    draft: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)),
            small_values: small_values(),
            draft: seed as usize % DRAFTS.len(),
        }
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.random_range(0..end)
    }

    fn one_of<T: Clone>(&mut self, list: &[T]) -> T {
        list[self.below(list.len())].clone()
    }

    /// One to `most` of the list, all different.
    fn some_of<T: Clone>(&mut self, list: &[T], most: usize) -> Vec<T> {
        let mut rest = list.to_vec();
        (0..=self.below(most)).map(|_| rest.remove(self.below(rest.len()))).collect()
    }

    fn constant(&mut self) -> Value {
        let value = self.small_value();
        self.only(value)
    }

    /// We apply `const` in draft 4 too, and the oracle does not.
    fn only(&self, value: Value) -> Value {
        if self.draft == 0 { json!({ "enum": [value] }) } else { json!({ "const": value }) }
    }

    fn small_value(&mut self) -> Value {
        let at = self.below(self.small_values.len());
        self.small_values[at].clone()
    }

    pub fn value(&mut self, depth: usize) -> Value {
        match self.below(if depth == 0 { 1 } else { 4 }) {
            0 => self.small_value(),
            1 => (0..self.below(4)).map(|_| self.value(depth - 1)).collect(),
            _ => self
                .some_of(&KEYS[..], 4)
                .into_iter()
                .map(|key| (key, self.value(depth - 1)))
                .collect(),
        }
    }

    /// It may be recursive, but no part of it applies itself to the same value, which has no meaning.
    pub fn document(&mut self) -> Value {
        let mut document = self.object_schema(3, 0);
        document["definitions"] =
            (0..DEFINITIONS).map(|at| (at.to_string(), self.schema(2, at + 1))).collect();
        document["$schema"] = DRAFTS[self.draft].into();
        document
    }

    /// It refers, in place, only to the definitions from `first` on.
    fn schema(&mut self, depth: usize, first: usize) -> Value {
        if self.draft > 0 && self.below(10) == 0 {
            return (self.below(2) == 0).into();
        }
        self.object_schema(depth, first)
    }

    fn object_schema(&mut self, depth: usize, first: usize) -> Value {
        let mut schema = Map::new();
        for _ in 0..=self.below(3) {
            let part = match self.below(3) {
                0 if depth > 0 => self.in_place(depth - 1, first),
                1 if depth > 0 => self.inside(depth - 1),
                _ => self.assertion(),
            };
            schema.extend(part.as_object().unwrap().clone());
        }
        schema.into()
    }

    fn assertion(&mut self) -> Value {
        let bound = self.one_of(&[json!(0), json!(1), json!(1.5), json!(2)]);
        let side = self.one_of(&["min", "max"]);
        let exclusive = if side == "min" { "exclusiveMinimum" } else { "exclusiveMaximum" };
        match self.below(14) {
            0 | 1 => json!({ "type": self.one_of(&TYPES) }),
            2 => json!({ "type": self.some_of(&TYPES, 4) }),
            3 => self.constant(),
            4 => {
                let mut values = self.small_values.clone();
                values.retain(|value| !value.is_f64());
                json!({ "enum": self.some_of(&values, 12) })
            }
            5 => json!({ format!("{side}imum"): bound }),
            6 if self.draft == 0 => json!({ format!("{side}imum"): bound, exclusive: true }),
            6 => json!({ exclusive: bound }),
            7 | 8 => {
                let what = self.one_of(&["Length", "Items", "Properties"]);
                json!({ format!("{side}{what}"): self.below(4) })
            }
            9 => json!({ "pattern": self.one_of(&PATTERNS) }),
            10 => json!({ "required": self.some_of(&KEYS, 3) }),
            11 => json!({ "multipleOf": self.one_of(&[2.0, 0.5, 0.1, 0.01, 0.75]) }),
            12 => {
                let keyword = self.one_of(&["dependencies", "dependentRequired"]);
                json!({ keyword: { self.one_of(&KEYS): self.some_of(&KEYS, 2) } })
            }
            _ => self.one_of(&[
                json!({ "uniqueItems": true }),
                json!({ "format": if self.draft < 2 { "date-time" } else { "date" } }),
                json!({ "contentEncoding": "base64" }),
                json!({ "contentEncoding": "base64", "contentMediaType": "application/json" }),
            ]),
        }
    }

    fn in_place(&mut self, depth: usize, first: usize) -> Value {
        let mut part = |this: &mut Self| this.schema(depth, first);
        let union = self.one_of(&["anyOf", "oneOf"]);
        match self.below(9) {
            0 => json!({ "allOf": self.several(&mut part) }),
            1 => json!({ union: self.several(&mut part) }),
            2 => json!({ union: self.several(|this| this.tagged(depth, first)) }),
            3 => json!({ union: self.several(Self::constant) }),
            4 => json!({ "not": part(self) }),
            5 => self
                .some_of(&["then", "else"], 2)
                .into_iter()
                .chain(["if"])
                .map(|k| (k, part(self)))
                .collect(),
            6 => {
                let keyword = self.one_of(&["dependencies", "dependentSchemas"]);
                json!({ keyword: { self.one_of(&KEYS): part(self) } })
            }
            _ if first < DEFINITIONS => {
                json!({ "$ref": format!("#/definitions/{}", first + self.below(DEFINITIONS - first)) })
            }
            _ => json!({}),
        }
    }

    fn several(&mut self, mut make: impl FnMut(&mut Self) -> Value) -> Vec<Value> {
        (0..=self.below(4)).map(|_| make(self)).collect()
    }

    /// A branch of a discriminated union.
    fn tagged(&mut self, depth: usize, first: usize) -> Value {
        let constant = self.small_value();
        let tag = self.one_of(&[self.only(constant.clone()), json!({ "enum": [constant, "c"] })]);
        let mut branch = self.object_schema(depth, first);
        branch["properties"][self.one_of(&["a", "a", "a", "b"])] = tag;
        branch
    }

    fn inside(&mut self, depth: usize) -> Value {
        let mut part = |this: &mut Self| this.schema(depth, 0);
        let by_name = |this: &mut Self, names: &[&str], most| -> Value {
            this.some_of(names, most)
                .into_iter()
                .map(|name| (name, this.schema(depth, 0)))
                .collect()
        };
        let closed = if self.below(2) == 0 { false.into() } else { part(self) };
        match self.below(12) {
            0 | 1 => json!({ "properties": by_name(self, &KEYS, 7) }),
            2 => json!({ "properties": by_name(self, &KEYS, 7), "additionalProperties": closed }),
            3 => json!({ "patternProperties": by_name(self, &PATTERNS, 2) }),
            4 => json!({ "additionalProperties": closed }),
            5 if self.draft == 4 => {
                json!({ "prefixItems": self.several(&mut part), "items": closed })
            }
            5 => json!({ "items": self.several(&mut part), "additionalItems": closed }),
            6 if self.draft == 4 => json!({ "prefixItems": self.several(&mut part) }),
            6 => json!({ "items": self.several(&mut part) }),
            7 => json!({ self.one_of(&["items", "contains", "propertyNames"]): part(self) }),
            8 => {
                json!({ "contains": part(self), self.one_of(&["minContains", "maxContains"]): self.below(3) })
            }
            9 => json!({ "unevaluatedItems": closed }),
            10 => json!({ "unevaluatedProperties": closed }),
            _ => json!({ "items": part(self) }),
        }
    }
}
