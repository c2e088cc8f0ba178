//! Questions about sixteen bytes at once. An answer is a mask with a bit for each byte.
//!
//! The WebAssembly build uses SIMD. Native builds, which only tests use, answer byte by byte.

pub const CHUNK: usize = 16;
pub type Chunk = [u8; CHUNK];

pub use lanes::*;

/// As `equal`, for two chunks on each side.
#[inline(always)]
pub fn equal_pairs(pair: &[u8; 2 * CHUNK], other: &[u8; 2 * CHUNK]) -> u32 {
    let (pair, other) = (pair.as_chunks().0, other.as_chunks().0);
    u32::from(equal(&pair[0], &other[0])) | u32::from(equal(&pair[1], &other[1])) << CHUNK
}

#[cfg(target_arch = "wasm32")]
mod lanes {
    use super::Chunk;
    use std::arch::wasm32::*;

    #[inline]
    pub fn load(chunk: &Chunk) -> v128 {
        // SAFETY: a chunk is 16 readable bytes, and the load needs no alignment.
        unsafe { v128_load(chunk.as_ptr().cast()) }
    }

    #[inline]
    fn marks(bytes: v128) -> v128 {
        v128_or(u8x16_eq(bytes, u8x16_splat(b'"')), u8x16_eq(bytes, u8x16_splat(b'\\')))
    }

    /// Quotes, backslashes and control characters: what cannot stand bare in a JSON string.
    #[inline]
    pub fn special(chunk: &Chunk) -> u16 {
        let bytes = load(chunk);
        u8x16_bitmask(v128_or(marks(bytes), u8x16_lt(bytes, u8x16_splat(b' '))))
    }

    /// Those, and the bytes beyond ASCII, which are negative and so below a space.
    #[inline]
    pub fn special_or_non_ascii(chunk: &Chunk) -> u16 {
        let bytes = load(chunk);
        u8x16_bitmask(v128_or(marks(bytes), i8x16_lt(bytes, u8x16_splat(b' '))))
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
    use super::Chunk;

    fn mask(chunk: &Chunk, test: impl Fn(u8) -> bool) -> u16 {
        chunk.iter().rev().fold(0, |mask, &byte| mask << 1 | u16::from(test(byte)))
    }

    pub fn special(chunk: &Chunk) -> u16 {
        mask(chunk, |byte| matches!(byte, b'"' | b'\\' | ..b' '))
    }

    pub fn special_or_non_ascii(chunk: &Chunk) -> u16 {
        special(chunk) | non_ascii(chunk)
    }

    pub fn non_ascii(chunk: &Chunk) -> u16 {
        mask(chunk, |byte| !byte.is_ascii())
    }

    pub fn equal(chunk: &Chunk, other: &Chunk) -> u16 {
        mask(&std::array::from_fn(|at| chunk[at] ^ other[at]), |difference| difference == 0)
    }
}
