//! What the prover reads of a compiled schema. Only its module has this.

use std::hash::{Hash, Hasher};

pub use super::content::Content;
use super::evaluate::Run;
pub use super::format::Format;
pub use super::multiple::Divisor;
pub use super::program::*;
use super::{Evaluator, Schema};
use crate::json::Node;
pub use crate::pattern::reader::{Reader, Reading, distinct_characters};
pub use crate::pattern::{Cache as PatternCache, MatchBudget, Pattern};

impl Schema {
    /// The subschemas, and the position of the root.
    pub fn program(&self) -> (&[Subschema], Id) {
        (&self.program, self.root)
    }

    /// Whether it limits a string's length in characters, and whether it does in UTF-16 units.
    pub fn length_units(&self) -> [bool; 2] {
        let strings = self.program.iter().filter_map(|schema| schema.string.as_ref());
        let limits = strings.filter(|it| it.characters.min > 1 || it.characters.max < u64::MAX);
        [false, true].map(|utf16| limits.clone().any(|rules| rules.counts_utf16 == utf16))
    }
}

impl Evaluator<'_> {
    /// How many steps its verdict on a message takes.
    pub fn cost(self, message: Node) -> u64 {
        let mut run = Run::new(self, message);
        let budget = run.steps_left();
        run.accepts(self.schema.root, message);
        budget - run.steps_left()
    }
}

/// Two of these are the same rule if `identity` gives the same for both.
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
identified_by!(Format, Format::identity);
identified_by!(Content, Content::identity);
