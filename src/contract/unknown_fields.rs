//! `unknownFields` as a second schema, which accepts any value for a declared field and no other
//! field. Encode runs it, and `compat` reasons about the very same one.

use serde_json::{Value, json};

use super::field::Field;
use super::outline::{Outline, Places, Step};

pub fn top_level<'a>(outline: Outline<'a>, schema: &'a Value, version: Option<&Field>) -> Value {
    let parts = outline.parts(&[schema]);
    let version = version.into_iter().flat_map(|field| [field.name(), &field.path[0]]);
    let (mut names, mut patterns) = (json!({}), json!({}));
    outline.names(&parts).into_iter().chain(version).for_each(|name| names[name] = json!({}));
    outline.patterns(&parts).into_iter().for_each(|pattern| patterns[pattern] = json!({}));
    json!({ "properties": names, "patternProperties": patterns, "additionalProperties": false })
}

/// Below the top level, an object stays open if its schema invites other fields or names none.
pub fn deep<'a>(
    outline: Outline<'a>,
    schema: &'a Value,
    version: Option<&Field>,
) -> Result<Value, String> {
    // A place's context is what is left of the path to the version field, which need not be declared.
    let mut places = Places::new(schema, version.map_or(&[][..], |field| &field.path));
    let mut rules: Vec<Value> = Vec::new();
    while let Some((schemas, to_version)) = places.get(rules.len()) {
        let parts = outline.parts(&schemas);
        let mut rule = if rules.is_empty() {
            top_level(outline, schema, version)
        } else if is_closed(outline, &schemas) {
            json!({ "additionalProperties": false })
        } else {
            json!({})
        };
        if let Some(name) = to_version.first() {
            rule["properties"][name] = json!({});
        }
        let steps = outline.steps(&parts);
        // A pattern also applies to the fields that have a name, and to those of other patterns.
        let named = steps.iter().filter(|step| matches!(step, Step::Field(_) | Step::Pattern(_)));
        let overlaps = named.count() > 1;
        for step in steps {
            let children = outline.children(&parts, step);
            let to_version = match (step, to_version.split_first()) {
                (Step::Field(name), Some((first, rest))) if name == first => rest,
                _ => &[],
            };
            let child = if has_members(outline, &children) {
                json!({ "$ref": format!("#/$defs/{}", places.number(children, to_version)?) })
            } else {
                json!({})
            };
            match step {
                Step::Field(name) => rule["properties"][name] = child,
                Step::Pattern(pattern) if overlaps => {
                    rule["patternProperties"][pattern] = json!({})
                }
                Step::Pattern(pattern) => rule["patternProperties"][pattern] = child,
                Step::OtherFields if rule["additionalProperties"] == false => {}
                Step::OtherFields => rule["additionalProperties"] = child,
                Step::Item(_) => match rule["prefixItems"].as_array_mut() {
                    Some(items) => items.push(child),
                    None => rule["prefixItems"] = json!([child]),
                },
                Step::OtherItems if child == json!({}) => {}
                Step::OtherItems => rule["items"] = child,
            }
        }
        rules.push(rule);
    }
    let mut root = rules[0].clone();
    for (number, rule) in rules.into_iter().enumerate() {
        root["$defs"][number.to_string()] = rule;
    }
    Ok(root)
}

fn has_members<'a>(outline: Outline<'a>, schemas: &[&'a Value]) -> bool {
    let parts = outline.parts(schemas);
    parts.iter().any(|part| lists_fields(outline, part))
        || outline.steps(&parts).into_iter().any(|step| !outline.children(&parts, step).is_empty())
}

fn is_closed<'a>(outline: Outline<'a>, schemas: &[&'a Value]) -> bool {
    let is_not_free_form = |part| {
        lists_fields(outline, part)
            || outline.excludes_type(part, "object")
            || outline.constants(part).is_some_and(|values| !values.iter().any(Value::is_object))
    };
    let invites_others = |part: &&'a Value| {
        let others = ["additionalProperties", "unevaluatedProperties"];
        others
            .map(|name| outline.keyword(part, name))
            .iter()
            .any(|it| it.is_object() || **it == true)
    };
    schemas.iter().all(|schema| outline.ensures(schema, &is_not_free_form))
        && !outline.parts(schemas).iter().any(invites_others)
}

fn lists_fields<'a>(outline: Outline<'a>, part: &'a Value) -> bool {
    ["properties", "patternProperties"].iter().any(|name| outline.keyword(part, name).is_object())
}
