//! UTF-8 to UTF-16. V8 copies UTF-16 into a string many times faster than it decodes UTF-8.

use crate::simd::{self, CHUNK};
use crate::tape::chunk_at;

/// Appends the first `len` bytes of `padded`, which are valid UTF-8, and returns how many code
/// units they made.
#[inline(never)]
pub fn append(text: &mut Vec<u16>, padded: &[u8], len: usize) -> usize {
    let start = text.len();
    text.resize(start + len + CHUNK, 0);
    let out = &mut text[start..];
    let (mut at, mut units) = (0, 0);
    while at < len {
        let chunk = chunk_at(padded, at);
        let lead = u32::from(chunk[0]);
        let tail = |position: usize| u32::from(chunk[position] & 0x3F);
        if lead < 0x80 {
            let run = (simd::non_ascii(chunk).trailing_zeros() as usize).min(len - at);
            out[units..units + CHUNK].copy_from_slice(&simd::widen(chunk));
            (at, units) = (at + run, units + run);
        } else if lead < 0xE0 {
            out[units] = ((lead & 0x1F) << 6 | tail(1)) as u16;
            (at, units) = (at + 2, units + 1);
        } else if lead < 0xF0 {
            out[units] = (lead << 12 | tail(1) << 6 | tail(2)) as u16;
            (at, units) = (at + 3, units + 1);
        } else {
            let code = ((lead & 7) << 18 | tail(1) << 12 | tail(2) << 6 | tail(3)) - 0x1_0000;
            out[units] = 0xD800 | (code >> 10) as u16;
            out[units + 1] = 0xDC00 | (code & 0x3FF) as u16;
            (at, units) = (at + 4, units + 2);
        }
    }
    text.truncate(start + units);
    units
}
