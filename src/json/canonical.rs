//! Writes RFC 8785 canonical JSON, except that U+FFFE and U+FFFF are escaped: SQS refuses them raw.

use super::key::utf16_order;
use super::simd::{self, CHUNK};
use super::tape::{Kind, Node, chunk_at};

/// Keeps its buffers between messages.
#[derive(Default)]
pub struct Canonical {
    out: Vec<u8>,
    /// The key tokens of the objects being written.
    keys: Vec<usize>,
}

impl Canonical {
    pub fn write(&mut self, node: Node) -> &[u8] {
        self.out.clear();
        self.append(node);
        &self.out
    }

    pub fn bytes(&self) -> &[u8] {
        &self.out
    }

    #[inline(always)]
    pub(crate) fn append(&mut self, node: Node) {
        match node.kind() {
            Kind::Null => self.out.extend_from_slice(b"null"),
            Kind::False => self.out.extend_from_slice(b"false"),
            Kind::True => self.out.extend_from_slice(b"true"),
            Kind::Integer | Kind::Decimal => self.number(node),
            Kind::Ascii | Kind::Unicode | Kind::Escaped => self.string(node),
            Kind::Array => self.array(node),
            Kind::Object => self.object(node),
        }
    }

    fn array(&mut self, array: Node) {
        self.out.push(b'[');
        for (position, element) in array.elements().enumerate() {
            if position > 0 {
                self.out.push(b',');
            }
            self.append(element);
        }
        self.out.push(b']');
    }

    fn object(&mut self, object: Node) {
        let tape = object.tape;
        let first = self.keys.len();
        for (key, _) in object.members() {
            self.keys.push(key.index());
        }
        let order = object.shape().map_or(&[][..], |shape| &shape.canonical_order);
        if order.is_empty() {
            self.keys[first..]
                .sort_unstable_by(|&a, &b| utf16_order(tape.node(a).text(), tape.node(b).text()));
        }
        self.out.push(b'{');
        for position in 0..object.count() {
            if position > 0 {
                self.out.push(b',');
            }
            let key = self.keys[first + order.get(position).unwrap_or(&position)];
            self.string(tape.node(key));
            self.out.push(b':');
            self.append(tape.node(key + 1));
        }
        self.out.push(b'}');
        self.keys.truncate(first);
    }

    fn number(&mut self, node: Node) {
        let chunk = chunk_at(&node.tape.bytes, node.offset());
        let end = chunk.iter().position(|byte| !matches!(byte, b'-' | b'.' | b'0'..=b'9'));
        // A double tells any two numbers of up to 15 digits apart, so such a one is already as short
        // as can be, unless it has an exponent, should have one, or ends in a needless zero.
        let kept = end.filter(|&end| {
            !matches!(chunk[end], b'e' | b'E')
                && node.number().abs() >= 1e-6
                && (node.kind() == Kind::Integer || chunk[end - 1] != b'0')
        });
        match kept {
            Some(len) => self.copy(&node.tape.bytes, node.offset(), len),
            None => {
                self.out.extend(ryu_js::Buffer::new().format_finite(node.number()).as_bytes());
            }
        }
    }

    #[inline(always)]
    fn string(&mut self, node: Node) {
        let [start, len] = node.token.data.map(|half| half as usize);
        if node.kind() == Kind::Ascii {
            let (mut at, end) = (start - 1, start + len + 1);
            while at < end {
                self.copy(&node.tape.bytes, at, CHUNK.min(end - at));
                at += CHUNK;
            }
        } else {
            self.out.push(b'"');
            self.escape(&node.tape.bytes, start, start + len);
            self.out.push(b'"');
        }
    }

    fn escape(&mut self, bytes: &[u8], mut at: usize, end: usize) {
        while at < end {
            let chunk = chunk_at(bytes, at);
            let near_ffff = simd::equal(chunk, &[0xEF; CHUNK])
                & simd::equal(chunk_at(bytes, at + 1), &[0xBF; CHUNK]);
            let stops = simd::special(chunk) | near_ffff;
            if stops == 0 && at + CHUNK <= end {
                self.out.extend_from_slice(chunk);
                at += CHUNK;
                continue;
            }
            let plain = (stops.trailing_zeros() as usize).min(end - at);
            self.copy(bytes, at, plain);
            at += plain;
            if at < end {
                at += self.escape_one(&bytes[at..end]);
            }
        }
    }

    /// Returns how many bytes it has dealt with.
    fn escape_one(&mut self, rest: &[u8]) -> usize {
        let letter = match *rest {
            [0xEF, 0xBF, last @ (0xBE | 0xBF), ..] => {
                self.out.extend_from_slice(if last == 0xBE { b"\\ufffe" } else { b"\\uffff" });
                return 3;
            }
            [mark @ (b'"' | b'\\'), ..] => mark,
            [0x08, ..] => b'b',
            [b'\t', ..] => b't',
            [b'\n', ..] => b'n',
            [0x0C, ..] => b'f',
            [b'\r', ..] => b'r',
            [control @ ..b' ', ..] => {
                let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
                self.out.extend_from_slice(&[
                    b'\\',
                    b'u',
                    b'0',
                    b'0',
                    hex(control >> 4),
                    hex(control & 15),
                ]);
                return 1;
            }
            _ => {
                self.out.push(rest[0]);
                return 1;
            }
        };
        self.out.extend_from_slice(&[b'\\', letter]);
        1
    }

    /// Appends up to a chunk. A copy of fixed size is one instruction; any other is a call.
    #[inline(always)]
    fn copy(&mut self, bytes: &[u8], at: usize, len: usize) {
        let end = self.out.len() + len;
        self.out.extend_from_slice(chunk_at(bytes, at));
        self.out.truncate(end);
    }
}
