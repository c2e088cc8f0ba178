//! Tests on sixteen bytes at once. Each test returns a mask with one bit for each byte.
//!
//! WebAssembly has a separate implementation, because V8 is slow to load vector constants.

pub const CHUNK: usize = 16;
pub type Chunk = [u8; CHUNK];

pub use lanes::*;

/// Two chunks. Most keys and strings fit in this many bytes.
pub type ChunkPair = [u8; 2 * CHUNK];

#[inline(always)]
pub fn equal_pairs(pair: &ChunkPair, other: &ChunkPair) -> u32 {
    let (pair, other) = (pair.as_chunks().0, other.as_chunks().0);
    u32::from(equal(&pair[0], &other[0])) | u32::from(equal(&pair[1], &other[1])) << CHUNK
}

/// Counts the leading bytes of `pair` that are ASCII and need no escape in a JSON string.
#[inline(always)]
pub fn plain_prefix(pair: &ChunkPair) -> usize {
    let [first, second] = special_or_non_ascii(pair);
    (u32::from(first) | u32::from(second) << CHUNK).trailing_zeros() as usize
}

#[cfg(target_arch = "wasm32")]
mod lanes {
    use super::{Chunk, ChunkPair};
    use std::arch::wasm32::*;

    #[inline]
    pub fn load(chunk: &Chunk) -> v128 {
        // SAFETY: a chunk is 16 readable bytes, and the load needs no alignment.
        unsafe { v128_load(chunk.as_ptr().cast()) }
    }

    /// Returns a vector with `LANE` in every 16-bit lane. The volatile read forces a load from
    /// memory. V8 would otherwise rebuild the constant in three instructions at each use, even in a
    /// loop.
    #[inline(always)]
    pub fn units_of<const LANE: u16>() -> v128 {
        // SAFETY: the pointer comes from a reference, so it is valid and aligned.
        unsafe {
            std::ptr::read_volatile(
                const { &u16x8(LANE, LANE, LANE, LANE, LANE, LANE, LANE, LANE) },
            )
        }
    }

    /// Like [`units_of`], with `BYTE` in every byte.
    #[inline(always)]
    pub fn bytes_of<const BYTE: u8>() -> v128 {
        // SAFETY: the pointer comes from a reference, and any 16 bytes are a valid vector.
        unsafe {
            std::ptr::read_volatile(const { &std::mem::transmute::<Chunk, v128>([BYTE; 16]) })
        }
    }

    /// Finds the bytes that need an escape in a JSON string: quotes, backslashes and control
    /// characters.
    #[inline]
    pub fn special(chunk: &Chunk) -> u16 {
        let bytes = load(chunk);
        let quotes = u8x16_eq(bytes, bytes_of::<b'"'>());
        let backslashes = u8x16_eq(bytes, bytes_of::<b'\\'>());
        let controls = u8x16_eq(bytes, u8x16_min(bytes, bytes_of::<0x1F>()));
        u8x16_bitmask(v128_or(v128_or(quotes, backslashes), controls))
    }

    /// Finds the same bytes as [`special`], and also the non-ASCII bytes. Read as signed numbers
    /// those are negative, so the comparison with a space finds them too.
    #[inline(always)]
    pub(super) fn special_or_non_ascii(pair: &ChunkPair) -> [u16; 2] {
        let quote = bytes_of::<b'"'>();
        let backslash = bytes_of::<b'\\'>();
        let space = bytes_of::<b' '>();
        let mask = |chunk| {
            let bytes = load(chunk);
            let marks = v128_or(u8x16_eq(bytes, quote), u8x16_eq(bytes, backslash));
            u8x16_bitmask(v128_or(marks, i8x16_lt(bytes, space)))
        };
        let chunks = pair.as_chunks().0;
        [mask(&chunks[0]), mask(&chunks[1])]
    }

    #[inline]
    pub fn non_ascii(chunk: &Chunk) -> u16 {
        u8x16_bitmask(load(chunk))
    }

    #[inline]
    pub fn equal(chunk: &Chunk, other: &Chunk) -> u16 {
        u8x16_bitmask(u8x16_eq(load(chunk), load(other)))
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod lanes {
    use wide::u8x16;

    use super::{Chunk, ChunkPair};

    #[inline]
    pub fn special(chunk: &Chunk) -> u16 {
        let bytes = u8x16::from_array(*chunk);
        let marks = bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\'));
        (marks | bytes.simd_eq(bytes.min(u8x16::splat(0x1F)))).to_bitmask() as u16
    }

    #[inline(always)]
    pub(super) fn special_or_non_ascii(pair: &ChunkPair) -> [u16; 2] {
        let chunks = pair.as_chunks().0;
        [0, 1].map(|half| special(&chunks[half]) | non_ascii(&chunks[half]))
    }

    #[inline]
    pub fn non_ascii(chunk: &Chunk) -> u16 {
        u8x16::from_array(*chunk).to_bitmask() as u16
    }

    #[inline]
    pub fn equal(chunk: &Chunk, other: &Chunk) -> u16 {
        u8x16::from_array(*chunk).simd_eq(u8x16::from_array(*other)).to_bitmask() as u16
    }
}
