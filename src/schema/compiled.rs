//! A schema, compiled.

use std::cell::{Cell, OnceCell};

use jsonschema::Draft;
use serde_json::Value;

use super::shortcut::Shortcut;
use super::{Formats, Validator, options};
use crate::json::Node;

/// A shortcut compiles the schema's patterns again, which only a busy version earns back.
const MESSAGES_BEFORE_SHORTCUT: u32 = 100;

/// A pattern up to this long tells a reader more than the name of a format does.
const LEGIBLE_PATTERN: usize = 60;

pub struct Schema {
    pub validator: Validator,
    source: Value,
    formats: Formats,
    messages: Cell<u32>,
    shortcut: OnceCell<Option<Shortcut>>,
}

impl Schema {
    pub fn new(validator: Validator, source: &Value, formats: Formats) -> Self {
        let source = source.clone();
        Self { validator, source, formats, messages: Cell::new(0), shortcut: OnceCell::new() }
    }

    #[inline(always)]
    pub fn accepts(&self, message: Node) -> bool {
        matches!(self.shortcut.get(), Some(Some(shortcut)) if shortcut.accepts(message))
            || self.validate(message)
    }

    /// zod exports `z.email()` as a long pattern, and beside it the format that it stands for.
    pub fn format_beside(&self, pattern_path: &str, pattern: &str) -> Option<&str> {
        let holder = self.source.pointer(pattern_path.strip_suffix("/pattern")?)?;
        holder["format"]
            .as_str()
            .filter(|_| holder["pattern"] == pattern && pattern.len() > LEGIBLE_PATTERN)
    }

    #[inline(never)]
    fn validate(&self, message: Node) -> bool {
        if self.messages.replace(self.messages.get().saturating_add(1)) == MESSAGES_BEFORE_SHORTCUT
        {
            self.shortcut.get_or_init(|| self.find_shortcut());
        }
        self.validator.is_valid(message)
    }

    fn find_shortcut(&self) -> Option<Shortcut> {
        let draft = Some(Draft::default().detect(&self.source)).filter(|&d| d != Draft::Unknown)?;
        let options = options(self.formats).with_draft(draft);
        Shortcut::new(&self.source, &|part| options.build(part).ok())
    }
}
