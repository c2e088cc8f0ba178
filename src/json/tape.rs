//! A scanned message: its bytes, and one flat list of tokens in document order.
//!
//! One tape is reused for every message, so checking a message allocates nothing.

use std::mem::transmute;

use super::key::Key;
use super::shape::{ObjectShape, Shapes};
use super::simd::{CHUNK, Chunk};

/// The kind of a token.
///
/// js/boundary/codec/tokens.ts reads tokens straight from memory. Change it whenever this enum
/// or [`Token`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
#[repr(u16)]
pub enum TokenKind {
    Null,
    False,
    True,
    /// A number spelled with neither a fraction nor an exponent.
    Integer,
    Decimal,
    /// A string of ASCII with no escape.
    Ascii,
    /// Any other string with no escape.
    Unicode,
    /// A string with escapes. Its unescaped bytes are stored after the message, in the same buffer.
    Escaped,
    Array,
    /// Followed by a key token and a value for each member.
    Object,
}

/// Each literal's kind, its text padded to eight bytes, and the length of that text.
pub(crate) static LITERALS: [(TokenKind, [u8; 8], usize); 3] = [
    (TokenKind::Null, *b"null    ", 4),
    (TokenKind::False, *b"false   ", 5),
    (TokenKind::True, *b"true    ", 4),
];

#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// For a key, its [`super::key::fingerprint`]. For an object, the slot of its [`ObjectShape`].
    /// For a big integer, the direction in which it was rounded.
    pub tag: u16,
    /// Where the value begins in the message.
    pub offset: u32,
    /// For a string, its start and length. For a container, its number of members and its number of
    /// tokens. For a number, the bits of the double.
    pub data: [u32; 2],
}

impl Token {
    pub fn new(kind: TokenKind, offset: usize, data: [usize; 2]) -> Self {
        Self { kind, tag: 0, offset: offset as u32, data: data.map(|half| half as u32) }
    }

    pub fn number(kind: TokenKind, offset: usize, value: f64) -> Self {
        let bits = value.to_bits();
        Self::new(kind, offset, [bits as u32 as usize, (bits >> 32) as usize])
    }

    /// The token that scanning the canonical spelling of `value` would give.
    #[inline(always)]
    pub fn of_double(offset: usize, value: f64) -> Self {
        // Whole numbers from 10^21 up are written with an exponent.
        let is_integer = value.trunc() == value && value.abs() < 1e21;
        Self::number(
            if is_integer { TokenKind::Integer } else { TokenKind::Decimal },
            offset,
            value,
        )
    }

    /// Returns the token that the same string would have `distance` bytes later. Treating the token
    /// as two `u64`s makes this two additions.
    #[inline(always)]
    pub(crate) fn moved_by(self, distance: usize) -> Self {
        // SAFETY: a token is 16 bytes without padding, and nothing is added to its kind.
        unsafe {
            let shift = Self::new(TokenKind::Null, distance, [distance, 0]);
            let [a, b, c, d] = transmute::<[Self; 2], [u64; 4]>([self, shift]);
            transmute::<[u64; 2], Self>([a + c, b + d])
        }
    }

    /// How many tokens the value takes, this one included.
    #[inline(always)]
    pub fn span(&self) -> usize {
        if self.kind >= TokenKind::Array { self.data[1] as usize } else { 1 }
    }

    #[inline(always)]
    pub fn string<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.data[0] as usize..][..self.data[1] as usize]
    }
}

/// A message's bytes and tokens, with the shapes learned from earlier messages.
#[derive(Default)]
pub struct Tape {
    /// The message, a chunk of zeros, then the unescaped strings and spare room. A chunk may be
    /// read from any position in a string without leaving the buffer.
    pub(crate) bytes: Vec<u8>,
    pub(crate) len: usize,
    pub(crate) tokens: Vec<Token>,
    /// The indexes of the string tokens that are not [`TokenKind::Ascii`]. Keys are not listed.
    pub(crate) non_ascii_values: Vec<u32>,
    pub(crate) shapes: Shapes,
    /// Scratch space for the hash table that finds duplicate keys.
    pub(crate) key_table: Vec<u32>,
    /// Whether the next scan accepts integers beyond 2^53.
    pub(crate) takes_big_integers: bool,
}

impl Tape {
    /// Forgets the previous message, and returns a buffer of `len` bytes for the next one.
    #[inline(always)]
    pub fn reserve(&mut self, len: usize) -> &mut [u8] {
        let needed = 2 * len + 4 * CHUNK;
        if self.bytes.len() < needed {
            self.bytes.resize(needed, 0);
        }
        self.len = len;
        self.tokens.clear();
        &mut self.bytes[..len]
    }

    pub fn load(&mut self, message: &[u8]) {
        self.reserve(message.len()).copy_from_slice(message);
    }

    pub(crate) fn message(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Replaces the text of each listed string token. The new texts must be ASCII that needs no
    /// escape.
    pub(crate) fn replace_strings(&mut self, replacements: &[(usize, String)]) {
        let mut at = 2 * self.len + 4 * CHUNK;
        for (token, text) in replacements {
            let end = at + text.len();
            self.bytes.resize(self.bytes.len().max(end + 4 * CHUNK), 0);
            self.bytes[at..end].copy_from_slice(text.as_bytes());
            self.tokens[*token].data = [at as u32, text.len() as u32];
            at = end;
        }
    }

    /// Removes a member from an object by changing its key token to [`TokenKind::Null`].
    /// JavaScript's value builder and [`super::Canonical`] skip such members. Code that does not
    /// know this convention must not read the tape afterwards.
    #[inline(always)]
    pub(crate) fn leave_out(&mut self, object: usize, position: usize, value: usize) {
        self.tokens[value - 1].kind = TokenKind::Null;
        let slot = &mut self.tokens[object].tag;
        *slot = self.shapes.slot_without_member(*slot, position);
    }

    /// Returns the value or key that begins at `offset`, or else the last one that begins before
    /// it.
    pub(crate) fn node_at(&self, offset: usize) -> TapeNode<'_> {
        let after = self.tokens.partition_point(|token| token.offset as usize <= offset);
        self.node(after.saturating_sub(1))
    }

