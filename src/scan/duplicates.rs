//! Finding a key that stands twice in one object, in O(n log n) whatever the keys are.

use crate::tape::Token;

/// Up to this many keys, comparing every pair is cheaper than sorting.
const PAIRWISE_LIMIT: usize = 24;

/// A Bloom filter that clears most small objects without a second look at their keys.
#[derive(Default)]
pub struct Filter {
    seen: [u64; 2],
    repeats: u64,
}

impl Filter {
    #[inline(always)]
    pub fn add(&mut self, fingerprint: u16) {
        let bits = [fingerprint & 63, fingerprint >> 10];
        self.repeats |= (self.seen[0] >> bits[0]) & (self.seen[1] >> bits[1]);
        self.seen[0] |= 1 << bits[0];
        self.seen[1] |= 1 << bits[1];
    }

    #[inline(always)]
    pub fn may_repeat(&self) -> bool {
        self.repeats & 1 != 0
    }
}

/// The token of the first key in `object` that repeats an earlier one.
pub fn first_repeat(bytes: &[u8], tokens: &[Token], object: usize) -> Option<usize> {
    let count = tokens[object].data[0] as usize;
    let mut next = object + 1;
    let keys = (0..count).map(|_| {
        let key = next;
        next += 1 + tokens[key + 1].span();
        (tokens[key].fingerprint, key)
    });
    let text = |key: usize| tokens[key].string(bytes);
    let same = |a: (u16, usize), b: (u16, usize)| a.0 == b.0 && text(a.1) == text(b.1);

    if count <= PAIRWISE_LIMIT {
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
