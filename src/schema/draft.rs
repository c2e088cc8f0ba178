//! The drafts of JSON Schema that a contract may be written in.

use std::sync::LazyLock;

use serde_json::Value;

/// Ordered from the oldest to the newest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Draft {
    Draft4,
    Draft6,
    Draft7,
    Draft201909,
    #[default]
    Draft202012,
}

impl Draft {
    /// The draft that a value of `$schema` names.
    pub(super) fn named(uri: &str) -> Option<Self> {
        Some(match official_path(uri)? {
            "draft-04/schema" => Self::Draft4,
            "draft-06/schema" => Self::Draft6,
            "draft-07/schema" => Self::Draft7,
            "draft/2019-09/schema" => Self::Draft201909,
            "draft/2020-12/schema" | "schema" => Self::Draft202012,
            _ => return None,
        })
    }

    /// Whether `schema` has a `$ref` that hides its other keywords. It does up to draft 7.
    pub fn ignores_siblings_in(self, schema: &Value) -> bool {
        self <= Self::Draft7 && schema.get("$ref").is_some()
    }
}

/// Returns the official metaschema with this URI. A `$ref` may name one even though it is not in
/// `refs`.
pub fn metaschema(uri: &str) -> Option<&'static Value> {
    static DOCUMENTS: LazyLock<Vec<Value>> = LazyLock::new(|| {
        let read = |json| serde_json::from_str(str::from_utf8(json).ok()?).ok();
        crate::embedded::metaschemas().into_iter().filter_map(read).collect()
    });
    let wanted = match official_path(uri)? {
        "schema" => "draft/2020-12/schema",
        path => path,
    };
    DOCUMENTS.iter().find(|document| {
        document["$id"].as_str().or(document["id"].as_str()).and_then(official_path) == Some(wanted)
    })
}

fn official_path(uri: &str) -> Option<&str> {
    let rest = uri.strip_prefix("https").or(uri.strip_prefix("http"))?;
    Some(rest.strip_prefix("://json-schema.org/")?.trim_end_matches('#'))
}
