//! What a schema says about a message's top-level fields, through `$ref`, `allOf` and unions.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::keywords::{entries, items};
use super::{Place, Refs, Resolver};

#[derive(Clone, Default)]
pub struct TopLevel {
    /// Fields that any part of the schema declares or requires.
    pub names: BTreeSet<String>,
    pub patterns: BTreeSet<String>,
    /// Fields that every valid message has.
    pub required: BTreeSet<String>,
    /// Whether the schema refuses what it does not declare.
    pub closed: bool,
    /// Fields that every valid message gives one and the same value.
    pub constants: BTreeMap<String, Value>,
}

impl TopLevel {
    pub fn of(schema: &Value, refs: &Refs) -> Result<Self, String> {
        let resolver = Resolver::new(schema, refs)?;
        let root = resolver.root();
        Walk { resolver, known: BTreeMap::new() }.describe(root)
    }

    /// A schema that accepts any value for the declared fields, and no other field.
    pub fn closed_schema(&self, version_field: Option<&str>) -> Value {
        let anything = |name: &str| (name.to_owned(), json!({}));
        let names: Map<_, _> =
            self.names.iter().map(String::as_str).chain(version_field).map(anything).collect();
        let patterns: Map<_, _> = self.patterns.iter().map(String::as_str).map(anything).collect();
        json!({ "properties": names, "patternProperties": patterns, "additionalProperties": false })
    }

    fn may_apply(&mut self, other: &Self) {
        self.names.extend(other.names.iter().cloned());
        self.patterns.extend(other.patterns.iter().cloned());
    }

    fn must_apply(&mut self, other: Self) {
        self.may_apply(&other);
        self.required.extend(other.required);
        self.constants.extend(other.constants);
        self.closed |= other.closed;
    }
}

/// Remembers each schema by its address, which ends cycles and keeps shared `$ref`s linear.
struct Walk<'a> {
    resolver: Resolver<'a>,
    known: BTreeMap<*const Value, TopLevel>,
}

impl<'a> Walk<'a> {
    fn describe(&mut self, place: Place<'a>) -> Result<TopLevel, String> {
        let (schema, address) = (place.value, std::ptr::from_ref(place.value));
        if let Some(known) = self.known.get(&address) {
            return Ok(known.clone());
        }
        self.known.insert(address, TopLevel::default());
        let mut fields = TopLevel::default();
        if let Some(reference) = schema["$ref"].as_str() {
            let target = self.resolver.resolve(place, reference)?;
            fields = self.describe(target)?;
        }
        if !place.draft.ignores_siblings_in(schema) {
            fields.must_apply(stated_in(schema));
            fields.must_apply(self.describe_parts(place)?);
        }
        self.known.insert(address, fields.clone());
        Ok(fields)
    }

    fn describe_parts(&mut self, place: Place<'a>) -> Result<TopLevel, String> {
        let schema = place.value;
        let mut describe = |part: &'a Value| self.describe(self.resolver.child(place, part));
        let mut fields = TopLevel::default();
        for part in items(&schema["allOf"]) {
            fields.must_apply(describe(part)?);
        }
        for union in ["anyOf", "oneOf"] {
            let branches =
                items(&schema[union]).map(&mut describe).collect::<Result<Vec<_>, _>>()?;
            branches.iter().for_each(|branch| fields.may_apply(branch));
            let in_all = branches.into_iter().map(|branch| branch.required).reduce(|a, b| &a & &b);
            fields.required.extend(in_all.into_iter().flatten());
        }
        let dependents =
            entries(&schema["dependentSchemas"]).chain(entries(&schema["dependencies"]));
        let conditional =
            ["if", "then", "else"].into_iter().filter_map(|keyword| schema.get(keyword));
        for part in
            conditional.chain(dependents.map(|(_, part)| part)).filter(|part| part.is_object())
        {
            fields.may_apply(&describe(part)?);
        }
        Ok(fields)
    }
}

fn stated_in(schema: &Value) -> TopLevel {
    let required: BTreeSet<_> =
        items(&schema["required"]).filter_map(Value::as_str).map(String::from).collect();
    let keys = |keyword: &str| entries(&schema[keyword]).map(|(key, _)| key.clone());
    TopLevel {
        names: keys("properties").chain(required.iter().cloned()).collect(),
        patterns: keys("patternProperties").collect(),
        required,
        closed: schema["additionalProperties"] == false || schema["unevaluatedProperties"] == false,
        constants: entries(&schema["properties"])
            .filter_map(|(name, field)| Some((name.clone(), field.get("const")?.clone())))
            .collect(),
    }
}
