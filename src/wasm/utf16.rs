//! Converts between UTF-8 and JavaScript's UTF-16. V8 copies UTF-16 into and out of a string many
//! times faster than it converts UTF-8.
//!
//! Both conversions compute a result for every lane of a vector, and then use a shuffle table to
//! pack the lanes that are needed. A branching loop would mispredict at every word of a text that
//! mixes scripts.

use std::arch::wasm32::*;
use std::mem::transmute;

use crate::json::output::JsonBuffer;
use crate::json::simd::{self, CHUNK, Chunk, ChunkPair, bytes_of, units_of};
use crate::json::tape::{Tape, chunk_at};

/// The non-ASCII and escaped strings of a message, one after another.
#[derive(Default)]
pub struct Utf16Text {
    /// The vector's length is the space available. `len` says how much is used.
    pub units: Vec<u16>,
    pub len: usize,
}

impl Utf16Text {
    /// Converts the tape's strings, and makes their tokens point here. The tape is then of use
    /// only to JavaScript.
    #[inline(never)]
    pub fn take_from(&mut self, tape: &mut Tape) {
        self.len = 0;
        for &index in &tape.non_ascii_values {
            let token = &mut tape.tokens[index as usize];
            // `hand_over` has already rewritten the token of a date or a big integer that was
            // written with escapes.
            if token.tag != 0 {
                continue;
            }
            let [start, len] = token.data.map(|half| half as usize);
            if self.units.len() < self.len + len + CHUNK {
                self.units.resize(self.len + len + CHUNK, 0);
            }
            let units = from_utf8(&tape.bytes[start..], len, &mut self.units[self.len..]);
            token.data = [self.len as u32, units as u32];
            self.len += units;
        }
    }

    /// Converts the tape's whole text.
    pub fn take_message(&mut self, tape: &Tape) {
        self.units.resize(self.units.len().max(tape.len + CHUNK), 0);
        self.len = from_utf8(&tape.bytes, tape.len, &mut self.units);
    }
}

/// For each 8-bit mask of 16-bit lanes, the shuffle that moves the selected lanes to the front.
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

/// Decodes a UTF-16 unit at each of eight byte positions. A lane is meaningful only if a character
/// of up to three bytes begins there.
#[inline(always)]
fn decode_eight(bytes: &[u8]) -> v128 {
    let (payload, eleven_bits) = (units_of::<0x3F>(), units_of::<0x7FF>());
    let (last_ascii, last_of_two) = (units_of::<0x7F>(), units_of::<0xDF>());
    // SAFETY: each load reads eight of the ten bytes.
    let load = |at| unsafe { u16x8_load_extend_u8x8(bytes[..10].as_ptr().add(at)) };
    let (lead, second, third) = (load(0), load(1), load(2));
    let of_two = v128_or(u16x8_shl(lead, 6), v128_and(second, payload));
    let of_three = v128_or(u16x8_shl(of_two, 6), v128_and(third, payload));
    let units = v128_bitselect(v128_and(of_two, eleven_bits), lead, i16x8_gt(lead, last_ascii));
    v128_bitselect(of_three, units, i16x8_gt(lead, last_of_two))
}

/// Writes the units of the characters that begin at `leads`, and returns how many there are.
#[inline(always)]
fn pack_eight(bytes: &[u8], leads: u8, to: &mut [u16]) -> usize {
    let order = simd::load(&PACK_UNITS[usize::from(leads)]);
    // SAFETY: both types are 16 bytes of plain integers.
    let packed: [u16; 8] = unsafe { transmute(u8x16_swizzle(decode_eight(bytes), order)) };
    *to.first_chunk_mut().expect("there is room") = packed;
    leads.count_ones() as usize
}

#[inline(always)]
fn pack(text: &[u8; 20], leads: u16, to: &mut [u16; CHUNK]) -> usize {
    let low = pack_eight(text, leads as u8, to);
    low + pack_eight(&text[8..], (leads >> 8) as u8, &mut to[low..])
}

