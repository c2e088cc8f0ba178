//! URI templates, by RFC 6570. Its erratum 6937 allows the apostrophe.

use super::AsciiSet;
use super::uri::starts_with_percent_escape;

const LITERAL: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"!#$&'()*+,-./:;=?@[]_~");
const OPERATORS: AsciiSet = AsciiSet::EMPTY.with(b"+#./;?&=,!@|");
const NAME: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"_");

pub fn is_uri_template(text: &str) -> bool {
    let (bytes, mut at) = (text.as_bytes(), 0);
    loop {
        at = LITERAL.skip(bytes, at);
        at = match bytes[at..] {
            [] => return true,
            [0x80..=0xFF, ..] => at + 1,
            [b'{', first, ..] => {
                match variables(bytes, at + 1 + usize::from(OPERATORS.contains(first))) {
                    Some(end) => end,
                    None => return false,
                }
            }
            _ if starts_with_percent_escape(&bytes[at..]) => at + 3,
            _ => return false,
        };
    }
}

/// The offset after the `}` that ends a list of variables.
fn variables(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = name(bytes, at)?;
        at = match bytes[at..] {
            [b'.', ..] => {
                at += 1;
                continue;
            }
            [b'*', ..] => at + 1,
            [b':', b'1'..=b'9', ..] => AsciiSet::DIGITS.skip(bytes, at + 1).min(at + 5),
            _ => at,
        };
        match bytes.get(at)? {
            b',' => at += 1,
            b'}' => return Some(at + 1),
            _ => return None,
        }
    }
}

/// The end of a variable's name, or of its part before a dot.
fn name(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = NAME.skip(bytes, start);
    while starts_with_percent_escape(&bytes[at..]) {
        at = NAME.skip(bytes, at + 3);
    }
    (at > start).then_some(at)
}
