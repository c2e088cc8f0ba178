//! Where each reference in a schema leads, for code that reads a schema without running it.

use serde_json::Value;

use super::draft::Draft::Draft202012;
use super::keywords::{entries, form_of};
use super::refs::Refs;
use super::resolver::Resolver;
use crate::hashed;

pub struct Target<'a> {
    pub schema: &'a Value,
    /// Whether the keywords beside the `$ref` are ignored, as they are up to draft 7.
    pub replaces_siblings: bool,
}

/// The target of each `$ref`, keyed by the address of the subschema that has the `$ref`.
pub type Targets<'a> = hashed::Map<*const Value, Target<'a>>;

/// Resolves every `$ref` that `schema` reaches. The schema must already have compiled without
/// errors.
pub fn targets<'a>(schema: &'a Value, refs: &'a Refs<'a>) -> Result<Targets<'a>, String> {
    let mut resolver = Resolver::new(schema, refs)?;
    let (mut targets, mut followed) = (Targets::default(), hashed::Set::default());
    let mut pending = vec![resolver.root()];
    while let Some(place) = pending.pop() {
        let replaces_siblings = place.draft.ignores_siblings_in(place.value);
        if let Some(Ok(target)) = place.value["$ref"].as_str().map(|to| resolver.resolve(place, to))
        {
            targets.insert(place.value, Target { schema: target.value, replaces_siblings });
            if followed.insert(std::ptr::from_ref(target.value)) {
                pending.push(target);
            }
        }
        for (keyword, value) in entries(place.value).filter(|_| !replaces_siblings) {
            let applies = keyword != "$defs" && keyword != "definitions";
            // A keyword of a later draft checks nothing, but the fields under it count as declared.
            let form = form_of(keyword, place.draft).or_else(|| form_of(keyword, Draft202012));
            let Some(form) = form.filter(|_| applies) else { continue };
            pending.extend(form.subschemas(value).into_iter().map(|it| resolver.child(place, it)));
        }
    }
    Ok(targets)
}
