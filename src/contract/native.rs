//! Dates and big integers: their form on the wire, and the places where a schema has them.
//!
//! To the validator they are strings with a pattern. js/boundary/native-values.ts converts them, by
//! the map that is drawn here.

use serde_json::{Value, json};

use super::outline::{Outline, Places, Step};
use crate::json::escape_segment;

pub const KEYWORD: &str = "x-queue-contract-type";

/// RFC 3339's date-time without leap seconds, which a `Date` cannot hold.
const DATE: &str = concat!(
    "^(?:[0-9]{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12][0-9]|3[01])",
    "|(?:0[469]|11)-(?:0[1-9]|[12][0-9]|30)|02-(?:0[1-9]|1[0-9]|2[0-8]))",
    "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)",
    "[Tt](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\\.[0-9]+)?",
    "(?:[Zz]|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9])$"
);
/// One spelling for each number, so that equal keys are equal strings.
const BIGINT: &str = "^(?:0|-?[1-9][0-9]*)$";

fn pattern_of(native_type: &Value) -> Option<&'static str> {
    match native_type.as_str()? {
        "date" => Some(DATE),
        "bigint" => Some(BIGINT),
        _ => None,
    }
}

/// Writes out what the keyword implies, so that it holds whatever `formats` says. Returns whether
/// the schema has the keyword.
pub fn spell_out(schema: &mut Value) -> bool {
    let mut found = false;
    match schema {
        Value::Array(list) => list.iter_mut().for_each(|part| found |= spell_out(part)),
        Value::Object(keywords) => {
            for (keyword, value) in keywords.iter_mut() {
                match (keyword.as_str(), value) {
                    ("const" | "enum" | "default" | "examples", _) => {}
                    ("properties" | "$defs" | "definitions", Value::Object(parts)) => {
                        parts.values_mut().for_each(|part| found |= spell_out(part));
                    }
                    (_, value) => found |= spell_out(value),
                }
            }
            let Some(pattern) = keywords.get(KEYWORD).and_then(pattern_of) else { return found };
            found = true;
            keywords.entry("type").or_insert(json!("string"));
            if *keywords.entry("pattern").or_insert(json!(pattern)) != pattern {
                let all_of = keywords.entry("allOf").or_insert(json!([])).as_array_mut();
                all_of.into_iter().for_each(|parts| parts.push(json!({ "pattern": pattern })));
            }
        }
        _ => {}
    }
    found
}

/// What is known of an object: a tag field has this value, as JSON, or none that a branch lists.
type Tags<'a> = Vec<(&'a str, Option<String>)>;

struct Place<'a> {
    native_type: Option<&'a Value>,
    /// The field whose value picks among the `case` links.
    tag: Option<&'a str>,
    /// The kind of link, what selects it, and the number of the place that it leads to.
    links: Vec<(&'static str, Value, usize)>,
}

/// The places as a list that begins with the message itself. One that leads to no native value is
/// null, and so is the whole if there is none.
pub fn map<'a>(outline: Outline<'a>, schema: &'a Value) -> Result<Value, String> {
    let mut found = Places::new(schema, Tags::new());
    let mut pointers = vec![String::new()];
    let mut places = Vec::new();
    while let Some((schemas, tags)) = found.get(places.len()) {
        let pointer = pointers[places.len()].clone();
        let parts = parts_given(outline, &schemas, &tags);
        let native_type = native_type(outline, &schemas, &parts).map_err(|other| {
            let place = if pointer.is_empty() { "the message" } else { &pointer };
            format!(
                "{place} may be {other}, and on the wire both are strings. \
                 Use one type, or tell the union's branches apart by a constant field"
            )
        })?;
        let mut links = Vec::new();
        let mut link = |kind, selector, schemas, tags, suffix: &str| {
            let number = found.number(schemas, tags)?;
            pointers.resize(pointers.len().max(number + 1), format!("{pointer}{suffix}"));
            links.push((kind, selector, number));
            Ok::<_, String>(())
        };
        let tag = best_tag(outline, &schemas, &tags, &parts);
        if let Some(tag) = tag {
            for value in tag_values(outline, &parts, tag) {
                let kind = if value.is_some() { "case" } else { "otherwise" };
                link(kind, json!(value), schemas.clone(), with_tag(&tags, tag, value), "")?;
            }
        } else {
            for step in outline.steps(&parts) {
                let (kind, selector, segment) = match step {
                    Step::Field(name) => ("field", json!(name), escape_segment(name)),
                    Step::Pattern(pattern) => ("pattern", json!(pattern), "*".into()),
                    Step::OtherFields => ("otherFields", Value::Null, "*".into()),
                    Step::Item(index) => ("item", json!(index), index.to_string()),
                    Step::OtherItems => ("otherItems", Value::Null, "*".into()),
                };
                let children = outline.children(&parts, step);
                link(kind, selector, children, Tags::new(), &format!("/{segment}"))?;
            }
        }
        places.push(Place { native_type, tag, links });
    }
    Ok(to_json(&places))
}

