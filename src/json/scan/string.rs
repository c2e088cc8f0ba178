//! Strings. One without escapes is left where it is; any other is unescaped behind the message.

use super::{FaultKind, Flaw, Scanner};
use crate::json::simd::{self, CHUNK, Chunk};
use crate::json::tape::{Kind, Token, chunk_at};

impl Scanner<'_> {
    #[inline(always)]
    pub(super) fn string(&mut self, quote: usize) -> Result<usize, Flaw> {
        let start = quote + 1;
        let stop = self.find(start, simd::special_or_non_ascii);
        if self.bytes[stop] == b'"' {
            self.tokens.push(Token::new(Kind::Ascii, quote, [start, stop - start]));
            Ok(stop + 1)
        } else {
            self.other_string(quote, stop)
        }
    }

    #[inline(never)]
    fn other_string(&mut self, quote: usize, ascii_end: usize) -> Result<usize, Flaw> {
        let (start, stop) = (quote + 1, self.find(ascii_end, simd::special));
        if self.bytes[stop] != b'"' {
            return self.escaped_string(quote);
        }
        self.all_ascii = false;
        self.non_ascii_values.push(self.tokens.len() as u32);
        self.tokens.push(Token::new(Kind::Unicode, quote, [start, stop - start]));
        Ok(stop + 1)
    }

    #[inline(always)]
    fn find(&self, mut at: usize, wanted: impl Fn(&Chunk) -> u16) -> usize {
        loop {
            match wanted(chunk_at(self.bytes, at)) {
                0 => at += CHUNK,
                found => return at + found.trailing_zeros() as usize,
            }
        }
    }

    fn escaped_string(&mut self, quote: usize) -> Result<usize, Flaw> {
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
        self.non_ascii_values.push(self.tokens.len() as u32);
        self.tokens.push(Token::new(Kind::Escaped, quote, [self.unescaped_end, len]));
        self.unescaped_end += len;
        self.all_ascii &= non_ascii == 0;
        Ok(at + 1)
    }
}

#[inline(always)]
fn escape(bytes: &[u8], backslash: usize) -> Result<(char, usize), Flaw> {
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