/// Converts the first `len` bytes of `padded`, which are valid UTF-8. Returns the units written.
#[inline(never)]
fn from_utf8(padded: &[u8], len: usize, out: &mut [u16]) -> usize {
    let (last_tail, below_four) = (bytes_of::<0xBF>(), bytes_of::<0x70>());
    let (mut read, mut written) = (0, 0);
    while read < len {
        let text: &[u8; 20] = padded[read..].first_chunk().expect("the text is padded");
        let to: &mut [u16; CHUNK] = out[written..].first_chunk_mut().expect("there is room");
        let bytes = simd::load(chunk_at(text, 0));
        let leads = i8x16_bitmask(i8x16_gt(bytes, last_tail));
        let of_four = u8x16_bitmask(u8x16_sub_sat(bytes, below_four));
        if of_four == 0 && read + CHUNK <= len {
            (read, written) = (read + CHUNK, written + pack(text, leads, to));
            continue;
        }
        let before = (of_four.trailing_zeros() as usize).min(len - read);
        (read, written) =
            (read + before, written + pack(text, leads & ((1_u32 << before) - 1) as u16, to));
        if read < len {
            let code = text[before..before + 4]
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

/// Shuffles that pack four UTF-8 characters, one in each 32-bit lane, to the front of a vector. The
/// low four bits of the index say which characters have a second byte, and the high four say which
/// have a third.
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

/// Narrows each unit to a byte. A unit beyond Latin-1 saturates to 0xFF or 0, so it cannot be
/// mistaken for plain ASCII.
#[inline(always)]
pub fn narrow(units: &[u16; 2 * CHUNK]) -> ChunkPair {
    // SAFETY: all of these are plain integers, 64 bytes before and 32 after.
    unsafe {
        let [a, b, c, d]: [v128; 4] = transmute(*units);
        transmute([u8x16_narrow_i16x8(a, b), u8x16_narrow_i16x8(c, d)])
    }
}

/// Writes the first `len` units of `padded` as UTF-8, stopping at a lone surrogate. Returns the
/// number of units read, and the position after the bytes written. `out` extends more than a chunk
/// beyond that position.
#[inline(never)]
pub fn to_utf8(padded: &[u16], len: usize, out: &mut JsonBuffer, at: usize) -> (usize, usize) {
    let room = out.room(at, 3 * len + 2 * CHUNK);
    let (mut read, mut written) = (0, 0);
    while read < len {
        let next: &[u16; CHUNK] = padded[read..read + CHUNK].try_into().expect("it is that long");
        let to: &mut [u8; 2 * CHUNK] =
            (&mut room[written..written + 2 * CHUNK]).try_into().expect("it is that long");
        // SAFETY: both types are 32 bytes of plain integers.
        let [units, later]: [v128; 2] = unsafe { transmute(*next) };
        if !v128_any_true(v128_and(v128_or(units, later), units_of::<0xFF80>())) {
            to[..CHUNK].copy_from_slice(&to_bytes(u8x16_narrow_i16x8(units, later)));
            let count = CHUNK.min(len - read);
            (read, written) = (read + count, written + count);
            continue;
        }
        let high_bits = v128_and(units, units_of::<0xF800>());
        let surrogates = u16x8_eq(high_bits, units_of::<0xD800>());
        let [(first, first_lengths), (second, second_lengths)] = encode_eight(units);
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

/// Encodes eight units as UTF-8, in two groups of four. Returns each group's bytes, and its index
/// in [`PACK_BYTES`].
#[inline(always)]
fn encode_eight(units: v128) -> [(Chunk, u8); 2] {
    let (payload, tail) = (units_of::<0x3F>(), units_of::<0x80>());
    let fits = |bits| u16x8_eq(u16x8_shr(units, bits), u16x8_splat(0));
    let (fits_one, fits_two) = (fits(7), fits(11));
    let last = v128_or(v128_and(units, payload), tail);
    let middle = v128_or(v128_and(u16x8_shr(units, 6), payload), tail);
    // The first two bytes, of a character of each length.
    let of_two = v128_or(v128_or(middle, units_of::<0xC0>()), u16x8_shl(last, 8));
    let of_three = v128_or(v128_or(u16x8_shr(units, 12), units_of::<0xE0>()), u16x8_shl(middle, 8));
    let starts = v128_bitselect(units, v128_bitselect(of_two, of_three, fits_two), fits_one);

    let order = i32x4_shuffle::<0, 2, 1, 3>;
    let masks = i8x16_narrow_i16x8(fits_one, fits_two);
    let [first, second] = (!i8x16_bitmask(order(masks, masks))).to_le_bytes();
    let pack = |bytes, lengths: u8| {
        (to_bytes(u8x16_swizzle(bytes, simd::load(&PACK_BYTES[usize::from(lengths)]))), lengths)
    };
    [
        pack(i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(starts, last), first),
        pack(i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(starts, last), second),
    ]
}

#[inline(always)]
fn to_bytes(vector: v128) -> Chunk {
    // SAFETY: both types are 16 bytes of plain integers.
    unsafe { transmute(vector) }
}
