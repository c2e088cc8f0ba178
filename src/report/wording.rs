//! The words of an issue. They quote the schema, and never the message.

use super::path::cut;
use crate::schema::native::NativeType;
use crate::schema::{Bound, Counted, Rule};

const MAX_QUOTED_CHARACTERS: usize = 120;

/// The keyword, and what it asks for.
pub fn violation(rule: Rule) -> (&'static str, String) {
    const UNDECLARED: &str = "is not a field of this contract";
    const NO_FORM: &str = "matches none of the allowed forms";
    let fixed = |keyword, text: &str| (keyword, text.to_owned());
    match rule {
        Rule::Required(_) => fixed("required", "is required"),
        Rule::AdditionalProperties => fixed("additionalProperties", UNDECLARED),
        Rule::UnevaluatedProperties => fixed("unevaluatedProperties", UNDECLARED),
        Rule::FalseSchema => fixed("falseSchema", "is not allowed"),
        Rule::Type(types) => {
            let mut text = String::from("must be of type ");
            for (at, name) in types.names().enumerate() {
                text.extend([if at == 0 { "" } else { " or " }, name]);
            }
            ("type", text)
        }
        Rule::Const(value) => ("const", format!("must be {}", quote(&value.to_string()))),
        Rule::Enum(values) => {
            let shown = &values[..values.len().min(MAX_QUOTED_CHARACTERS)];
            let list = serde_json::to_string(shown).unwrap_or_default();
            ("enum", format!("must be one of {}", quote(&list)))
        }
        Rule::Bound(bound, limit) => {
            let (keyword, relation) = match bound {
                Bound::Minimum => ("minimum", "at least"),
                Bound::Maximum => ("maximum", "at most"),
                Bound::ExclusiveMinimum => ("exclusiveMinimum", "greater than"),
                Bound::ExclusiveMaximum => ("exclusiveMaximum", "less than"),
            };
            (keyword, format!("must be {relation} {limit}"))
        }
        Rule::MultipleOf(divisor) => {
            ("multipleOf", format!("must be a multiple of {}", crate::json::output::spell(divisor)))
        }
        Rule::AtLeast(counted @ (Counted::Characters | Counted::Items), 1) => {
            fixed(names_of(counted).0, "must not be empty")
        }
        Rule::AtLeast(counted, limit) => (names_of(counted).0, count("at least", limit, counted)),
        Rule::AtMost(counted, limit) => (names_of(counted).1, count("at most", limit, counted)),
        Rule::AdditionalItems(limit) => {
            ("additionalItems", count("at most", limit, Counted::Items))
        }
        Rule::Contains => ("contains", count("at least", 1, Counted::MatchingItems)),
        Rule::UnevaluatedItems => {
            fixed("unevaluatedItems", "has items that the schema does not allow")
        }
        Rule::UniqueItems => fixed("uniqueItems", "must not have the same item twice"),
        Rule::Pattern { stands_for: Some(name), .. } => ("pattern", format(name)),
        Rule::Pattern { source, .. } => {
            ("pattern", ["must match the pattern ", &quote(source)].concat())
        }
        Rule::Format(name) => ("format", format(name)),
        Rule::Encoding(name) => ("contentEncoding", format!("must be encoded as {name}")),
        Rule::MediaType(name) => ("contentMediaType", format!("must hold {name}")),
        Rule::AnyOf => fixed("anyOf", NO_FORM),
        Rule::OneOf => fixed("oneOf", NO_FORM),
        Rule::OnlyOneOf => fixed("oneOf", "matches more than one of the allowed forms"),
        Rule::Not => fixed("not", "has a form that the schema excludes"),
        Rule::MatchBudget => {
            fixed("pattern", "could not be matched to its pattern within the backtracking limit")
        }
        Rule::StepBudget => {
            fixed("schema", "could not be checked within the limit on the work for one message")
        }
    }
}

fn format(name: &str) -> String {
    ["must be a valid ", name].concat()
}

/// The keywords for the least and the most, and the noun.
fn names_of(counted: Counted) -> (&'static str, &'static str, &'static str) {
    match counted {
        Counted::Characters => ("minLength", "maxLength", "character"),
        Counted::Items => ("minItems", "maxItems", "item"),
        Counted::MatchingItems => ("minContains", "maxContains", "matching item"),
        Counted::Fields => ("minProperties", "maxProperties", "field"),
    }
}

fn count(bound: &str, limit: u64, counted: Counted) -> String {
    let (noun, plural) = (names_of(counted).2, if limit == 1 { "" } else { "s" });
    format!("must have {bound} {limit} {noun}{plural}")
}

fn quote(from_schema: &str) -> String {
    let start = cut(from_schema, MAX_QUOTED_CHARACTERS);
    [start, if start.len() < from_schema.len() { "…" } else { "" }].concat()
}

/// The message and the hint for a JavaScript value with no JSON form, named by js/boundary/codec/flatten-value.ts.
pub fn unsupported(what: &str) -> (String, &'static str) {
    let (name, hint) = match what {
        "number" => ("NaN or infinite", "Send null, or leave the field out."),
        "bigint" => ("a BigInt", "Declare it as a bigint in the schema, or send it as a string."),
        "undefined" => ("undefined", "Send null, or leave the item out."),
        "cycle" => {
            ("a reference to one of its own containers", "Send an id in place of the object.")
        }
        "function" => ("a function", "Send the name of what the consumer should run."),
        "symbol" => ("a symbol", "Send a string."),
        "symbol key" => (
            "an object with a symbol as a key",
            "Use a string as the key, or copy the other fields.",
        ),
        "toJSON" => (
            "an object with toJSON",
            "Call toJSON() yourself, so that what is checked is what is sent.",
        ),
        "date" | "Date" => {
            ("a Date", "Declare it as a date in the schema, or send date.toISOString().")
        }
        "Map" => ("a Map", "Send Object.fromEntries(map)."),
        "Set" => ("a Set", "Send an array: [...set]."),
        "bytes" => ("binary data", "Store it and send a reference, or send a few bytes as base64."),
        _ => (
            "an object that is not plain data",
            "Copy the fields that the consumer needs into a plain object.",
        ),
    };
    (format!("is {name}, which JSON cannot carry"), hint)
}

/// The message and the hint for a string that consumers would not read as one.
pub fn ambiguous(native_type: NativeType) -> (String, &'static str) {
    let name = native_type.name();
    (
        format!("is a string, but consumers would read it as a {name}"),
        "On the wire this message also matches an earlier branch of the union. \
         Send the type that that branch declares, or tell the branches apart by a constant field.",
    )
}
