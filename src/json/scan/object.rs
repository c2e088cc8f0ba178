//! Objects. Their keys are first compared with those that known shapes have in the same place.

use super::{FaultKind, Flaw, Scanner};
use crate::json::key::fingerprint;
use crate::json::shape::NO_STEP;
use crate::json::simd::CHUNK;
use crate::json::tape::{Keys, Kind, Token};

/// Up to this many keys, comparing every pair is cheaper than sorting.
const PAIRWISE_LIMIT: usize = 24;

impl Scanner<'_> {
    #[inline(never)]
    pub(super) fn object(&mut self, brace: usize, depth: usize) -> Option<usize> {
        let index = self.open(Kind::Object, brace);
        let (first, mut at) = self.next_byte(brace + 1);
        if first == b'}' {
            return Some(at + 1);
        }
        let mut step = self.tree.first(*self.window(at));
        // Of the shape that the keys so far make.
        let mut slot;
        let mut count = 0;
        let outcome = loop {
            let head: &[u8; 2 * CHUNK] = self.window(at);
            let after = if let Some(known) = self.tree.find(step, head, self.bytes, at) {
                (step, slot) = (known.next, known.slot);
                self.tokens.push(known.key.token_at(at));
                count += 1;
                self.value(at + known.key.len, depth)
            } else if matches!(head[0], b' ' | b'\n' | b'\r' | b'\t') {
                at = self.next_byte(at).1;
                continue;
            } else {
                (step, slot) = (NO_STEP, 0);
                match self.other_key(at) {
                    Ok(after) => {
                        count += 1;
                        self.colon_and_value(after, depth)
                    }
                    Err(flaw) => break self.fail(flaw, index),
                }
            };
            let Some(after) = after else { break None };
            match self.next_byte(after) {
                (b',', comma) => at = comma + 1,
                (b'}', close) => break Some(close + 1),
                (_, other) => break self.fail((FaultKind::ExpectedComma, other), index),
            }
        };
        self.close(index, count);
        self.tokens[index].tag = slot;
        if slot == 0 {
            // Also after a fault: every key read so far stands before it, and the earliest wins.
            self.check_unknown_keys(index)?;
        }
        outcome
    }

    #[inline(never)]
    fn other_key(&mut self, start: usize) -> Result<usize, Flaw> {
        if self.bytes[start] != b'"' {
            return Err((FaultKind::ExpectedKey, start));
        }
        let values = self.non_ascii_values.len();
        let after = self.string(start)?;
        self.non_ascii_values.truncate(values);
        let key = self.tokens.last_mut().expect("the key has just been pushed");
        key.tag = fingerprint(key.string(self.bytes));
        Ok(after)
    }

    #[inline(never)]
    fn colon_and_value(&mut self, after_key: usize, depth: usize) -> Option<usize> {
        match self.next_byte(after_key) {
            (b':', colon) => self.value(colon + 1, depth),
            (_, other) => self.fail_value((FaultKind::ExpectedColon, other)),
        }
    }

    /// None if the object has a key twice.
    #[inline(never)]
    fn check_unknown_keys(&mut self, object: usize) -> Option<()> {
        if let Some(key) = first_repeat(self.bytes, self.tokens, object) {
            self.fail((FaultKind::DuplicateKey, self.tokens[key].offset as usize), key + 1)?;
        } else if self.fault.is_none() {
            self.sightings.count(self.bytes, Keys::of(self.tokens, object));
        }
        Some(())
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