/// The error names two things that a string at this place could be.
fn native_type<'a>(
    outline: Outline<'a>,
    schemas: &[&'a Value],
    parts: &[&'a Value],
) -> Result<Option<&'a Value>, String> {
    let stated = |part| Some(outline.keyword(part, KEYWORD)).filter(|it| pattern_of(it).is_some());
    let mut types = parts.iter().copied().filter_map(stated);
    let Some(first) = types.next() else { return Ok(None) };
    if types.any(|other| other != first) {
        return Err("a date or a bigint".into());
    }
    // Both forms begin with a digit or a minus, so a word such as 'never' is neither.
    let could_be_native = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
    };
    let has_no_plain_string = |part| {
        stated(part).is_some()
            || outline.excludes_type(part, "string")
            || outline.constants(part).is_some_and(|values| !values.iter().any(could_be_native))
    };
    if schemas.iter().all(|schema| outline.ensures(schema, &has_no_plain_string)) {
        Ok(Some(first))
    } else {
        Err(format!("a {} or a string", first.as_str().unwrap_or_default()))
    }
}

fn with_tag<'a>(tags: &Tags<'a>, tag: &'a str, value: Option<&Value>) -> Tags<'a> {
    tags.iter().cloned().chain([(tag, value.map(Value::to_string))]).collect()
}

fn parts_given<'a>(outline: Outline<'a>, schemas: &[&'a Value], tags: &Tags) -> Vec<&'a Value> {
    let rules_out = |branch, (tag, value): &(&str, Option<String>)| {
        let is_value = |listed: &Value| !is_tag_value(listed) || Some(listed.to_string()) == *value;
        let lists_others =
            |part| outline.constants(part).is_some_and(|it| !it.iter().any(is_value));
        let wants_others = |part| {
            let field = outline.keyword(part, "properties").get(tag);
            field.is_some_and(|field| outline.ensures(field, &lists_others))
        };
        let is_present = value.is_some()
            || outline.ensures(branch, &|part| outline.lists_as_required(part, tag));
        is_present && outline.ensures(branch, &wants_others)
    };
    outline.parts_within(schemas, &|branch| !tags.iter().any(|tag| rules_out(branch, tag)))
}

/// These have one spelling, and JavaScript compares them by value.
fn is_tag_value(value: &Value) -> bool {
    value.is_string() || value.is_boolean() || value.is_i64()
}

/// The values that some part lists for a field, and then None for all others.
fn tag_values<'a>(outline: Outline<'a>, parts: &[&'a Value], tag: &str) -> Vec<Option<&'a Value>> {
    let fields = outline.parts(&outline.children(parts, Step::Field(tag)));
    let mut values = Vec::new();
    for value in fields.into_iter().filter_map(|field| outline.constants(field)).flatten() {
        if is_tag_value(value) && !values.contains(&Some(value)) {
            values.push(Some(value));
        }
    }
    values.push(None);
    values
}

/// The field that leaves the fewest parts, whatever its value, if any field rules out a branch.
fn best_tag<'a>(
    outline: Outline<'a>,
    schemas: &[&'a Value],
    tags: &Tags<'a>,
    parts: &[&'a Value],
) -> Option<&'a str> {
    let mut best = (parts.len(), None);
    for name in outline.names(parts) {
        let values = tag_values(outline, parts, name);
        let mut left = values.iter().map(|&value| {
            Some(parts_given(outline, schemas, &with_tag(tags, name, value)).len())
                .filter(|&left| values.len() > 1 && left < best.0)
        });
        if let Some(most) = left.try_fold(0, |most, left| Some(most.max(left?))) {
            best = (most, Some(name));
        }
    }
    best.1
}

fn to_json(places: &[Place]) -> Value {
    let mut matters: Vec<_> = places.iter().map(|place| place.native_type.is_some()).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (number, place) in places.iter().enumerate().rev() {
            if !matters[number] && place.links.iter().any(|(_, _, to)| matters[*to]) {
                (matters[number], changed) = (true, true);
            }
        }
    }
    let describe = |Place { native_type, tag, links }: &Place| {
        let links: Vec<_> = links.iter().map(|(kind, by, to)| json!([kind, by, to])).collect();
        let form = native_type.and_then(pattern_of);
        json!({ "type": native_type, "form": form, "tag": tag, "links": links })
    };
    let listed =
        places.iter().zip(&matters).map(|(place, matters)| matters.then(|| describe(place)));
    if matters[0] { listed.map(Option::unwrap_or_default).collect() } else { Value::Null }
}
