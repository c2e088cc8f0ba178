//! Numbers: their grammar, their value, and whether every language reads the same one.

use super::{FaultKind, Flaw, Scanner};
use crate::json::tape::{Kind, Token};

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
/// From here on the canonical form has an exponent, and no longer looks like an exact integer.
const FIRST_WITH_EXPONENT: f64 = 1e21;
/// As many digits as always fit a `u64`.
const MAX_DIGITS: usize = 19;
const SHIFTS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
const POWERS_OF_TEN: [f64; MAX_DIGITS] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18,
];

impl Scanner<'_> {
    #[inline(always)]
    pub(super) fn number(&mut self, start: usize) -> Result<usize, Flaw> {
        let (kind, value, end) = read(self.bytes, start)?;
        self.tokens.push(Token::number(kind, start, value));
        Ok(end)
    }
}

#[inline(always)]
fn read(bytes: &[u8], start: usize) -> Result<(Kind, f64, usize), Flaw> {
    let negative = bytes[start] == b'-';
    let signed = |magnitude: f64| if negative { -magnitude } else { magnitude };
    let first = start + usize::from(negative);
    let (mut mantissa, point) = digits(bytes, first, 0)?;
    if bytes[first] == b'0' && point > first + 1 {
        return Err((FaultKind::InvalidNumber, first + 1));
    }
    let mut end = point;
    if bytes[point] == b'.' {
        (mantissa, end) = digits(bytes, point + 1, mantissa)?;
    }
    if matches!(bytes[end], b'e' | b'E') {
        let sign = usize::from(matches!(bytes[end + 1], b'+' | b'-'));
        let (_, end) = digits(bytes, end + 1 + sign, 0)?;
        return Ok((Kind::Decimal, read_exactly(bytes, start, end)?, end));
    }
    let exact = end - first <= MAX_DIGITS && mantissa <= MAX_SAFE_INTEGER;
    let magnitude = mantissa as i64 as f64;
    match (end == point, exact) {
        (true, true) => Ok((Kind::Integer, signed(magnitude), end)),
        (true, false) => Err((FaultKind::UnsafeInteger, start)),
        // Both operands are exact doubles, so the quotient is correctly rounded.
        (false, true) => {
            Ok((Kind::Decimal, signed(magnitude / POWERS_OF_TEN[end - point - 1]), end))
        }
        (false, false) => Ok((Kind::Decimal, read_exactly(bytes, start, end)?, end)),
    }
}

/// Appends one or more digits to `value`, which wraps if there are too many. It takes eight bytes
/// at a time, because no branch predicts how many digits a number has.
#[inline(always)]
fn digits(bytes: &[u8], start: usize, mut value: u64) -> Result<(u64, usize), Flaw> {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let mut at = start;
    loop {
        let word = u64::from_le_bytes(bytes[at..at + 8].try_into().expect("it is that long"));
        let digits = word ^ each(b'0');
        let above_nine = (digits.wrapping_add(each(0x76)) | digits) & each(0x80);
        let count = above_nine.trailing_zeros() as usize / 8;
        if count == 0 {
            return if at == start { Err((FaultKind::InvalidNumber, at)) } else { Ok((value, at)) };
        }
        // Each step joins neighbouring groups of digits.
        let ones = digits << (64 - 8 * count);
        let twos = (ones * 10 + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
        let fours = (twos * 100 + (twos >> 16)) & 0x0000_FFFF_0000_FFFF;
        let eight = (fours & 0xFFFF) * 10_000 + (fours >> 32);
        value = value.wrapping_mul(SHIFTS[count]).wrapping_add(eight);
        at += count;
        if count < 8 {
            return Ok((value, at));
        }
    }
}

/// Whether canonical JSON would spell it as an integer that a double may have rounded.
#[inline(always)]
pub fn is_unsafe_integer(value: f64) -> bool {
    value.abs() > MAX_SAFE_INTEGER as f64 && value.abs() < FIRST_WITH_EXPONENT
}

#[inline(never)]
fn read_exactly(bytes: &[u8], start: usize, end: usize) -> Result<f64, Flaw> {
    let parsed = str::from_utf8(&bytes[start..end]).ok().and_then(|text| text.parse::<f64>().ok());
    match parsed.filter(|value| value.is_finite()) {
        None => Err((FaultKind::NumberOverflow, start)),
        Some(value) if is_unsafe_integer(value) => Err((FaultKind::UnsafeInteger, start)),
        Some(value) => Ok(value),
    }
}
