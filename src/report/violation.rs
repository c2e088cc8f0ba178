//! Reports the rules of its schema that a message breaks, each at the field itself.

use super::{Code, Issue, Rejection, Reporter, hint, wording};
use crate::json::Tape;
use crate::schema::{Mismatch, Rule, Violation};

impl Reporter<'_> {
    pub fn violations(self, tape: &Tape, mismatch: Mismatch) -> Rejection {
        let root = tape.root();
        let violations = mismatch.violations(root).into_iter();
        let mut issues: Vec<_> = violations.map(|it| self.violation(tape, it)).collect();
        if issues.is_empty() {
            issues.push(self.issue(root, None, "schema", "does not match the schema".into()));
        }
        self.report(
            Code::SchemaViolation,
            issues,
            hint::for_wrapping(root, &self.contract.declared_keys),
        )
        .into()
    }

    fn violation(self, tape: &Tape, Violation { token, rule, in_name }: Violation) -> Issue {
        let (node, (keyword, message)) = (tape.node(token), wording::violation(rule));
        match rule {
            _ if in_name => {
                self.issue(node, None, "propertyNames", format!("has a name that {message}"))
            }
            Rule::Required(field) => self.issue(node, Some(field), keyword, message),
            _ => self.issue(node, None, keyword, message),
        }
    }
}
