//! Objects. Their keys are first compared with those of the last object that began the same way.

use super::{FaultKind, Flaw, Scanner, duplicates};
use crate::key::{Key, fingerprint};
use crate::shape;
use crate::tape::{Keys, Kind, Token, chunk_at};

impl Scanner<'_> {
    pub(super) fn object(&mut self, brace: usize, depth: usize) -> Option<usize> {
        let index = self.open(Kind::Object, brace);
        let (first, mut at) = self.next_byte(brace + 1);
        if first == b'}' {
            return Some(at + 1);
        }
        let [a, b, c, d, ..] = *chunk_at(self.bytes, at);
        let guess = *self.sightings.guess([a, b, c, d], depth);
        let shape = &self.shapes[usize::from(guess)].keys;
        // What is left of the guess. A wrong key empties it.
        let mut expected = shape.as_slice();
        let (mut count, mut as_expected) = (0, 0);
        let outcome = loop {
            let after = match (self.next_byte(at), expected) {
                ((b'"', quote), [key, rest @ ..]) if key.stands_at(self.bytes, quote + 1) => {
                    (expected, as_expected) = (rest, as_expected + 1);
                    self.expected_key(quote, key)
                }
                ((_, start), _) => {
                    expected = &[];
                    match self.other_key(start) {
                        Ok(after) => after,
                        Err(flaw) => break self.fail(flaw, index),
                    }
                }
            };
            count += 1;
            let after = match self.next_byte(after) {
                (b':', colon) => self.value(colon + 1, depth),
                (_, other) => self.fail_value((FaultKind::ExpectedColon, other)),
            };
            let Some(after) = after else { break None };
            match self.next_byte(after) {
                (b',', comma) => at = comma + 1,
                (b'}', close) => break Some(close + 1),
                (_, other) => break self.fail((FaultKind::ExpectedComma, other), index),
            }
        };
        self.close(index, count);
        if as_expected == count && count as usize == shape.len() {
            self.tokens[index].tag = guess;
        } else {
            // Also after a fault: every key read so far stands before it, and the earliest wins.
            *self.sightings.guess([a, b, c, d], depth) = self.identify(index)?;
        }
        outcome
    }

    #[inline(always)]
    fn expected_key(&mut self, quote: usize, key: &Key) -> usize {
        let (start, len) = (quote + 1, key.name().len());
        let token = Token::new(key.kind, quote, [start, len]);
        self.tokens.push(Token { tag: key.fingerprint, ..token });
        start + len + 1
    }

    #[inline(never)]
    fn other_key(&mut self, start: usize) -> Result<usize, Flaw> {
        if self.bytes[start] != b'"' {
            return Err((FaultKind::ExpectedKey, start));
        }
        let after = self.string(start)?;
        let key = self.tokens.last_mut().expect("the key has just been pushed");
        key.tag = fingerprint(key.string(self.bytes));
        Ok(after)
    }

    /// Returns the slot of the object's shape, which may be 0, or None if it has a key twice.
    #[inline(never)]
    fn identify(&mut self, object: usize) -> Option<u16> {
        let keys = Keys::of(self.tokens, object);
        if let Some(slot) = shape::find(self.shapes, self.bytes, keys.clone()) {
            self.tokens[object].tag = slot;
            return Some(slot);
        }
        if let Some(key) = duplicates::first_repeat(self.bytes, self.tokens, object) {
            self.fail((FaultKind::DuplicateKey, self.tokens[key].offset as usize), key + 1)?;
        } else if self.fault.is_none() {
            self.sightings.count(self.bytes, keys);
        }
        Some(0)
    }
}
