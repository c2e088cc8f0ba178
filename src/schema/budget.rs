//! Bounds the cost of listing a message's violations.
//!
//! The validator collects every error, each with a copy of its path and of the value, before it
//! returns the first. So we hand it a stand-in for the value, count the errors, and once there
//! are enough let every container appear to end. An error raised after that may be an artefact
//! of the missing members, and its stand-in says so.

use std::borrow::Cow;
use std::cell::Cell;

use jsonschema::ValidationError;
use jsonschema_value::LazyInstance;
use serde_json::Value;

use crate::json::{BOM, Kind, Node, Tape};

pub const MAX_ISSUES: usize = 20;

/// Room for the errors in the other branches of a wide union, which are raised but not reported.
const MAX_ERRORS: usize = 512;
/// Each error copies its path, so fewer are allowed beneath very long keys.
const MAX_PATH_BYTES: usize = 2 << 20;
/// How many times over the message may be walked after the first error.
const MAX_PASSES: usize = 8;
/// Each may have cost a pattern its whole backtracking limit.
const MAX_FAULTY_STRINGS: usize = MAX_ISSUES + 1;

const UNTRUSTED: Value = Value::Bool(false);

thread_local! {
    pub static BUDGET: Budget = Budget::default();
    /// The serial number of the newest stand-in. See [`root_or_stand_in`].
    static NEWEST: Cell<u32> = const { Cell::new(0) };
}

#[derive(Default)]
pub struct Budget {
    /// From a report's first error until its end. Never during a verdict.
    metering: Cell<bool>,
    errors_left: Cell<usize>,
    steps_left: Cell<usize>,
    strings_left: Cell<usize>,
    /// The branches of a union fail on the same strings, which count once.
    furthest_string: Cell<usize>,
}

impl Budget {
    /// Runs `collect` with a fresh budget.
    pub fn spend<T>(tape: &Tape, collect: impl FnOnce() -> T) -> T {
        let keys = tape.tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Object);
        let lengths =
            keys.flat_map(|(index, _)| tape.node(index).members()).map(|(key, _)| key.text().len());
        let longest_path = 1 + lengths.filter(|&len| len > 64).sum::<usize>();
        BUDGET.with(|budget| {
            budget.errors_left.set((MAX_PATH_BYTES / longest_path).clamp(MAX_ISSUES, MAX_ERRORS));
            budget.steps_left.set(MAX_PASSES * tape.tokens.len() + 10_000);
            budget.strings_left.set(MAX_FAULTY_STRINGS);
            budget.furthest_string.set(0);
        });
        let collected = collect();
        BUDGET.with(|budget| budget.metering.set(false));
        NEWEST.set(NEWEST.get().wrapping_add(2));
        collected
    }

    #[inline(always)]
    pub fn allows_step(&self) -> bool {
        !self.metering.get() || self.take_step()
    }

    #[cold]
    fn take_step(&self) -> bool {
        self.steps_left.set(self.steps_left.get().saturating_sub(1));
        self.has_room()
    }

    fn has_room(&self) -> bool {
        self.steps_left.get() > 0 && self.errors_left.get() > 0 && self.strings_left.get() > 0
    }

    /// What a new error holds in place of `node`'s value.
    pub fn stand_in_for<'a>(&self, node: Node<'a>) -> LazyInstance<'a> {
        let trusted = self.has_room();
        self.metering.set(true);
        self.errors_left.set(self.errors_left.get().saturating_sub(1));
        if node.as_str().is_some() && node.index() > self.furthest_string.get() {
            self.furthest_string.set(node.index());
            self.strings_left.set(self.strings_left.get().saturating_sub(1));
        }
        NEWEST.set(NEWEST.get().wrapping_add(2));
        if node.index() > 0 {
            return LazyInstance::Ready(Cow::Owned(stand_in(node.index(), trusted)));
        }
        let tag = NEWEST.get() | u32::from(trusted);
        LazyInstance::Deferred {
            bytes: node.tape.message(),
            tag,
            make: root_or_stand_in,
            cell: Default::default(),
        }
    }

    /// Whether an error was raised while the validator could still see the whole message.
    pub fn trusts(error: &ValidationError) -> bool {
        **error.instance() != UNTRUSTED
    }

    /// The token that a trusted error is about.
    pub fn token_of(error: &ValidationError) -> Option<usize> {
        error.instance().as_u64().map(|token| token as usize)
    }
}

fn stand_in(token: usize, trusted: bool) -> Value {
    if trusted { token.into() } else { UNTRUSTED }
}

/// When a pattern runs into the backtracking limit, the validator asks for the root's value, reads
/// it at once, and panics unless the string is in there. Every other reader comes later.
fn root_or_stand_in(message: &[u8], tag: u32) -> Value {
    if tag & !1 != NEWEST.get() {
        return stand_in(0, tag & 1 == 1);
    }
    serde_json::from_slice(message.strip_prefix(BOM).unwrap_or(message)).unwrap_or_default()
}