    /// Returns the message's top-level value. Panics unless the tape has been scanned.
    #[inline(always)]
    pub fn root(&self) -> TapeNode<'_> {
        self.node(0)
    }

    #[inline(always)]
    pub(crate) fn node(&self, index: usize) -> TapeNode<'_> {
        TapeNode { tape: self, token: &self.tokens[index] }
    }
}

#[inline(always)]
pub(crate) fn chunk_at(bytes: &[u8], at: usize) -> &Chunk {
    bytes[at..at + CHUNK].try_into().expect("the range is one chunk long")
}

/// One value, or one key, of a scanned message.
#[derive(Clone, Copy)]
pub struct TapeNode<'a> {
    pub(crate) tape: &'a Tape,
    pub(crate) token: &'a Token,
}

impl<'a> TapeNode<'a> {
    #[inline(always)]
    pub fn kind(self) -> TokenKind {
        self.token.kind
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        (std::ptr::from_ref(self.token).addr() - self.tape.tokens.as_ptr().addr())
            / size_of::<Token>()
    }

    #[inline(always)]
    pub(crate) fn is_root(self) -> bool {
        std::ptr::eq(self.token, self.tape.tokens.as_ptr())
    }

    pub(crate) fn offset(self) -> usize {
        self.token.offset as usize
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        (self.index()..self.index() + self.token.span()).contains(&other.index())
    }

    #[inline(always)]
    pub(crate) fn number(self) -> f64 {
        f64::from_bits(u64::from(self.token.data[0]) | u64::from(self.token.data[1]) << 32)
    }

    #[inline(always)]
    pub(crate) fn as_str(self) -> Option<&'a str> {
        matches!(self.kind(), TokenKind::Ascii | TokenKind::Unicode | TokenKind::Escaped)
            .then(|| self.text())
    }

    /// The text of a node that is known to be a string or a key.
    #[inline(always)]
    pub(crate) fn text(self) -> &'a str {
        debug_assert!(matches!(
            self.kind(),
            TokenKind::Ascii | TokenKind::Unicode | TokenKind::Escaped
        ));
        // SAFETY: `scan` leaves tokens only for bytes that passed the UTF-8 check, strings begin
        // and end at ASCII quotes, and escapes are written as whole characters.
        unsafe { str::from_utf8_unchecked(self.token.string(&self.tape.bytes)) }
    }

    /// The number of a container's elements or members.
    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.token.data[0] as usize
    }

    #[inline(always)]
    pub(crate) fn elements(self) -> Elements<'a> {
        let index = self.index();
        Elements { tape: self.tape, rest: &self.tape.tokens[index + 1..index + self.token.span()] }
    }

    #[inline(always)]
    pub(crate) fn members(self) -> ObjectMembers<'a> {
        ObjectMembers(self.elements())
    }

    /// Returns the members from `position` on. If every member is a single token, the earlier ones
    /// are skipped without a walk.
    #[inline(always)]
    pub(crate) fn members_from(self, position: usize) -> ObjectMembers<'a> {
        let mut members = self.members();
        if members.0.rest.len() == 2 * self.count() {
            members.0.rest = &members.0.rest[2 * position..];
        } else {
            (0..position).for_each(|_| _ = members.next());
        }
        members
    }

    /// An object's shape, if it is a known one.
    #[inline(always)]
    pub(crate) fn shape(self) -> Option<&'a ObjectShape> {
        (self.token.tag != 0).then(|| &self.tape.shapes.slots[usize::from(self.token.tag)])
    }

    /// Returns the value of the member `wanted`. Returns None if it is absent, or if this node is
    /// not an object.
    #[inline(always)]
    pub(crate) fn get(self, wanted: &Key) -> Option<Self> {
        if self.kind() != TokenKind::Object {
            return None;
        }
        for (key, value) in self.members() {
            if wanted.matches(key) {
                return Some(value);
            }
        }
        None
    }
}

pub struct Elements<'a> {
    tape: &'a Tape,
    rest: &'a [Token],
}

impl<'a> Iterator for Elements<'a> {
    type Item = TapeNode<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<TapeNode<'a>> {
        let token = self.rest.first()?;
        self.rest = &self.rest[token.span()..];
        Some(TapeNode { tape: self.tape, token })
    }
}

pub struct ObjectMembers<'a>(Elements<'a>);

impl<'a> Iterator for ObjectMembers<'a> {
    type Item = (TapeNode<'a>, TapeNode<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Elements { tape, rest } = self.0;
        let [key, value, ..] = rest else { return None };
        self.0.rest = &rest[1 + value.span()..];
        Some((TapeNode { tape, token: key }, TapeNode { tape, token: value }))
    }
}

/// An object's key tokens with their indexes, for use while the tape is still being written.
#[derive(Clone)]
pub(crate) struct Keys<'a> {
    tokens: &'a [Token],
    next: usize,
    left: usize,
}

impl<'a> Keys<'a> {
    #[inline(always)]
    pub fn of(tokens: &'a [Token], object: usize) -> Self {
        Self { tokens, next: object + 1, left: tokens[object].data[0] as usize }
    }
}

impl<'a> Iterator for Keys<'a> {
    type Item = (usize, &'a Token);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let key = self.next;
        self.next += 1 + self.tokens[key + 1].span();
        Some((key, &self.tokens[key]))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Keys<'_> {}
