//! Sorting with little code. The standard library's sort adds 8 KB to the WebAssembly module for
//! each element type, so it is used only for `u64`.

use std::collections::BinaryHeap;

/// A heap sort, for code that does not run for every message.
pub fn sorted<T: Ord>(items: Vec<T>) -> Vec<T> {
    BinaryHeap::from(items).into_sorted_vec()
}

/// A byte of UTF-8, or a unit of UTF-16.
pub trait CodeUnit: Copy + Eq {
    const BITS: u32;

    /// A number that orders this unit. Canonical JSON sorts keys by their UTF-16 code units.
    fn rank(self) -> u64;
}

impl CodeUnit for u16 {
    const BITS: u32 = Self::BITS;

    #[inline(always)]
    fn rank(self) -> u64 {
        self.into()
    }
}

impl CodeUnit for u8 {
    const BITS: u32 = Self::BITS;

    /// In UTF-16 order, U+E000 to U+FFFF come after the characters beyond U+FFFF. So their first
    /// bytes, EE and EF, are ranked above all others.
    #[inline(always)]
    fn rank(self) -> u64 {
        u64::from(self) + if self & 0xFE == 0xEE { 0x10 } else { 0 }
    }
}

/// Appends to `order` the positions of `count` texts, sorted as canonical JSON sorts keys. The sort
/// is stable.
///
/// This is a radix sort. A few units of each text are packed into a `u64` above the text's
/// position, and those integers are sorted. Texts that tie are then sorted by their next units, so
/// no unit is read more than twice.
#[inline(always)]
pub fn order_texts<'a, T: CodeUnit + 'a>(
    order: &mut Vec<u64>,
    count: usize,
    text: impl Fn(usize) -> &'a [T],
) {
    let first = order.len();
    order.extend(0..count as u64);
    let position_bits = usize::BITS - count.leading_zeros();
    let width = ((u64::BITS - position_bits) / T::BITS) as usize;
    let position = |item: u64| item & ((1 << position_bits) - 1);
    let text = |item: u64| text(position(item) as usize);
    let (mut next, mut pending) = ((count > 1).then_some((first..order.len(), 0)), Vec::new());
    while let Some((range, alike)) = next.take().or_else(|| pending.pop()) {
        let items = &mut order[range.clone()];
        let rest = |item: u64| text(item).get(alike..).unwrap_or_default();
        let mut shared = rest(items[0]);
        for &item in &items[1..] {
            shared = &shared[..shared_length(shared, rest(item))];
        }
        let (start, mut longest) = (alike + shared.len(), 0);
        for item in items.iter_mut() {
            let (units, mut packed) = (text(*item), 0);
            longest = longest.max(units.len());
            for at in start..start + width {
                packed = packed << T::BITS | units.get(at).map_or(0, |unit| unit.rank());
            }
            *item = packed << position_bits | position(*item);
        }
        if longest <= start {
            // These texts can differ only in their number of trailing zero units, so their lengths
            // order them.
            for item in items.iter_mut() {
                *item = (text(*item).len() as u64) << position_bits | position(*item);
            }
        }
        integers(items);
        let mut from = range.start;
        for run in items.chunk_by(|a, b| a >> position_bits == b >> position_bits) {
            if run.len() > 1 && longest > start {
                pending.push((from..from + run.len(), start + width));
            }
            from += run.len();
        }
    }
    order[first..].iter_mut().for_each(|item| *item = position(*item));
}

#[inline(always)]
fn shared_length<T: CodeUnit>(one: &[T], other: &[T]) -> usize {
    let (mut length, most) = (0, one.len().min(other.len()));
    while length < most && one[length] == other[length] {
        length += 1;
    }
    length
}

#[inline(never)]
pub fn integers(items: &mut [u64]) {
    items.sort_unstable();
}

/// Returns the positions of `names`, sorted as canonical JSON sorts keys.
pub fn order_of(names: &[&str]) -> impl Iterator<Item = usize> {
    let mut order = Vec::new();
    order_bytes(&mut order, names.len(), &|position| names[position].as_bytes());
    order.into_iter().map(|position| position as usize)
}

/// [`order_texts`] for UTF-8. It takes a `dyn` closure so that all callers share one copy of the
/// code.
#[inline(never)]
pub fn order_bytes<'a>(order: &mut Vec<u64>, count: usize, text: &dyn Fn(usize) -> &'a [u8]) {
    order_texts(order, count, text);
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::{order_of, order_texts};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn texts_are_ordered_by_their_utf16_units(
            texts in prop::collection::vec("(aaaaaaaaaaaa)?[a\\x00]{0,9}[b\u{e000}😀]{0,2}", 0..300)
        ) {
            let units = Vec::from_iter(texts.iter().map(|text| Vec::from_iter(text.encode_utf16())));
            let mut expected = Vec::from_iter(&units);
            expected.sort();
            let names = Vec::from_iter(texts.iter().map(String::as_str));
            prop_assert_eq!(&Vec::from_iter(order_of(&names).map(|at| &units[at])), &expected);
            let mut order = Vec::new();
            order_texts(&mut order, units.len(), |at| &units[at]);
            prop_assert_eq!(Vec::from_iter(order.iter().map(|&at| &units[at as usize])), expected);
        }
    }
}
