//! Finds what a reference names, and the draft in which a subschema is to be read.

use std::ptr;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::draft::{Draft, metaschema};
use super::keywords::{entries, form_of, pointer_to};
use super::refs::{BASE_URI, Refs, absolute, join};
use crate::hashed;

/// The longest chain of custom metaschemas that is followed to find a draft.
const MAX_METASCHEMAS: usize = 8;
/// The name under which `$recursiveAnchor` is kept among the dynamic anchors. It cannot collide,
/// because a `$dynamicAnchor` may not be empty.
pub const RECURSIVE_ANCHOR: &str = "";

/// A subschema, with the context that its meaning depends on: its draft, its vocabularies and its
/// resource.
#[derive(Clone, Copy)]
pub struct SchemaPlace<'a> {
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
struct SchemaResource<'a> {
    root: SchemaPlace<'a>,
    uri: String,
    /// A document's relative `$id`, resolved without the document's key as a base, which is how Ajv
    /// reads it. A reference that does not resolve against `uri` is tried against this.
    stated_uri: Option<String>,
    /// The position in `refs` of the document that holds the resource. None for the schema itself,
    /// and for a metaschema.
    document: Option<usize>,
    anchors: hashed::Map<&'a str, SchemaPlace<'a>>,
    dynamic_anchors: Vec<(&'a str, SchemaPlace<'a>)>,
}

pub struct Resolver<'a> {
    refs: &'a Refs<'a>,
    resources: Vec<SchemaResource<'a>>,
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

    pub fn root(&self) -> SchemaPlace<'a> {
        self.resources[0].root
    }

    /// Returns the place of the subschema `value`, which is nested in `parent`.
    pub fn child(&self, parent: SchemaPlace<'a>, value: &'a Value) -> SchemaPlace<'a> {
        match self.by_address.get(&ptr::from_ref(value)) {
            Some(&resource) => self.resources[resource].root,
            None => self.in_own_dialect(SchemaPlace { value, ..parent }),
        }
    }

    /// Resolves a reference that appears in `from`. An error's text completes the sentence "$ref
    /// ...".
    pub fn resolve(
        &mut self,
        from: SchemaPlace<'a>,
        reference: &str,
    ) -> Result<SchemaPlace<'a>, String> {
        let (uri, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = if uri.is_empty() { from.resource } else { self.find(from.resource, uri)? };
        let SchemaResource { root, document, anchors, .. } = &self.resources[resource];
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

    /// Returns the dynamic anchors of the resource that holds `place`.
    pub(super) fn dynamic_anchors(&self, place: SchemaPlace) -> &[(&'a str, SchemaPlace<'a>)] {
        &self.resources[place.resource].dynamic_anchors
    }

    /// Returns the location of `part` for an error message. `part` must be in the same document as
    /// `place`.
    pub(super) fn locate(&self, place: SchemaPlace, part: &Value) -> String {
        let (name, document) = match self.resources[place.resource].document {
            Some(at) => (self.refs.documents[at].key, self.refs.documents[at].contents),
            None => ("", self.root().value),
        };
        format!("at {name}#{}", pointer_to(part, document).unwrap_or_default())
    }

    fn find(&mut self, from: usize, reference: &str) -> Result<usize, String> {
        let SchemaResource { uri, stated_uri, .. } = &self.resources[from];
        let bases = [Some(uri), stated_uri.as_ref()].into_iter().flatten();
        let uris: Vec<_> = bases.filter_map(|base| join(base, reference)).collect();
        let first =
            uris.first().ok_or_else(|| format!("is {reference:?}, which is not a usable URI"))?;
        if let Some(found) = uris.iter().find_map(|uri| self.open(uri)) {
            return Ok(found);
        }
        // The URI is not a key of `refs`, but it may still be the `$id` of a document or of a
        // subschema in one.
        for document in &self.refs.documents {
            self.open(&document.uri);
        }
        uris.iter().find_map(|uri| self.by_uri.get(uri).copied()).ok_or_else(|| {
            let uri = first.trim_start_matches(BASE_URI);
            format!("names {uri:?}, which is not in refs, and nothing is ever fetched")
        })
    }

    /// Returns the resource with this URI, and indexes its document on first use. Indexing is lazy
    /// because `refs` may hold hundreds of documents.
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
        let root = self.in_own_dialect(SchemaPlace { value, draft, vocabularies: ALL, resource });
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
        root: SchemaPlace<'a>,
        uri: String,
        stated_uri: Option<String>,
        document: Option<usize>,
    ) {
        for name in [Some(&uri), stated_uri.as_ref()].into_iter().flatten() {
            // An `$id` in the schema itself takes precedence over a key of `refs`. An `$id` inside
            // one of the `refs` does not.
            if document.is_none() || self.refs.position(name).is_none() {
                self.by_uri.entry(name.clone()).or_insert(root.resource);
            }
        }
        self.by_address.insert(ptr::from_ref(root.value), root.resource);
        let (anchors, dynamic_anchors) = Default::default();
        self.resources.push(SchemaResource {
            root,
            uri,
            stated_uri,
            document,
            anchors,
            dynamic_anchors,
        });
    }

    /// Records the anchors of `place`, and all resources and anchors nested in it.
    fn index(&mut self, place: SchemaPlace<'a>) {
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
                let mut child = self.in_own_dialect(SchemaPlace { value, ..place });
                let SchemaResource { uri: base, document, .. } = &self.resources[place.resource];
                let uri = id_of(child).0.and_then(|id| join(base, id)).filter(|uri| uri != base);
                if let Some(uri) = uri {
                    child.resource = self.resources.len();
                    self.add_resource(child, uri, None, *document);
                }
                self.index(child);
            }
        }
    }

    fn in_own_dialect(&self, place: SchemaPlace<'a>) -> SchemaPlace<'a> {
        let Some(uri) = place.value["$schema"].as_str() else { return place };
        let (draft, vocabularies) = self.dialect(uri).unwrap_or((Draft::default(), ALL));
        SchemaPlace { draft, vocabularies, ..place }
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
fn id_of<'a>(place: SchemaPlace<'a>) -> (Option<&'a str>, Option<&'a str>) {
    let keyword = if place.draft == Draft::Draft4 { "id" } else { "$id" };
    let Some(id) = place.value[keyword].as_str() else { return (None, None) };
    let (uri, anchor) = id.split_once('#').unwrap_or((id, ""));
    (
        (!uri.is_empty() && !place.draft.ignores_siblings_in(place.value)).then_some(uri),
        (!anchor.is_empty() && place.draft <= Draft::Draft7).then_some(anchor),
    )
}
