//! Comparing object keys, and other names. Most fit one chunk, and take one comparison.

use super::simd::{self, CHUNK, Chunk};
use super::tape::{Kind, Node, Token, chunk_at};

/// A name to look for in messages.
pub struct Key {
    name: Box<str>,
    head: Chunk,
    /// A bit for each byte of `head` that is part of the name.
    head_mask: u16,
    pub(crate) fingerprint: u16,
    /// Of its token, when it is written without escapes.
    pub(crate) kind: Kind,
}

impl Key {
    pub fn new(name: &str) -> Self {
        let used = name.len().min(CHUNK);
        let mut head = [0; CHUNK];
        head[..used].copy_from_slice(&name.as_bytes()[..used]);
        let head_mask = ((1_u32 << used) - 1) as u16;
        let kind = if name.is_ascii() { Kind::Ascii } else { Kind::Unicode };
        Self { name: name.into(), head, head_mask, fingerprint: fingerprint(name.as_bytes()), kind }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline(always)]
    pub fn matches(&self, key: Node) -> bool {
        key.token.tag == self.fingerprint && self.is(&key.tape.bytes, key.token)
    }

    /// For any string. Only keys have the fingerprint that `matches` needs.
    #[inline(always)]
    pub(crate) fn is(&self, bytes: &[u8], string: &Token) -> bool {
        let [start, len] = string.data.map(|half| half as usize);
        len == self.name.len() && self.begins(bytes, start)
    }

    #[inline(always)]
    fn begins(&self, bytes: &[u8], start: usize) -> bool {
        !simd::equal(chunk_at(bytes, start), &self.head) & self.head_mask == 0
            && (self.name.len() <= CHUNK || self.ends(&bytes[start..]))
    }

    #[inline(never)]
    fn ends(&self, text: &[u8]) -> bool {
        let name = self.name.as_bytes();
        let same = |at| simd::equal(chunk_at(text, at), chunk_at(name, at)) == u16::MAX;
        text.len() > name.len()
            && (CHUNK..name.len()).step_by(CHUNK).all(|at| same(at.min(name.len() - CHUNK)))
    }
}

/// Equal for equal keys. Collisions are easy to make, so a match only ever saves a comparison.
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

/// A key as one step of a JSON Pointer.
pub fn escape_segment(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
