//! The keywords of each draft, and the form that their values must have.
//!
//! This table is used instead of the metaschemas. Compiling a metaschema would take longer at
//! start-up than compiling all of a service's own schemas.

use std::ptr;

use serde_json::Value;

use super::draft::Draft::{self, *};
use super::lookup::Names;
use super::program::Types;
use crate::json::escape_segment;

/// The keyword that marks an object schema exported by a schema library. Encode refuses a member
/// that such a schema does not declare. Decode accepts the member, and then removes it if the
/// keyword's value is `strip`, or keeps it if the value is `keep`.
pub const UNDECLARED: &str = "x-queue-contract-undeclared";
/// If this keyword is `utf16`, then `minLength` and `maxLength` count UTF-16 units, as JavaScript's
/// `length` does.
pub const LENGTH_UNIT: &str = "x-queue-contract-length";
/// Marks a subschema whose value a schema library may repair, by a `preprocess` or a `catch`. Such a
/// subschema accepts any value, and its `then` describes the repaired one.
pub const REPAIR: &str = "x-queue-contract-repair";

#[derive(Clone, Copy, PartialEq)]
pub enum KeywordForm {
    Anything,
    Text,
    Id,
    Flag,
    Number,
    PositiveNumber,
    Count,
    List,
    Names,
    NamesByName,
    Types,
    Schema,
    Schemas,
    SchemaOrSchemas,
    SchemasByName,
    SchemasOrNamesByName,
}

/// Returns the form that a keyword's value must have, or None if `draft` does not have the keyword.
#[inline(never)]
pub fn form_of(keyword: &str, draft: Draft) -> Option<KeywordForm> {
    let (since, form) = match keyword {
        // As in Ajv, `const` and OpenAPI's `nullable` apply in every draft.
        "const" | "default" | "nullable" => (Draft4, KeywordForm::Anything),
        "$ref" if draft == Draft4 => (Draft4, KeywordForm::Anything),
        "$ref" | "$schema" | "description" | "format" | "pattern" | "title" => {
            (Draft4, KeywordForm::Text)
        }
        "id" if draft == Draft4 => (Draft4, KeywordForm::Id),
        "type" => (Draft4, KeywordForm::Types),
        "enum" => (Draft4, KeywordForm::List),
        "required" => (Draft4, KeywordForm::Names),
        "uniqueItems" => (Draft4, KeywordForm::Flag),
        "multipleOf" => (Draft4, KeywordForm::PositiveNumber),
        "exclusiveMaximum" | "exclusiveMinimum" if draft == Draft4 => (Draft4, KeywordForm::Flag),
        "exclusiveMaximum" | "exclusiveMinimum" | "maximum" | "minimum" => {
            (Draft4, KeywordForm::Number)
        }
        "maxItems" | "maxLength" | "maxProperties" => (Draft4, KeywordForm::Count),
        "minItems" | "minLength" | "minProperties" => (Draft4, KeywordForm::Count),
        "additionalItems" if draft == Draft202012 => (Draft4, KeywordForm::Anything),
        "items" if draft < Draft202012 => (Draft4, KeywordForm::SchemaOrSchemas),
        "additionalItems" | "additionalProperties" | "items" | "not" => {
            (Draft4, KeywordForm::Schema)
        }
        "allOf" | "anyOf" | "oneOf" => (Draft4, KeywordForm::Schemas),
        "definitions" | "patternProperties" | "properties" => (Draft4, KeywordForm::SchemasByName),
        "dependencies" => (Draft4, KeywordForm::SchemasOrNamesByName),

        "$id" => (Draft6, KeywordForm::Id),
        "examples" => (Draft6, KeywordForm::List),
        "contains" | "propertyNames" => (Draft6, KeywordForm::Schema),

        "$comment" | "contentEncoding" | "contentMediaType" => (Draft7, KeywordForm::Text),
        "readOnly" | "writeOnly" => (Draft7, KeywordForm::Flag),
        "else" | "if" | "then" => (Draft7, KeywordForm::Schema),

        "$recursiveAnchor" | "$vocabulary" => (Draft201909, KeywordForm::Anything),
        "$anchor" | "$recursiveRef" => (Draft201909, KeywordForm::Text),
        "deprecated" => (Draft201909, KeywordForm::Flag),
        "maxContains" | "minContains" => (Draft201909, KeywordForm::Count),
        "dependentRequired" => (Draft201909, KeywordForm::NamesByName),
        "$defs" | "dependentSchemas" => (Draft201909, KeywordForm::SchemasByName),
        "contentSchema" | "unevaluatedItems" | "unevaluatedProperties" => {
            (Draft201909, KeywordForm::Schema)
        }

        "$dynamicAnchor" | "$dynamicRef" => (Draft202012, KeywordForm::Text),
        "prefixItems" => (Draft202012, KeywordForm::Schemas),
        _ => return None,
    };
    (since <= draft).then_some(form)
}

