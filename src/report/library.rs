//! Reports what a schema library, or an upgrade, refused after the contract had accepted it.

use serde_json::Value;

use super::{Code, Issue, MAX_ISSUES, Rejection, Reporter, path};
use crate::contract::Contract;
use crate::schema::items;

const HINT: &str = "The reason is in the error's cause. It may quote the message.";

impl Rejection {
    /// `paths` is a list, not empty, of lists of keys and indexes.
    pub fn at_paths(contract: &Contract, paths: &Value, keyword: &str, message: &str) -> Self {
        let mut issues: Vec<Issue> = Vec::new();
        for steps in items(paths) {
            let mut pointers = path::Pointers::default();
            for step in items(steps) {
                match step.as_str() {
                    Some(key) => pointers.push(key, contract.declared_keys.contains(key)),
                    None => pointers.push(&step.to_string(), true),
                }
            }
            let path::Pointers { path, masked } = pointers;
            let issue =
                Issue { path, masked_path: masked, ..Issue::of_message(keyword, message.into()) };
            if issues.len() < MAX_ISSUES && !issues.contains(&issue) {
                issues.push(issue);
            }
        }
        Reporter { contract }.report(Code::SchemaViolation, issues, Some(HINT)).into()
    }
}
