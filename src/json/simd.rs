//! Questions about sixteen bytes at once. An answer is a mask with a bit for each byte.
//!
//! The WebAssembly build uses SIMD. Native builds, which only tests use, answer byte by byte.

pub const CHUNK: usize = 16;
pub type Chunk = [u8; CHUNK];

pub use lanes::*;

#[cfg(target_arch = "wasm32")]
mod lanes {
    use super::{CHUNK, Chunk};
    use std::arch::wasm32::*;

    #[inline]
    fn load(chunk: &Chunk) -> v128 {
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

    #[inline]
    pub fn widen(chunk: &Chunk) -> [u16; CHUNK] {
        let bytes = load(chunk);
        let halves = [u16x8_extend_low_u8x16(bytes), u16x8_extend_high_u8x16(bytes)];
        // SAFETY: both are 32 bytes of plain integers.
        unsafe { std::mem::transmute(halves) }
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod lanes {
    use super::{CHUNK, Chunk};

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

    pub fn widen(chunk: &Chunk) -> [u16; CHUNK] {
        chunk.map(u16::from)
    }
}
