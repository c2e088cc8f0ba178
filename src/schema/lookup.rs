//! Lookup tables that find a name among a schema's fields, or a value among its constants. They
//! stay fast for long lists.

use serde_json::Value;

use super::program::{Kinds, NUMBERS, STRINGS, bit};
use crate::json::{Canonical, Key, Tape, TapeNode, TokenKind, fingerprint, scan, sort};

/// Up to this many names are compared one by one.
const MAX_LINEAR_SEARCH: usize = 4;

/// A set of names, each with a position.
#[derive(Default)]
pub struct Names {
    /// Sorted by `rank`: by fingerprint, and then by name.
    keys: Vec<Key>,
    /// Where the keys of each bucket begin, and where the last ends. Empty if there are few keys.
    starts: Vec<u32>,
    /// A fingerprint shifted right by this many bits is its bucket.
    shift: u32,
}

fn rank(key: &Key) -> (u16, &str) {
    (key.fingerprint, key.name())
}

impl Names {
    pub fn new(names: &[&str]) -> Self {
        let mut ranked =
            sort::sorted(names.iter().map(|&name| (fingerprint(name.as_bytes()), name)).collect());
        ranked.dedup();
        let keys: Vec<_> = ranked.into_iter().map(|(_, name)| Key::new(name)).collect();
        if keys.len() <= MAX_LINEAR_SEARCH {
            return Self { keys, ..Self::default() };
        }
        let bits = (keys.len().ilog2() + 2).min(u16::BITS);
        let shift = u16::BITS - bits;
        let start =
            |bucket| keys.partition_point(|key| u32::from(key.fingerprint) >> shift < bucket);
        let starts = (0..=1 << bits).map(|bucket| start(bucket) as u32).collect();
        Self { keys, starts, shift }
    }

    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    pub fn position_of(&self, name: &str) -> Option<usize> {
        let wanted = (fingerprint(name.as_bytes()), name);
        self.keys.binary_search_by(|key| rank(key).cmp(&wanted)).ok()
    }

    #[inline(always)]
    pub fn find_key(&self, key: TapeNode) -> Option<usize> {
        self.find(key, || key.token.tag)
    }

    #[inline(always)]
    fn find(&self, string: TapeNode, fingerprint: impl FnOnce() -> u16) -> Option<usize> {
        let (mut at, mut end) = (0, self.keys.len());
        if end > MAX_LINEAR_SEARCH {
            let bucket = usize::from(fingerprint() >> self.shift);
            (at, end) = (self.starts[bucket] as usize, self.starts[bucket + 1] as usize);
            // Names that differ only in their middle can all have one fingerprint.
            if end - at > MAX_LINEAR_SEARCH {
                return self.position_of(string.text());
            }
        }
        // The compiler leaves `Iterator::find` here as a call, which costs as much as the search.
        while at < end && !self.keys[at].equals_string(&string.tape.bytes, string.token) {
            at += 1;
        }
        (at < end).then_some(at)
    }
}

/// The values of `enum` or `const`. Equal values share a position.
pub struct Choices {
    /// The values as the schema lists them.
    pub values: Vec<Value>,
    /// Every kind of token that one of the values could be written as.
    pub kinds: Kinds,
    strings: Names,
    /// Numbers are kept as their bits, and containers as their canonical JSON. Both lists are
    /// sorted.
    numbers: Vec<u64>,
    containers: Vec<Vec<u8>>,
    /// The length of the longest of the containers.
    longest: usize,
}

/// The first three positions are for null, false and true. Each uses the number of its token kind.
const LITERALS: usize = 3;

impl Choices {
    pub fn new(values: Vec<Value>) -> Self {
        let mut kinds = 0;
        let (mut numbers, mut containers) = (Vec::new(), Vec::new());
        for value in &values {
            kinds |= match value {
                Value::Null => bit(TokenKind::Null),
                Value::Bool(flag) => bit(if *flag { TokenKind::True } else { TokenKind::False }),
                Value::Number(_) => NUMBERS,
                Value::String(_) => STRINGS,
                Value::Array(_) => bit(TokenKind::Array),
                Value::Object(_) => bit(TokenKind::Object),
            };
            numbers.extend(value.as_f64().map(identity));
            containers.extend(canonical_container(value));
        }
        sort::integers(&mut numbers);
        numbers.dedup();
        let mut sorted: Vec<_> = containers.iter().map(Vec::as_slice).collect();
        sorted = sort::sorted(sorted);
        sorted.dedup();
        let longest = sorted.iter().map(|bytes| bytes.len()).max().unwrap_or(0);
        let containers = sorted.into_iter().map(Vec::from).collect();
        let strings = Names::new(&Vec::from_iter(values.iter().filter_map(Value::as_str)));
        Self { values, kinds, strings, numbers, containers, longest }
    }

