//! One strict pass over a message: RFC 8259, plus the rules that keep its meaning the same in
//! every language. No key twice, no number that a double would change, no lone surrogate.

mod number;
mod object;
mod string;

use crate::json::shape::{KeyTree, Sightings};
use crate::json::simd::CHUNK;
use crate::json::tape::{Kind, Tape, Token};

#[cfg(all(target_arch = "wasm32", not(feature = "compat")))]
pub(super) use number::is_unsafe_integer;

pub const MAX_DEPTH: usize = 64;
pub(crate) const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    InvalidUtf8,
    LoneSurrogate,
    UnexpectedEnd,
    ExpectedValue,
    ExpectedKey,
    ExpectedColon,
    ExpectedComma,
    TrailingText,
    InvalidNumber,
    InvalidEscape,
    ControlCharacter,
    DuplicateKey,
    UnsafeInteger,
    NumberOverflow,
    TooDeep,
}

/// The earliest thing wrong with a message's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub offset: usize,
    /// The token of the value that holds the fault.
    pub(crate) token: usize,
}

/// What is wrong with a string or a number, and at which offset.
type Flaw = (FaultKind, usize);

/// Fills the tape's tokens from its message.
///
/// After a fault they still form a whole tree, of all that came before it, with `null` for the
/// value that could not be read. That is how a fault gets its path.
pub fn scan(tape: &mut Tape) -> Result<(), Fault> {
    let (outcome, all_ascii) = scan_syntax(tape);
    // Outside strings any other byte is a fault, so clean ASCII needs no second look.
    if (outcome.is_ok() && all_ascii) || simdutf8::basic::from_utf8(tape.message()).is_ok() {
        return outcome;
    }
    Err(locate_invalid_utf8(tape))
}

#[inline(always)]
fn scan_syntax(tape: &mut Tape) -> (Result<(), Fault>, bool) {
    let end = tape.len;
    // A zero byte ends every loop of the scanner, so none of them compares with the length.
    tape.bytes[end..end + CHUNK].fill(0);
    tape.tokens.clear();
    tape.non_ascii_values.clear();
    tape.shapes.begin_message();
    let start = if tape.bytes.starts_with(BOM) { BOM.len() } else { 0 };
    let mut scanner = Scanner {
        bytes: &mut tape.bytes,
        end,
        unescaped_end: end + CHUNK,
        tokens: &mut tape.tokens,
        non_ascii_values: &mut tape.non_ascii_values,
        tree: &tape.shapes.tree,
        sightings: &mut tape.shapes.sightings,
        all_ascii: true,
        fault: None,
    };
    scanner.document(start);
    (scanner.fault.map_or(Ok(()), Err), scanner.all_ascii)
}

/// Scans only the bytes before the first bad one, so that no token covers invalid text.
#[cold]
fn locate_invalid_utf8(tape: &mut Tape) -> Fault {
    let message = tape.message().to_vec();
    let offset = str::from_utf8(&message).map_or_else(|error| error.valid_up_to(), str::len);
    tape.len = offset;
    let token = match scan_syntax(tape).0 {
        Err(Fault { kind: FaultKind::UnexpectedEnd, token, .. }) => token,
        _ => 0,
    };
    // Unescaped strings were written over the rest of the message. Hints need only its start.
    let restored = message.len().min(offset + CHUNK);
    tape.bytes[offset..restored].copy_from_slice(&message[offset..restored]);
    tape.len = restored;
    Fault { kind: FaultKind::InvalidUtf8, offset, token }
}

/// Methods take an offset, push the tokens of what stands there, and return the offset after it.
struct Scanner<'a> {
    bytes: &'a mut [u8],
    end: usize,
    unescaped_end: usize,
    tokens: &'a mut Vec<Token>,
    non_ascii_values: &'a mut Vec<u32>,
    tree: &'a KeyTree,
    sightings: &'a mut Sightings,
    all_ascii: bool,
    fault: Option<Fault>,
}

