//! The places where a schema library runs code that the contract file does not hold.

use serde_json::Value;

use crate::contract::UNEXPORTED;
use crate::schema::items;

/// The keyword that maps each such path to a fingerprint of its code. A fingerprint ends in `?` if
/// it could not cover all of that code.
const CODE: &str = "x-queue-contract-code";

/// Returns the paths at which the receiver runs library code that the sender may not have run.
pub fn with_other_code<'a>(sender: &Value, receiver: &'a Value) -> Vec<&'a str> {
    let is_same = |path: &&str| {
        let code = receiver[CODE][*path].as_str();
        code.is_some_and(|code| {
            let looks_unchanged = || schema_at(sender, path) == schema_at(receiver, path);
            sender[CODE][*path] == code && (!code.ends_with('?') || looks_unchanged())
        })
    };
    items(&receiver[UNEXPORTED]).filter_map(Value::as_str).filter(|path| !is_same(path)).collect()
}

/// Whether the library's code at `path` runs only when the field is present. A library may coerce a
/// field that has no type, and so may refuse it even when it is absent.
pub fn runs_only_if_present(schema: &Value, path: &str) -> bool {
    let field = schema_at(schema, path);
    path.matches('/').count() == field.1
        && ["type", "anyOf", "$ref"].iter().any(|keyword| field.0.get(keyword).is_some())
}

/// Follows `path` through `properties` as far as possible. Returns the schema reached, and the
/// number of segments followed.
fn schema_at<'a>(root: &'a Value, path: &str) -> (&'a Value, usize) {
    let mut found = (root, 0);
    for segment in path.split('/').skip(1) {
        let Some(field) = found.0.pointer(&format!("/properties/{segment}")) else { break };
        found = (field, found.1 + 1);
    }
    found
}
