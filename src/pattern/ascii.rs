//! A set of ASCII characters, laid out so that SIMD tests sixteen bytes against it at once.

/// A 128-bit bitmap. A byte's low four bits select the entry, and its high four bits select the bit
/// in that entry.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AsciiSet([u8; 16]);

impl AsciiSet {
    pub const EMPTY: Self = Self([0; 16]);
    pub const DIGITS: Self = Self::EMPTY.with_range(b'0', b'9');
    pub const ALPHANUMERIC: Self = Self::DIGITS.with_range(b'A', b'Z').with_range(b'a', b'z');

    pub const fn with_range(mut self, mut first: u8, last: u8) -> Self {
        while first <= last {
            self.0[(first & 15) as usize] |= 1 << (first >> 4);
            first += 1;
        }
        self
    }

    pub const fn with(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self = self.with_range(*byte, *byte);
            bytes = rest;
        }
        self
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        u32::from(self.0[usize::from(byte & 15)]) >> (byte >> 4) & 1 != 0
    }

    /// Returns the offset of the first byte from `at` on that is not in the set, or the length if
    /// there is none.
    #[inline]
    pub fn skip(&self, bytes: &[u8], mut at: usize) -> usize {
        let Some(last) = bytes.last_chunk() else {
            return at + bytes[at..].iter().take_while(|&&byte| self.contains(byte)).count();
        };
        while let Some(block) = bytes[at..].first_chunk() {
            match self.outsiders(block) {
                0 => at += 16,
                outsiders => return at + outsiders.trailing_zeros() as usize,
            }
        }
        // The last block overlaps bytes that have been checked already, so their bits are shifted
        // out.
        let outsiders = (self.outsiders(last) | 1 << 16) >> (16 - (bytes.len() - at));
        at + outsiders.trailing_zeros() as usize
    }

    /// Returns a mask with a bit set for each byte that is not in the set.
    #[cfg(target_feature = "simd128")]
    #[inline]
    pub fn outsiders(&self, block: &[u8; 16]) -> u32 {
        use std::arch::wasm32::*;
        // SAFETY: both arrays are sixteen bytes long, and `v128_load` needs no alignment.
        let [set, block] =
            [&self.0, block].map(|bytes| unsafe { v128_load(bytes.as_ptr().cast()) });
        let bits = u8x16(1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0);
        let entries = u8x16_swizzle(set, v128_and(block, u8x16_splat(15)));
        let members = v128_and(entries, u8x16_swizzle(bits, u8x16_shr(block, 4)));
        u8x16_bitmask(u8x16_eq(members, u8x16_splat(0))).into()
    }

    #[cfg(not(target_feature = "simd128"))]
    pub fn outsiders(&self, block: &[u8; 16]) -> u32 {
        block.iter().rev().fold(0, |bits, &byte| bits << 1 | u32::from(!self.contains(byte)))
    }
}
