//! A *flat value* is a JavaScript value in the form that js/boundary/codec/flatten-value.ts writes
//! to memory. It has a cell for each value, in the order in which they were read, and one UTF-16
//! text that holds all the strings. Change that file and this one together.
//!
//! [`FlatPublisher`] turns a flat value into canonical JSON and its tape in one pass. If the value
//! is refused, [`AsGiven`] writes it again and the text is scanned. Faults are therefore found by
//! the same code as in a received body.

mod as_given;
mod publisher;

pub use as_given::{AsGiven, TextEnd};
pub use publisher::FlatPublisher;

use super::utf16;
use crate::contract::Instant;
use crate::json::output::JsonBuffer;
use crate::json::shape::{KeyText, ObjectShape};
use crate::json::simd::{self, CHUNK};
use crate::json::{Tape, sort};

/// The first units of the text are stored inline, at the start of the cells' buffer. That saves a
/// small value a call into Node. A string's start counts these units first, and then those of
/// `text`.
const INLINE_UNITS: usize = 80;
/// The index of the top-level value's cell, just after the inline text.
const ROOT: usize = INLINE_UNITS * size_of::<u16>() / size_of::<Cell>();

/// The operation codes, which are the low four bits of a cell's head. The other bits are the
/// operand.
mod op {
    /// The operand is the length, and the data is the start in the text.
    pub const STRING: u32 = 0;
    /// The data is the value.
    pub const INTEGER: u32 = 1;
    pub const NULL: u32 = 2;
    pub const FALSE: u32 = 3;
    pub const TRUE: u32 = 4;
    /// Where JavaScript stopped reading.
    pub const BREAK: u32 = 5;
    /// The next cell holds the double. For this code and all higher ones, the data is the number of
    /// cells that the value takes.
    pub const DOUBLE: u32 = 6;
    /// The operand is the count, and the elements follow.
    pub const ARRAY: u32 = 7;
    /// The operand is the count. The values follow, and then the keys.
    pub const OBJECT: u32 = 8;
    /// The operand is the number of a list of keys that was declared. Only the values follow.
    pub const DECLARED: u32 = 9;
    /// The next cell is its milliseconds, as a double.
    pub const DATE: u32 = 10;
    /// The next cell is the string of its digits.
    pub const BIGINT: u32 = 11;
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Cell {
    head: u32,
    data: u32,
}

impl Cell {
    #[inline(always)]
    fn op(self) -> u32 {
        self.head & 15
    }

    #[inline(always)]
    fn operand(self) -> usize {
        (self.head >> 4) as usize
    }

    #[inline(always)]
    fn span(self) -> usize {
        if self.op() >= op::DOUBLE { self.data as usize } else { 1 }
    }

    #[inline(always)]
    fn double(self) -> f64 {
        f64::from_bits(u64::from(self.head) | u64::from(self.data) << 32)
    }
}

/// A list of keys that JavaScript sends once, and names by its number from then on.
struct KeyList {
    /// The keys in canonical order, each with its position in the list as it was declared.
    keys: Vec<(KeyText, usize)>,
    /// For each declared position, the key's index in `keys`.
    ranks: Vec<usize>,
}

#[derive(Default)]
pub struct FlatValue {
    /// JavaScript writes directly into `cells` and `text`. Their lengths are the space available,
    /// and not the amount used.
    pub cells: Vec<Cell>,
    pub text: Vec<u16>,
    key_lists: Vec<KeyList>,
    pub has_non_ascii_keys: bool,
}

impl FlatValue {
    pub fn reserve(&mut self, cells: usize, units: usize) {
        // Two chunks may be read from any position in a string, inline or not.
        self.cells.resize(self.cells.len().max(cells + CHUNK), Cell::default());
        self.text.resize(self.text.len().max(units + 2 * CHUNK), 0);
    }

    /// Registers a list of keys under `number`, and forgets the lists with higher numbers. The keys
    /// must be distinct, and need no escapes. The list's shape is stored on `tape`. That tape must
    /// never be scanned, because the scanner would reset its shapes.
    pub fn declare_keys(&mut self, number: usize, names: &[&str], tape: &mut Tape) {
        let order = Vec::from_iter(sort::order_of(names));
        let shape =
            ObjectShape::new(&Vec::from_iter(order.iter().map(|&position| names[position])));
        let mut ranks = vec![0; names.len()];
        for (rank, &position) in order.iter().enumerate() {
            ranks[position] = rank;
        }
        let keys = shape.keys.iter().map(KeyText::new).zip(order).collect();
        self.has_non_ascii_keys |= !names.iter().all(|name| name.is_ascii());
        self.key_lists.truncate(number);
        self.key_lists.push(KeyList { keys, ranks });
        tape.shapes.slots.resize_with(number + 1, ObjectShape::default);
        tape.shapes.slots.push(shape);
    }

