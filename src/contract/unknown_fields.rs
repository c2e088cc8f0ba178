//! Expresses the `unknownFields` option as a second schema. That schema accepts any value in a
//! declared field, and refuses all other fields. Encode runs it under the `reject-on-publish`
//! settings, and `compat` reasons about the same schema.

use serde_json::{Value, json};

use super::field::FieldPath;
use super::outline::{PlaceNumbering, SchemaOutline, SchemaStep};

pub fn top_level<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
    version: Option<&FieldPath>,
) -> Value {
    let parts = outline.parts(&[schema]);
    let version = version.into_iter().flat_map(|field| [field.name(), &field.path[0]]);
    let (mut names, mut patterns) = (json!({}), json!({}));
    outline.names(&parts).into_iter().chain(version).for_each(|name| names[name] = json!({}));
    outline.patterns(&parts).into_iter().for_each(|pattern| patterns[pattern] = json!({}));
    json!({ "properties": names, "patternProperties": patterns, "additionalProperties": false })
}

/// A policy that decides which objects refuse undeclared fields.
trait Closing<'a> {
    fn closes(&self, schemas: &[&'a Value]) -> bool;

    /// Whether any value is allowed at `step`, even though some of the `parts` describe it.
    fn leaves_open(&self, _parts: &[&'a Value], _step: SchemaStep) -> bool {
        false
    }
}

/// Builds the schema for `reject-on-publish-deep`. A nested object stays open if its schema
/// explicitly allows other fields, or declares no fields.
pub fn deep<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
    version: Option<&FieldPath>,
) -> Result<Value, String> {
    let root = top_level(outline, schema, version);
    at_every_place(outline, schema, version, Some(root), &outline)
}

/// Builds a schema that approximates how encode refuses the undeclared members of a schema
/// library's objects. Encode considers only the matching branches of a union. This schema pools all
/// branches, so it accepts at least what encode does. Returns None if there are no such objects, or
/// if the schema is too complex.
#[cfg(feature = "compat")]
pub fn by_library<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
    version: Option<&FieldPath>,
) -> Option<Value> {
    let has_keyword = |part: &'a Value| part.to_string().contains(crate::schema::UNDECLARED);
    let mut documents = outline.targets.values().map(|target| target.schema).chain([schema]);
    documents.any(has_keyword).then_some(())?;
    at_every_place(outline, schema, version, None, &LibraryObjects(outline)).ok()
}

#[cfg(feature = "compat")]
struct LibraryObjects<'a>(SchemaOutline<'a>);

#[cfg(feature = "compat")]
impl<'a> LibraryObjects<'a> {
    fn is_open_object(&self, part: &'a Value) -> bool {
        let outline = self.0;
        (outline.is_leaf(part) || lists_fields(outline, part))
            && may_be_object(outline, part)
            && *outline.keyword(part, "additionalProperties") != false
            && outline.keyword(part, crate::schema::UNDECLARED).is_null()
            || invites_others(outline, part)
    }
}

#[cfg(feature = "compat")]
impl<'a> Closing<'a> for LibraryObjects<'a> {
    fn closes(&self, schemas: &[&'a Value]) -> bool {
        !self.0.parts(schemas).into_iter().any(|part| self.is_open_object(part))
    }

    fn leaves_open(&self, parts: &[&'a Value], step: SchemaStep) -> bool {
        let is_open = |part| match step {
            SchemaStep::Item(_) | SchemaStep::OtherItems => {
                self.0.is_leaf(part) && !self.0.excludes_type(part, "array")
            }
            _ => self.is_open_object(part),
        };
        parts.iter().any(|&part| is_open(part) && self.0.child(part, step).is_none())
    }
}

fn at_every_place<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
    version: Option<&FieldPath>,
    mut root: Option<Value>,
    closing: &dyn Closing<'a>,
) -> Result<Value, String> {
    // A place's context is what is left of the path to the version field, which need not be
    // declared.
    let mut places = PlaceNumbering::new(schema, version.map_or(&[][..], |field| &field.path));
    let mut rules: Vec<Value> = Vec::new();
    while let Some((schemas, to_version)) = places.get(rules.len()) {
        let parts = outline.parts(&schemas);
        let mut rule = if let Some(rule) = root.take() {
            rule
        } else if closing.closes(&schemas) {
            json!({ "additionalProperties": false })
        } else {
            json!({})
        };
        if let Some(name) = to_version.first() {
            rule["properties"][name] = json!({});
        }
        let steps = outline.steps(&parts);
        // A `patternProperties` entry also applies to named fields, and to fields that match other
        // patterns. Where such an overlap is possible, the pattern's values are left unrestricted.
        let named = steps
            .iter()
            .filter(|step| matches!(step, SchemaStep::Field(_) | SchemaStep::Pattern(_)));
        let overlaps = named.count() > 1;
        for step in steps {
            let children = outline.children(&parts, step);
            let to_version = match (step, to_version.split_first()) {
                (SchemaStep::Field(name), Some((first, rest))) if name == first => rest,
                _ => &[],
            };
            let child = if has_members(outline, &children) && !closing.leaves_open(&parts, step) {
                json!({ "$ref": format!("#/$defs/{}", places.number(children, to_version)?) })
            } else {
                json!({})
            };
            match step {
                SchemaStep::Field(name) => rule["properties"][name] = child,
                SchemaStep::Pattern(pattern) if overlaps => {
                    rule["patternProperties"][pattern] = json!({})
                }
                SchemaStep::Pattern(pattern) => rule["patternProperties"][pattern] = child,
                SchemaStep::OtherFields if rule["additionalProperties"] == false => {}
                SchemaStep::OtherFields => rule["additionalProperties"] = child,
                SchemaStep::Item(_) => match rule["prefixItems"].as_array_mut() {
                    Some(items) => items.push(child),
                    None => rule["prefixItems"] = json!([child]),
                },
                SchemaStep::OtherItems if child == json!({}) => {}
                SchemaStep::OtherItems => rule["items"] = child,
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

fn has_members<'a>(outline: SchemaOutline<'a>, schemas: &[&'a Value]) -> bool {
    let parts = outline.parts(schemas);
    parts.iter().any(|part| lists_fields(outline, part))
        || outline.steps(&parts).into_iter().any(|step| !outline.children(&parts, step).is_empty())
}

impl<'a> Closing<'a> for SchemaOutline<'a> {
    fn closes(&self, schemas: &[&'a Value]) -> bool {
        let is_not_free_form = |part| lists_fields(*self, part) || !may_be_object(*self, part);
        schemas.iter().all(|schema| self.ensures(schema, &is_not_free_form))
            && !self.parts(schemas).into_iter().any(|part| invites_others(*self, part))
    }
}

fn may_be_object<'a>(outline: SchemaOutline<'a>, part: &'a Value) -> bool {
    !outline.excludes_type(part, "object")
        && outline.constants(part).is_none_or(|values| values.iter().any(Value::is_object))
}

fn invites_others<'a>(outline: SchemaOutline<'a>, part: &'a Value) -> bool {
    let others = ["additionalProperties", "unevaluatedProperties"];
    others.map(|name| outline.keyword(part, name)).iter().any(|it| it.is_object() || **it == true)
}

fn lists_fields<'a>(outline: SchemaOutline<'a>, part: &'a Value) -> bool {
    ["properties", "patternProperties"].iter().any(|name| outline.keyword(part, name).is_object())
}
