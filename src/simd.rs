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

    /// Quotes, backslashes and control characters: what cannot stand bare in a JSON string.
    #[inline]
    pub fn special(chunk: &Chunk) -> u16 {
        let bytes = load(chunk);
        let marks =
            v128_or(u8x16_eq(bytes, u8x16_splat(b'"')), u8x16_eq(bytes, u8x16_splat(b'\\')));
        u8x16_bitmask(v128_or(marks, u8x16_lt(bytes, u8x16_splat(b' '))))
    }

    #[inline]
    pub fn non_ascii(chunk: &Chunk) -> u16 {
        u8x16_bitmask(load(chunk))
    }

    #[inline]
    pub fn equal_to(chunk: &Chunk, byte: u8) -> u16 {
        u8x16_bitmask(u8x16_eq(load(chunk), u8x16_splat(byte)))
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

    pub fn non_ascii(chunk: &Chunk) -> u16 {
        mask(chunk, |byte| !byte.is_ascii())
    }

    pub fn equal_to(chunk: &Chunk, wanted: u8) -> u16 {
        mask(chunk, |byte| byte == wanted)
    }

    pub fn widen(chunk: &Chunk) -> [u16; CHUNK] {
        chunk.map(u16::from)
    }
}
