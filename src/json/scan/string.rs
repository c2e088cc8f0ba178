//! Scans strings. A string without escapes stays where it is. Any other is unescaped into the space
//! after the message.

use super::{After, FaultKind, Flaw, Scanner};
use crate::json::simd::{self, CHUNK};
use crate::json::tape::{Token, TokenKind, chunk_at};

impl Scanner<'_> {
    #[inline(always)]
    pub(super) fn string(&mut self, quote: usize) -> After {
        let start = quote + 1;
        let len = simd::plain_prefix(self.window(start));
        if self.byte(start + len) != b'"' {
            return self.other_string(quote, start + len);
        }
        self.push(Token::new(TokenKind::Ascii, quote, [start, len]), start + len + 1)
    }

    /// Scans a string that is long, non-ASCII or escaped. The bytes up to `stop` are known to be
    /// plain ASCII.
    #[inline(never)]
    fn other_string(&mut self, quote: usize, mut stop: usize) -> After {
        let start = quote + 1;
        loop {
            let plain = simd::plain_prefix(self.window(stop));
            if plain < 2 * CHUNK {
                stop += plain;
                break;
            }
            stop += 2 * CHUNK;
        }
        if self.byte(stop) == b'"' {
            return self.push(Token::new(TokenKind::Ascii, quote, [start, stop - start]), stop + 1);
        }
        self.non_ascii_values.push(self.tokens.len() as u32);
        loop {
            match simd::special(self.window(stop)) {
                0 => stop += CHUNK,
                found => break stop += found.trailing_zeros() as usize,
            }
        }
        if self.byte(stop) == b'"' {
            self.all_ascii = false;
            return self
                .push(Token::new(TokenKind::Unicode, quote, [start, stop - start]), stop + 1);
        }
        match self.escaped_string(quote) {
            Ok((token, after)) => self.push(token, after),
            Err(flaw) => self.fail_value(flaw),
        }
    }

    #[inline(always)]
    fn escaped_string(&mut self, quote: usize) -> Result<(Token, usize), Flaw> {
        let (message, behind) = self.bytes.split_at_mut(self.unescaped_end);
        let mut at = quote + 1;
        let mut len = 0;
        let mut non_ascii = 0;
        loop {
            let chunk = chunk_at(message, at);
            behind[len..len + CHUNK].copy_from_slice(chunk);
            non_ascii |= simd::non_ascii(chunk);
            let special = simd::special(chunk);
            if special == 0 {
                (at, len) = (at + CHUNK, len + CHUNK);
                continue;
            }
            let plain = special.trailing_zeros() as usize;
            (at, len) = (at + plain, len + plain);
            match message[at] {
                b'"' => break,
                b'\\' => {
                    let (character, next) = escape(message, at)?;
                    len += character.encode_utf8(&mut behind[len..]).len();
                    at = next;
                }
                _ => return Err((FaultKind::ControlCharacter, at)),
            }
        }
        let token = Token::new(TokenKind::Escaped, quote, [self.unescaped_end, len]);
        self.unescaped_end += len;
        self.all_ascii &= non_ascii == 0;
        Ok((token, at + 1))
    }
}

#[inline(always)]
pub fn escape(bytes: &[u8], backslash: usize) -> Result<(char, usize), Flaw> {
    let character = match bytes[backslash + 1] {
        b'"' => '"',
        b'\\' => '\\',
        b'/' => '/',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => return unicode_escape(bytes, backslash),
        _ => return Err((FaultKind::InvalidEscape, backslash + 1)),
    };
    Ok((character, backslash + 2))
}

fn unicode_escape(bytes: &[u8], backslash: usize) -> Result<(char, usize), Flaw> {
    let mut code = code_unit(bytes, backslash + 2)?;
    let mut next = backslash + 6;
    if (0xD800..0xDC00).contains(&code) && bytes[next..].starts_with(b"\\u") {
        let low = code_unit(bytes, next + 2)?;
        if (0xDC00..0xE000).contains(&low) {
            code = 0x1_0000 + ((code - 0xD800) << 10) + (low - 0xDC00);
            next += 6;
        }
    }
    char::from_u32(code)
        .map(|character| (character, next))
        .ok_or((FaultKind::LoneSurrogate, backslash))
}

fn code_unit(bytes: &[u8], start: usize) -> Result<u32, Flaw> {
    (start..start + 4).try_fold(0, |unit, at| {
        let digit = char::from(bytes[at]).to_digit(16).ok_or((FaultKind::InvalidEscape, at))?;
        Ok(unit << 4 | digit)
    })
}
