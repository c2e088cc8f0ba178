//! What a schema says about a message's top-level fields, through `$ref`, `allOf` and unions.

use std::collections::{BTreeMap, BTreeSet};

use referencing::{Draft, Registry, Resolver, uri};
use serde_json::{Map, Value, json};

use super::refs::{BASE_URI, Refs};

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
    pub fn of(schema: &Value, refs: &Refs) -> Result<Self, referencing::Error> {
        let draft = Draft::default().detect(schema);
        let resource = draft.create_resource_ref(schema);
        let base =
            uri::from_str(resource.id().filter(|id| !id.starts_with('#')).unwrap_or(BASE_URI))?;
        let registry = Registry::new()
            .add(base.as_str(), resource)?
            .retriever(refs.clone())
            .draft(draft)
            .prepare()?;
        Walk::default().describe(schema, &registry.resolver(base), draft)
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
#[derive(Default)]
struct Walk(BTreeMap<*const Value, TopLevel>);

impl Walk {
    fn describe(
        &mut self,
        schema: &Value,
        resolver: &Resolver,
        draft: Draft,
    ) -> Result<TopLevel, referencing::Error> {
        let address = std::ptr::from_ref(schema);
        if let Some(known) = self.0.get(&address) {
            return Ok(known.clone());
        }
        self.0.insert(address, TopLevel::default());
        let mut fields = TopLevel::default();
        if let Some(reference) = schema["$ref"].as_str() {
            let (target, resolver, draft) = resolver.lookup(reference)?.into_inner();
            fields = self.describe(target, &resolver, draft)?;
        }
        // Up to draft 7, whatever stands beside a $ref is ignored.
        if draft > Draft::Draft7 || schema.get("$ref").is_none() {
            fields.must_apply(stated_in(schema));
            fields.must_apply(self.describe_parts(schema, resolver, draft)?);
        }
        self.0.insert(address, fields.clone());
        Ok(fields)
    }

    fn describe_parts(
        &mut self,
        schema: &Value,
        resolver: &Resolver,
        draft: Draft,
    ) -> Result<TopLevel, referencing::Error> {
        let mut describe = |part: &Value| {
            self.describe(part, &resolver.in_subresource(draft.create_resource_ref(part))?, draft)
        };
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

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}
