//! Compiles JSON Schema to a program, and runs it on a tape.
//!
//! When a contract is defined, `resolver` finds the targets of references, `compile` turns the
//! keywords into a `program`, and `link` precomputes the program's shortcuts. For each message,
//! `evaluate` gives the verdict. After a refusal, `explain` lists the violations.
//!
//! A [`CompiledSchema`] is immutable. What is learned from messages goes into a [`SchemaCache`].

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

use crate::json::{Key, TapeNode, TokenKind};
use crate::pattern;
pub use draft::Draft;
use evaluate::{GaveUp, SchemaRun};
pub use evaluate::{Marks, ValueMark};
pub use explain::{BrokenRule, CountUnit, Violation};
#[cfg(feature = "compat")]
pub use keywords::UNDECLARED;
pub use keywords::{REPAIR, entries, items};
pub use lint::Lint;
use native::GivenNative;
use program::{Id, ShapePlan, Subschema};
pub use program::{MarkKinds, NATIVE_VALUES, NumberBound, STRIPPED_MEMBERS, UNDECLARED_MEMBERS};
pub use refs::Refs;
pub use targets::{Targets, targets};

/// The most issues that one error lists.
pub const MAX_ISSUES: usize = 20;
/// The most subschemas that one schema may have, including those in the documents that it refers
/// to.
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

pub struct CompiledSchema {
    program: Box<[Subschema]>,
    root: Id,
    /// How many slots a cache needs: `objects` for plans, and `regexes` for automata.
    objects: usize,
    regexes: usize,
    /// What to mark in an accepted message. The first entry applies if the evaluation met no
    /// undeclared member, and the second if it did.
    mark_kinds: [MarkKinds; 2],
    /// The top-level field that holds the version. It never counts as undeclared.
    version_field: Option<Key>,
}

/// What one schema has learned from the messages so far. It changes no verdict.
pub struct SchemaCache {
    plans: Box<[RefCell<Vec<ShapePlan>>]>,
    automata: Box<[pattern::PatternCache]>,
}

/// A schema with a cache that was made for it.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub schema: &'a CompiledSchema,
    pub cache: &'a SchemaCache,
}

/// The result of a failed check. It keeps what is needed to list the violations later.
#[derive(Clone, Copy)]
pub struct Mismatch<'a> {
    evaluator: Evaluator<'a>,
    gave_up: Option<GaveUp>,
    steps_left: u64,
}

/// Compiles a schema. An error is about the schema and not about a message, so its text may quote
/// the schema.
pub fn compile(source: &Value, refs: &Refs, formats: Formats) -> Result<CompiledSchema, String> {
    compile::compile(source, refs, formats)
}

impl CompiledSchema {
    pub fn with_version_field(self, name: Option<&str>) -> Self {
        Self { version_field: name.map(Key::new), ..self }
    }

    /// Every kind of mark that a message of this schema can have.
    pub fn mark_kinds(&self) -> MarkKinds {
        self.mark_kinds[1]
    }
}

impl SchemaCache {
    pub fn new(schema: &CompiledSchema) -> Self {
        Self {
            plans: (0..schema.objects).map(|_| RefCell::default()).collect(),
            automata: (0..schema.regexes).map(|_| pattern::PatternCache::default()).collect(),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// Checks a message. If it is accepted, returns the kinds of mark that [`Self::mark`] may find
    /// in it.
    #[inline(always)]
    pub fn check(self, message: TapeNode) -> Result<MarkKinds, Mismatch<'a>> {
        let mut run = SchemaRun::new(self, message);
        match (run.accepts(self.schema.root, message), run.gave_up) {
            (true, None) => Ok(self.schema.mark_kinds[usize::from(run.met_undeclared)]),
            _ => Err(self.mismatch(&run)),
        }
    }

    /// Adds an accepted message's marks of the `wanted` kinds to `marks`. `version` is the value of
    /// the message's version field.
    #[inline(never)]
    pub fn mark(
        self,
        message: TapeNode,
        wanted: MarkKinds,
        version: Option<TapeNode>,
        marks: &mut Marks,
    ) -> Result<(), Mismatch<'a>> {
        let mut run = SchemaRun::new(self, message);
        marks.find(&mut run, self.schema.root, message, wanted, version);
        run.gave_up.map_or(Ok(()), |_| Err(self.mismatch(&run)))
    }

    /// Whether the message also passes if only the `given` strings count as dates or big integers.
    #[cold]
    pub fn accepts_as_given(self, message: TapeNode, given: &'a [GivenNative]) -> bool {
        let mut run = SchemaRun::new(self, message);
        run.given = Some(given);
        run.accepts(self.schema.root, message)
    }

    #[inline(always)]
    fn mismatch(self, run: &SchemaRun) -> Mismatch<'a> {
        Mismatch { evaluator: self, gave_up: run.gave_up, steps_left: run.steps_left() }
    }
}

impl<'a> Mismatch<'a> {
    /// Lists up to `MAX_ISSUES` distinct violations. The list is empty if the budget runs out
    /// before one is found.
    pub fn violations(self, message: TapeNode) -> Vec<Violation<'a>> {
        let Some(GaveUp { on_pattern, token }) = self.gave_up else {
            let run = SchemaRun::for_explanation(self.evaluator, message, self.steps_left);
            return explain::explain(run, self.evaluator.schema.root, message);
        };
        let rule = if on_pattern { BrokenRule::MatchBudget } else { BrokenRule::StepBudget };
        let (tape, place) = (message.tape, message.tape.node(token));
        let in_name = (0..token)
            .map(|earlier| tape.node(earlier))
            .filter(|holder| holder.kind() == TokenKind::Object && holder.contains(place))
            .any(|object| object.members().any(|(key, _)| key.index() == token));
        vec![Violation { token: token + usize::from(in_name), rule, in_name }]
    }
}
