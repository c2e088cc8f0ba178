//! Objects. Their keys are first compared with those of the last object that began the same way.

use super::{FaultKind, Flaw, Scanner};
use crate::json::key::{Key, fingerprint};
use crate::json::shape;
use crate::json::tape::{Keys, Kind, Token, chunk_at};

/// Up to this many keys, comparing every pair is cheaper than sorting.
const PAIRWISE_LIMIT: usize = 24;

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
                (_, other) => self.fail_without_colon(other, index),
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

    /// A string with no colon behind it may be a value, so the fault's path must not name it.
    #[cold]
    fn fail_without_colon(&mut self, at: usize, object: usize) -> Option<usize> {
        self.tokens.push(Token::new(Kind::Null, at, [0, 0]));
        self.fail((FaultKind::ExpectedColon, at), object)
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
        if let Some(key) = first_repeat(self.bytes, self.tokens, object) {
            self.fail((FaultKind::DuplicateKey, self.tokens[key].offset as usize), key + 1)?;
        } else if self.fault.is_none() {
            self.sightings.count(self.bytes, keys);
        }
        Some(0)
    }
}

/// The token of the first key in `object` that repeats an earlier one, in O(n log n).
fn first_repeat(bytes: &[u8], tokens: &[Token], object: usize) -> Option<usize> {
    let keys = Keys::of(tokens, object).map(|(index, key)| (key.tag, index));
    let text = |key: usize| tokens[key].string(bytes);
    let same = |a: (u16, usize), b: (u16, usize)| a.0 == b.0 && text(a.1) == text(b.1);

    if keys.len() <= PAIRWISE_LIMIT {
        let mut earlier = [(0, 0); PAIRWISE_LIMIT];
        for (position, key) in keys.enumerate() {
            if earlier[..position].iter().any(|&other| same(other, key)) {
                return Some(key.1);
            }
            earlier[position] = key;
        }
        return None;
    }
    let mut sorted: Vec<_> = keys.collect();
    sorted.sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| text(a.1).cmp(text(b.1))).then(a.1.cmp(&b.1))
    });
    sorted.windows(2).filter(|pair| same(pair[0], pair[1])).map(|pair| pair[1].1).min()
}
