//! Reports the rules of its schema that a message breaks, each at the field itself.

use super::{Code, InvalidMessage, Issue, Reporter, format, hint, wording};
use crate::json::Tape;
use crate::schema::{BrokenRule, Mismatch, Violation};

impl Reporter<'_> {
    pub fn violations(self, tape: &Tape, mismatch: Mismatch) -> InvalidMessage {
        let root = tape.root();
        let violations = mismatch.violations(root);
        let mut issues: Vec<_> = violations.iter().map(|&it| self.violation(tape, it)).collect();
        if issues.is_empty() {
            issues.push(self.issue(root, None, "schema", "does not match the schema".into()));
        }
        let cure = |&violation| Some(format::misspelling(tape, violation)?.cure);
        let hint = hint::for_wrapping(root, &self.contract.declared_keys)
            .or_else(|| violations.iter().find_map(cure));
        self.report(Code::SchemaViolation, issues, hint).into()
    }

    pub fn undeclared(self, tape: &Tape, tokens: &[usize]) -> InvalidMessage {
        let rule = BrokenRule::AdditionalProperties;
        let issue = |&token| self.violation(tape, Violation { token, rule, in_name: false });
        let issues = tokens.iter().map(issue).collect();
        self.report(Code::SchemaViolation, issues, Some(hint::UNDECLARED)).into()
    }

    fn violation(self, tape: &Tape, violation: Violation) -> Issue {
        let Violation { token, rule, in_name } = violation;
        let (node, (keyword, mut message)) = (tape.node(token), wording::violation(rule));
        if let Some(misspelling) = format::misspelling(tape, violation) {
            message.extend([", but ", misspelling.cause]);
        }
        match rule {
            _ if in_name => {
                self.issue(node, None, "propertyNames", format!("has a name that {message}"))
            }
            BrokenRule::Required(field) => self.issue(node, Some(field), keyword, message),
            _ => self.issue(node, None, keyword, message),
        }
    }
}
