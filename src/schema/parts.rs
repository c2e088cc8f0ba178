//! The internals of a compiled schema that the compatibility prover reads. Only the `compat`
//! feature builds this module.

use std::hash::{Hash, Hasher};

pub use super::content::ContentRule;
use super::evaluate::SchemaRun;
pub use super::format::StringFormat;
pub use super::multiple::Divisor;
pub use super::program::*;
use super::{CompiledSchema, Evaluator};
use crate::json::TapeNode;
pub use crate::pattern::reader::{PatternReader, ReaderState, distinct_characters};
pub use crate::pattern::{MatchBudget, Pattern, PatternCache};

impl CompiledSchema {
    /// The subschemas, and the position of the root.
    pub fn program(&self) -> (&[Subschema], Id) {
        (&self.program, self.root)
    }

    /// Returns two flags: whether the schema limits some string's length in characters, and whether
    /// it limits some string's length in UTF-16 units.
    pub fn length_units(&self) -> [bool; 2] {
        let strings = self.program.iter().filter_map(|schema| schema.string.as_ref());
        let limits = strings.filter(|it| it.characters.min > 1 || it.characters.max < u64::MAX);
        [false, true].map(|utf16| limits.clone().any(|rules| rules.counts_utf16 == utf16))
    }
}

impl Evaluator<'_> {
    /// Returns how many steps it takes to check a message.
    pub fn cost(self, message: TapeNode) -> u64 {
        let mut run = SchemaRun::new(self, message);
        let budget = run.steps_left();
        run.accepts(self.schema.root, message);
        budget - run.steps_left()
    }
}

/// Implements `Eq` and `Hash` for a rule, by comparing the result of `identity`.
macro_rules! identified_by {
    ($rule:ty, $identity:expr) => {
        impl PartialEq for $rule {
            fn eq(&self, other: &Self) -> bool {
                $identity(self) == $identity(other)
            }
        }

        impl Eq for $rule {}

        impl Hash for $rule {
            fn hash<H: Hasher>(&self, state: &mut H) {
                $identity(self).hash(state);
            }
        }
    };
}

fn source(regex: &Regex) -> &str {
    &regex.source
}

identified_by!(Regex, source);
identified_by!(StringFormat, StringFormat::identity);
identified_by!(ContentRule, ContentRule::identity);
