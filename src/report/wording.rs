//! The words of an issue. The validator's own texts quote the message, so we write ours, which
//! quote only the schema.

use jsonschema::error::{TypeKind, ValidationErrorKind as Failure};

use super::path::cut;

const MAX_QUOTED_CHARACTERS: usize = 120;

pub fn violation(failure: &Failure) -> String {
    match failure {
        Failure::Required { .. } => "is required".into(),
        Failure::AdditionalProperties { .. } | Failure::UnevaluatedProperties { .. } => {
            "is not a field of this contract".into()
        }
        Failure::FalseSchema => "is not allowed".into(),
        Failure::Type { kind: TypeKind::Single(expected) } => format!("must be of type {expected}"),
        Failure::Type { kind: TypeKind::Multiple(types) } => {
            format!(
                "must be of type {}",
                types.iter().map(|name| name.to_string()).collect::<Vec<_>>().join(" or ")
            )
        }
        Failure::Constant { expected_value } => format!("must be {}", quote(expected_value)),
        Failure::Enum { options } => format!("must be one of {}", quote(options)),
        Failure::Minimum { limit } => format!("must be at least {limit}"),
        Failure::Maximum { limit } => format!("must be at most {limit}"),
        Failure::ExclusiveMinimum { limit } => format!("must be greater than {limit}"),
        Failure::ExclusiveMaximum { limit } => format!("must be less than {limit}"),
        Failure::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}"),
        Failure::MinLength { limit: 1 } | Failure::MinItems { limit: 1 } => {
            "must not be empty".into()
        }
        Failure::MinLength { limit } => count("at least", *limit, "character"),
        Failure::MaxLength { limit } => count("at most", *limit, "character"),
        Failure::MinItems { limit } => count("at least", *limit, "item"),
        Failure::MaxItems { limit } => count("at most", *limit, "item"),
        Failure::AdditionalItems { limit } => count("at most", *limit as u64, "item"),
        Failure::MinProperties { limit } => count("at least", *limit, "field"),
        Failure::MaxProperties { limit } => count("at most", *limit, "field"),
        Failure::Contains => count("at least", 1, "matching item"),
        Failure::MinContains { limit } => count("at least", *limit, "matching item"),
        Failure::MaxContains { limit } => count("at most", *limit, "matching item"),
        Failure::UnevaluatedItems { .. } => "has items that the schema does not allow".into(),
        Failure::UniqueItems => "must not have the same item twice".into(),
        Failure::Pattern { pattern } => format!("must match the pattern {}", quote(pattern)),
        Failure::BacktrackLimitExceeded { .. } => {
            "could not be matched to its pattern within the backtracking limit".into()
        }
        Failure::Format { format } => self::format(format),
        Failure::ContentEncoding { content_encoding } => {
            format!("must be encoded as {content_encoding}")
        }
        Failure::ContentMediaType { content_media_type } => {
            format!("must hold {content_media_type}")
        }
        Failure::AnyOf { .. } | Failure::OneOfNotValid { .. } => {
            "matches none of the allowed forms".into()
        }
        Failure::OneOfMultipleValid { .. } => "matches more than one of the allowed forms".into(),
        Failure::Not { .. } => "has a form that the schema excludes".into(),
        _ => "does not match the schema".into(),
    }
}

pub fn format(name: &str) -> String {
    format!("must be a valid {name}")
}

fn count(bound: &str, limit: u64, noun: &str) -> String {
    format!("must have {bound} {limit} {noun}{}", if limit == 1 { "" } else { "s" })
}

fn quote(from_schema: &dyn std::fmt::Display) -> String {
    let text = from_schema.to_string();
    match cut(&text, MAX_QUOTED_CHARACTERS) {
        whole if whole.len() == text.len() => text,
        start => format!("{start}…"),
    }
}

/// The message and the hint for a JavaScript value with no JSON form, named by js/boundary/codec/flatten-value.ts.
pub fn unsupported(what: &str) -> (String, &'static str) {
    let (name, hint) = match what {
        "number" => ("NaN or infinite", "Send null, or leave the field out."),
        "bigint" => ("a BigInt", "Send it as a string."),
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
        "Date" => ("a Date", "Send date.toISOString(), or the epoch milliseconds."),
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
