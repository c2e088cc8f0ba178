//! Writes a scanned value as canonical JSON: no white space, sorted keys, one spelling for each
//! number and string.

use super::key::utf16_order;
use super::output::Output;
use super::tape::{Kind, Node};

/// Keeps its buffers between messages.
#[derive(Default)]
pub struct Canonical {
    out: Output,
    len: usize,
    /// The key tokens of the objects being written.
    keys: Vec<usize>,
}

impl Canonical {
    pub fn write(&mut self, node: Node) -> &[u8] {
        self.len = 0;
        self.append(node);
        self.bytes()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.out.bytes[..self.len]
    }

    pub(crate) fn append(&mut self, node: Node) {
        self.len = self.value(node, self.len);
    }

    fn value(&mut self, node: Node, at: usize) -> usize {
        match node.kind() {
            Kind::Null => self.out.put(at, b"null"),
            Kind::False => self.out.put(at, b"false"),
            Kind::True => self.out.put(at, b"true"),
            Kind::Integer | Kind::Decimal => self.out.number(at, node.number()),
            Kind::Ascii | Kind::Unicode | Kind::Escaped => self.string(node, at),
            Kind::Array => self.array(node, at),
            Kind::Object => self.object(node, at),
        }
    }

    fn array(&mut self, array: Node, start: usize) -> usize {
        let mut at = self.out.put(start, b"[");
        for element in array.elements() {
            at = self.value(element, at);
            at = self.out.put(at, b",");
        }
        self.out.close(at, array.count(), b']')
    }

    fn object(&mut self, object: Node, start: usize) -> usize {
        let tape = object.tape;
        let first = self.keys.len();
        self.keys.extend(object.members().map(|(key, _)| key.index()));
        self.keys[first..]
            .sort_unstable_by(|&a, &b| utf16_order(tape.node(a).text(), tape.node(b).text()));
        let mut at = self.out.put(start, b"{");
        for position in first..self.keys.len() {
            let key = self.keys[position];
            at = self.string(tape.node(key), at);
            at = self.out.put(at, b":");
            at = self.value(tape.node(key + 1), at);
            at = self.out.put(at, b",");
        }
        self.keys.truncate(first);
        self.out.close(at, object.count(), b'}')
    }

    fn string(&mut self, node: Node, quote: usize) -> usize {
        let [start, len] = node.token.data.map(|half| half as usize);
        let at = self.out.put(quote, b"\"");
        let at = self.out.escaped(at, &node.tape.bytes[start..], len, true);
        self.out.put(at, b"\"")
    }
}
