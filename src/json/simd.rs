//! Questions about sixteen bytes at once. An answer is a mask with a bit for each byte.
//!
//! WebAssembly has code of its own, which works around what V8 does with constants.

pub const CHUNK: usize = 16;
pub type Chunk = [u8; CHUNK];

pub use lanes::*;

/// Two chunks, which most keys and strings fit.
pub type Pair = [u8; 2 * CHUNK];

#[inline(always)]
pub fn equal_pairs(pair: &Pair, other: &Pair) -> u32 {
    let (pair, other) = (pair.as_chunks().0, other.as_chunks().0);
    u32::from(equal(&pair[0], &other[0])) | u32::from(equal(&pair[1], &other[1])) << CHUNK
}

/// How many bytes at the start of `pair` are ASCII that stands bare in a JSON string.
#[inline(always)]
pub fn plain_prefix(pair: &Pair) -> usize {
    let [first, second] = special_or_non_ascii(pair);
    (u32::from(first) | u32::from(second) << CHUNK).trailing_zeros() as usize
}

#[cfg(target_arch = "wasm32")]
mod lanes {
    use super::{Chunk, Pair};
    use std::arch::wasm32::*;

    #[inline]
    pub fn load(chunk: &Chunk) -> v128 {
        // SAFETY: a chunk is 16 readable bytes, and the load needs no alignment.
        unsafe { v128_load(chunk.as_ptr().cast()) }
    }

    /// `LANE` in every 16 bits, read from memory. V8 builds any other constant anew at each use,
    /// in three instructions, even in a loop.
    #[inline(always)]
    pub fn units_of<const LANE: u16>() -> v128 {
        // SAFETY: it is a reference.
        unsafe {
            std::ptr::read_volatile(
                const { &u16x8(LANE, LANE, LANE, LANE, LANE, LANE, LANE, LANE) },
            )
        }
    }

    /// As [`units_of`], in every byte.
    #[inline(always)]
    pub fn bytes_of<const BYTE: u8>() -> v128 {
        // SAFETY: it is a reference, and any 16 bytes are a vector.
        unsafe {
            std::ptr::read_volatile(const { &std::mem::transmute::<Chunk, v128>([BYTE; 16]) })
        }
    }

    /// Quotes, backslashes and control characters: what cannot stand bare in a JSON string.
    #[inline]
    pub fn special(chunk: &Chunk) -> u16 {
        let bytes = load(chunk);
        let quotes = u8x16_eq(bytes, bytes_of::<b'"'>());
        let backslashes = u8x16_eq(bytes, bytes_of::<b'\\'>());
        let controls = u8x16_eq(bytes, u8x16_min(bytes, bytes_of::<0x1F>()));
        u8x16_bitmask(v128_or(v128_or(quotes, backslashes), controls))
    }

    /// Those, and the bytes beyond ASCII, which are negative and so below a space.
    #[inline(always)]
    pub(super) fn special_or_non_ascii(pair: &Pair) -> [u16; 2] {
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

    use super::{Chunk, Pair};

    #[inline]
    pub fn special(chunk: &Chunk) -> u16 {
        let bytes = u8x16::from_array(*chunk);
        let marks = bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\'));
        (marks | bytes.simd_eq(bytes.min(u8x16::splat(0x1F)))).to_bitmask() as u16
    }

    #[inline(always)]
    pub(super) fn special_or_non_ascii(pair: &Pair) -> [u16; 2] {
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
