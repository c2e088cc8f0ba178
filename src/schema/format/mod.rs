//! The values of `format` that are checked, in every draft. Each check takes time in proportion to
//! the text.

mod email;
mod host;
mod idna;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod time;
mod uri;
mod uri_template;

use super::draft::Draft;
use crate::pattern::{self, AsciiSet};

#[derive(Clone, Copy)]
pub struct StringFormat(&'static FormatSpec);

struct FormatSpec {
    name: &'static str,
    since: Draft,
    accepts: fn(&str) -> bool,
    steps_per_byte: usize,
}

const fn format(name: &'static str, accepts: fn(&str) -> bool) -> FormatSpec {
    FormatSpec { name, since: Draft::Draft4, accepts, steps_per_byte: 1 }
}

impl FormatSpec {
    /// For a format that an earlier draft defines in another way.
    const fn since(self, since: Draft) -> Self {
        Self { since, ..self }
    }

    /// For a check that some texts make slower than a plain scan.
    const fn slow(self, steps_per_byte: usize) -> Self {
        Self { steps_per_byte, ..self }
    }
}

/// Where two entries share a name, the one for the newer draft must come first.
static FORMATS: [FormatSpec; 18] = [
    format("date", time::is_date),
    format("date-time", time::is_date_time),
    format("duration", time::is_duration),
    format("email", email::is_email).slow(10),
    format("hostname", host::is_hostname).slow(16).since(Draft::Draft7),
    format("hostname", host::is_rfc_1034_hostname),
    format("ipv4", host::is_ipv4).slow(2),
    format("ipv6", host::is_ipv6).slow(4),
    format("iri", uri::is_iri).slow(3),
    format("iri-reference", uri::is_iri_reference).slow(3),
    format("json-pointer", is_json_pointer).slow(3),
    format("regex", pattern::is_well_formed).slow(24),
    format("relative-json-pointer", is_relative_json_pointer).slow(3),
    format("time", time::is_time),
    format("uri", uri::is_uri).slow(2),
    format("uri-reference", uri::is_uri_reference).slow(2),
    format("uri-template", uri_template::is_uri_template).slow(4),
    format("uuid", is_uuid),
];

impl StringFormat {
    pub fn named(name: &str, draft: Draft) -> Option<Self> {
        FORMATS.iter().find(|format| format.name == name && format.since <= draft).map(Self)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|format| format.name)
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    #[cfg(feature = "compat")]
    pub fn identity(&self) -> (&'static str, Draft) {
        (self.0.name, self.0.since)
    }

    /// Estimates the worst-case cost of `accepts`, in the steps of a message's budget.
    #[inline]
    pub fn steps(self, text: &str) -> usize {
        self.0.steps_per_byte * text.len()
    }

    #[inline]
    pub fn accepts(self, text: &str) -> bool {
        (self.0.accepts)(text)
    }
}

const HEX_DIGITS: AsciiSet = AsciiSet::DIGITS.with(b"abcdefABCDEF");

fn is_uuid(text: &str) -> bool {
    const HYPHENS: [usize; 4] = [8, 13, 18, 23];
    let Ok(bytes) = <&[u8; 36]>::try_from(text.as_bytes()) else { return false };
    let not_hex = |at: usize| {
        bytes[at..].first_chunk().map_or(0, |block| u64::from(HEX_DIGITS.outsiders(block)) << at)
    };
    not_hex(0) | not_hex(16) | not_hex(20) == HYPHENS.iter().map(|at| 1 << at).sum::<u64>()
        && HYPHENS.iter().all(|&at| bytes[at] == b'-')
}

/// RFC 6901.
fn is_json_pointer(text: &str) -> bool {
    (text.is_empty() || text.starts_with('/'))
        && text.split('~').skip(1).all(|escaped| escaped.starts_with(['0', '1']))
}

fn is_relative_json_pointer(text: &str) -> bool {
    let (levels, rest) = text.split_at(AsciiSet::DIGITS.skip(text.as_bytes(), 0));
    matches!(levels.as_bytes(), [b'0'] | [b'1'..=b'9', ..])
        && (rest == "#" || is_json_pointer(rest))
}
