//! Reports what a schema library, or an upgrade, refused after the contract had accepted it.

use serde::{Deserialize, Serialize};

use super::{Code, InvalidMessage, Issue, MAX_ISSUES, Reporter, hint, path, wording};
use crate::contract::Contract;
use crate::schema::BrokenRule;

const HINT: &str = "The error's revealCause() gives the reason, which may quote the message.";

/// One step of a path into a message: an array index or an object key.
#[derive(Clone, Deserialize, Serialize)]
#[serde(untagged)]
pub enum PathStep {
    Index(usize),
    Key(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LibraryFault {
    Parse,
    /// An upgrade failed. The number is the version that it was upgrading to.
    Upgrade(u32),
    /// The library does not read a date or a big integer back. The string is the name of the
    /// value's type.
    Stray(String),
    /// The library chose an object's fields by the value, and did not declare this one.
    Undeclared,
}

impl InvalidMessage {
    pub(crate) fn at_paths(
        contract: &Contract,
        paths: &[Vec<PathStep>],
        fault: LibraryFault,
    ) -> Self {
        let (code, keyword, words) = match fault {
            LibraryFault::Parse => (
                Code::SchemaViolation,
                "parse",
                ("is refused by the schema's own rules".into(), HINT),
            ),
            LibraryFault::Upgrade(to) => (
                Code::SchemaViolation,
                "upgrade",
                (format!("cannot be upgraded to version {to}"), HINT),
            ),
            LibraryFault::Stray(what) => {
                (Code::UnsupportedValue, "value", wording::unsupported(&what))
            }
            LibraryFault::Undeclared => {
                let (keyword, message) = wording::violation(BrokenRule::AdditionalProperties);
                (Code::SchemaViolation, keyword, (message, hint::UNDECLARED))
            }
        };
        Self::in_words(contract, paths, code, keyword, words)
    }

    pub(crate) fn in_words(
        contract: &Contract,
        paths: &[Vec<PathStep>],
        code: Code,
        keyword: &str,
        (message, hint): (String, &'static str),
    ) -> Self {
        let mut issues: Vec<Issue> = Vec::new();
        for steps in paths.iter().chain(paths.is_empty().then_some(&Vec::new())) {
            let mut pointers = path::Pointers::default();
            for step in steps {
                match step {
                    PathStep::Key(key) => pointers.push(key, contract.declared_keys.contains(key)),
                    PathStep::Index(index) => pointers.push(&index.to_string(), true),
                }
            }
            let path::Pointers { path, masked } = pointers;
            let issue =
                Issue { path, masked_path: masked, ..Issue::of_message(keyword, message.clone()) };
            if issues.len() < MAX_ISSUES && !issues.contains(&issue) {
                issues.push(issue);
            }
        }
        Reporter { contract }.report(code, issues, Some(hint)).into()
    }
}
