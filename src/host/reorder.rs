//! Sorts the keys of a text that is canonical in everything else. It copies, and spells nothing anew.

use std::ops::Range;

use crate::json::output::Output;
use crate::json::simd::Pair;
use crate::json::sort::order_bytes;
use crate::json::{Kind, Node, Tape};

/// Keeps its buffers between messages.
#[derive(Default)]
pub struct Reorder {
    out: Output,
    /// For the objects being written: each member's key token and end, and the members' order.
    members: Vec<(usize, usize)>,
    order: Vec<u64>,
    /// By the slot of a known shape: its serial, and the order of its keys.
    known: Vec<(u64, Vec<u64>)>,
}

/// Whether there is no object in it whose keys could be out of order.
#[inline(always)]
fn is_flat(node: Node) -> bool {
    node.token.span() == 1 || node.kind() == Kind::Array && node.token.span() == node.count() + 1
}

impl Reorder {
    pub fn write(&mut self, tape: &Tape) -> &[u8] {
        self.part(0..tape.len, tape.root(), 0);
        &self.out.bytes[..tape.len]
    }

    /// Writes a stretch of the text that ends with `value`.
    #[inline(always)]
    fn part(&mut self, text: Range<usize>, value: Node, at: usize) -> usize {
        if is_flat(value) {
            return self.copy(value.tape, text, at);
        }
        let at = self.copy(value.tape, text.start..value.offset() + 1, at);
        match value.kind() {
            Kind::Array => self.elements(value, text.end, at),
            _ => self.members(value, text.end, at),
        }
    }

    fn elements(&mut self, array: Node, end: usize, mut at: usize) -> usize {
        let mut elements = array.elements().peekable();
        while let Some(element) = elements.next() {
            let end = elements.peek().map_or(end, |next| next.offset()) - 1;
            at = self.part(element.offset()..end, element, at);
            at = self.out.put(at, b",");
        }
        self.out.close(at, array.count(), b']')
    }

    fn members(&mut self, object: Node, end: usize, mut at: usize) -> usize {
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
    fn push_order(&mut self, object: Node, first: usize) {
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
        if text.len() > size_of::<Pair>() {
            return self.out.put_slice(at, &tape.bytes[text]);
        }
        let padded: &Pair = tape.bytes[text.start..].first_chunk().expect("the text is padded");
        self.out.put(at, padded);
        at + text.len()
    }
}
