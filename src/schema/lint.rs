//! Reads every subschema for rules that will not be enforced, and for the keys that it declares.

use jsonschema::Draft;
use serde_json::Value;

use super::fields::{entries, items};
use super::{DeclaredKeys, Formats, options};
use crate::json::escape_segment;

/// Keywords that are meant to check nothing, or that only hold other schemas.
const ANNOTATIONS: [&str; 11] = [
    "$comment",
    "$defs",
    "$vocabulary",
    "default",
    "deprecated",
    "description",
    "examples",
    "readOnly",
    "title",
    "writeOnly",
    "definitions",
];
const HOLD_SCHEMAS_BY_NAME: [&str; 6] =
    ["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"];
const HOLD_SCHEMAS: [&str; 15] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];

pub struct Lint {
    formats: Formats,
    declared_keys: DeclaredKeys,
    warnings: Vec<String>,
}

impl Lint {
    pub fn new(formats: Formats) -> Self {
        Self { formats, declared_keys: DeclaredKeys::new(), warnings: Vec::new() }
    }

    pub fn document(&mut self, place: &str, document: &Value) {
        walk(document, Draft::default(), "", &mut |schema, draft, pointer| {
            let names = entries(&schema["properties"]).map(|(name, _)| name.as_str());
            let required = items(&schema["required"]).filter_map(Value::as_str);
            self.declared_keys.extend(names.chain(required).map(String::from));
            for (keyword, _) in entries(schema) {
                if let Some(what) = self.unenforced(schema, keyword, draft) {
                    self.warnings.push(format!("{place}: at #{pointer}: {what}"));
                }
            }
        });
    }

    pub fn finish(self) -> (DeclaredKeys, Vec<String>) {
        (self.declared_keys, self.warnings)
    }

    fn unenforced(&self, schema: &Value, keyword: &str, draft: Draft) -> Option<String> {
        if is_annotation(keyword) {
            None
        } else if !draft.is_known_keyword(keyword) {
            let elsewhere = [Draft::Draft4, Draft::Draft201909, Draft::Draft202012]
                .iter()
                .any(|other| other.is_known_keyword(keyword));
            let why = if elsewhere { "belongs to another draft" } else { "is unknown" };
            Some(format!("the keyword {keyword:?} {why}, and checks nothing"))
        } else if draft <= Draft::Draft7
            && schema.get("$ref").is_some()
            && !keyword.starts_with('$')
            && keyword != "id"
        {
            Some(format!("the keyword {keyword:?} stands beside $ref, where this draft ignores it"))
        } else {
            let format = schema[keyword].as_str().filter(|name| {
                keyword == "format"
                    && self.formats == Formats::Assert
                    && !options(self.formats).is_known_format(draft, name)
            })?;
            Some(format!("the format {format:?} is unknown in this draft, and checks nothing"))
        }
    }
}

pub fn is_annotation(keyword: &str) -> bool {
    ANNOTATIONS.contains(&keyword) || keyword.starts_with("x-")
}

/// Where a schema refers to `target`. The validator reports a broken `$ref` without its place.
pub fn find_reference(document: &Value, target: &str) -> Option<String> {
    let mut found = None;
    walk(document, Draft::default(), "", &mut |schema, _, pointer| {
        let Some(reference) = schema["$ref"].as_str() else { return };
        let (uri, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        if fragment == target
            || (!uri.is_empty() && target.ends_with(uri.trim_start_matches(['.', '/'])))
        {
            found.get_or_insert_with(|| pointer.to_owned());
        }
    });
    found
}

fn walk(schema: &Value, draft: Draft, pointer: &str, visit: &mut dyn FnMut(&Value, Draft, &str)) {
    if !schema.is_object() {
        return;
    }
    let draft = draft.detect(schema);
    visit(schema, draft, pointer);
    for (keyword, value) in entries(schema) {
        if HOLD_SCHEMAS_BY_NAME.contains(&keyword.as_str()) {
            for (name, part) in entries(value) {
                walk(part, draft, &format!("{pointer}/{keyword}/{}", escape_segment(name)), visit);
            }
        } else if HOLD_SCHEMAS.contains(&keyword.as_str()) {
            walk(value, draft, &format!("{pointer}/{keyword}"), visit);
            for (position, part) in items(value).enumerate() {
                walk(part, draft, &format!("{pointer}/{keyword}/{position}"), visit);
            }
        }
    }
}
