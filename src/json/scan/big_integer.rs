//! Integers beyond 2^53, for contracts that set `bigIntegers`.
//!
//! A big integer's token holds the nearest double, like any number's token. Its tag says whether
//! the integer is below that double (1), equal to it (2) or above it (3). That is enough to compare
//! the integer exactly with a schema's numbers.

use std::cmp::Ordering;

use crate::json::tape::{TapeNode, Token, TokenKind};

/// Enough digits for any 128-bit integer. Without a limit, the sender could choose how long reading
/// takes.
const MAX_DIGITS: usize = 39;

/// Reads the unsafe number at `start`, and returns its token and its end. Returns None if it has a
/// fraction, an exponent or too many digits.
#[cold]
pub(super) fn read(bytes: &[u8], start: usize) -> Option<(Token, usize)> {
    let text = spelling(bytes, start);
    let (digits, end) = (text.trim_start_matches('-'), start + text.len());
    if digits.len() > MAX_DIGITS || matches!(bytes[end], b'.' | b'e' | b'E') {
        return None;
    }
    let nearest: f64 = text.parse().ok()?;
    // The integer and its double differ by far less than 2^127, so their lowest 128 bits show which
    // is larger.
    let append =
        |number: u128, digit: u8| number.wrapping_mul(10).wrapping_add((digit - b'0').into());
    let bits = nearest.abs().to_bits();
    let rounded = u128::from(bits & ((1 << 52) - 1) | 1 << 52) << ((bits >> 52) - 1075);
    let outward = digits.bytes().fold(0, append).wrapping_sub(rounded).cast_signed().signum();
    let side = if nearest < 0.0 { -outward } else { outward };
    Some((
        Token { tag: (side + 2) as u16, ..Token::number(TokenKind::Integer, start, nearest) },
        end,
    ))
}

fn spelling(bytes: &[u8], start: usize) -> &str {
    let digits = bytes[start + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&bytes[start..=start + digits]).expect("digits are ASCII")
}

impl<'a> TapeNode<'a> {
    /// Returns the text of a big integer, including any minus sign, or None for any other value.
    #[inline(always)]
    pub(crate) fn big_integer(self) -> Option<&'a str> {
        let is_big = self.token.tag != 0 && self.kind() == TokenKind::Integer;
        is_big.then(|| spelling(&self.tape.bytes, self.offset()))
    }

    /// How the number as it is written compares with the double that [`Self::number`] returns.
    #[inline(always)]
    pub(crate) fn rounding(self) -> Ordering {
        if self.token.tag == 0 { Ordering::Equal } else { self.token.tag.cmp(&2) }
    }
}
