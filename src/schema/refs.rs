//! The other documents that a contract's schemas may name. Nothing is ever fetched.

use std::cell::{Cell, RefCell};
use std::ptr;

use referencing::uri;
use serde_json::{Map, Value};

use super::draft::Draft;
use crate::hashed;
use crate::json::sort;

pub struct Refs<'a> {
    /// Sorted by URI.
    pub(super) documents: Vec<RefDocument<'a>>,
    /// The subschemas that have been compiled as a root or as the target of a reference.
    reached: RefCell<hashed::Map<*const Value, Draft>>,
}

pub(super) struct RefDocument<'a> {
    pub key: &'a str,
    pub uri: String,
    pub contents: &'a Value,
    pub used: Cell<bool>,
}

impl<'a> Refs<'a> {
    pub fn new(refs: &'a Map<String, Value>) -> Result<Self, String> {
        let mut uris = Vec::new();
        for key in refs.keys() {
            let uri = absolute(key)
                .ok_or_else(|| format!("refs has the key {key:?}, which is not a URI"))?;
            uris.push(uri);
        }
        let (entries, mut documents) = (Vec::from_iter(refs), Vec::<RefDocument>::new());
        for at in sort::order_of(&Vec::from_iter(uris.iter().map(String::as_str))) {
            let ((key, contents), uri) = (entries[at], uris[at].clone());
            if documents.last().is_none_or(|last| last.uri != uri) {
                documents.push(RefDocument { key, uri, contents, used: false.into() });
            }
        }
        Ok(Self { documents, reached: RefCell::default() })
    }

    /// The documents that some schema refers to, each with its key in `refs`.
    pub fn used(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let used = self.documents.iter().filter(|document| document.used.get());
        used.map(|document| (document.key, document.contents))
    }

    /// The document that has `uri` as its key or else as its `$id`.
    pub fn named(&self, uri: &str) -> Option<&'a Value> {
        let has_id = |contents: &&Value| {
            contents["$id"].as_str().and_then(absolute).is_some_and(|id| id == uri)
        };
        let by_key = self.position(uri).map(|at| self.documents[at].contents);
        by_key.or_else(|| self.documents.iter().map(|document| document.contents).find(has_id))
    }

    pub(super) fn position(&self, uri: &str) -> Option<usize> {
        self.documents.binary_search_by(|document| document.uri.as_str().cmp(uri)).ok()
    }

    pub(super) fn reach(&self, schema: &Value, draft: Draft) {
        self.reached.borrow_mut().insert(ptr::from_ref(schema), draft);
    }

    /// The draft in which `schema` was read, if it has been reached.
    pub(super) fn draft_of(&self, schema: &Value) -> Option<Draft> {
        self.reached.borrow().get(&ptr::from_ref(schema)).copied()
    }
}

/// What a relative URI is resolved against, in a schema that has no `$id`.
pub const BASE_URI: &str = "json-schema:///";

/// Returns a URI in its absolute, normal form, so that two spellings of one URI are equal.
pub(super) fn absolute(uri: &str) -> Option<String> {
    uri::from_str(uri.trim_end_matches('#')).ok().map(|uri| uri.into_string())
}

pub(super) fn join(base: &str, reference: &str) -> Option<String> {
    let base = referencing::Uri::parse(base).ok()?;
    uri::resolve_against(&base, reference).ok().map(|uri| uri.into_string())
}
