//! Values and schemas, drawn from so few that they often meet at a bound.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

const KEYS: &[&str] =
    &["a", "b", "é", "a/b", "", "a key of over sixteen bytes", "a key of over sixteen BYTES"];

pub fn small_values() -> Vec<Value> {
    let values = r#"[
        null, true, false, -1, 0, -0.0, 1, 1.0, 1.5, 2, 3,
        "", "a", "b", "ab", "é😀", "\n\"", "界界界", [], [1], [1, 1.0], [1, "a", null], {}
    ]"#;
    serde_json::from_str(values).unwrap()
}

/// Schemas of one keyword.
pub fn simple_schemas() -> Vec<Value> {
    let others = r#"[
        { "type": ["string", "null"] }, { "enum": ["a", "é😀"] }, { "enum": ["ab", 1] },
        { "const": 1 }, { "const": "a" }, { "const": [1] }, { "required": ["a"] }, { "not": {} },
        { "uniqueItems": true }, { "multipleOf": 2 }, { "pattern": "^a" }, { "title": "any" }
    ]"#;
    let types = "null boolean integer number string array object".split(' ');
    let bounds = "minLength maxLength minItems maxItems minProperties maxProperties \
                  minimum maximum exclusiveMinimum exclusiveMaximum";
    let bounds = bounds.split(' ').flat_map(|keyword| [1, 2].map(|n| json!({ keyword: n })));
    let mut schemas: Vec<Value> = serde_json::from_str(others).unwrap();
    schemas.extend(types.map(|name| json!({ "type": name })).chain(bounds));
    schemas
}

pub fn merged(parts: &[&Value]) -> Value {
    parts.iter().flat_map(|part| part.as_object().unwrap().clone()).collect()
}

pub fn value() -> impl Strategy<Value = Value> {
    select(small_values()).prop_recursive(3, 16, 4, |inner| {
        let members = btree_map(select(KEYS), inner.clone(), 0..4);
        prop_oneof![vec(inner, 0..4).prop_map(Value::from), members.prop_map(Value::from_iter)]
    })
}

pub fn schema() -> impl Strategy<Value = Value> {
    let one = "items contains not propertyNames additionalProperties \
               unevaluatedItems unevaluatedProperties";
    let many = "allOf anyOf oneOf prefixItems";
    let keyword = |names: &'static str| select(Vec::from_iter(names.split(' ')));
    select(simple_schemas()).prop_recursive(3, 12, 3, move |inner| {
        let parts = vec(inner.clone(), 1..4);
        let fields = btree_map(select(KEYS), inner.clone(), 1..4);
        prop_oneof![
            (keyword(one), inner.clone()).prop_map(|(name, part)| json!({ name: part })),
            (keyword(many), parts).prop_map(|(name, parts)| json!({ name: parts })),
            (inner.clone(), inner).prop_map(|(a, b)| merged(&[&a, &b])),
            (fields, 0..3usize, any::<bool>()).prop_map(|(fields, count, open)| {
                let required = Vec::from_iter(fields.keys().take(count));
                json!({ "properties": fields, "required": required, "additionalProperties": open })
            }),
        ]
    })
}
