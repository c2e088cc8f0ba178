//! Integers beyond 2^53, for the contracts that take them.
//!
//! The token of one holds the nearest double, as any number's does, and its tag says on which side
//! of that double the integer lies. That is enough to compare it exactly with a schema's numbers.

use std::cmp::Ordering;

use crate::json::tape::{Kind, Node, Token};

/// Enough for 128 bits. Reading a longer one would take time that its sender chooses.
const MAX_DIGITS: usize = 39;

/// The token and the end of the number at `start`, which is unsafe, if it is spelled as an integer.
#[cold]
pub(super) fn read(bytes: &[u8], start: usize) -> Option<(Token, usize)> {
    let text = spelling(bytes, start);
    let (digits, end) = (text.trim_start_matches('-'), start + text.len());
    if digits.len() > MAX_DIGITS || matches!(bytes[end], b'.' | b'e' | b'E') {
        return None;
    }
    let nearest: f64 = text.parse().ok()?;
    // The two differ by far less than 2^127, so their lowest 128 bits say which is larger.
    let append =
        |number: u128, digit: u8| number.wrapping_mul(10).wrapping_add((digit - b'0').into());
    let bits = nearest.abs().to_bits();
    let rounded = u128::from(bits & ((1 << 52) - 1) | 1 << 52) << ((bits >> 52) - 1075);
    let outward = digits.bytes().fold(0, append).wrapping_sub(rounded).cast_signed().signum();
    let side = if nearest < 0.0 { -outward } else { outward };
    Some((Token { tag: (side + 2) as u16, ..Token::number(Kind::Integer, start, nearest) }, end))
}

fn spelling(bytes: &[u8], start: usize) -> &str {
    let digits = bytes[start + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&bytes[start..=start + digits]).expect("digits are ASCII")
}

impl<'a> Node<'a> {
    /// Its digits, after any minus sign.
    #[inline(always)]
    pub(crate) fn big_integer(self) -> Option<&'a str> {
        let is_big = self.token.tag != 0 && self.kind() == Kind::Integer;
        is_big.then(|| spelling(&self.tape.bytes, self.offset()))
    }

    /// How a number compares with [`Self::number`].
    #[inline(always)]
    pub(crate) fn rounding(self) -> Ordering {
        if self.token.tag == 0 { Ordering::Equal } else { self.token.tag.cmp(&2) }
    }
}
