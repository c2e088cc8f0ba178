//! Between UTF-8 and JavaScript's UTF-16. V8 copies UTF-16 into and out of a string many times
//! faster than it converts UTF-8.
//!
//! Both ways work out a result for every lane of a vector, and then pack the lanes that count by a
//! table. Text that mixes scripts would otherwise mispredict a branch at every word.

use std::arch::wasm32::*;
use std::mem::transmute;

use super::output::Output;
use super::simd::{self, CHUNK, Chunk};
use super::tape::{Tape, chunk_at};

/// The non-ASCII and escaped strings of a message, one after another.
#[derive(Default)]
pub struct Utf16Text {
    /// As long as the room in it.
    pub units: Vec<u16>,
    pub len: usize,
}

impl Tape {
    #[inline(always)]
    pub(crate) fn has_non_ascii_values(&self) -> bool {
        !self.non_ascii_values.is_empty()
    }
}

impl Utf16Text {
    /// Converts the tape's strings, and makes their tokens point here. The tape is then of use
    /// only to JavaScript.
    #[inline(never)]
    pub fn take_from(&mut self, tape: &mut Tape) {
        self.len = 0;
        for &index in &tape.non_ascii_values {
            let token = &mut tape.tokens[index as usize];
            let [start, len] = token.data.map(|half| half as usize);
            if self.units.len() < self.len + len + CHUNK {
                self.units.resize(self.len + len + CHUNK, 0);
            }
            let units = from_utf8(&tape.bytes[start..], len, &mut self.units[self.len..]);
            token.data = [self.len as u32, units as u32];
            self.len += units;
        }
    }
}

/// For each set of eight 16-bit lanes, the bytes that move them to the front.
static PACK_UNITS: [Chunk; 256] = {
    let mut table = [[0; CHUNK]; 256];
    let mut lanes = 0;
    while lanes < 256 {
        let (mut from, mut to) = (0, 0);
        while from < CHUNK {
            table[lanes][to] = from as u8;
            to += lanes >> (from / 2) & 1;
            from += 1;
        }
        lanes += 1;
    }
    table
};

/// Converts the first `len` bytes of `padded`, which are valid UTF-8. Returns the units written.
#[inline(always)]
fn from_utf8(padded: &[u8], len: usize, out: &mut [u16]) -> usize {
    let (mut read, mut written) = (0, 0);
    while read < len {
        let chunk = chunk_at(padded, read);
        let bytes = simd::load(chunk);
        let lead = u16x8_extend_low_u8x16(bytes);
        let payload = |shifted| u16x8_extend_low_u8x16(v128_and(shifted, u8x16_splat(0x3F)));
        let second = payload(
            i8x16_shuffle::<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0>(bytes, bytes),
        );
        let third = payload(i8x16_shuffle::<2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1>(
            bytes, bytes,
        ));
        let of_two = v128_or(u16x8_shl(lead, 6), second);
        let of_three = v128_or(u16x8_shl(of_two, 6), third);
        let above = |limit| i16x8_gt(lead, i16x8_splat(limit));
        let units = v128_bitselect(v128_and(of_two, u16x8_splat(0x7FF)), lead, above(0x7F));
        let units = v128_bitselect(of_three, units, above(0xDF));

        let leads = u32::from(i8x16_bitmask(i8x16_gt(bytes, i8x16_splat(0xBF_u8 as i8))));
        let of_four = u32::from(i16x8_bitmask(above(0xEF)));
        let mut pack = |lanes: u32| {
            let packed = u8x16_swizzle(units, simd::load(&PACK_UNITS[lanes as usize & 0xFF]));
            // SAFETY: both are 16 bytes of plain integers.
            let packed: [u16; 8] = unsafe { transmute(packed) };
            out[written..written + 8].copy_from_slice(&packed);
            written += (lanes & 0xFF).count_ones() as usize;
        };
        if of_four == 0 && read + 8 <= len {
            pack(leads);
            read += 8;
            continue;
        }
        let before = (of_four.trailing_zeros() as usize).min(len - read).min(8);
        pack(leads & ((1 << before) - 1));
        read += before;
        if read < len {
            let code = chunk[before..before + 4]
                .iter()
                .fold(0, |code, &byte| code << 6 | u32::from(byte & 0x3F));
            let offset = (code & 0x1F_FFFF) - 0x1_0000;
            out[written] = 0xD800 | (offset >> 10) as u16;
            out[written + 1] = 0xDC00 | (offset & 0x3FF) as u16;
            (read, written) = (read + 4, written + 2);
        }
    }
    written
}

