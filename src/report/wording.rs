//! The words of an issue. They quote the schema, and never the message.

use super::path::cut;
use crate::schema::native::NativeType;
use crate::schema::{BrokenRule, CountUnit, NumberBound};

const MAX_QUOTED_CHARACTERS: usize = 120;

/// Returns the keyword of a broken rule, and the message.
pub fn violation(rule: BrokenRule) -> (&'static str, String) {
    const UNDECLARED: &str = "is not a field of this contract";
    const NO_FORM: &str = "matches none of the allowed forms";
    let fixed = |keyword, text: &str| (keyword, text.to_owned());
    match rule {
        BrokenRule::Required(_) => fixed("required", "is required"),
        BrokenRule::AdditionalProperties => fixed("additionalProperties", UNDECLARED),
        BrokenRule::UnevaluatedProperties => fixed("unevaluatedProperties", UNDECLARED),
        BrokenRule::FalseSchema => fixed("falseSchema", "is not allowed"),
        BrokenRule::Type(types) => {
            let mut text = String::from("must be of type ");
            for (at, name) in types.names().enumerate() {
                text.extend([if at == 0 { "" } else { " or " }, name]);
            }
            ("type", text)
        }
        BrokenRule::Const(value) => ("const", format!("must be {}", quote(&value.to_string()))),
        BrokenRule::Enum(values) => {
            let shown = &values[..values.len().min(MAX_QUOTED_CHARACTERS)];
            let list = serde_json::to_string(shown).unwrap_or_default();
            ("enum", format!("must be one of {}", quote(&list)))
        }
        BrokenRule::Bound(bound, limit) => {
            let (keyword, relation) = match bound {
                NumberBound::Minimum => ("minimum", "at least"),
                NumberBound::Maximum => ("maximum", "at most"),
                NumberBound::ExclusiveMinimum => ("exclusiveMinimum", "greater than"),
                NumberBound::ExclusiveMaximum => ("exclusiveMaximum", "less than"),
            };
            (keyword, format!("must be {relation} {limit}"))
        }
        BrokenRule::MultipleOf(divisor) => {
            ("multipleOf", format!("must be a multiple of {}", crate::json::output::spell(divisor)))
        }
        BrokenRule::AtLeast(counted @ (CountUnit::Characters | CountUnit::Items), 1) => {
            fixed(names_of(counted).0, "must not be empty")
        }
        BrokenRule::AtLeast(counted, limit) => {
            (names_of(counted).0, count("at least", limit, counted))
        }
        BrokenRule::AtMost(counted, limit) => {
            (names_of(counted).1, count("at most", limit, counted))
        }
        BrokenRule::AdditionalItems(limit) => {
            ("additionalItems", count("at most", limit, CountUnit::Items))
        }
        BrokenRule::Contains => ("contains", count("at least", 1, CountUnit::MatchingItems)),
        BrokenRule::UnevaluatedItems => {
            fixed("unevaluatedItems", "has items that the schema does not allow")
        }
        BrokenRule::UniqueItems => fixed("uniqueItems", "must not have the same item twice"),
        BrokenRule::Pattern { stands_for: Some(name), .. } => ("pattern", format(name)),
        BrokenRule::Pattern { source, .. } => {
            ("pattern", ["must match the pattern ", &quote(source)].concat())
        }
        BrokenRule::Format(name) => ("format", format(name)),
        BrokenRule::Encoding(name) => ("contentEncoding", format!("must be encoded as {name}")),
        BrokenRule::MediaType(name) => ("contentMediaType", format!("must hold {name}")),
        BrokenRule::AnyOf => fixed("anyOf", NO_FORM),
        BrokenRule::OneOf => fixed("oneOf", NO_FORM),
        BrokenRule::OnlyOneOf => fixed("oneOf", "matches more than one of the allowed forms"),
        BrokenRule::Not => fixed("not", "has a form that the schema excludes"),
        BrokenRule::MatchBudget => {
            fixed("pattern", "could not be matched to its pattern within the backtracking limit")
        }
        BrokenRule::StepBudget => {
            fixed("schema", "could not be checked within the limit on the work for one message")
        }
    }
}

fn format(name: &str) -> String {
    ["must be a valid ", name].concat()
}

/// Returns the keyword for the minimum, the keyword for the maximum, and the noun for what is
/// counted.
fn names_of(counted: CountUnit) -> (&'static str, &'static str, &'static str) {
    match counted {
        CountUnit::Characters => ("minLength", "maxLength", "character"),
        CountUnit::Items => ("minItems", "maxItems", "item"),
        CountUnit::MatchingItems => ("minContains", "maxContains", "matching item"),
        CountUnit::Fields => ("minProperties", "maxProperties", "field"),
    }
}

fn count(bound: &str, limit: u64, counted: CountUnit) -> String {
    let (noun, plural) = (names_of(counted).2, if limit == 1 { "" } else { "s" });
    format!("must have {bound} {limit} {noun}{plural}")
}

fn quote(from_schema: &str) -> String {
    let start = cut(from_schema, MAX_QUOTED_CHARACTERS);
    [start, if start.len() < from_schema.len() { "…" } else { "" }].concat()
}

/// Returns the message and the hint for a JavaScript value that has no JSON form. `what` is the
/// name that js/boundary/codec/flatten-value.ts gives to that kind of value.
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

/// Returns the message and the hint for a plain string that consumers would read as a date or a big
/// integer.
pub fn ambiguous(native_type: NativeType) -> (String, &'static str) {
    let name = native_type.name();
    (
        format!("is a string, but consumers would read it as a {name}"),
        "On the wire this message also matches an earlier branch of the union. \
         Send the type that that branch declares, or tell the branches apart by a constant field.",
    )
}
