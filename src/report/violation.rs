//! Turns the validator's errors into issues, each pointing at the field itself.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Failure;

use super::{Code, Issue, MAX_ISSUES, Rejection, Reporter, hint, path, wording};
use crate::json::{Key, Node, Tape};
use crate::schema::{Budget, Schema};

type Branch<'a> = &'a [ValidationError<'static>];

impl Reporter<'_> {
    pub fn violations(self, tape: &Tape, schema: &Schema) -> Rejection {
        let root = tape.root();
        let errors: Vec<_> = Budget::spend(tape, || schema.validator.iter_errors(root).collect());
        let mut issues = Issues { reporter: self, schema, root, list: Vec::new() };
        issues.add_all(&errors);
        let mut list = issues.list;
        if list.is_empty() {
            list.push(self.issue(root, None, "schema", "does not match the schema".into()));
        }
        self.report(Code::SchemaViolation, list, hint::for_wrapping(root)).into()
    }
}

struct Issues<'a> {
    reporter: Reporter<'a>,
    schema: &'a Schema,
    root: Node<'a>,
    list: Vec<Issue>,
}

impl Issues<'_> {
    fn add_all(&mut self, errors: &[ValidationError]) {
        for error in errors.iter().filter(|error| is_real(error)) {
            if self.list.len() == MAX_ISSUES {
                return;
            }
            self.add(error);
        }
    }

    fn add(&mut self, error: &ValidationError) {
        let node = path::resolve(self.root, error.instance_path().as_str()).unwrap_or(self.root);
        let keyword = error.kind().keyword();
        let message = || wording::violation(error.kind());
        match error.kind() {
            Failure::Required { property } => {
                self.push(node, property.as_str(), keyword, message())
            }
            Failure::AdditionalProperties { unexpected }
            | Failure::UnevaluatedProperties { unexpected } => {
                for name in unexpected.iter().take(MAX_ISSUES) {
                    self.push(node.get(&Key::new(name)).unwrap_or(node), None, keyword, message());
                }
            }
            Failure::PropertyNames { error: cause } => {
                let member = Budget::token_of(cause).map(|key| node.tape.node(key + 1));
                let message = format!("has a name that {}", wording::violation(cause.kind()));
                self.push(member.unwrap_or(node), None, keyword, message);
            }
            Failure::Pattern { pattern } => {
                let format = self.schema.format_beside(error.schema_path().as_str(), pattern);
                self.push(node, None, keyword, format.map_or_else(message, wording::format));
            }
            Failure::AnyOf { context } | Failure::OneOfNotValid { context } => {
                self.add_union(error, context, node);
            }
            _ => self.push(node, None, keyword, message()),
        }
    }

    /// Reports the one branch that the sender must have meant, if the others have the wrong type
    /// or the wrong tag. That is the case for a nullable field and for a discriminated union.
    fn add_union(
        &mut self,
        error: &ValidationError,
        branches: &[Vec<ValidationError<'static>>],
        node: Node,
    ) {
        let here = error.instance_path().as_str();
        let mut meant = branches.iter().filter(|branch| mismatch(branch, here).is_none());
        match (meant.next(), meant.next()) {
            (Some(branch), None) if branch.iter().any(is_real) => self.add_all(branch),
            (None, _) => {
                let mut places = branches.iter().filter_map(|branch| mismatch(branch, here));
                let tag = places.next().filter(|first| places.all(|place| place == *first));
                let node = tag.and_then(|tag| path::resolve(self.root, tag)).unwrap_or(node);
                self.push(node, None, error.kind().keyword(), wording::violation(error.kind()));
            }
            _ => self.push(node, None, error.kind().keyword(), wording::violation(error.kind())),
        }
    }

    fn push(&mut self, node: Node, missing: Option<&str>, keyword: &str, message: String) {
        let issue = self.reporter.issue(node, missing, keyword, message);
        if self.list.len() < MAX_ISSUES && !self.list.contains(&issue) {
            self.list.push(issue);
        }
    }
}

/// Where a branch fails in a way that shows it was not meant: on the type of the value at `here`,
/// or on a constant in one of its direct members.
fn mismatch<'a>(branch: Branch<'a>, here: &str) -> Option<&'a str> {
    branch.iter().find_map(|error| {
        let place = error.instance_path().as_str();
        let depth = place.strip_prefix(here)?.matches('/').count();
        matches!(
            (error.kind(), depth),
            (Failure::Type { .. }, 0) | (Failure::Constant { .. }, 0 | 1)
        )
        .then_some(place)
    })
}

/// A union's own error comes after those of its branches, when the budget may be gone. But it had
/// failed before them, so one trusted error inside vouches for it.
fn is_real(error: &ValidationError) -> bool {
    Budget::trusts(error)
        || match error.kind() {
            Failure::AnyOf { context }
            | Failure::OneOfNotValid { context }
            | Failure::OneOfMultipleValid { context } => context.iter().flatten().any(is_real),
            _ => false,
        }
}