impl KeywordForm {
    /// Whether `value` has this form. The contents of its subschemas are not checked.
    pub fn fits(self, value: &Value, draft: Draft) -> bool {
        let all = |form: Self| entries(value).all(|(_, part)| form.fits(part, draft));
        match self {
            Self::Anything => true,
            Self::Text => value.is_string(),
            Self::Id => value.as_str().is_some_and(|id| {
                let (uri, fragment) = id.split_once('#').unwrap_or((id, ""));
                (draft <= Draft7 || fragment.is_empty()) && referencing::UriRef::parse(uri).is_ok()
            }),
            Self::Flag => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::PositiveNumber => value.as_f64().is_some_and(|number| number > 0.0),
            Self::Count => count(value).is_some(),
            Self::List => value.is_array(),
            Self::Names => {
                names(value).is_some_and(|names| Names::new(&names).keys().len() == names.len())
            }
            Self::NamesByName => value.is_object() && all(Self::Names),
            Self::Types => {
                Types::named(value).is_some_and(|types| types != Types::NONE)
                    && (value.is_string() || Self::Names.fits(value, draft))
            }
            Self::Schema => is_schema(value),
            Self::Schemas => items(value).next().is_some(),
            Self::SchemaOrSchemas => is_schema(value) || Self::Schemas.fits(value, draft),
            Self::SchemasByName => value.is_object(),
            Self::SchemasOrNamesByName => {
                let fits = |part: &Value| !part.is_array() || Self::Names.fits(part, draft);
                value.is_object() && entries(value).all(|(_, part)| fits(part))
            }
        }
    }

    pub fn demand(self) -> &'static str {
        match self {
            Self::Anything => "must be JSON",
            Self::Text => "must be a string",
            Self::Id => "must be a URI, and from draft 2019-09 on one without a fragment",
            Self::Flag => "must be true or false",
            Self::Number => "must be a number",
            Self::PositiveNumber => "must be a number above 0",
            Self::Count => "must be a whole number from 0",
            Self::List => "must be an array",
            Self::Names => "must be an array of field names, each given once",
            Self::NamesByName => "must be an object that holds arrays of field names",
            Self::Types => {
                "must be null, boolean, integer, number, string, array or object, \
                 or an array of those"
            }
            Self::Schema => "must be a schema: an object, true or false",
            Self::Schemas => "must be an array of at least one schema",
            Self::SchemaOrSchemas => "must be a schema, or an array of at least one",
            Self::SchemasByName => "must be an object that holds schemas",
            Self::SchemasOrNamesByName => {
                "must be an object that holds schemas or arrays of field names"
            }
        }
    }

    /// Returns the parts of a value of this form that should be subschemas.
    #[inline(never)]
    pub fn subschemas(self, value: &Value) -> Vec<&Value> {
        match self {
            Self::Schemas | Self::SchemaOrSchemas if value.is_array() => items(value).collect(),
            Self::Schema | Self::SchemaOrSchemas => vec![value],
            Self::SchemasByName | Self::SchemasOrNamesByName => entries(value)
                .map(|(_, part)| part)
                .filter(|part| self == Self::SchemasByName || !part.is_array())
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// Returns the first value in `schema` that has the wrong form, and the words for what it must be.
pub fn first_misfit(schema: &Value, draft: Draft) -> Option<(&Value, &'static str)> {
    if !is_schema(schema) {
        return Some((schema, KeywordForm::Schema.demand()));
    }
    let draft = schema["$schema"].as_str().and_then(Draft::named).unwrap_or(draft);
    entries(schema).find_map(|(keyword, value)| {
        let form = form_of(keyword, draft)?;
        if form.fits(value, draft) {
            return form.subschemas(value).into_iter().find_map(|part| first_misfit(part, draft));
        }
        Some(match keyword.as_str() {
            "items" if value.is_array() && draft == Draft202012 => {
                (value, "must be one schema in draft 2020-12, where a tuple is written prefixItems")
            }
            _ => (value, form.demand()),
        })
    })
}

pub fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

/// Reads a non-negative whole number. One that is too large for a `u64` becomes `u64::MAX`.
pub fn count(value: &Value) -> Option<u64> {
    let whole = value.as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0)?;
    value.as_u64().or(Some(whole as u64))
}

pub fn names(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// Returns the JSON Pointer to `part` within `document`. It compares addresses, so an equal value
/// elsewhere does not count. Searching only when a path is needed saves every walk from tracking
/// paths.
pub fn pointer_to(part: &Value, document: &Value) -> Option<String> {
    if ptr::eq(part, document) {
        return Some(String::new());
    }
    let in_item = |(at, item)| pointer_to(part, item).map(|rest| format!("/{at}{rest}"));
    items(document).enumerate().find_map(in_item).or_else(|| {
        entries(document).find_map(|(key, value)| {
            pointer_to(part, value).map(|rest| format!("/{}{rest}", escape_segment(key)))
        })
    })
}
