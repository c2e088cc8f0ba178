//! Compiles JSON Schema to a program, and runs it on a tape.
//!
//! At definition, `resolver` finds what references name, `compile` reads the keywords into a
//! `program`, and `link` works out its short ways. For each message, `evaluate` gives the verdict,
//! and after a refusal `explain` lists the violations. A [`Schema`] never changes: what it learns
//! from messages goes into a [`Cache`].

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
pub mod native;
mod near_miss;
#[cfg(feature = "compat")]
pub mod parts;
mod program;
mod refs;
mod resolver;
mod targets;

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::Value;

use crate::json::{Key, Kind, Node};
use crate::pattern;
pub use draft::Draft;
use evaluate::{GaveUp, Run};
pub use evaluate::{Mark, Marks};
pub use explain::{Counted, Rule, Violation};
#[cfg(feature = "compat")]
pub use keywords::UNDECLARED;
pub use keywords::{entries, items};
pub use lint::Lint;
use native::Given;
pub use program::{Bound, Findings, NATIVE_VALUES, STRIPPED_MEMBERS, UNDECLARED_MEMBERS};
use program::{Id, Plan, Subschema};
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
    /// How many slots a cache needs, for plans and for automata.
    objects: usize,
    regexes: usize,
    /// What is looked for in every message, and what only once an undeclared member has been met.
    findings: [Findings; 2],
    /// The top-level field that is never undeclared.
    version_field: Option<Key>,
}

/// What one schema has learned from the messages so far. It changes no verdict.
pub struct Cache {
    plans: Box<[RefCell<Vec<Plan>>]>,
    automata: Box<[pattern::Cache]>,
}

/// A schema with a cache that was made for it.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub schema: &'a Schema,
    pub cache: &'a Cache,
}

/// A message that a schema has not accepted.
#[derive(Clone, Copy)]
pub struct Mismatch<'a> {
    evaluator: Evaluator<'a>,
    gave_up: Option<GaveUp>,
    steps_left: u64,
}

/// An error is about the user's schema and not about a message, so it may quote it.
pub fn compile(source: &Value, refs: &Refs, formats: Formats) -> Result<Schema, String> {
    compile::compile(source, refs, formats)
}

impl Schema {
    pub fn with_version_field(self, name: Option<&str>) -> Self {
        Self { version_field: name.map(Key::new), ..self }
    }

    /// All that some message may hold.
    pub fn findings(&self) -> Findings {
        self.findings[1]
    }
}

impl Cache {
    pub fn new(schema: &Schema) -> Self {
        Self {
            plans: (0..schema.objects).map(|_| RefCell::default()).collect(),
            automata: (0..schema.regexes).map(|_| pattern::Cache::default()).collect(),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// If the message is accepted, returns what [`Self::mark`] may find in it.
    #[inline(always)]
    pub fn check(self, message: Node) -> Result<Findings, Mismatch<'a>> {
        let mut run = Run::new(self, message);
        match (run.accepts(self.schema.root, message), run.gave_up) {
            (true, None) => Ok(self.schema.findings[usize::from(run.met_undeclared)]),
            _ => Err(self.mismatch(&run)),
        }
    }

    /// Adds the `wanted` findings of an accepted message to `marks`. `version` is its version field.
    #[inline(never)]
    pub fn mark(
        self,
        message: Node,
        wanted: Findings,
        version: Option<Node>,
        marks: &mut Marks,
    ) -> Result<(), Mismatch<'a>> {
        let mut run = Run::new(self, message);
        marks.find(&mut run, self.schema.root, message, wanted, version);
        run.gave_up.map_or(Ok(()), |_| Err(self.mismatch(&run)))
    }

    /// Whether the message also passes if only the `given` strings count as dates or big integers.
    #[cold]
    pub fn accepts_as_given(self, message: Node, given: &'a [Given]) -> bool {
        let mut run = Run::new(self, message);
        run.given = Some(given);
        run.accepts(self.schema.root, message)
    }

    #[inline(always)]
    fn mismatch(self, run: &Run) -> Mismatch<'a> {
        Mismatch { evaluator: self, gave_up: run.gave_up, steps_left: run.steps_left() }
    }
}

impl<'a> Mismatch<'a> {
    /// Up to `MAX_ISSUES`, all different. There may be none, if finding one would cost too much.
    pub fn violations(self, message: Node) -> Vec<Violation<'a>> {
        let Some(GaveUp { on_pattern, token }) = self.gave_up else {
            let run = Run::again(self.evaluator, message, self.steps_left);
            return explain::explain(run, self.evaluator.schema.root, message);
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
