//! A lenient JSON reader that finds a value's text without applying the wire format's rules. It
//! reads envelopes, and the identity of a message that the scanner refuses. It checks only the JSON
//! grammar: keys may repeat, and neither numbers nor nesting have a limit.

use std::borrow::Cow;

use super::field::{FieldPath, array_index};
use crate::json::simd::{self, CHUNK};

/// An object's members, with any duplicates, or an array's items.
pub struct RawObject<'a> {
    is_array: bool,
    /// The JSON text of each key and of its value. An array's items have empty keys.
    members: Vec<(&'a str, &'a str)>,
}

/// An object has the member twice, and parsers disagree on which one counts.
pub struct Duplicate;

impl<'a> RawObject<'a> {
    /// Returns None if the text is not JSON. A scalar parses as a container without members.
    pub fn parse(json: &'a str) -> Option<Self> {
        let bytes = json.as_bytes();
        let mut at = after_space(bytes, 0);
        let is_array = bytes.get(at) == Some(&b'[');
        let mut members = Vec::with_capacity(16);
        // `open` is the stack of the closing brackets still expected. `member` holds the key and
        // the start offset of the current top-level member.
        let (mut open, mut member) = (Vec::new(), ("", 0));
        loop {
            let mut key = "";
            if open.last() == Some(&b'}') {
                key = &json[at..after_string(bytes, at)?];
                let colon = after_space(bytes, at + key.len());
                at = (*bytes.get(colon)? == b':').then(|| after_space(bytes, colon + 1))?;
            }
            if open.len() == 1 {
                member = (key, at);
            }
            at = match *bytes.get(at)? {
                b'"' => after_string(bytes, at)?,
                opening @ (b'{' | b'[') => {
                    let (closing, first) = (opening + 2, after_space(bytes, at + 1));
                    if *bytes.get(first)? != closing {
                        open.push(closing);
                        at = first;
                        continue;
                    }
                    first + 1
                }
                _ => after_word(bytes, at)?,
            };
            loop {
                if open.len() == 1 {
                    members.push((member.0, &json[member.1..at]));
                }
                at = after_space(bytes, at) + 1;
                match (bytes.get(at - 1), open.last()) {
                    (None, None) => return Some(Self { is_array, members }),
                    (Some(b','), Some(_)) => break at = after_space(bytes, at),
                    (found, due) if found == due => _ = open.pop(),
                    _ => return None,
                }
            }
        }
    }

    /// The JSON text at a path.
    pub fn find(&self, path: &[String]) -> Result<Option<&'a str>, Duplicate> {
        let mut has_duplicate = false;
        let found = self.find_last(path, &mut has_duplicate);
        if has_duplicate { Err(Duplicate) } else { Ok(found) }
    }

    /// Returns the JSON text of a field. If a key appears twice, the last one counts, as in
    /// `JSON.parse`.
    pub fn find_leniently(&self, field: &FieldPath) -> Option<&'a str> {
        let by_name = self.find_last(&[field.name().into()], &mut false);
        by_name.or_else(|| self.find_last(&field.path, &mut false))
    }

    fn find_last(&self, path: &[String], has_duplicate: &mut bool) -> Option<&'a str> {
        let (first, rest) = path.split_first()?;
        let mut value = None;
        if self.is_array {
            value = Some(self.members.get(array_index(first)?)?.1);
        } else {
            let initial = first.bytes().next().unwrap_or(b'"');
            for &(key, member) in &self.members {
                // An escape only makes a key longer.
                let may_match = key.len() >= first.len() + 2
                    && (key.as_bytes()[1] == b'\\' || key.as_bytes()[1] == initial);
                if may_match && text_of(key).is_some_and(|name| name == *first) {
                    *has_duplicate |= value.replace(member).is_some();
                }
            }
        }
        if rest.is_empty() { value } else { Self::parse(value?)?.find_last(rest, has_duplicate) }
    }
}

