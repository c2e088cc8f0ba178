//! A JavaScript value as js/boundary/codec/flatten-value.ts hands it over: a cell for each value, in
//! the order in which they were read, and all strings as one UTF-16 text. The two change together.
//!
//! [`Publisher`] turns it into canonical JSON and its tape in one pass. Whatever that refuses is
//! written again by [`AsGiven`] and scanned, so that faults are found by the same code as in a body.

mod as_given;
mod publisher;

pub use as_given::{AsGiven, Ending};
pub use publisher::Publisher;

use super::output::Output;
use super::shape::{KeyText, Shape};
use super::simd::{self, CHUNK};
use super::tape::Tape;
use super::{key, utf16};

/// The low four bits of a cell's head. The rest is its operand.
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
    /// The next cell is the value. From this one on, the data is how many cells the value takes.
    pub const DOUBLE: u32 = 6;
    /// The operand is the count, and the elements follow.
    pub const ARRAY: u32 = 7;
    /// The operand is the count. The values follow, and then the keys.
    pub const OBJECT: u32 = 8;
    /// The operand is the number of a list of keys that was declared. Only the values follow.
    pub const DECLARED: u32 = 9;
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
    /// In canonical order, each with its position in the list as declared.
    keys: Vec<(KeyText, usize)>,
    /// For each position, its place in `keys`.
    ranks: Vec<usize>,
}

#[derive(Default)]
pub struct FlatValue {
    /// JavaScript writes into these two, which are as long as the room in them.
    pub cells: Vec<Cell>,
    pub text: Vec<u16>,
    key_lists: Vec<KeyList>,
}

impl FlatValue {
    pub fn reserve(&mut self, cells: usize, units: usize) {
        self.cells.resize(self.cells.len().max(cells), Cell::default());
        // A chunk may be read from any position in a string.
        self.text.resize(self.text.len().max(units + CHUNK), 0);
    }

    /// Gives `number` to a list of keys, all different and none in need of an escape, and forgets
    /// the lists with higher numbers. Their shapes are on `tape`, which must never be scanned.
    pub fn declare_keys(&mut self, number: usize, names: &[&str], tape: &mut Tape) {
        let mut order: Vec<_> = (0..names.len()).collect();
        order.sort_unstable_by(|&a, &b| key::utf16_order(names[a], names[b]));
        let shape = Shape::new(&Vec::from_iter(order.iter().map(|&position| names[position])));
        let mut ranks = vec![0; names.len()];
        for (rank, &position) in order.iter().enumerate() {
            ranks[position] = rank;
        }
        let keys = shape.keys.iter().map(KeyText::new).zip(order).collect();
        self.key_lists.truncate(number);
        self.key_lists.push(KeyList { keys, ranks });
        tape.shapes.slots.resize_with(number + 1, Shape::default);
        tape.shapes.slots.push(shape);
    }

    /// A string's units and all that follow them, and its length.
    #[inline(always)]
    fn string(&self, cell: Cell) -> (&[u16], usize) {
        (&self.text[cell.data as usize..], cell.operand())
    }
}

/// Writes a string with its quotes, and returns the position after it, if it is plain ASCII.
#[inline(always)]
fn write_ascii(out: &mut Output, quote: usize, padded: &[u16], len: usize) -> Option<usize> {
    let mut read = 0;
    out.put(quote, b"\"");
    loop {
        let chunk = utf16::narrow(padded[read..read + CHUNK].try_into().expect("it is that long"));
        out.put(quote + 1 + read, &chunk);
        let plain = simd::special_or_non_ascii(&chunk).trailing_zeros() as usize;
        if read + plain >= len {
            return Some(out.put(quote + 1 + len, b"\""));
        }
        if plain < CHUNK {
            return None;
        }
        read += CHUNK;
    }
}
