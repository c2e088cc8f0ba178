//! What a definition must say, and may not say, about its dates and big integers.

use serde_json::{Value, json};

use super::outline::{SchemaOutline, SchemaStep};
use crate::hashed;
use crate::json::escape_segment;
use crate::schema::native::{KEYWORD, NativeType};
use crate::schema::{REPAIR, entries, items};

/// Adds `type: "string"` and the type's pattern to each subschema that demands a date or a big
/// integer. A pattern is enforced even when `formats` is 'ignore'.
pub fn spell_out(schema: &mut Value) {
    match schema {
        Value::Array(list) => list.iter_mut().for_each(spell_out),
        Value::Object(keywords) => {
            for (keyword, value) in keywords.iter_mut() {
                match (keyword.as_str(), value) {
                    ("const" | "enum" | "default" | "examples", _) => {}
                    ("properties" | "$defs" | "definitions", Value::Object(parts)) => {
                        parts.values_mut().for_each(spell_out);
                    }
                    (_, value) => spell_out(value),
                }
            }
            let native_type = keywords.get(KEYWORD).and_then(NativeType::demanded_by);
            let Some(pattern) = native_type.map(NativeType::pattern) else { return };
            keywords.entry("type").or_insert(json!("string"));
            if *keywords.entry("pattern").or_insert(json!(pattern)) != pattern {
                let all_of = keywords.entry("allOf").or_insert(json!([])).as_array_mut();
                all_of.into_iter().for_each(|parts| parts.push(json!({ "pattern": pattern })));
            }
        }
        _ => {}
    }
}

pub fn has_digit_strings(schema: &Value) -> bool {
    schema[KEYWORD] == NativeType::BigInt.name()
        || items(schema).chain(entries(schema).map(|(_, part)| part)).any(has_digit_strings)
}

/// Refuses a schema that allows both a native value and a plain string in one place. On the wire
/// both are strings, so a consumer could not tell them apart.
pub fn refuse_ambiguous_unions<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
) -> Result<(), String> {
    let (mut pending, mut seen) = (vec![(schema, String::new())], hashed::Set::default());
    while let Some((schema, pointer)) = pending.pop() {
        let parts = outline.parts(&[schema]);
        if let Some(native_type) = ambiguous_type(outline, schema, &parts) {
            let place = if pointer.is_empty() { "the message" } else { &pointer };
            return Err(format!(
                "{place} may be a {} or a string, and on the wire both are strings. \
                 Use one type, or tell the union's branches apart by a constant field",
                native_type.name()
            ));
        }
        for part in parts.into_iter().filter(|&part| seen.insert(std::ptr::from_ref(part))) {
            for step in outline.steps(&[part]) {
                let segment = match step {
                    SchemaStep::Field(name) => escape_segment(name),
                    SchemaStep::Item(index) => index.to_string(),
                    _ => "*".into(),
                };
                let child = outline.child(part, step);
                pending.extend(child.map(|child| (child, format!("{pointer}/{segment}"))));
            }
        }
    }
    Ok(())
}

fn ambiguous_type<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
    parts: &[&'a Value],
) -> Option<NativeType> {
    let demanded = |part| NativeType::demanded_by(outline.keyword(part, KEYWORD));
    parts.iter().copied().find_map(demanded).filter(|_| !has_no_plain_string(outline, schema))
}

fn has_no_plain_string<'a>(outline: SchemaOutline<'a>, schema: &'a Value) -> bool {
    // A date or a big integer begins with a digit or a minus sign, so a constant such as 'never'
    // cannot be mistaken for one.
    let could_be_native = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
    };
    outline.ensures(schema, &|part| {
        outline.keyword(part, KEYWORD).is_string()
            || outline.excludes_type(part, "string")
            || outline.constants(part).is_some_and(|values| !values.iter().any(could_be_native))
            // A string that needs repair does not stay a string.
            || outline.keyword(part, REPAIR).is_string()
    })
}
