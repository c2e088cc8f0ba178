//! Comparing object keys. Most are at most 16 bytes long, so two words hold all of one.

use crate::tape::Node;

/// A key to look for in messages.
pub struct Key {
    name: Box<str>,
    ends: (u64, u64),
    fingerprint: u16,
}

impl Key {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            ends: ends(name.as_bytes()),
            fingerprint: fingerprint(name.as_bytes()),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn matches(&self, key: Node) -> bool {
        key.token.fingerprint == self.fingerprint && {
            let text = key.text();
            text.len() == self.name.len()
                && ends(text.as_bytes()) == self.ends
                && (text.len() <= 16 || *text == *self.name)
        }
    }
}

/// Equal for equal keys. Collisions are easy to make, so a match only ever saves a comparison.
#[inline]
pub fn fingerprint(key: &[u8]) -> u16 {
    let (head, tail) = ends(key);
    let mixed = head ^ tail.rotate_left(29) ^ key.len() as u64;
    ((mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as u16
}

/// The first and the last bytes of a key, which overlap in a short one.
#[inline]
fn ends(key: &[u8]) -> (u64, u64) {
    if let (Some(&head), Some(&tail)) = (key.first_chunk(), key.last_chunk()) {
        (u64::from_le_bytes(head), u64::from_le_bytes(tail))
    } else if let (Some(&head), Some(&tail)) = (key.first_chunk(), key.last_chunk()) {
        (u32::from_le_bytes(head).into(), u32::from_le_bytes(tail).into())
    } else if let (Some(&head), Some(&tail)) = (key.first(), key.last()) {
        (u16::from_le_bytes([head, key[key.len() / 2]]).into(), tail.into())
    } else {
        (0, 0)
    }
}
