//! Scans numbers, and refuses those that languages would read differently.

use super::decimal::nearest;
use super::{After, FaultKind, Flaw, Scanner, big_integer};
use crate::json::tape::{Token, TokenKind};

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
/// From this value up, canonical JSON writes a number with an exponent, so it no longer looks like
/// an exact integer.
const FIRST_WITH_EXPONENT: f64 = 1e21;
/// The most digits that always fit in a `u64`.
const MAX_DIGITS: usize = 19;
const POWERS_OF_TEN: [f64; MAX_DIGITS] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18,
];

impl Scanner<'_> {
    /// Scans a number that begins with a digit. This is the fast path, for a short number without
    /// an exponent.
    #[inline(always)]
    pub(super) fn number(&mut self, start: usize) -> After {
        let (whole, count) = leading_digits(self.window(start));
        let point = start + count;
        if count == 8 || (self.byte(start) == b'0' && count > 1) {
            return self.any_number(start);
        }
        let (kind, value, end) = if self.byte(point) == b'.' {
            let (fraction, decimals) = leading_digits(self.window(point + 1));
            if !(1..8).contains(&decimals) {
                return self.any_number(start);
            }
            // Both operands are exact doubles, so the quotient is correctly rounded.
            let scale = POWERS_OF_TEN[decimals];
            let value = (f64::from(whole) * scale + f64::from(fraction)) / scale;
            (TokenKind::Decimal, value, point + 1 + decimals)
        } else {
            (TokenKind::Integer, f64::from(whole), point)
        };
        if matches!(self.byte(end), b'e' | b'E') {
            return self.any_number(start);
        }
        self.push(Token::number(kind, start, value), end)
    }

    #[inline(never)]
    pub(super) fn any_number(&mut self, start: usize) -> After {
        match read(self.bytes, start) {
            Ok((kind, value, end)) => self.push(Token::number(kind, start, value), end),
            Err(flaw @ (FaultKind::UnsafeInteger, _)) if self.takes_big_integers => {
                match big_integer::read(self.bytes, start) {
                    Some((token, end)) => self.push(token, end),
                    None => self.fail_value(flaw),
                }
            }
            Err(flaw) => self.fail_value(flaw),
        }
    }
}

/// Returns the value of the digits that `text` begins with, and how many there are. The value is
/// meaningless if the count is 0. The code has no branches, because the length of a number is
/// unpredictable.
#[inline(always)]
fn leading_digits(text: &[u8; 8]) -> (i32, usize) {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let digits = u64::from_le_bytes(*text) ^ each(b'0');
    let above_nine = (digits.wrapping_add(each(0x76)) | digits) & each(0x80);
    let count = above_nine.trailing_zeros() / 8;
    // Each step joins neighbouring groups of digits.
    let ones = digits.wrapping_shl(64 - 8 * count);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    ((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i32, count as usize)
}

#[inline(always)]
fn read(bytes: &[u8], start: usize) -> Result<(TokenKind, f64, usize), Flaw> {
    let negative = bytes[start] == b'-';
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
        return Ok((TokenKind::Decimal, read_exactly(bytes, start, end)?, end));
    }
    let decimals = (end - point).saturating_sub(1);
    // The zeros before the first other digit, as in 0.001, add nothing to the mantissa.
    let fits = end - first <= MAX_DIGITS
        || bytes[first] == b'0'
            && bytes[point + 1..end - MAX_DIGITS.min(decimals)].iter().all(|&it| it == b'0');
    let is_exact = fits && mantissa <= MAX_SAFE_INTEGER;
    let magnitude = match POWERS_OF_TEN.get(decimals) {
        _ if decimals == 0 && !is_exact => return Err((FaultKind::UnsafeInteger, start)),
        // Both operands are exact doubles, so the quotient is correctly rounded.
        Some(scale) if is_exact => Some(mantissa as i64 as f64 / scale),
        _ => nearest(mantissa, decimals).filter(|&value| fits && !is_unsafe_integer(value)),
    };
    let kind = if decimals == 0 { TokenKind::Integer } else { TokenKind::Decimal };
    match magnitude {
        // The sign is set without a branch, which would often be mispredicted.
        Some(value) => Ok((kind, f64::from_bits(value.to_bits() | u64::from(negative) << 63), end)),
        None => Ok((kind, read_exactly(bytes, start, end)?, end)),
    }
}

/// Appends one or more digits to `value`, which wraps if there are too many.
#[inline(always)]
fn digits(bytes: &[u8], start: usize, mut value: u64) -> Result<(u64, usize), Flaw> {
    const SCALES: [u32; 9] =
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let mut at = start;
    loop {
        let (next, count) = leading_digits(bytes[at..].first_chunk().expect("the text is padded"));
        let next = if count == 0 { 0 } else { next as u64 };
        value = value.wrapping_mul(SCALES[count].into()).wrapping_add(next);
        at += count;
        if count < 8 {
            return if at == start { Err((FaultKind::InvalidNumber, at)) } else { Ok((value, at)) };
        }
    }
}

/// Whether canonical JSON would write `value` as an integer beyond 2^53 - 1, which a double may
/// have rounded.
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
