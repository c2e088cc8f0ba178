//! The places where a schema library runs code that the contract file does not hold.

use serde_json::Value;

use crate::contract::UNEXPORTED;
use crate::schema::items;

/// For each such place, a fingerprint of the code. It ends in `?` if some of that is out of sight.
const CODE: &str = "x-queue-contract-code";

/// Those of the receiver's places where the sender may not have run the same code.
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

/// A field without a type is one that the library may coerce, and so may judge even if it is absent.
pub fn runs_only_if_present(schema: &Value, path: &str) -> bool {
    let field = schema_at(schema, path);
    path.matches('/').count() == field.1
        && ["type", "anyOf", "$ref"].iter().any(|keyword| field.0.get(keyword).is_some())
}

/// The innermost schema on the way to `path` that `properties` alone leads to, and its depth.
fn schema_at<'a>(root: &'a Value, path: &str) -> (&'a Value, usize) {
    let mut found = (root, 0);
    for segment in path.split('/').skip(1) {
        let Some(field) = found.0.pointer(&format!("/properties/{segment}")) else { break };
        found = (field, found.1 + 1);
    }
    found
}