    /// The number of positions. Every position is below this.
    pub fn positions(&self) -> usize {
        LITERALS + self.strings.keys.len() + self.numbers.len() + self.containers.len()
    }

    #[inline(always)]
    pub fn find(&self, node: TapeNode) -> Option<usize> {
        let kind = node.kind();
        if bit(kind) & STRINGS != 0 {
            let found = self.strings.find(node, || fingerprint(node.text().as_bytes()));
            return found.map(|at| LITERALS + at);
        }
        match kind {
            _ if self.kinds & bit(kind) == 0 => None,
            TokenKind::Integer if node.rounding().is_ne() => None,
            TokenKind::Integer | TokenKind::Decimal => self.find_number(node.number()),
            TokenKind::Array | TokenKind::Object => self.find_container(node),
            _ => Some(kind as usize),
        }
    }

    /// Estimates how many bytes of canonical JSON `find` must write to compare a container. Returns
    /// None for a scalar, and for a container that is clearly longer than any in the list.
    #[inline(always)]
    pub fn bytes_to_write(&self, node: TapeNode) -> Option<usize> {
        if node.kind() < TokenKind::Array || node.token.span() > self.longest {
            return None;
        }
        let tokens = (node.index()..).take(node.token.span()).map(|at| node.tape.node(at));
        let bytes = tokens.map(|token| 1 + token.as_str().map_or(0, str::len)).sum();
        (bytes <= self.longest).then_some(bytes)
    }

    /// Returns the position of one of `values`, or None if no valid message can hold that value.
    pub fn position_of(&self, value: &Value) -> Option<usize> {
        match value {
            Value::Null => Some(TokenKind::Null as usize),
            Value::Bool(flag) => {
                Some(if *flag { TokenKind::True } else { TokenKind::False } as usize)
            }
            Value::Number(number) => self.find_number(number.as_f64()?),
            Value::String(text) => self.strings.position_of(text).map(|at| LITERALS + at),
            _ => self.find_bytes(&canonical_container(value)?),
        }
    }

    fn find_number(&self, number: f64) -> Option<usize> {
        let at = self.numbers.binary_search(&identity(number)).ok()?;
        Some(LITERALS + self.strings.keys.len() + at)
    }

    #[inline(never)]
    fn find_container(&self, node: TapeNode) -> Option<usize> {
        self.bytes_to_write(node)?;
        self.find_bytes(Canonical::default().write(node))
    }

    fn find_bytes(&self, canonical: &[u8]) -> Option<usize> {
        let at = self.containers.binary_search_by(|known| known.as_slice().cmp(canonical)).ok()?;
        Some(self.positions() - self.containers.len() + at)
    }
}

/// Returns bits that are equal exactly for equal numbers. Adding zero turns -0 into 0.
fn identity(number: f64) -> u64 {
    (number + 0.0).to_bits()
}

/// Returns the canonical JSON of an array or an object. Returns None for a scalar, and for a
/// container that the scanner would refuse.
fn canonical_container(value: &Value) -> Option<Vec<u8>> {
    if !value.is_array() && !value.is_object() {
        return None;
    }
    let mut tape = Tape::default();
    tape.load(value.to_string().as_bytes());
    scan(&mut tape).ok()?;
    Some(Canonical::default().write(tape.root()).to_vec())
}

/// Checks `uniqueItems` in O(n log n) time. Returns whether all items differ, and how many bytes of
/// canonical JSON were written to compare them, if any.
///
/// Items are first grouped by a hash of their first token, and only items that share a hash are
/// written out. Two such containers have the same number of tokens, so each is at most half of the
/// array. That keeps deeply nested arrays from being written once for every level.
pub fn is_unique(array: TapeNode) -> (bool, Option<usize>) {
    let look = |item: TapeNode| match item.kind() {
        TokenKind::Integer | TokenKind::Decimal => {
            (identity(item.number()).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
        }
        TokenKind::Ascii | TokenKind::Unicode | TokenKind::Escaped => {
            (item.text().len() as u32) << 16 | u32::from(fingerprint(item.text().as_bytes()))
        }
        kind => (item.token.span() as u32) << 4 | kind as u32,
    };
    let mut items: Vec<_> =
        array.elements().map(|item| u64::from(look(item)) << 32 | item.index() as u64).collect();
    sort::integers(&mut items);
    let (mut canonical, mut ends) = (Canonical::default(), Vec::new());
    for alike in items.chunk_by(|a, b| a >> 32 == b >> 32).filter(|alike| alike.len() > 1) {
        for &item in alike {
            canonical.append(array.tape.node(item as u32 as usize));
            ends.push(canonical.bytes().len());
        }
    }
    let starts = [0].iter().chain(&ends);
    let mut texts: Vec<_> =
        starts.zip(&ends).map(|(&from, &to)| &canonical.bytes()[from..to]).collect();
    texts = sort::sorted(texts);
    (texts.windows(2).all(|pair| pair[0] != pair[1]), ends.last().copied())
}
