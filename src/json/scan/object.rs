//! Objects. Their keys are first compared with those that known shapes have in the same place.

use std::num::NonZeroUsize;

use super::{After, FaultKind, Scanner};
use crate::json::key::fingerprint;
use crate::json::shape::{NO_STEP, Step};
use crate::json::tape::{Keys, Kind, Token};

/// Up to this many keys, comparing every pair is cheaper than sorting.
const PAIRWISE_LIMIT: usize = 24;

impl<'a> Scanner<'a> {
    #[inline(never)]
    pub(super) fn object(&mut self, brace: usize, depth: usize) -> After {
        let index = self.open(Kind::Object, brace);
        let (first, mut at) = self.next_byte(brace + 1);
        if first == b'}' {
            return NonZeroUsize::new(at + 1);
        }
        let tree = self.tree;
        let mut step = tree.first(*self.window(at));
        let mut count = 0;
        let (outcome, last) = loop {
            let known = tree.expected(step, self.window(at)).or_else(|| {
                at = self.next_byte(at).1;
                self.other_known_key(step, at)
            });
            let after = if let Some(known) = known {
                step = known.next;
                self.tokens.push(known.key.token_at(at));
                self.value(at + known.key.len, depth)
            } else {
                step = NO_STEP;
                let Some(after) = self.unknown_key(at, index) else { break (None, None) };
                self.colon_and_value(after.get(), depth)
            };
            count += 1;
            let Some(after) = after else { break (None, known) };
            if self.byte(after.get()) == b',' {
                at = after.get() + 1;
                continue;
            }
            match self.next_byte(after.get()) {
                (b'}', close) => break (NonZeroUsize::new(close + 1), known),
                (b',', comma) => at = comma + 1,
                (_, other) => break (self.fail((FaultKind::ExpectedComma, other), index), known),
            }
        };
        self.close(index, count);
        match last.map_or(0, |step| step.slot) {
            // Also after a fault: every key read so far stands before it, and the earliest wins.
            0 => self.check_unknown_keys(index)?,
            slot => self.tokens[index].tag = slot,
        }
        outcome
    }

    #[inline(never)]
    fn other_known_key(&self, step: u16, quote: usize) -> Option<&'a Step> {
        self.tree.find(step, &self.bytes[quote..])
    }

    #[inline(never)]
    fn unknown_key(&mut self, start: usize, object: usize) -> After {
        if self.byte(start) != b'"' {
            return self.fail((FaultKind::ExpectedKey, start), object);
        }
        let values = self.non_ascii_values.len();
        let after = self.string(start);
        self.non_ascii_values.truncate(values);
        let key = self.tokens.last_mut().expect("the key has just been pushed");
        if after.is_some() {
            key.tag = fingerprint(key.string(self.bytes));
        } else if let Some(fault) = &mut self.fault {
            // A key that cannot be read is its object's fault, and leaves no token.
            fault.token = object;
            self.tokens.pop();
        }
        after
    }

    #[inline(never)]
    fn colon_and_value(&mut self, after_key: usize, depth: usize) -> After {
        match self.next_byte(after_key) {
            (b':', colon) => self.value(colon + 1, depth),
            (_, other) => self.fail_value((FaultKind::ExpectedColon, other)),
        }
    }

    /// None if the object has a key twice.
    #[inline(never)]
    fn check_unknown_keys(&mut self, object: usize) -> Option<()> {
        if let Some(key) = first_repeat(self.bytes, &self.tokens, object) {
            self.fail((FaultKind::DuplicateKey, self.tokens[key].offset as usize), key + 1)?;
        } else if self.fault.is_none() {
            self.sightings.count(self.bytes, Keys::of(&self.tokens, object));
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
