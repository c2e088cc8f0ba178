//! Schemas as sets of values. The `jsonschema` crate's set algebra is experimental, so nothing
//! outside this module names it.

mod gaps;
mod samples;
mod scalars;

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;

use jsonschema::canonical::{self, CanonicalKind, CanonicalSchema, Containment, Satisfiability};
use jsonschema::{Draft, Retrieve, Uri};
use serde_json::{Map, Value};

use crate::schema::Refs;
pub use gaps::Gap;

/// The values that a schema accepts.
#[derive(Clone)]
pub struct ValueSet(CanonicalSchema);

impl ValueSet {
    /// `None` for a schema that the algebra does not model.
    pub fn of(schema: &Value, refs: &Map<String, Value>, asserts_formats: bool) -> Option<Self> {
        let options = canonical::options().with_retriever(Documents(refs.clone()));
        let as_written =
            options.should_validate_formats(asserts_formats).canonicalize(schema).ok()?;
        if as_written.kind() == CanonicalKind::Raw {
            return None;
        }
        // Two sets compare only if they agree on formats and on what a URI means. Written out and
        // read again, a set has lost the formats that it ignores and holds its own copy of `refs`.
        read(&as_written.to_json_schema(), as_written.draft()).map(Self)
    }

    /// For a schema of our own, which must be written in keywords that every draft has.
    pub fn of_rule(rule: &Value) -> Option<Self> {
        read(rule, Draft::default()).map(Self)
    }

    pub fn everything() -> Self {
        Self(all_or_none(true, Draft::default()))
    }

    /// The values that also meet `rule`, or all of them if the algebra cannot say which do.
    pub fn at_most(&self, rule: &Value) -> Self {
        let narrowed = read(rule, self.0.draft()).and_then(|rule| self.0.intersect(&rule).ok());
        narrowed.map_or_else(|| self.clone(), Self)
    }

    /// True only when proved.
    pub fn is_empty(&self) -> bool {
        self.0.satisfiability() == Satisfiability::No
    }

    /// True only when proved.
    pub fn is_within(&self, other: &Self) -> bool {
        is_within(&self.0, &other.0)
    }

    /// The places where this set may hold values that `other` lacks. Never empty.
    pub fn gaps(&self, other: Option<&Self>) -> Vec<Gap> {
        match other {
            Some(other) => gaps::between(&self.0, &other.0),
            None => vec![Gap { path: String::new(), attempts: self.samples() }],
        }
    }

    /// Values that are likely to be in the set, plainest first.
    pub fn samples(&self) -> Vec<Value> {
        samples::Sampler::default().of(&self.0)
    }
}

/// A contract's `refs`, as the crate asks for them.
struct Documents(Map<String, Value>);

impl Retrieve for Documents {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        Ok(Refs::new(&self.0)?.named(uri.as_str()).ok_or("it is not in refs")?.clone())
    }
}

/// On WebAssembly the crate compiles a meta-schema for every schema that it reads, which takes
/// milliseconds, and the same few small ones are read over and over.
fn read(schema: &Value, draft: Draft) -> Option<CanonicalSchema> {
    const LONGEST_KEPT: usize = 512;
    const MOST_KEPT: usize = 2_000;
    thread_local! {
        static KEPT: RefCell<HashMap<(Draft, String), Option<CanonicalSchema>>> = RefCell::default();
    }
    let text = schema.to_string();
    if text.len() > LONGEST_KEPT {
        return canonicalize(schema, draft);
    }
    KEPT.with_borrow_mut(|kept| {
        if kept.len() == MOST_KEPT {
            kept.clear();
        }
        kept.entry((draft, text)).or_insert_with(|| canonicalize(schema, draft)).clone()
    })
}

fn canonicalize(schema: &Value, draft: Draft) -> Option<CanonicalSchema> {
    let options = canonical::options().offline().with_draft(draft);
    let read = options.should_validate_formats(true).canonicalize(schema).ok()?;
    (read.kind() != CanonicalKind::Raw).then_some(read)
}

fn is_within(inner: &CanonicalSchema, outer: &CanonicalSchema) -> bool {
    match outer.covers(inner) {
        Ok(Containment::Yes) => true,
        Ok(Containment::No) => false,
        // `covers` gives up on a large difference sooner than `subtract` does.
        Ok(Containment::Unknown(_)) | Err(_) => {
            inner.subtract(outer).is_ok_and(|rest| rest.satisfiability() == Satisfiability::No)
        }
    }
}

/// False only when disproved.
fn may_hold(set: &CanonicalSchema, value: &Value) -> bool {
    let only = read(&serde_json::json!({ "enum": [value] }), set.draft());
    only.is_none_or(|only| !matches!(set.covers(&only), Ok(Containment::No)))
}

/// The set of all values, or of none. Sets intersect only within one draft.
fn all_or_none(all: bool, draft: Draft) -> CanonicalSchema {
    let schema = if all { serde_json::json!({}) } else { serde_json::json!({ "not": {} }) };
    read(&schema, draft).expect("every draft has these two schemas")
}
