//! Compares object keys and other names. Most names fit in one 16-byte chunk, and so take one SIMD
//! comparison.

use super::simd::{self, CHUNK, Chunk};
use super::tape::{TapeNode, Token, TokenKind, chunk_at};

/// A name to look for in messages.
pub struct Key {
    name: Box<str>,
    head: Chunk,
    /// A bit for each byte of `head` that is part of the name.
    head_mask: u16,
    pub(crate) fingerprint: u16,
    /// The kind that the name's token has when the name is written without escapes.
    pub(crate) kind: TokenKind,
}

impl Key {
    pub fn new(name: &str) -> Self {
        let used = name.len().min(CHUNK);
        let mut head = [0; CHUNK];
        head[..used].copy_from_slice(&name.as_bytes()[..used]);
        let head_mask = ((1_u32 << used) - 1) as u16;
        let kind = if name.is_ascii() { TokenKind::Ascii } else { TokenKind::Unicode };
        Self { name: name.into(), head, head_mask, fingerprint: fingerprint(name.as_bytes()), kind }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline(always)]
    pub fn matches(&self, key: TapeNode) -> bool {
        key.token.tag == self.fingerprint && self.equals_string(&key.tape.bytes, key.token)
    }

    /// Compares the name with any string token. [`Self::matches`] is faster but works only on keys,
    /// because only their tokens hold a fingerprint.
    #[inline(always)]
    pub(crate) fn equals_string(&self, bytes: &[u8], string: &Token) -> bool {
        let [start, len] = string.data.map(|half| half as usize);
        len == self.name.len() && self.starts_at(bytes, start)
    }

    #[inline(always)]
    fn starts_at(&self, bytes: &[u8], start: usize) -> bool {
        !simd::equal(chunk_at(bytes, start), &self.head) & self.head_mask == 0
            && (self.name.len() <= CHUNK || self.tail_matches(&bytes[start..]))
    }

    #[inline(never)]
    fn tail_matches(&self, text: &[u8]) -> bool {
        let name = self.name.as_bytes();
        let same = |at| simd::equal(chunk_at(text, at), chunk_at(name, at)) == u16::MAX;
        text.len() > name.len()
            && (CHUNK..name.len()).step_by(CHUNK).all(|at| same(at.min(name.len() - CHUNK)))
    }
}

/// A cheap 16-bit hash of a key. Collisions are easy to construct, so keys with equal fingerprints
/// must still be compared.
#[inline(always)]
pub fn fingerprint(key: &[u8]) -> u16 {
    let ends = if let (Some(&head), Some(&tail)) = (key.first_chunk(), key.last_chunk()) {
        u64::from(u32::from_le_bytes(head)) << 32 | u64::from(u32::from_le_bytes(tail))
    } else {
        key.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    };
    let middle = key.get(key.len() / 2).map_or(0, |&byte| u64::from(byte) << 8);
    let mixed = ends.wrapping_add((middle | key.len() as u64) << 20);
    (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as u16
}

/// Escapes a key for use as one segment of a JSON Pointer.
pub fn escape_segment(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
