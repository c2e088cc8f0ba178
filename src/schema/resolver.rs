//! Finds what a reference names, and the draft in which a subschema is to be read.

use std::ptr;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::draft::{Draft, metaschema};
use super::keywords::{entries, form_of, pointer_to};
use super::refs::{BASE_URI, Refs, absolute, join};
use crate::hashed;

/// How many metaschemas of a user's own may build on each other.
const MAX_METASCHEMAS: usize = 8;
/// Stands for `$recursiveAnchor` among the dynamic anchors. No `$dynamicAnchor` may be empty.
pub const RECURSIVE_ANCHOR: &str = "";

/// A subschema, with all that its meaning depends on.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub value: &'a Value,
    pub draft: Draft,
    pub(super) vocabularies: Vocabularies,
    resource: usize,
}

/// The groups of keywords that a custom metaschema can leave out.
#[derive(Clone, Copy)]
pub struct Vocabularies {
    pub applicator: bool,
    pub validation: bool,
    pub unevaluated: bool,
}

const ALL: Vocabularies = Vocabularies { applicator: true, validation: true, unevaluated: true };

/// A document, or a subschema with an `$id`.
struct Resource<'a> {
    root: Place<'a>,
    uri: String,
    /// A document's relative `$id`, read on its own as Ajv reads it, and not against the document's
    /// key. References that lead nowhere from `uri` are tried from here.
    stated_uri: Option<String>,
    /// Its document's position in `refs`.
    document: Option<usize>,
    anchors: hashed::Map<&'a str, Place<'a>>,
    dynamic_anchors: Vec<(&'a str, Place<'a>)>,
}

