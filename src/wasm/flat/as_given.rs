//! Writes a flat value as `JSON.stringify` would: with its keys in the order given, and without
//! validating it.

use super::{Cell, FlatValue, ROOT, op, write_ascii, write_date, write_start};
use crate::json::output::JsonBuffer;
use crate::json::shape::KeyText;
use crate::json::tape::Tape;
use crate::schema::native::{GivenNative, NativeType};
use crate::wasm::utf16;

/// The highest possible `maxBytes`. No contract accepts a longer text, so writing stops there.
const GIVE_UP_BYTES: usize = 16 << 20;

pub enum TextEnd {
    Whole,
    /// Where JavaScript stopped reading.
    BrokenOff,
    /// Writing was abandoned for size, with at least `unwritten` bytes still to write.
    TooLong {
        unwritten: usize,
    },
}

/// The position after a value, or else where the text ends and why.
type PositionOrEnd = Result<usize, (usize, TextEnd)>;

/// The writer. It reuses its buffers from one message to the next.
#[derive(Default)]
pub struct AsGiven {
    out: JsonBuffer,
    utf8: JsonBuffer,
    takes_big_integers: bool,
    /// The strings of the last text that stand for dates and big integers.
    pub given: Vec<GivenNative>,
}

impl AsGiven {
    /// Loads the value's text onto the tape, without scanning it.
    pub fn write(&mut self, value: &FlatValue, tape: &mut Tape) -> TextEnd {
        self.given.clear();
        self.takes_big_integers = tape.takes_big_integers;
        let (len, ending) =
            self.value(value, ROOT, 0).map_or_else(|cut| cut, |len| (len, TextEnd::Whole));
        tape.load(&self.out.bytes[..len]);
        ending
    }

    fn value(&mut self, flat: &FlatValue, index: usize, at: usize) -> PositionOrEnd {
        if at > GIVE_UP_BYTES {
            return Err((at, TextEnd::TooLong { unwritten: 1 }));
        }
        let cell = flat.cells[index];
        match cell.op() {
            op::STRING => self.string(flat, cell, at),
            op::INTEGER => Ok(self.out.integer(at, cell.data.cast_signed())),
            op::DOUBLE => Ok(self.out.double(at, flat.cells[index + 1].double())),
            op::NULL => Ok(self.out.put(at, b"null")),
            op::FALSE => Ok(self.out.put(at, b"false")),
            op::TRUE => Ok(self.out.put(at, b"true")),
            op::DATE => {
                self.given.push(GivenNative { offset: at, native_type: NativeType::Date });
                Ok(write_date(&mut self.out, at, flat.cells[index + 1].double()))
            }
            op::BIGINT if self.takes_big_integers => {
                let (padded, len) = flat.string(flat.cells[index + 1]);
                Ok(padded[..len].iter().fold(at, |at, &unit| self.out.put(at, &[unit as u8])))
            }
            op::BIGINT => {
                self.given.push(GivenNative { offset: at, native_type: NativeType::BigInt });
                self.value(flat, index + 1, at)
            }
            op::BREAK => Err((at, TextEnd::BrokenOff)),
            op::ARRAY => self.container(flat, index, at, cell.operand(), *b"[]", |_, _, at| Ok(at)),
            op::OBJECT => {
                let keys = &flat.cells[index + cell.span() - cell.operand()..];
                self.container(flat, index, at, cell.operand(), *b"{}", |this, position, at| {
                    let at = this.string(flat, keys[position], at)?;
                    Ok(this.out.put(at, b":"))
                })
            }
            _ => {
                let list = &flat.key_lists[cell.operand()];
                self.container(flat, index, at, list.keys.len(), *b"{}", |this, position, at| {
                    let (KeyText { head, tail, len, .. }, _) = &list.keys[list.ranks[position]];
                    let after_head = this.out.put(at, head);
                    this.out.put_slice(after_head, tail);
                    Ok(at + len)
                })
            }
        }
    }

    fn container(
        &mut self,
        flat: &FlatValue,
        index: usize,
        start: usize,
        count: usize,
        [opening, closing]: [u8; 2],
        write_key: impl Fn(&mut Self, usize, usize) -> PositionOrEnd,
    ) -> PositionOrEnd {
        let (mut member, mut at) = (index + 1, self.out.put(start, &[opening]));
        for position in 0..count {
            at = write_key(self, position, at)?;
            at = self.value(flat, member, at)?;
            at = self.out.put(at, b",");
            member += flat.cells[member].span();
        }
        Ok(self.out.close(at, count, closing))
    }

    fn string(&mut self, flat: &FlatValue, cell: Cell, quote: usize) -> PositionOrEnd {
        let (padded, len) = flat.string(cell);
        let plain = write_start(&mut self.out, quote, padded);
        let end = write_ascii(&mut self.out, quote + 1, padded, len, plain)
            .unwrap_or_else(|| self.other_string(padded, len, quote + 1));
        let end = self.out.put(end, b"\"");
        if end > GIVE_UP_BYTES {
            return Err((quote, TextEnd::TooLong { unwritten: end - quote }));
        }
        Ok(end)
    }

    /// Writes a string that is not plain ASCII. A lone surrogate is written as an escape, which the
    /// scanner will refuse.
    fn other_string(&mut self, padded: &[u16], units: usize, mut at: usize) -> usize {
        let mut done = 0;
        while done < units {
            let (read, len) = utf16::to_utf8(&padded[done..], units - done, &mut self.utf8, 0);
            at = self.out.escaped(at, &self.utf8.bytes, len, false);
            done += read;
            if done < units {
                at = self.out.unicode_escape(at, padded[done]);
                done += 1;
            }
        }
        at
    }
}
