//! Serves `$ref` from a contract's `refs`. Nothing is ever fetched.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jsonschema::{Retrieve, Uri, uri};
use serde_json::{Map, Value};

/// What the validator resolves a relative URI against, in a schema that has no `$id`.
pub const BASE_URI: &str = "json-schema:///";

#[derive(Clone)]
pub struct Refs(Arc<[Document]>);

struct Document {
    key: String,
    uri: Uri<String>,
    contents: Value,
    used: AtomicBool,
}

impl Refs {
    pub fn new(refs: &Map<String, Value>) -> Result<Self, String> {
        let documents = refs.iter().map(|(key, contents)| {
            let uri = uri::from_str(key.trim_end_matches('#'))
                .map_err(|_| format!("refs has the key {key:?}, which is not a URI"))?;
            Ok(Document { key: key.clone(), uri, contents: contents.clone(), used: false.into() })
        });
        documents.collect::<Result<_, _>>().map(Self)
    }

    /// The documents that some schema has reached, by their keys.
    pub fn used(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0
            .iter()
            .filter(|document| document.used.load(Relaxed))
            .map(|document| (&*document.key, &document.contents))
    }
}

impl Retrieve for Refs {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        let by_key = self.0.iter().find(|document| document.uri == *uri);
        let by_id = || self.0.iter().find(|document| document.contents["$id"] == uri.as_str());
        let document = by_key.or_else(by_id).ok_or("it is not in refs")?;
        document.used.store(true, Relaxed);
        Ok(document.contents.clone())
    }
}