impl Scanner<'_> {
    #[inline(always)]
    fn document(&mut self, start: usize) -> Option<usize> {
        let at = self.value(start, 0)?;
        let at = if at == self.end { at } else { self.next_byte(at).1 };
        if at == self.end { Some(at) } else { self.fail((FaultKind::TrailingText, at), 0) }
    }

    #[inline(always)]
    fn window<const N: usize>(&self, at: usize) -> &[u8; N] {
        self.bytes[at..at + N].try_into().expect("it is that long")
    }

    /// The next byte that is not white space, and its offset.
    #[inline(always)]
    fn next_byte(&self, at: usize) -> (u8, usize) {
        let byte = self.bytes[at];
        if byte > b' ' {
            return (byte, at);
        }
        let at = skip_white_space(self.bytes, at);
        (self.bytes[at], at)
    }

    #[inline(always)]
    fn value(&mut self, at: usize, depth: usize) -> Option<usize> {
        let (byte, at) = if self.bytes[at] == b'"' { (b'"', at) } else { self.next_byte(at) };
        let scalar = match byte {
            b'"' => self.string(at),
            b'-' | b'0'..=b'9' => self.number(at),
            b'{' | b'[' if depth == MAX_DEPTH => Err((FaultKind::TooDeep, at)),
            b'{' => return self.object(at, depth + 1),
            b'[' => return self.array(at, depth + 1),
            b't' => self.literal(at, b"true", Kind::True),
            b'f' => self.literal(at, b"false", Kind::False),
            b'n' => self.literal(at, b"null", Kind::Null),
            _ => Err((FaultKind::ExpectedValue, at)),
        };
        match scalar {
            Ok(next) => Some(next),
            Err(flaw) => self.fail_value(flaw),
        }
    }

    #[inline(always)]
    fn literal<const N: usize>(
        &mut self,
        at: usize,
        word: &[u8; N],
        kind: Kind,
    ) -> Result<usize, Flaw> {
        if self.bytes[at..].first_chunk() == Some(word) {
            self.tokens.push(Token::new(kind, at, [0, 0]));
            return Ok(at + N);
        }
        let matching = word.iter().zip(&self.bytes[at..]).take_while(|(a, b)| a == b).count();
        Err((FaultKind::ExpectedValue, at + matching))
    }

    #[inline(never)]
    fn array(&mut self, bracket: usize, depth: usize) -> Option<usize> {
        let index = self.open(Kind::Array, bracket);
        let (first, mut at) = self.next_byte(bracket + 1);
        if first == b']' {
            return Some(at + 1);
        }
        let mut count = 0;
        let outcome = loop {
            count += 1;
            let Some(after) = self.value(at, depth) else { break None };
            match self.next_byte(after) {
                (b',', comma) => at = comma + 1,
                (b']', close) => break Some(close + 1),
                (_, other) => break self.fail((FaultKind::ExpectedComma, other), index),
            }
        };
        self.close(index, count);
        outcome
    }

    #[inline(always)]
    fn open(&mut self, kind: Kind, at: usize) -> usize {
        self.tokens.push(Token::new(kind, at, [0, 1]));
        self.tokens.len() - 1
    }

    #[inline(always)]
    fn close(&mut self, index: usize, count: u32) {
        self.tokens[index].data = [count, (self.tokens.len() - index) as u32];
    }

    #[cold]
    fn fail_value(&mut self, flaw: Flaw) -> Option<usize> {
        self.tokens.push(Token::new(Kind::Null, flaw.1, [0, 0]));
        self.fail(flaw, self.tokens.len() - 1)
    }

    #[cold]
    fn fail(&mut self, (kind, offset): Flaw, token: usize) -> Option<usize> {
        let kind = if offset >= self.end { FaultKind::UnexpectedEnd } else { kind };
        self.fault = Some(Fault { kind, offset: offset.min(self.end), token });
        None
    }
}

/// Out of line, since programs write none, and V8 makes each loop check the stack.
#[cold]
#[inline(never)]
fn skip_white_space(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count()
}
