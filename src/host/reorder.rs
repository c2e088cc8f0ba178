//! Sorts the keys of a JSON text that is otherwise canonical. It only copies bytes, which is faster
//! than writing each value again.

use std::ops::Range;

use crate::json::output::JsonBuffer;
use crate::json::simd::ChunkPair;
use crate::json::sort::order_bytes;
use crate::json::{Tape, TapeNode, TokenKind};

/// Sorts keys. The buffers are reused from one message to the next.
#[derive(Default)]
pub struct Reorder {
    out: JsonBuffer,
    /// A stack of the members of the objects that are being written: each member's key token and
    /// end offset. `order` is a parallel stack that holds their sorted order.
    members: Vec<(usize, usize)>,
    order: Vec<u64>,
    /// The sorted order of each known shape's keys, indexed by slot. The shape's serial shows
    /// whether an entry is still current.
    known: Vec<(u64, Vec<u64>)>,
}

/// Whether `node` can be copied unchanged: it is a single token, or an array of single tokens.
#[inline(always)]
fn is_flat(node: TapeNode) -> bool {
    node.token.span() == 1
        || node.kind() == TokenKind::Array && node.token.span() == node.count() + 1
}

impl Reorder {
    pub fn write(&mut self, tape: &Tape) -> &[u8] {
        self.part(0..tape.len, tape.root(), 0);
        &self.out.bytes[..tape.len]
    }

    /// Writes the range `text` of the input, which ends with `value` and may begin with its key.
    #[inline(always)]
    fn part(&mut self, text: Range<usize>, value: TapeNode, at: usize) -> usize {
        if is_flat(value) {
            return self.copy(value.tape, text, at);
        }
        let at = self.copy(value.tape, text.start..value.offset() + 1, at);
        match value.kind() {
            TokenKind::Array => self.elements(value, text.end, at),
            _ => self.members(value, text.end, at),
        }
    }

    fn elements(&mut self, array: TapeNode, end: usize, mut at: usize) -> usize {
        let mut elements = array.elements().peekable();
        while let Some(element) = elements.next() {
            let end = elements.peek().map_or(end, |next| next.offset()) - 1;
            at = self.part(element.offset()..end, element, at);
            at = self.out.put(at, b",");
        }
        self.out.close(at, array.count(), b']')
    }

    fn members(&mut self, object: TapeNode, end: usize, mut at: usize) -> usize {
        let (tape, first) = (object.tape, self.members.len());
        for (key, _) in object.members() {
            if let Some(previous) = self.members[first..].last_mut() {
                previous.1 = key.offset() - 1;
            }
            self.members.push((key.index(), end - 1));
        }
        self.push_order(object, first);
        for rank in first..first + object.count() {
            let (key, end) = self.members[first + self.order[rank] as usize];
            at = self.part(tape.node(key).offset()..end, tape.node(key + 1), at);
            at = self.out.put(at, b",");
        }
        self.members.truncate(first);
        self.order.truncate(first);
        self.out.close(at, object.count(), b'}')
    }

    #[inline(always)]
    fn push_order(&mut self, object: TapeNode, first: usize) {
        let Self { members, order, known, .. } = self;
        let sort = |order: &mut Vec<u64>| {
            let key = |at: usize| object.tape.node(members[first + at].0).text().as_bytes();
            order_bytes(order, object.count(), &key);
        };
        let Some(shape) = object.shape() else { return sort(order) };
        let slot = usize::from(object.token.tag);
        known.resize_with(known.len().max(slot + 1), Default::default);
        let (serial, of_shape) = &mut known[slot];
        if *serial != shape.serial {
            of_shape.clear();
            sort(of_shape);
            *serial = shape.serial;
        }
        order.extend_from_slice(of_shape);
    }

    #[inline(always)]
    fn copy(&mut self, tape: &Tape, text: Range<usize>, at: usize) -> usize {
        if text.len() > size_of::<ChunkPair>() {
            return self.out.put_slice(at, &tape.bytes[text]);
        }
        let padded: &ChunkPair =
            tape.bytes[text.start..].first_chunk().expect("the text is padded");
        self.out.put(at, padded);
        at + text.len()
    }
}
