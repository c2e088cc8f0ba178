//! The keywords of each draft, and the form that their values must have.
//!
//! This table stands in for the metaschemas. Compiling one of those would cost a service more time
//! at its start than all of its own schemas do.

use std::ptr;

use serde_json::Value;

use super::draft::Draft::{self, *};
use super::lookup::Names;
use super::program::Types;
use crate::json::escape_segment;

/// On a schema library's object. Encode refuses a member that the object does not declare. Decode
/// accepts it, and leaves it out of the value under `strip` but not under `keep`.
pub const UNDECLARED: &str = "x-queue-contract-undeclared";
/// With the value `utf16`, `minLength` and `maxLength` count as JavaScript's `length` does.
pub const LENGTH_UNIT: &str = "x-queue-contract-length";

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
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

/// None if `draft` does not have the keyword.
#[inline(never)]
pub fn form_of(keyword: &str, draft: Draft) -> Option<Form> {
    let (since, form) = match keyword {
        // As in Ajv, `const` and OpenAPI's `nullable` apply in every draft.
        "const" | "default" | "nullable" => (Draft4, Form::Anything),
        "$ref" if draft == Draft4 => (Draft4, Form::Anything),
        "$ref" | "$schema" | "description" | "format" | "pattern" | "title" => (Draft4, Form::Text),
        "id" if draft == Draft4 => (Draft4, Form::Id),
        "type" => (Draft4, Form::Types),
        "enum" => (Draft4, Form::List),
        "required" => (Draft4, Form::Names),
        "uniqueItems" => (Draft4, Form::Flag),
        "multipleOf" => (Draft4, Form::PositiveNumber),
        "exclusiveMaximum" | "exclusiveMinimum" if draft == Draft4 => (Draft4, Form::Flag),
        "exclusiveMaximum" | "exclusiveMinimum" | "maximum" | "minimum" => (Draft4, Form::Number),
        "maxItems" | "maxLength" | "maxProperties" => (Draft4, Form::Count),
        "minItems" | "minLength" | "minProperties" => (Draft4, Form::Count),
        "additionalItems" if draft == Draft202012 => (Draft4, Form::Anything),
        "items" if draft < Draft202012 => (Draft4, Form::SchemaOrSchemas),
        "additionalItems" | "additionalProperties" | "items" | "not" => (Draft4, Form::Schema),
        "allOf" | "anyOf" | "oneOf" => (Draft4, Form::Schemas),
        "definitions" | "patternProperties" | "properties" => (Draft4, Form::SchemasByName),
        "dependencies" => (Draft4, Form::SchemasOrNamesByName),

        "$id" => (Draft6, Form::Id),
        "examples" => (Draft6, Form::List),
        "contains" | "propertyNames" => (Draft6, Form::Schema),

        "$comment" | "contentEncoding" | "contentMediaType" => (Draft7, Form::Text),
        "readOnly" | "writeOnly" => (Draft7, Form::Flag),
        "else" | "if" | "then" => (Draft7, Form::Schema),

        "$recursiveAnchor" | "$vocabulary" => (Draft201909, Form::Anything),
        "$anchor" | "$recursiveRef" => (Draft201909, Form::Text),
        "deprecated" => (Draft201909, Form::Flag),
        "maxContains" | "minContains" => (Draft201909, Form::Count),
        "dependentRequired" => (Draft201909, Form::NamesByName),
        "$defs" | "dependentSchemas" => (Draft201909, Form::SchemasByName),
        "contentSchema" | "unevaluatedItems" | "unevaluatedProperties" => {
            (Draft201909, Form::Schema)
        }

        "$dynamicAnchor" | "$dynamicRef" => (Draft202012, Form::Text),
        "prefixItems" => (Draft202012, Form::Schemas),
        _ => return None,
    };
    (since <= draft).then_some(form)
}

impl Form {
    /// Looks no deeper than the top of a subschema.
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

    /// Whatever stands in a value of this form where a subschema belongs.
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

/// The first value in `schema` that has the wrong form, and what it must be.
pub fn first_misfit(schema: &Value, draft: Draft) -> Option<(&Value, &'static str)> {
    if !is_schema(schema) {
        return Some((schema, Form::Schema.demand()));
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

/// A count too large for the type is as good as the largest.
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

/// Where `part` itself, and not just an equal value, stands in `document`. Finding it afterwards
/// spares every walk from building paths that are seldom needed.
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
