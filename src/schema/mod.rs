//! Compiles JSON Schema to a program, and runs it on a tape.
//!
//! At definition, `resolver` finds what references name, `compile` reads the keywords into a
//! `program`, and `link` works out its short ways. For each message, `evaluate` gives the verdict,
//! and after a refusal `explain` lists the violations.

mod compile;
mod content;
mod draft;
mod evaluate;
mod explain;
mod format;
mod keywords;
mod link;
mod lint;
mod lookup;
mod multiple;
#[cfg(feature = "compat")]
pub mod parts;
mod program;
mod refs;
mod resolver;
mod targets;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::json::{Kind, Node};
pub use draft::Draft;
use evaluate::{GaveUp, Run};
pub use explain::{Counted, Rule, Violation};
pub use keywords::{entries, items};
pub use lint::Lint;
pub use program::Bound;
use program::{Id, Subschema};
pub use refs::Refs;
pub use targets::{Targets, targets};

pub const MAX_ISSUES: usize = 20;
/// In one schema, with all that it refers to.
const MAX_SUBSCHEMAS: usize = 250_000;
/// The longest chain of references, unions and the like that may apply to one value.
const MAX_NESTING: usize = 1_000;

/// Every key that a contract names, at any depth. Other keys are payload, and are masked in logs.
pub type DeclaredKeys = BTreeSet<String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Formats {
    Assert,
    Ignore,
}

pub struct Schema {
    program: Box<[Subschema]>,
    root: Id,
}

/// A message that a schema has not accepted.
#[derive(Clone, Copy)]
pub struct Mismatch<'a> {
    schema: &'a Schema,
    gave_up: Option<GaveUp>,
    steps_left: u64,
}

/// An error is about the user's schema and not about a message, so it may quote it.
pub fn compile(source: &Value, refs: &Refs, formats: Formats) -> Result<Schema, String> {
    let (program, root) = compile::compile(source, refs, formats)?;
    Ok(Schema { program: program.into(), root })
}

impl Schema {
    #[inline(always)]
    pub fn check(&self, message: Node) -> Result<(), Mismatch<'_>> {
        let mut run = Run::new(&self.program, message);
        match (run.accepts(self.root, message), run.gave_up) {
            (true, None) => Ok(()),
            (_, gave_up) => Err(Mismatch { schema: self, gave_up, steps_left: run.steps_left() }),
        }
    }
}

impl<'a> Mismatch<'a> {
    /// Up to `MAX_ISSUES`, all different. There may be none, if finding one would cost too much.
    pub fn violations(self, message: Node) -> Vec<Violation<'a>> {
        let Some(GaveUp { on_pattern, token }) = self.gave_up else {
            let run = Run::again(&self.schema.program, message, self.steps_left);
            return explain::explain(run, self.schema.root, message);
        };
        let rule = if on_pattern { Rule::MatchBudget } else { Rule::StepBudget };
        let (tape, place) = (message.tape, message.tape.node(token));
        let in_name = (0..token)
            .map(|earlier| tape.node(earlier))
            .filter(|holder| holder.kind() == Kind::Object && holder.contains(place))
            .any(|object| object.members().any(|(key, _)| key.index() == token));
        vec![Violation { token: token + usize::from(in_name), rule, in_name }]
    }
}
