//! Instructions from which JavaScript builds an accepted message, without parsing it again.
//!
//! They are 32-bit words in document order, each an [`Op`] in its low four bits and an operand
//! above them. js/boundary/build-value.ts reads them, and the two must change together.

use super::shape::SLOTS;
use super::simd::{self, CHUNK};
use super::tape::{Kind, Node, Tape, chunk_at};

#[derive(Clone, Copy)]
enum Op {
    /// The operand is the length. The next word is the offset in the message.
    Ascii = 0,
    /// The operand is the length of the next stretch of `text`.
    Text = 1,
    /// The next of `numbers`.
    Number = 2,
    /// The operand is 0 for null, 1 for false and 2 for true.
    Literal = 3,
    /// The operand is the count, and the elements follow.
    Array = 4,
    /// The operand is the count, and a key and a value follow for each member.
    Object = 5,
    /// The operand is a shape's slot, and only the values follow.
    Shaped = 6,
    /// The operand is the slot to fill. An array of keys follows, then the values.
    NewShape = 7,
}

/// Keeps its buffers, and the shapes that its reader has been taught, between messages.
#[derive(Default)]
pub struct BuildPlan {
    pub words: Vec<u32>,
    pub numbers: Vec<f64>,
    /// The strings that are not plain ASCII, one after another.
    pub text: Vec<u16>,
    /// The serial of the shape that the reader has in each slot.
    taught: Vec<u64>,
}

impl BuildPlan {
    /// The reader must see every plan that is drawn, or it would miss a shape.
    #[inline]
    pub fn draw(&mut self, tape: &Tape) {
        self.words.clear();
        self.numbers.clear();
        self.text.clear();
        if self.taught.is_empty() {
            self.taught = vec![0; SLOTS];
        }
        self.value(tape.root());
    }

    #[inline(always)]
    fn value(&mut self, node: Node) {
        match node.kind() {
            Kind::Ascii | Kind::Unicode | Kind::Escaped => self.string(node),
            Kind::Integer | Kind::Decimal => self.number(node.number()),
            Kind::Null | Kind::False | Kind::True => self.push(Op::Literal, node.kind() as u32),
            Kind::Array => self.array(node),
            Kind::Object => self.object(node),
        }
    }

    #[inline(always)]
    fn string(&mut self, node: Node) {
        let [start, len] = node.token.data;
        if node.kind() == Kind::Ascii {
            self.push(Op::Ascii, len);
            self.words.push(start);
        } else {
            let units =
                append_utf16(&mut self.text, &node.tape.bytes[start as usize..], len as usize);
            self.push(Op::Text, units as u32);
        }
    }

    #[inline(always)]
    fn number(&mut self, value: f64) {
        self.numbers.push(value);
        self.push(Op::Number, 0);
    }

    fn array(&mut self, array: Node) {
        self.push(Op::Array, array.count() as u32);
        for element in array.elements() {
            self.value(element);
        }
    }

    fn object(&mut self, object: Node) {
        let Some(shape) = object.shape() else { return self.rare_object(object) };
        let slot = object.token.tag;
        if std::mem::replace(&mut self.taught[usize::from(slot)], shape.serial) == shape.serial {
            self.push(Op::Shaped, slot.into());
        } else {
            self.new_shape(object, slot.into());
        }
        for (_, value) in object.members() {
            self.value(value);
        }
    }

    #[cold]
    fn new_shape(&mut self, object: Node, slot: u32) {
        self.push(Op::NewShape, slot);
        self.push(Op::Array, object.count() as u32);
        object.members().for_each(|(key, _)| self.string(key));
    }

    #[inline(never)]
    fn rare_object(&mut self, object: Node) {
        self.push(Op::Object, object.count() as u32);
        for (key, value) in object.members() {
            self.string(key);
            self.value(value);
        }
    }

    #[inline(always)]
    fn push(&mut self, op: Op, operand: u32) {
        self.words.push(operand << 4 | op as u32);
    }
}

/// Appends the first `len` bytes of `padded`, which are valid UTF-8, and returns how many code
/// units they made. V8 copies UTF-16 into a string many times faster than it decodes UTF-8.
#[inline(never)]
fn append_utf16(text: &mut Vec<u16>, padded: &[u8], len: usize) -> usize {
    let start = text.len();
    text.resize(start + len + CHUNK, 0);
    let out = &mut text[start..];
    let (mut at, mut units) = (0, 0);
    while at < len {
        let chunk = chunk_at(padded, at);
        let lead = u32::from(chunk[0]);
        let tail = |position: usize| u32::from(chunk[position] & 0x3F);
        if lead < 0x80 {
            let run = (simd::non_ascii(chunk).trailing_zeros() as usize).min(len - at);
            out[units..units + CHUNK].copy_from_slice(&simd::widen(chunk));
            (at, units) = (at + run, units + run);
        } else if lead < 0xE0 {
            out[units] = ((lead & 0x1F) << 6 | tail(1)) as u16;
            (at, units) = (at + 2, units + 1);
        } else if lead < 0xF0 {
            out[units] = (lead << 12 | tail(1) << 6 | tail(2)) as u16;
            (at, units) = (at + 3, units + 1);
        } else {
            let code = ((lead & 7) << 18 | tail(1) << 12 | tail(2) << 6 | tail(3)) - 0x1_0000;
            out[units] = 0xD800 | (code >> 10) as u16;
            out[units + 1] = 0xDC00 | (code & 0x3FF) as u16;
            (at, units) = (at + 4, units + 2);
        }
    }
    text.truncate(start + units);
    units
}