pub struct Resolver<'a> {
    refs: &'a Refs<'a>,
    resources: Vec<Resource<'a>>,
    by_uri: hashed::Map<String, usize>,
    by_address: hashed::Map<*const Value, usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(schema: &'a Value, refs: &'a Refs<'a>) -> Result<Self, String> {
        let mut resolver = Self {
            refs,
            resources: Vec::new(),
            by_uri: hashed::Map::default(),
            by_address: hashed::Map::default(),
        };
        if let Some(uri) = schema["$schema"].as_str() {
            resolver.dialect(uri).map_err(|what| format!("at #/$schema: {what}"))?;
        }
        resolver.add_document(schema, BASE_URI, None);
        Ok(resolver)
    }

    pub fn root(&self) -> Place<'a> {
        self.resources[0].root
    }

    /// The place of a subschema that stands in `parent`.
    pub fn child(&self, parent: Place<'a>, value: &'a Value) -> Place<'a> {
        match self.by_address.get(&ptr::from_ref(value)) {
            Some(&resource) => self.resources[resource].root,
            None => self.in_own_dialect(Place { value, ..parent }),
        }
    }

    /// What `reference` names, where it stands in `from`. An error completes "$ref ...".
    pub fn resolve(&mut self, from: Place<'a>, reference: &str) -> Result<Place<'a>, String> {
        let (uri, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = if uri.is_empty() { from.resource } else { self.find(from.resource, uri)? };
        let Resource { root, document, anchors, .. } = &self.resources[resource];
        if let Some(document) = *document {
            let document = &self.refs.documents[document];
            document.used.set(true);
            let top = self.by_address[&ptr::from_ref(document.contents)];
            self.refs.reach(document.contents, self.resources[top].root.draft);
        }
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        if !fragment.is_empty() && !fragment.starts_with('/') {
            let anchor = anchors.get(&*fragment).copied();
            return anchor
                .ok_or_else(|| format!("names the anchor #{fragment}, which does not exist"));
        }
        let target = fragment.split('/').skip(1).try_fold(*root, |place, segment| {
            let value = match place.value {
                Value::Array(items) => items.get(segment.parse::<usize>().ok()?),
                _ if !segment.contains('~') => place.value.get(segment),
                _ => place.value.get(segment.replace("~1", "/").replace("~0", "~")),
            };
            Some(self.child(place, value?))
        });
        target.ok_or_else(|| format!("names #{fragment}, which does not exist"))
    }

    /// Those of the resource that `place` is in.
    pub(super) fn dynamic_anchors(&self, place: Place) -> &[(&'a str, Place<'a>)] {
        &self.resources[place.resource].dynamic_anchors
    }

    /// Says where `part`, which stands in the same document as `place`, is to be found.
    pub(super) fn locate(&self, place: Place, part: &Value) -> String {
        let (name, document) = match self.resources[place.resource].document {
            Some(at) => (self.refs.documents[at].key, self.refs.documents[at].contents),
            None => ("", self.root().value),
        };
        format!("at {name}#{}", pointer_to(part, document).unwrap_or_default())
    }

    fn find(&mut self, from: usize, reference: &str) -> Result<usize, String> {
        let Resource { uri, stated_uri, .. } = &self.resources[from];
        let bases = [Some(uri), stated_uri.as_ref()].into_iter().flatten();
        let uris: Vec<_> = bases.filter_map(|base| join(base, reference)).collect();
        let first =
            uris.first().ok_or_else(|| format!("is {reference:?}, which is not a usable URI"))?;
        if let Some(found) = uris.iter().find_map(|uri| self.open(uri)) {
            return Ok(found);
        }
        // It may still be the `$id` of a document, or of a part of one.
        for document in &self.refs.documents {
            self.open(&document.uri);
        }
        uris.iter().find_map(|uri| self.by_uri.get(uri).copied()).ok_or_else(|| {
            let uri = first.trim_start_matches(BASE_URI);
            format!("names {uri:?}, which is not in refs, and nothing is ever fetched")
        })
    }

    /// A document is read only once something names it, since `refs` may hold hundreds.
    fn open(&mut self, uri: &str) -> Option<usize> {
        if let Some(&known) = self.by_uri.get(uri) {
            return Some(known);
        }
        let position = self.refs.position(uri);
        let contents = position.map(|at| self.refs.documents[at].contents);
        Some(self.add_document(contents.or_else(|| metaschema(uri))?, uri, position))
    }

    fn add_document(&mut self, value: &'a Value, key: &str, document: Option<usize>) -> usize {
        let resource = self.resources.len();
        let draft = self.resources.first().map_or(Draft::default(), |first| first.root.draft);
        let root = self.in_own_dialect(Place { value, draft, vocabularies: ALL, resource });
        let id = id_of(root).0;
        let uri = id.and_then(|id| join(key, id)).unwrap_or_else(|| key.into());
        let stated_uri = id.and_then(absolute).filter(|stated| *stated != uri);
        self.by_uri.insert(key.into(), resource);
        self.add_resource(root, uri, stated_uri, document);
        self.index(root);
        resource
    }

    fn add_resource(
        &mut self,
        root: Place<'a>,
        uri: String,
        stated_uri: Option<String>,
        document: Option<usize>,
    ) {
        for name in [Some(&uri), stated_uri.as_ref()].into_iter().flatten() {
            // An `$id` in the schema itself hides a key of `refs`, but one in `refs` does not.
            if document.is_none() || self.refs.position(name).is_none() {
                self.by_uri.entry(name.clone()).or_insert(root.resource);
            }
        }
        self.by_address.insert(ptr::from_ref(root.value), root.resource);
        let (anchors, dynamic_anchors) = Default::default();
        self.resources.push(Resource { root, uri, stated_uri, document, anchors, dynamic_anchors });
    }

    /// Notes the anchors of `place`, and the resources and anchors beneath it.
    fn index(&mut self, place: Place<'a>) {
        let resource = &mut self.resources[place.resource];
        resource.anchors.extend(id_of(place).1.map(|name| (name, place)));
        for (keyword, value) in entries(place.value) {
            let Some(form) = form_of(keyword, place.draft) else { continue };
            let resource = &mut self.resources[place.resource];
            match (keyword.as_str(), value) {
                ("$anchor", Value::String(name)) => _ = resource.anchors.insert(name, place),
                ("$dynamicAnchor", Value::String(name)) => {
                    resource.anchors.insert(name, place);
                    resource.dynamic_anchors.push((name, place));
                }
                ("$recursiveAnchor", Value::Bool(true))
                    if ptr::eq(place.value, resource.root.value) =>
                {
                    resource.dynamic_anchors.push((RECURSIVE_ANCHOR, place));
                }
                _ => {}
            }
            for value in form.subschemas(value) {
                let mut child = self.in_own_dialect(Place { value, ..place });
                let Resource { uri: base, document, .. } = &self.resources[place.resource];
                let uri = id_of(child).0.and_then(|id| join(base, id)).filter(|uri| uri != base);
                if let Some(uri) = uri {
                    child.resource = self.resources.len();
                    self.add_resource(child, uri, None, *document);
                }
                self.index(child);
            }
        }
    }

    fn in_own_dialect(&self, place: Place<'a>) -> Place<'a> {
        let Some(uri) = place.value["$schema"].as_str() else { return place };
        let (draft, vocabularies) = self.dialect(uri).unwrap_or((Draft::default(), ALL));
        Place { draft, vocabularies, ..place }
    }

    fn dialect(&self, uri: &str) -> Result<(Draft, Vocabularies), String> {
        if let Some(draft) = Draft::named(uri) {
            return Ok((draft, ALL));
        }
        let named = |uri: &str| self.refs.named(&absolute(uri)?).or_else(|| metaschema(uri));
        let custom = named(uri).ok_or_else(|| {
            format!("{uri:?} is not a draft from 4 to 2020-12, and is not in refs")
        })?;
        let draft = std::iter::successors(Some(custom), |meta| named(meta["$schema"].as_str()?))
            .take(MAX_METASCHEMAS)
            .find_map(|meta| Draft::named(meta["$schema"].as_str()?))
            .unwrap_or_default();
        match custom.get("$vocabulary").filter(|_| draft > Draft::Draft7) {
            Some(listed) => Ok((draft, Vocabularies::listed_in(listed)?)),
            None => Ok((draft, ALL)),
        }
    }
}

impl Vocabularies {
    fn listed_in(listed: &Value) -> Result<Self, String> {
        let mut found = Self { applicator: false, validation: false, unevaluated: false };
        for (uri, required) in entries(listed) {
            match uri.strip_prefix("https://json-schema.org/draft/") {
                Some("2019-09/vocab/applicator") => {
                    (found.applicator, found.unevaluated) = (true, true);
                }
                Some("2020-12/vocab/applicator") => found.applicator = true,
                Some("2020-12/vocab/unevaluated") => found.unevaluated = true,
                Some("2019-09/vocab/validation" | "2020-12/vocab/validation") => {
                    found.validation = true;
                }
                None if required == true => {
                    return Err(format!("the metaschema requires the unknown vocabulary {uri:?}"));
                }
                _ => {}
            }
        }
        Ok(found)
    }
}

/// The URI in a subschema's `$id`, and the anchor that it may also hold up to draft 7.
fn id_of<'a>(place: Place<'a>) -> (Option<&'a str>, Option<&'a str>) {
    let keyword = if place.draft == Draft::Draft4 { "id" } else { "$id" };
    let Some(id) = place.value[keyword].as_str() else { return (None, None) };
    let (uri, anchor) = id.split_once('#').unwrap_or((id, ""));
    (
        (!uri.is_empty() && !place.draft.ignores_siblings_in(place.value)).then_some(uri),
        (!anchor.is_empty() && place.draft <= Draft::Draft7).then_some(anchor),
    )
}
