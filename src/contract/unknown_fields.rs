//! `unknownFields` as a second schema, which accepts any value for a declared field and no other
//! field. Under `reject-on-publish` encode runs it, and `compat` reasons about the very same one.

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

/// Which objects refuse other fields.
trait Closing<'a> {
    fn closes(&self, schemas: &[&'a Value]) -> bool;

    /// Whether anything may stand one step down, whatever some of the `parts` say about it.
    fn leaves_open(&self, _parts: &[&'a Value], _step: Step) -> bool {
        false
    }
}

/// Below the top level, an object stays open if its schema invites other fields or names none.
pub fn deep<'a>(
    outline: Outline<'a>,
    schema: &'a Value,
    version: Option<&Field>,
) -> Result<Value, String> {
    let root = top_level(outline, schema, version);
    at_every_place(outline, schema, version, Some(root), &outline)
}

/// Encode goes by the branches of a union that match. This pools them all, and so takes at least
/// what encode does. None if the schema is too intricate.
#[cfg(feature = "compat")]
pub fn by_library<'a>(
    outline: Outline<'a>,
    schema: &'a Value,
    version: Option<&Field>,
) -> Option<Value> {
    let has_keyword = |part: &'a Value| part.to_string().contains(crate::schema::UNDECLARED);
    let mut documents = outline.targets.values().map(|target| target.schema).chain([schema]);
    documents.any(has_keyword).then_some(())?;
    at_every_place(outline, schema, version, None, &LibraryObjects(outline)).ok()
}

#[cfg(feature = "compat")]
struct LibraryObjects<'a>(Outline<'a>);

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

    fn leaves_open(&self, parts: &[&'a Value], step: Step) -> bool {
        let is_open = |part| match step {
            Step::Item(_) | Step::OtherItems => {
                self.0.is_leaf(part) && !self.0.excludes_type(part, "array")
            }
            _ => self.is_open_object(part),
        };
        parts.iter().any(|&part| is_open(part) && self.0.child(part, step).is_none())
    }
}

fn at_every_place<'a>(
    outline: Outline<'a>,
    schema: &'a Value,
    version: Option<&Field>,
    mut root: Option<Value>,
    closing: &dyn Closing<'a>,
) -> Result<Value, String> {
    // A place's context is what is left of the path to the version field, which need not be declared.
    let mut places = Places::new(schema, version.map_or(&[][..], |field| &field.path));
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
        // A pattern also applies to the fields that have a name, and to those of other patterns.
        let named = steps.iter().filter(|step| matches!(step, Step::Field(_) | Step::Pattern(_)));
        let overlaps = named.count() > 1;
        for step in steps {
            let children = outline.children(&parts, step);
            let to_version = match (step, to_version.split_first()) {
                (Step::Field(name), Some((first, rest))) if name == first => rest,
                _ => &[],
            };
            let child = if has_members(outline, &children) && !closing.leaves_open(&parts, step) {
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

impl<'a> Closing<'a> for Outline<'a> {
    fn closes(&self, schemas: &[&'a Value]) -> bool {
        let is_not_free_form = |part| lists_fields(*self, part) || !may_be_object(*self, part);
        schemas.iter().all(|schema| self.ensures(schema, &is_not_free_form))
            && !self.parts(schemas).into_iter().any(|part| invites_others(*self, part))
    }
}

fn may_be_object<'a>(outline: Outline<'a>, part: &'a Value) -> bool {
    !outline.excludes_type(part, "object")
        && outline.constants(part).is_none_or(|values| values.iter().any(Value::is_object))
}

fn invites_others<'a>(outline: Outline<'a>, part: &'a Value) -> bool {
    let others = ["additionalProperties", "unevaluatedProperties"];
    others.map(|name| outline.keyword(part, name)).iter().any(|it| it.is_object() || **it == true)
}

fn lists_fields<'a>(outline: Outline<'a>, part: &'a Value) -> bool {
    ["properties", "patternProperties"].iter().any(|name| outline.keyword(part, name).is_object())
}
