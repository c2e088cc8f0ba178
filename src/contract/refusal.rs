//! Which check a message has failed. `report` puts it into words.

use crate::json::{FaultKind, ScanFault, Tape, scan};
use crate::schema::native::{GivenNative, NativeType};
use crate::schema::{BrokenRule, Mismatch, Violation};

/// A failed check. It refers to tokens and offsets, so it is valid only while the message is still
/// on its tape.
pub enum MessageRefusal<'a> {
    Empty,
    OversizedBody {
        bytes: u64,
    },
    Malformed(ScanFault),
    /// The version field is missing, or is no integer.
    UnreadableVersion,
    UnknownVersion,
    UnpublishableVersion,
    Violation(Mismatch<'a>),
    /// The tokens of members that a schema library's objects do not declare.
    Undeclared(Vec<usize>),
    /// If writing was abandoned, `cut` holds the token at which it stopped, and the number of bytes
    /// that were about to be written there.
    OversizedValue {
        bytes: u64,
        cut: Option<(usize, u64)>,
    },
    UnsupportedValue {
        token: usize,
        what: &'a str,
    },
    /// A plain string that consumers would take for a date or a big integer.
    AmbiguousString {
        token: usize,
        native_type: NativeType,
    },
}

impl<'a> MessageRefusal<'a> {
    /// The refusal for a value whose text ends early, because the host met something that has no
    /// JSON form. An earlier fault in the text takes precedence.
    pub fn unsupported(tape: &mut Tape, what: &'a str) -> Self {
        scan_unfinished(tape)
            .map_or_else(Self::Malformed, |token| Self::UnsupportedValue { token, what })
    }

    /// The refusal for a value whose text was abandoned as too long, with `unwritten` more bytes
    /// waiting. An earlier fault in the text takes precedence.
    pub fn too_long(tape: &mut Tape, unwritten: u64) -> Self {
        let bytes = tape.len as u64 + unwritten;
        scan_unfinished(tape).map_or_else(Self::Malformed, |token| Self::OversizedValue {
            bytes,
            cut: Some((token, unwritten)),
        })
    }

    /// If a date or a big integer violates a `type` or a `pattern` that is not its own, reports it
    /// as an unsupported value instead. The caller passed no string, so an error about a string's
    /// type or pattern would mislead.
    pub fn blame_native_values(self, given: &[GivenNative], tape: &Tape) -> Self {
        let (Self::Violation(mismatch), [_, ..]) = (&self, given) else { return self };
        let misplaced = |Violation { token, rule, .. }| {
            let native_type = GivenNative::at(given, tape.node(token).offset())?;
            let wants_another = match rule {
                BrokenRule::Pattern { source, .. } => source != native_type.pattern(),
                rule => matches!(rule, BrokenRule::Type(_)),
            };
            wants_another.then_some(Self::UnsupportedValue { token, what: native_type.name() })
        };
        mismatch.violations(tape.root()).into_iter().find_map(misplaced).unwrap_or(self)
    }

    /// Whether the whole message is on the tape as tokens.
    pub fn is_after_scan(&self) -> bool {
        !matches!(self, Self::Empty | Self::OversizedBody { .. } | Self::Malformed(_))
    }
}

/// Scans a text that ends early, and returns the token at which it ends. Returns the fault instead
/// if there is an earlier one.
fn scan_unfinished(tape: &mut Tape) -> Result<usize, ScanFault> {
    match scan(tape) {
        Ok(()) => Ok(0),
        Err(fault) if fault.kind == FaultKind::UnexpectedEnd => Ok(fault.token),
        Err(fault) => Err(fault),
    }
}
