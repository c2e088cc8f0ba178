//! Which check a message has failed. `report` puts it into words.

use crate::json::{Fault, FaultKind, Tape, scan};
use crate::schema::native::{Given, NativeType};
use crate::schema::{Mismatch, Rule, Violation};

/// It means something only for as long as the message is on its tape.
pub enum Refusal<'a> {
    Empty,
    OversizedBody {
        bytes: u64,
    },
    Malformed(Fault),
    /// The version field is missing, or is no integer.
    UnreadableVersion,
    UnknownVersion,
    UnpublishableVersion,
    Violation(Mismatch<'a>),
    /// The tokens of members that a schema library's objects do not declare.
    Undeclared(Vec<usize>),
    /// `cut` is the token at which writing was given up, and the bytes about to be written there.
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

impl<'a> Refusal<'a> {
    /// For a value whose text breaks off where its host met something without a JSON form.
    pub fn unsupported(tape: &mut Tape, what: &'a str) -> Self {
        scan_unfinished(tape)
            .map_or_else(Self::Malformed, |token| Self::UnsupportedValue { token, what })
    }

    /// For a value whose text was given up for its size, with `unwritten` bytes in hand.
    pub fn endless(tape: &mut Tape, unwritten: u64) -> Self {
        let bytes = tape.len as u64 + unwritten;
        scan_unfinished(tape).map_or_else(Self::Malformed, |token| Self::OversizedValue {
            bytes,
            cut: Some((token, unwritten)),
        })
    }

    /// The host gave no string, so a complaint about a string's type or form would mislead.
    pub fn blaming(self, given: &[Given], tape: &Tape) -> Self {
        let (Self::Violation(mismatch), [_, ..]) = (&self, given) else { return self };
        let misplaced = |Violation { token, rule, .. }| {
            let native_type = Given::at(given, tape.node(token).offset())?;
            let wants_another = match rule {
                Rule::Pattern { source, .. } => source != native_type.pattern(),
                rule => matches!(rule, Rule::Type(_)),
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

/// The token at which a text breaks off, unless something is wrong before that.
fn scan_unfinished(tape: &mut Tape) -> Result<usize, Fault> {
    match scan(tape) {
        Ok(()) => Ok(0),
        Err(fault) if fault.kind == FaultKind::UnexpectedEnd => Ok(fault.token),
        Err(fault) => Err(fault),
    }
}
