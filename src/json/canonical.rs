//! Writes a scanned value as canonical JSON: no white space, sorted keys, one spelling for each
//! number and string.

use super::output::JsonBuffer;
use super::simd::CHUNK;
use super::sort::order_bytes;
use super::tape::{TapeNode, TokenKind};

/// A writer of canonical JSON. It reuses its buffers from one message to the next.
#[derive(Default)]
pub struct Canonical {
    out: JsonBuffer,
    len: usize,
    /// A stack of the key tokens of the objects that are being written. `order` is a parallel stack
    /// that holds the sorted order of each object's keys.
    keys: Vec<usize>,
    order: Vec<u64>,
    /// Writes big integers as strings. Set this for text that `JSON.parse` will read, since it
    /// would round them.
    pub quotes_big_integers: bool,
}

impl Canonical {
    pub fn write(&mut self, node: TapeNode) -> &[u8] {
        self.len = 0;
        self.append(node);
        self.bytes()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.out.bytes[..self.len]
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = len;
    }

    pub fn append(&mut self, node: TapeNode) {
        self.len = self.value(node, self.len);
    }

    /// Appends text unchanged. The text must be punctuation, or be JSON already.
    pub fn append_raw(&mut self, json: &str) {
        self.len = self.out.put_slice(self.len, json.as_bytes());
    }

    pub fn append_string(&mut self, text: &str) {
        let padded = [text.as_bytes(), &[0; 2 * CHUNK]].concat();
        self.len = self.quoted(&padded, text.len(), self.len);
    }

    fn value(&mut self, node: TapeNode, at: usize) -> usize {
        match node.kind() {
            TokenKind::Null => self.out.put(at, b"null"),
            TokenKind::False => self.out.put(at, b"false"),
            TokenKind::True => self.out.put(at, b"true"),
            TokenKind::Integer | TokenKind::Decimal => match node.big_integer() {
                Some(digits) => self.big_integer(digits, at),
                None => self.out.number(at, node.number()),
            },
            TokenKind::Ascii | TokenKind::Unicode | TokenKind::Escaped => self.string(node, at),
            TokenKind::Array => self.array(node, at),
            TokenKind::Object => self.object(node, at),
        }
    }

    #[cold]
    fn big_integer(&mut self, digits: &str, at: usize) -> usize {
        let quote = if self.quotes_big_integers { "\"" } else { "" };
        self.out.put_slice(at, [quote, digits, quote].concat().as_bytes())
    }

    fn array(&mut self, array: TapeNode, start: usize) -> usize {
        let mut at = self.out.put(start, b"[");
        for element in array.elements() {
            at = self.value(element, at);
            at = self.out.put(at, b",");
        }
        self.out.close(at, array.count(), b']')
    }

    fn object(&mut self, object: TapeNode, start: usize) -> usize {
        let tape = object.tape;
        let first = self.keys.len();
        let kept = object.members().filter(|(key, _)| key.kind() != TokenKind::Null);
        self.keys.extend(kept.map(|(key, _)| key.index()));
        let count = self.keys.len() - first;
        let keys = &self.keys[first..];
        order_bytes(&mut self.order, count, &|at| tape.node(keys[at]).text().as_bytes());
        let mut at = self.out.put(start, b"{");
        for rank in first..first + count {
            let key = self.keys[first + self.order[rank] as usize];
            at = self.string(tape.node(key), at);
            at = self.out.put(at, b":");
            at = self.value(tape.node(key + 1), at);
            at = self.out.put(at, b",");
        }
        self.keys.truncate(first);
        self.order.truncate(first);
        self.out.close(at, count, b'}')
    }

    fn string(&mut self, node: TapeNode, quote: usize) -> usize {
        let [start, len] = node.token.data.map(|half| half as usize);
        self.quoted(&node.tape.bytes[start..], len, quote)
    }

    fn quoted(&mut self, padded: &[u8], len: usize, quote: usize) -> usize {
        let at = self.out.put(quote, b"\"");
        let at = self.out.escaped(at, padded, len, true);
        self.out.put(at, b"\"")
    }
}