/// Unquotes and unescapes a JSON string. Returns None if it has a lone surrogate.
#[inline(always)]
pub fn text_of(quoted: &str) -> Option<Cow<'_, str>> {
    let inner = &quoted[1..quoted.len() - 1];
    if inner.bytes().any(|byte| byte == b'\\') { unescaped(inner) } else { Some(inner.into()) }
}

#[inline(never)]
fn unescaped(inner: &str) -> Option<Cow<'_, str>> {
    let (mut text, mut at) = (String::with_capacity(inner.len()), 0);
    loop {
        let stop = next_special(inner.as_bytes(), at);
        text.push_str(&inner[at..stop]);
        if stop == inner.len() {
            return Some(text.into());
        }
        let (character, after) = crate::json::scan::escape(inner.as_bytes(), stop).ok()?;
        text.push(character);
        at = after;
    }
}

#[inline(always)]
fn after_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes.get(at), Some(b' ' | b'\n' | b'\r' | b'\t')) {
        at += 1;
    }
    at
}

/// The next quote, backslash or control character, or else the end.
#[inline(always)]
fn next_special(bytes: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = bytes[at..].first_chunk::<CHUNK>() {
        match simd::special(chunk) {
            0 => at += CHUNK,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    while bytes.get(at).is_some_and(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')) {
        at += 1;
    }
    at
}

#[inline(never)]
fn after_string(bytes: &[u8], quote: usize) -> Option<usize> {
    let mut at = (*bytes.get(quote)? == b'"').then_some(quote + 1)?;
    loop {
        at = next_special(bytes, at);
        at += match bytes[at..] {
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return None,
        };
    }
}

/// Returns the offset after the number, `true`, `false` or `null` that begins at `start`.
fn after_word(bytes: &[u8], start: usize) -> Option<usize> {
    let after_digits = |from: usize| {
        let count = bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let mut at = match bytes[start..] {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => return Some(start + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => return Some(start + 5),
        [b'0', ..] => start + 1,
        [b'-', b'0', ..] => start + 2,
        _ => after_digits(start + usize::from(bytes[start] == b'-'))?,
    };
    if bytes.get(at) == Some(&b'.') {
        at = after_digits(at + 1)?;
    }
    match bytes[at..] {
        [b'e' | b'E', b'+' | b'-', ..] => after_digits(at + 2),
        [b'e' | b'E', ..] => after_digits(at + 1),
        _ => Some(at),
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::Value;
    use serde_json::value::RawValue;

    use super::{RawObject, text_of};

    const SAMPLE: &str =
        r#" {"a":[1,-0.5e+3,{},[ ],{"b":null}], "\u0062" : "x\"\n😀","c":{"d":true} ,"e":false} "#;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 20_000, ..Config::default() })]

        #[test]
        fn it_reads_what_serde_json_does(
            edits in prop::collection::vec((0..90_usize, r#"[\[\]{},:"\\0-9eEu.+ \n-]?"#), 0..3),
            length in 0..400_usize,
        ) {
            let mut pieces = Vec::from_iter(SAMPLE.chars().take(length).map(String::from));
            for (at, piece) in edits {
                pieces.get_mut(at).into_iter().for_each(|old| old.clone_from(&piece));
            }
            let text = pieces.concat();
            let parsed = RawObject::parse(&text);
            prop_assert_eq!(parsed.is_some(), serde_json::from_str::<&RawValue>(&text).is_ok());
            if let (Some(raw), Ok(Value::Object(members))) = (parsed, serde_json::from_str(&text)) {
                for (name, value) in members {
                    let Ok(found) = raw.find(&[name]) else { continue };
                    prop_assert_eq!(&serde_json::from_str::<Value>(found.unwrap()).unwrap(), &value);
                    if let Value::String(string) = value {
                        prop_assert_eq!(text_of(found.unwrap()).unwrap(), string);
                    }
                }
            }
        }
    }
}
