//! A set of code points: what one position of a pattern accepts.

use super::AsciiSet;
use crate::json::sort;

/// One past the last code point.
pub const CODE_POINTS: u32 = 0x11_0000;

/// The first and the last code point of a range.
pub type CodePointRange = (u32, u32);

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharSet {
    ascii: AsciiSet,
    /// Sorted ranges that neither overlap nor touch.
    ranges: Vec<CodePointRange>,
}

impl CharSet {
    pub fn new(mut ranges: Vec<CodePointRange>) -> Self {
        ranges = sort::sorted(ranges);
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        let ascii = ranges.iter().take_while(|range| range.0 < 128);
        let ascii = ascii.fold(AsciiSet::EMPTY, |set, &(first, last)| {
            set.with_range(first as u8, last.min(127) as u8)
        });
        Self { ascii, ranges }
    }

    pub fn of(ranges: &[(char, char)]) -> Self {
        Self::new(ranges.iter().map(|&(first, last)| (first.into(), last.into())).collect())
    }

    pub fn everything() -> Self {
        Self::default().complement()
    }

    pub fn complement(&self) -> Self {
        let starts = [0].into_iter().chain(self.ranges.iter().map(|range| range.1 + 1));
        let ends = self.ranges.iter().map(|range| range.0).chain([CODE_POINTS]);
        let gaps = starts.zip(ends).filter(|(start, end)| start < end);
        Self::new(gaps.map(|(start, end)| (start, end - 1)).collect())
    }

    pub fn ranges(&self) -> &[CodePointRange] {
        &self.ranges
    }

    pub fn ascii(&self) -> &AsciiSet {
        &self.ascii
    }

    /// The code point, if the set has just one.
    pub fn only(&self) -> Option<u32> {
        match self.ranges[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    pub fn includes(&self, other: &Self) -> bool {
        other
            .ranges
            .iter()
            .all(|&(first, last)| self.range_with(first).is_some_and(|r| last <= r.1))
    }

    #[inline]
    fn range_with(&self, code_point: u32) -> Option<&CodePointRange> {
        let place = self.ranges.partition_point(|range| range.1 < code_point);
        self.ranges.get(place).filter(|range| range.0 <= code_point)
    }

    /// The cost in steps of `contains` for a character outside ASCII.
    pub fn search_steps(&self) -> usize {
        3 + (self.ranges.len() + 1).ilog2() as usize
    }

    #[inline]
    pub fn contains(&self, character: char) -> bool {
        if character.is_ascii() {
            return self.ascii.contains(character as u8);
        }
        self.range_with(character.into()).is_some()
    }
}
