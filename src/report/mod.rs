//! Turns a refusal into an error with a code, issues and a hint. This code runs only after the
//! verdict, and never quotes a value from the message.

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

use crate::contract::{Contract, MessageRefusal};
use crate::json::{Tape, TapeNode};
use crate::schema::MAX_ISSUES;

/// Why a message was refused. docs/reference/errors.md describes each code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Code {
    /// The message is longer than the contract's `maxBytes`, which is 262,144 by default.
    MessageTooLarge,
    /// The body has no bytes.
    EmptyMessage,
    /// The body is not valid UTF-8, or a string holds half of a surrogate pair.
    InvalidUtf8,
    /// The body is not JSON.
    MalformedJson,
    /// An object has the same key twice.
    DuplicateKey,
    /// A number is too large for a double, or is an integer beyond ±(2^53 - 1) that the contract's
    /// `bigIntegers` option does not allow. That option is off by default.
    UnsafeNumber,
    /// Arrays and objects are nested more than 64 levels deep.
    TooDeep,
    /// The value holds something that JSON cannot carry, such as NaN.
    UnsupportedValue,
    /// The contract does not have the message's version, or does not allow it to be published.
    UnsupportedVersion,
    /// The message breaks its schema, has no readable version, or does not fit the requested type.
    SchemaViolation,
    /// The envelope around the message cannot be opened.
    InvalidEnvelope,
    /// A catalog has no contract for the message's type.
    UnknownType,
}

/// One thing that is wrong with a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    /// A JSON Pointer to the field at fault, even if that field is missing. It is empty for the
    /// whole message. It can hold keys that the sender chose, each cut to 64 characters.
    pub path: String,
    /// The schema keyword or the wire rule that failed.
    pub keyword: String,
    /// What is wrong, as the rest of a sentence about the field: for example, "must be at least 1".
    pub message: String,
    /// The same as `path`, with `*` for each key that the contract does not declare. Log this one
    /// if keys may hold private data.
    pub masked_path: String,
    /// The byte offset of the field in the JSON text, or of its parent if the field is missing.
    pub offset: usize,
}

/// How many bytes of a message one field takes.
#[derive(Debug, Serialize)]
pub struct FieldSize {
    /// A JSON Pointer to the field.
    pub path: String,
    /// The length of the field's value as canonical JSON.
    pub bytes: u64,
}

/// A message that breaks its contract. Retrying cannot help. It dereferences to its [`Report`].
#[derive(Debug, Serialize, thiserror::Error)]
#[error("{}", .0.message)]
pub struct InvalidMessage(Box<Report>);

/// The details of a refusal. It holds no value from the message, although its paths can hold the
/// message's keys.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The kind of refusal. Match on this, and not on the text.
    pub code: Code,
    /// One line that holds the contract's name, the first issue, and the number of further issues.
    pub message: String,
    /// What is wrong. There is at least one issue, and there are at most 20.
    pub issues: Vec<Issue>,
    /// The likely cause and its cure, if the mistake is a recognised one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<&'static str>,
    /// The byte offset of the fault, if the text itself was refused: for its encoding, its syntax,
    /// a duplicate key, a number or its depth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
    /// For [`Code::MessageTooLarge`], the message's size. It is a lower bound if the work was
    /// abandoned early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// For [`Code::MessageTooLarge`], the limit in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// For a value that is too large to publish, up to five of its largest fields, largest first.
    /// It is None for a received body, which is refused without being read.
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
    /// The error for an accepted message whose value at `node` does not fit the requested Rust
    /// type.
    pub(crate) fn of_type_mismatch(contract: &Contract, node: TapeNode) -> Self {
        let reporter = Reporter { contract };
        let issue = reporter.issue(node, None, "deserialize", "does not fit its Rust type".into());
        reporter.report(Code::SchemaViolation, vec![issue], Some(hint::TYPE_MISMATCH)).into()
    }

    /// The error for a value at `node` that JSON cannot carry. `words` holds the issue's message
    /// and the hint.
    pub(crate) fn unsupported(
        contract: &Contract,
        node: TapeNode,
        words: (String, &'static str),
    ) -> Self {
        Reporter { contract }.unsupported_value(node, words)
    }

    /// Puts a refusal into words. `tape` must be unchanged since the check that returned `refusal`.
    #[cold]
    pub(crate) fn new(contract: &Contract, tape: &Tape, refusal: MessageRefusal) -> Self {
        let reporter = Reporter { contract };
        match refusal {
            MessageRefusal::Empty => reporter.empty(),
            MessageRefusal::OversizedBody { bytes } => reporter.oversized_body(bytes),
            MessageRefusal::Malformed(fault) => reporter.fault(tape, fault),
            MessageRefusal::UnreadableVersion => reporter.unreadable_version(tape),
            MessageRefusal::UnknownVersion => reporter.unknown_version(tape),
            MessageRefusal::UnpublishableVersion => reporter.unpublishable_version(tape),
            MessageRefusal::Violation(mismatch) => reporter.violations(tape, mismatch),
            MessageRefusal::OversizedValue { bytes, cut } => {
                let cut = cut.map(|(token, unwritten)| (tape.node(token), unwritten));
                reporter.oversized_value(tape, bytes, cut)
            }
            MessageRefusal::UnsupportedValue { token, what } => {
                Self::unsupported(contract, tape.node(token), wording::unsupported(what))
            }
            MessageRefusal::AmbiguousString { token, native_type } => {
                reporter.unsupported_value(tape.node(token), wording::ambiguous(native_type))
            }
            MessageRefusal::Undeclared(tokens) => reporter.undeclared(tape, &tokens),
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
        place: TapeNode,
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
    fn issue(self, node: TapeNode, missing: Option<&str>, keyword: &str, message: String) -> Issue {
        let (path, masked_path) = path::pointers(node, missing, &self.contract.declared_keys);
        Issue { path, keyword: keyword.into(), message, masked_path, offset: node.offset() }
    }
}

impl Report {
    /// `issues` must not be empty. The report's `message` is made from the first issue.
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