/// For four 32-bit lanes, the bytes that move their characters to the front. The index has a bit
/// for each that has a second byte, and above those a bit for each that has a third.
static PACK_BYTES: [Chunk; 256] = {
    let mut table = [[0; CHUNK]; 256];
    let mut lengths = 0;
    while lengths < 256 {
        let (mut from, mut to) = (0, 0);
        while from < CHUNK {
            table[lengths][to] = from as u8;
            to += match from % 4 {
                0 => 1,
                1 => lengths >> (from / 4) & 1,
                2 => lengths >> (4 + from / 4) & 1,
                _ => 0,
            };
            from += 1;
        }
        lengths += 1;
    }
    table
};

/// A byte for each unit. One beyond Latin-1 becomes 0xFF or 0, and so is no plain ASCII either.
#[inline(always)]
pub fn narrow(units: &[u16; CHUNK]) -> Chunk {
    // SAFETY: all of these are plain integers, 32 bytes before and 16 after.
    unsafe {
        let [low, high]: [v128; 2] = transmute(*units);
        transmute(u8x16_narrow_i16x8(low, high))
    }
}

/// Writes the first `len` units of `padded` as UTF-8, up to the first lone surrogate. Returns how
/// many it read, and the position after them. More than a chunk of `out` follows that.
#[inline(never)]
pub fn to_utf8(padded: &[u16], len: usize, out: &mut Output, at: usize) -> (usize, usize) {
    let room = out.room(at, 3 * len + 2 * CHUNK);
    let (mut read, mut written) = (0, 0);
    while read < len {
        let next: &[u16; CHUNK] = padded[read..read + CHUNK].try_into().expect("it is that long");
        let to: &mut [u8; 2 * CHUNK] =
            (&mut room[written..written + 2 * CHUNK]).try_into().expect("it is that long");
        // SAFETY: both are 32 bytes of plain integers.
        let [units, later]: [v128; 2] = unsafe { transmute(*next) };
        if !v128_any_true(v128_and(v128_or(units, later), u16x8_splat(0xFF80))) {
            to[..CHUNK].copy_from_slice(&narrow(next));
            let count = CHUNK.min(len - read);
            (read, written) = (read + count, written + count);
            continue;
        }
        let surrogates = u16x8_eq(v128_and(units, u16x8_splat(0xF800)), u16x8_splat(0xD800));
        let (first, first_lengths) = encode_four(u32x4_extend_low_u16x8(units));
        let (second, second_lengths) = encode_four(u32x4_extend_high_u16x8(units));
        let middle = 4 + first_lengths.count_ones() as usize;
        to[..CHUNK].copy_from_slice(&first);
        to[middle..middle + CHUNK].copy_from_slice(&second);
        if !v128_any_true(surrogates) && read + 8 <= len {
            (read, written) =
                (read + 8, written + middle + 4 + second_lengths.count_ones() as usize);
            continue;
        }
        let before = (u16x8_bitmask(surrogates).trailing_zeros() as usize).min(len - read);
        let lanes = (1_u32 << before) - 1;
        let further_bytes = (u32::from(first_lengths) & ((lanes & 15) * 0x11)).count_ones()
            + (u32::from(second_lengths) & ((lanes >> 4) * 0x11)).count_ones();
        (read, written) = (read + before, written + before + further_bytes as usize);
        let Some(Ok(pair)) = char::decode_utf16(padded[read..len].iter().copied()).next() else {
            break;
        };
        (read, written) = (read + 2, written + pair.encode_utf8(&mut room[written..]).len());
    }
    (read, at + written)
}

/// The UTF-8 of four units, and their index in [`PACK_BYTES`].
#[inline(always)]
fn encode_four(units: v128) -> (Chunk, u8) {
    let splat = u32x4_splat;
    let (low, middle) = (v128_and(units, splat(0x3F)), v128_and(units, splat(0xFC0)));
    let of_two = v128_or(v128_or(u32x4_shr(units, 6), u32x4_shl(low, 8)), splat(0x80C0));
    let of_three = v128_or(
        v128_or(u32x4_shr(units, 12), u32x4_shl(middle, 2)),
        v128_or(u32x4_shl(low, 16), splat(0x80_80E0)),
    );
    let (has_two, has_three) = (i32x4_gt(units, splat(0x7F)), i32x4_gt(units, splat(0x7FF)));
    let bytes = v128_bitselect(of_three, v128_bitselect(of_two, units, has_two), has_three);
    let lengths = i32x4_bitmask(has_two) | i32x4_bitmask(has_three) << 4;
    let packed = u8x16_swizzle(bytes, simd::load(&PACK_BYTES[usize::from(lengths)]));
    // SAFETY: both are 16 bytes of plain integers.
    (unsafe { transmute::<v128, Chunk>(packed) }, lengths)
}
