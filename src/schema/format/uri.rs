//! URIs (RFC 3986), and IRIs (RFC 3987), which may also hold most characters outside ASCII.

use super::{AsciiSet, HEX_DIGITS, host};

const SCHEME: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"+-.");
const HOST: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"-._~!$&'()*+,;=");
const USER: AsciiSet = HOST.with(b":");
/// Without a scheme, a colon in the first segment would read as the end of one.
const FIRST_SEGMENT: AsciiSet = HOST.with(b"@");
const PATH: AsciiSet = HOST.with(b":@/");
const QUERY: AsciiSet = PATH.with(b"?");

pub fn is_uri(text: &str) -> bool {
    UriParser { text, is_iri: false }.is_valid(true)
}

pub fn is_uri_reference(text: &str) -> bool {
    UriParser { text, is_iri: false }.is_valid(false)
}

pub fn is_iri(text: &str) -> bool {
    UriParser { text, is_iri: true }.is_valid(true)
}

pub fn is_iri_reference(text: &str) -> bool {
    UriParser { text, is_iri: true }.is_valid(false)
}

pub fn starts_with_percent_escape(bytes: &[u8]) -> bool {
    matches!(bytes, [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit())
}

/// Each parsing method takes the offset at which a part of the URI starts, and returns the offset
/// at which it ends.
#[derive(Clone, Copy)]
struct UriParser<'a> {
    text: &'a str,
    is_iri: bool,
}

impl UriParser<'_> {
    fn is_valid(self, needs_scheme: bool) -> bool {
        let bytes = self.text.as_bytes();
        let colon = SCHEME.skip(bytes, 0);
        let has_scheme = self.has(b':', colon) && bytes[0].is_ascii_alphabetic();
        let mut at = if has_scheme { colon + 1 } else { 0 };
        if needs_scheme && !has_scheme {
            return false;
        }
        if bytes[at..].starts_with(b"//") {
            let Some(end) = self.authority(at + 2) else { return false };
            at = end;
        } else if !has_scheme && self.has(b':', self.part(&FIRST_SEGMENT, 0, is_ucschar)) {
            return false;
        }
        at = self.part(&PATH, at, is_ucschar);
        if self.has(b'?', at) {
            at = self.part(&QUERY, at, |character| is_ucschar(character) || is_iprivate(character));
        }
        if self.has(b'#', at) {
            at = self.part(&QUERY, at + 1, is_ucschar);
        }
        at == bytes.len()
    }

    fn authority(self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let ends_at = |at: usize| matches!(bytes.get(at), None | Some(b'/' | b'?' | b'#'));
        let mut at = self.part(&HOST, start, is_ucschar);
        if ends_at(at) {
            return Some(at);
        }
        let user_end = self.part(&USER, at, is_ucschar);
        at = if self.has(b'@', user_end) { user_end + 1 } else { start };
        at = if self.has(b'[', at) {
            self.ip_literal(at)?
        } else {
            self.part(&HOST, at, is_ucschar)
        };
        if self.has(b':', at) {
            at = AsciiSet::DIGITS.skip(bytes, at + 1);
        }
        ends_at(at).then_some(at)
    }

    fn ip_literal(self, bracket: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let end = Some(USER.skip(bytes, bracket + 1)).filter(|&end| self.has(b']', end))?;
        let address = &self.text[bracket + 1..end];
        let is_valid = match address.strip_prefix(['v', 'V']) {
            Some(future) => {
                let (version, rest) = future.split_at(HEX_DIGITS.skip(future.as_bytes(), 0));
                !version.is_empty() && matches!(rest.as_bytes(), [b'.', _, ..])
            }
            None => host::is_ipv6(address),
        };
        is_valid.then_some(end + 1)
    }

    #[inline]
    fn part(self, allowed: &AsciiSet, mut at: usize, allowed_in_iri: fn(char) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        loop {
            at = allowed.skip(bytes, at);
            if starts_with_percent_escape(&bytes[at..]) {
                at += 3;
            } else if self.is_iri
                && let Some(character) = self.text[at..].chars().next()
                && allowed_in_iri(character)
            {
                at += character.len_utf8();
            } else {
                return at;
            }
        }
    }

    fn has(self, byte: u8, at: usize) -> bool {
        self.text.as_bytes().get(at) == Some(&byte)
    }
}

/// RFC 3987's `ucschar`.
fn is_ucschar(character: char) -> bool {
    match u32::from(character) {
        0xA0..=0xD7FF | 0xF900..=0xFDCF | 0xFDF0..=0xFFEF => true,
        astral @ (0x1_0000..=0xD_FFFF | 0xE_1000..=0xE_FFFF) => astral & 0xFFFF <= 0xFFFD,
        _ => false,
    }
}

/// RFC 3987's `iprivate`.
fn is_iprivate(character: char) -> bool {
    matches!(u32::from(character), 0xE000..=0xF8FF | 0xF_0000..=0xF_FFFD | 0x10_0000..=0x10_FFFD)
}
