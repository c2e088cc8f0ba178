//! Finding a key that stands twice in one object, in O(n log n) whatever the keys are.

use crate::tape::{Keys, Token};

/// Up to this many keys, comparing every pair is cheaper than sorting.
const PAIRWISE_LIMIT: usize = 24;

/// The token of the first key in `object` that repeats an earlier one.
pub fn first_repeat(bytes: &[u8], tokens: &[Token], object: usize) -> Option<usize> {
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
