//! Says why a message was refused. All of it runs only after the verdict, and none of it quotes
//! a value from the message.

mod envelope;
mod fault;
mod format;
mod hint;
mod library;
mod path;
mod size;
mod version;
mod violation;
mod wording;

pub use library::PathStep;
pub use path::{holder, steps_to_each};
use serde::Serialize;
pub use size::field_sizes;

use crate::contract::{Contract, Refusal};
use crate::json::{Node, Tape};
use crate::schema::MAX_ISSUES;

/// Why a message was refused. docs/errors.md describes each code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Code {
    MessageTooLarge,
    EmptyMessage,
    InvalidUtf8,
    MalformedJson,
    DuplicateKey,
    UnsafeNumber,
    TooDeep,
    UnsupportedValue,
    UnsupportedVersion,
    SchemaViolation,
    InvalidEnvelope,
    UnknownType,
}

/// One thing that is wrong with a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    /// A JSON Pointer to the field itself, also if it is missing.
    pub path: String,
    /// The schema keyword or the wire rule that failed.
    pub keyword: String,
    pub message: String,
    /// The path with `*` for each key that the contract does not declare.
    pub masked_path: String,
    /// Where the field stands in the text, or its parent if it is missing.
    pub offset: usize,
}

/// How many bytes of a message one field takes.
#[derive(Debug, Serialize)]
pub struct FieldSize {
    pub path: String,
    pub bytes: u64,
}

/// A message that breaks its contract. Retrying cannot help. It dereferences to its [`Report`].
#[derive(Debug, Serialize, thiserror::Error)]
#[error("{}", .0.message)]
pub struct InvalidMessage(Box<Report>);

/// A refusal in words. It holds no value from the message, so it is safe to log.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub code: Code,
    pub message: String,
    pub issues: Vec<Issue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_fields: Option<Vec<FieldSize>>,
}

impl std::ops::Deref for InvalidMessage {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl From<Report> for InvalidMessage {
    fn from(report: Report) -> Self {
        Self(Box::new(report))
    }
}

impl InvalidMessage {
    /// For an accepted message whose value at `node` does not fit the Rust type that was asked for.
    pub(crate) fn unfit(contract: &Contract, node: Node) -> Self {
        let reporter = Reporter { contract };
        let issue = reporter.issue(node, None, "deserialize", "does not fit its Rust type".into());
        reporter.report(Code::SchemaViolation, vec![issue], Some(hint::UNFIT)).into()
    }

    /// For a value at `node` that JSON cannot carry, in its host's words.
    pub(crate) fn unsupported(
        contract: &Contract,
        node: Node,
        words: (String, &'static str),
    ) -> Self {
        Reporter { contract }.unsupported_value(node, words)
    }

    /// `tape` must be as the check that gave `refusal` left it.
    #[cold]
    pub(crate) fn new(contract: &Contract, tape: &Tape, refusal: Refusal) -> Self {
        let reporter = Reporter { contract };
        match refusal {
            Refusal::Empty => reporter.empty(),
            Refusal::OversizedBody { bytes } => reporter.oversized_body(bytes),
            Refusal::Malformed(fault) => reporter.fault(tape, fault),
            Refusal::UnreadableVersion => reporter.unreadable_version(tape),
            Refusal::UnknownVersion => reporter.unknown_version(tape),
            Refusal::UnpublishableVersion => reporter.unpublishable_version(tape),
            Refusal::Violation(mismatch) => reporter.violations(tape, mismatch),
            Refusal::OversizedValue { bytes, cut } => {
                let cut = cut.map(|(token, unwritten)| (tape.node(token), unwritten));
                reporter.oversized_value(tape, bytes, cut)
            }
            Refusal::UnsupportedValue { token, what } => {
                Self::unsupported(contract, tape.node(token), wording::unsupported(what))
            }
            Refusal::AmbiguousString { token, native_type } => {
                reporter.unsupported_value(tape.node(token), wording::ambiguous(native_type))
            }
            Refusal::Undeclared(tokens) => reporter.undeclared(tape, &tokens),
        }
    }
}

#[derive(Clone, Copy)]
struct Reporter<'a> {
    contract: &'a Contract,
}

impl Reporter<'_> {
    fn empty(self) -> InvalidMessage {
        let issue = Issue::of_message("empty", "has no bytes".into());
        self.report(Code::EmptyMessage, vec![issue], Some(hint::EMPTY)).into()
    }

    fn unsupported_value(
        self,
        place: Node,
        (message, hint): (String, &'static str),
    ) -> InvalidMessage {
        self.report(
            Code::UnsupportedValue,
            vec![self.issue(place, None, "value", message)],
            Some(hint),
        )
        .into()
    }

    fn report(self, code: Code, issues: Vec<Issue>, hint: Option<&'static str>) -> Report {
        Report::new(&self.contract.name, code, issues, hint)
    }

    /// An issue with `node` or, if `missing` names one, with a member that it lacks.
    fn issue(self, node: Node, missing: Option<&str>, keyword: &str, message: String) -> Issue {
        let (path, masked_path) = path::pointers(node, missing, &self.contract.declared_keys);
        Issue { path, keyword: keyword.into(), message, masked_path, offset: node.offset() }
    }
}

impl Report {
    /// `issues` is never empty. The first one makes the headline.
    pub(crate) fn new(
        name: &str,
        code: Code,
        issues: Vec<Issue>,
        hint: Option<&'static str>,
    ) -> Self {
        let Issue { path, message: what, .. } = &issues[0];
        let subject = if path.is_empty() { "the message".into() } else { path::printable(path) };
        let mut message = format!("{name}: {subject} {what}");
        if issues.len() > 1 {
            let bound = if issues.len() == MAX_ISSUES { "at least " } else { "" };
            message += &format!(" (and {bound}{} more)", issues.len() - 1);
        }
        Self {
            code,
            message,
            issues,
            hint,
            offset: None,
            bytes: None,
            limit: None,
            largest_fields: None,
        }
    }
}

impl Issue {
    pub(crate) fn of_message(keyword: &str, message: String) -> Self {
        Self {
            path: String::new(),
            keyword: keyword.into(),
            message,
            masked_path: String::new(),
            offset: 0,
        }
    }
}