    /// Returns a slice that starts at the string and extends beyond its end, and the string's
    /// length.
    #[inline(always)]
    fn string(&self, cell: Cell) -> (&[u16], usize) {
        let start = cell.data as usize;
        let padded = match start.checked_sub(INLINE_UNITS) {
            Some(start) => &self.text[start..],
            // SAFETY: a cell is plain integers, and is aligned for any smaller one.
            None => unsafe {
                let units = self.cells.len() * size_of::<Cell>() / size_of::<u16>();
                &std::slice::from_raw_parts(self.cells.as_ptr().cast(), units)[start..]
            },
        };
        (padded, cell.operand())
    }
}

/// Writes a date as a string, and returns the position after it. An invalid date is written as
/// "Invalid Date", which no schema accepts as a date.
fn write_date(out: &mut JsonBuffer, quote: usize, milliseconds: f64) -> usize {
    let text = match milliseconds.is_finite() {
        true => Instant { milliseconds: milliseconds as i64, finer_digits: "" }.to_text(),
        false => "Invalid Date".into(),
    };
    let at = out.put(quote, b"\"");
    let at = out.put_slice(at, text.as_bytes());
    out.put(at, b"\"")
}

/// Writes the opening quote and the first 32 units of a string. Returns how many of those units are
/// plain ASCII before the first that is not.
#[inline(always)]
fn write_start(out: &mut JsonBuffer, quote: usize, padded: &[u16]) -> usize {
    let bytes = utf16::narrow(padded.first_chunk().expect("the text is padded"));
    let plain = simd::plain_prefix(&bytes);
    let room: &mut [u8; 2 * CHUNK + 1] = out.window(quote);
    room[0] = b'"';
    room[1..].copy_from_slice(&bytes);
    plain
}

/// Writes the rest of a string after [`write_start`]. Returns the position for the closing quote,
/// or None if the string is not all plain ASCII.
#[inline(always)]
fn write_ascii(
    out: &mut JsonBuffer,
    start: usize,
    padded: &[u16],
    len: usize,
    mut plain: usize,
) -> Option<usize> {
    let mut written = 2 * CHUNK;
    while plain < len {
        if plain < written {
            return None;
        }
        let bytes = utf16::narrow(padded[written..].first_chunk().expect("the text is padded"));
        out.put(start + written, &bytes);
        plain += simd::plain_prefix(&bytes);
        written += 2 * CHUNK;
    }
    Some(start + len)
}

#[cfg(test)]
impl FlatValue {
    /// Writes the cells that JavaScript would, with every key spelled and no text inline.
    pub fn load(&mut self, value: &serde_json::Value) {
        (self.cells, self.text) = (vec![Cell::default(); ROOT], Vec::new());
        self.push(value);
        self.reserve(self.cells.len(), self.text.len());
    }

    fn push(&mut self, value: &serde_json::Value) {
        use serde_json::Value;
        let start = self.cells.len();
        self.cells.push(Cell::default());
        let (op, operand) = match value {
            Value::Null => (op::NULL, 0),
            Value::Bool(value) => (op::FALSE + u32::from(*value), 0),
            Value::Number(number) => {
                let bits = number.as_f64().unwrap().to_bits();
                self.cells.push(Cell { head: bits as u32, data: (bits >> 32) as u32 });
                (op::DOUBLE, 0)
            }
            Value::String(text) => {
                let at = self.text.len();
                self.text.extend(text.encode_utf16());
                let head = ((self.text.len() - at) as u32) << 4 | op::STRING;
                self.cells[start] = Cell { head, data: (INLINE_UNITS + at) as u32 };
                return;
            }
            Value::Array(items) => {
                items.iter().for_each(|item| self.push(item));
                (op::ARRAY, items.len())
            }
            Value::Object(members) => {
                members.values().for_each(|member| self.push(member));
                members.keys().for_each(|key| self.push(&key.as_str().into()));
                (op::OBJECT, members.len())
            }
        };
        let data = (self.cells.len() - start) as u32;
        self.cells[start] = Cell { head: (operand as u32) << 4 | op, data };
    }
}
