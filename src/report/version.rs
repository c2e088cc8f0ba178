//! Reports a version field that is missing or is not an integer, or a version that is unknown or
//! may not be published.

use super::{Code, InvalidMessage, Issue, Reporter, hint};
use crate::contract::CompiledVersion;
use crate::json::{Tape, TapeNode, TokenKind};

impl Reporter<'_> {
    pub fn unreadable_version(self, tape: &Tape) -> InvalidMessage {
        let root = tape.root();
        let issue = match self.contract.version_field.find(root) {
            Some(_) => self.version_issue(
                root,
                "type",
                "must be an integer, written without quotes or a decimal point".into(),
            ),
            None if root.kind() == TokenKind::Object => {
                self.version_issue(root, "required", "is required".into())
            }
            None => self.issue(root, None, "type", "must be an object".into()),
        };
        let hint = hint::for_wrapping(root, &self.contract.declared_keys)
            .or((issue.keyword == "required").then_some(hint::NO_VERSION));
        self.report(Code::SchemaViolation, vec![issue], hint).into()
    }

    pub fn unknown_version(self, tape: &Tape) -> InvalidMessage {
        let message =
            format!("is not a version that this contract has ({})", self.versions(|_| true));
        let issue = self.version_issue(tape.root(), "version", message);
        self.report(Code::UnsupportedVersion, vec![issue], Some(hint::UNKNOWN_VERSION)).into()
    }

    pub fn unpublishable_version(self, tape: &Tape) -> InvalidMessage {
        let message = format!(
            "is not a version that may be published ({})",
            self.versions(|version| version.publishable)
        );
        let issue = self.version_issue(tape.root(), "publishVersions", message);
        let hint = match self.contract.version_field.find(tape.root()) {
            Some(_) => hint::UNPUBLISHABLE_VERSION,
            None => hint::UNPUBLISHABLE_DEFAULT,
        };
        self.report(Code::UnsupportedVersion, vec![issue], Some(hint)).into()
    }

    fn version_issue(self, root: TapeNode, keyword: &str, message: String) -> Issue {
        let field = &self.contract.version_field;
        match field.find(root).map_or_else(|| field.follow(root), Ok) {
            Ok(value) => self.issue(value, None, keyword, message),
            Err((parent, missing)) => self.issue(parent, Some(missing), keyword, message),
        }
    }

    fn versions(self, wanted: fn(&&CompiledVersion) -> bool) -> String {
        let numbers =
            self.contract.versions.iter().filter(wanted).filter_map(|version| version.number);
        numbers
            .map(|number| number.to_string())
            .reduce(|list, next| list + ", " + &next)
            .unwrap_or_else(|| "none".into())
    }
}
