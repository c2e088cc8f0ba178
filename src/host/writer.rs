//! Writes a host's value as JSON, with its keys in the order given. It judges nothing: the scanner
//! and the schema do, so that a value is refused as its text would be.

use super::Date;
use super::expected::{Expected, Place};
use crate::contract::{Contract, HIGHEST_MAX_BYTES, Refusal};
use crate::json::output::Output;
use crate::json::simd::{self, CHUNK, Pair};
use crate::json::{Fault, FaultKind, MAX_DEPTH, Tape};
use crate::report::InvalidMessage;
use crate::schema::native::{Given, NativeType};

/// The walk must end here. The session knows why.
#[derive(Debug)]
pub struct Stopped(());
pub type Written = Result<(), Stopped>;

/// Keeps its buffers between messages. Every value in it is followed by a comma.
#[derive(Default)]
pub struct Text {
    out: Output,
    len: usize,
    /// The identity and the start of each container that is open.
    open: Vec<(u64, usize)>,
    has_invalid_utf8: bool,
    pub given: Vec<Given>,
    /// Otherwise every number and string has its canonical spelling.
    pub has_raw_json: bool,
    /// Present if the text breaks off.
    pub ending: Option<Ending>,
}

pub enum Ending {
    /// What the value is, and a hint.
    Unsupported(String, &'static str),
    TooLong {
        unwritten: usize,
    },
    /// At something that the scanner will refuse.
    Malformed,
}

/// A host calls one method for each value. Those that can end the walk return [`Written`].
pub struct Writer<'a> {
    text: &'a mut Text,
    /// Present if the contract has big integers that are strings.
    places: Option<Places<'a>>,
}

struct Places<'a> {
    expected: &'a Expected,
    /// Of the next value.
    next: &'a Place,
    /// Each open container's, and for an array the index of its next item.
    open: Vec<(&'a Place, Option<usize>)>,
}

impl<'a> Writer<'a> {
    #[inline]
    pub(super) fn new(text: &'a mut Text, expected: Option<&'a Expected>) -> Self {
        text.open.clear();
        text.given.clear();
        (text.len, text.has_raw_json, text.has_invalid_utf8, text.ending) = (0, false, false, None);
        let places = expected.map(|it| Places { expected: it, next: it.root(), open: Vec::new() });
        Self { text, places }
    }

    #[inline(always)]
    pub fn null(&mut self) -> Written {
        self.finish(|out, at| out.put(at, b"null"))
    }

    #[inline(always)]
    pub fn boolean(&mut self, value: bool) -> Written {
        self.finish(|out, at| if value { out.put(at, b"true") } else { out.put(at, b"false") })
    }

    #[inline(always)]
    pub fn integer(&mut self, value: i64) -> Written {
        match self.places {
            None if value.unsigned_abs() < 1 << 53 => {
                self.finish(|out, at| match value.try_into() {
                    Ok(short) => out.integer(at, short),
                    Err(_) => out.number(at, value as f64),
                })
            }
            _ => self.digits(&value.to_string()),
        }
    }

    /// An integer of any size, in decimal.
    pub fn digits(&mut self, digits: &str) -> Written {
        if self.places.as_ref().is_some_and(|places| places.next.takes_big_integer) {
            return self.native(NativeType::BigInt, digits);
        }
        self.finish(|out, at| out.put_slice(at, digits.as_bytes()))
    }

    #[inline(always)]
    pub fn float(&mut self, value: f64) -> Written {
        if !value.is_finite() {
            return self.unsupported("NaN or infinite", "Send null, or leave the field out.");
        }
        self.finish(|out, at| out.double(at, value))
    }

    #[inline(always)]
    pub fn string(&mut self, utf8: &[u8]) -> Written {
        self.quoted(utf8)?;
        self.finish(|_, at| at)
    }

    /// In place of a string or a key that has half of a surrogate pair.
    pub fn lone_surrogate(&mut self) -> Written {
        self.text.len = self.text.out.put(self.text.len, br#""\ud800""#);
        self.stop(Ending::Malformed)
    }

    /// In place of a string or a key whose bytes are no text.
    pub fn invalid_utf8(&mut self) -> Written {
        self.text.has_invalid_utf8 = true;
        self.lone_surrogate()
    }

    pub fn date(&mut self, date: Date) -> Written {
        self.native(NativeType::Date, &date.to_text())
    }

    /// One whole JSON value, in any spelling.
    pub fn raw_json(&mut self, json: &[u8]) -> Written {
        self.text.has_raw_json = true;
        self.make_room(json.len())?;
        self.finish(|out, at| out.put_slice(at, json))
    }

    /// `identity` is the container's address, by which a cycle is found, or else 0.
    #[inline(always)]
    pub fn open_array(&mut self, identity: u64) -> Written {
        self.open(b"[", identity, Some(0))
    }

    #[inline(always)]
    pub fn open_object(&mut self, identity: u64) -> Written {
        self.open(b"{", identity, None)
    }

    #[inline(always)]
    pub fn key(&mut self, utf8: &[u8]) -> Written {
        if let Some(Places { expected, next, open }) = &mut self.places {
            *next = expected.field(open.last().expect("an object is open").0, utf8);
        }
        self.quoted(utf8)?;
        self.text.len = self.text.out.put(self.text.len, b":");
        Ok(())
    }

    /// Ends the array or the object that was opened last.
    #[inline(always)]
    pub fn close(&mut self) -> Written {
        let (_, start) = self.text.open.pop().expect("a container is open");
        if let Some(places) = &mut self.places {
            places.open.pop();
        }
        // In ASCII, each closing bracket is two after its opening one.
        self.finish(|out, at| out.close(at, at - start - 1, out.bytes[start] + 2))
    }

    /// In place of a value without a JSON form. `what` completes "is …", as in "a set".
    #[cold]
    pub fn unsupported(&mut self, what: &str, hint: &'static str) -> Written {
        self.stop(Ending::Unsupported(format!("is {what}, which JSON cannot carry"), hint))
    }

    /// As [`Self::unsupported`], for the container that is open.
    #[cold]
    pub fn unsupported_container(&mut self, what: &str, hint: &'static str) -> Written {
        (_, self.text.len) = self.text.open.pop().expect("a container is open");
        self.unsupported(what, hint)
    }

    /// In place of a value that holds itself.
    #[cold]
    pub fn cycle(&mut self) -> Written {
        self.unsupported("a reference to one of its own containers", "Send an id in its place.")
    }

    /// For a host that will read no more of a value, because of its size.
    #[cold]
    pub fn give_up(&mut self, unwritten: usize) -> Written {
        self.stop_unless_cycle(Ending::TooLong { unwritten })
    }

    #[inline(always)]
    fn finish(&mut self, write: impl FnOnce(&mut Output, usize) -> usize) -> Written {
        let end = write(&mut self.text.out, self.text.len);
        self.text.len = self.text.out.put(end, b",");
        if let Some(places) = &mut self.places {
            places.advance();
        }
        if self.text.open.is_empty() { Ok(()) } else { self.make_room(1) }
    }

    #[inline(always)]
    fn make_room(&mut self, bytes: usize) -> Written {
        if self.text.len + bytes > HIGHEST_MAX_BYTES { self.give_up(bytes) } else { Ok(()) }
    }

    fn native(&mut self, native_type: NativeType, text: &str) -> Written {
        self.text.given.push(Given { offset: self.text.len, native_type });
        self.string(text.as_bytes())
    }

    #[inline(always)]
    fn open(&mut self, bracket: &[u8; 1], identity: u64, index: Option<usize>) -> Written {
        let Text { out, len, open, .. } = self.text;
        open.push((identity, *len));
        *len = out.put(*len, bracket);
        if open.len() > MAX_DEPTH {
            return self.stop_unless_cycle(Ending::Malformed);
        }
        if let Some(places) = &mut self.places {
            places.open.push((places.next, index));
            places.advance();
        }
        Ok(())
    }

    #[inline(always)]
    fn quoted(&mut self, utf8: &[u8]) -> Written {
        self.make_room(utf8.len() + 2)?;
        let Text { out, len, .. } = self.text;
        let start = out.put(*len, b"\"");
        let end = match short_and_plain(utf8) {
            Some(padded) => out.put(start, &padded) - padded.len() + utf8.len(),
            None => escaped(out, start, utf8),
        };
        *len = out.put(end, b"\"");
        Ok(())
    }

    /// A cycle shows as a value that is too deep or too long, so only then is one looked for.
    #[cold]
    fn stop_unless_cycle(&mut self, ending: Ending) -> Written {
        let open = &self.text.open;
        let is_repeat = |&at: &usize| open[..at].iter().any(|it| it.0 == open[at].0 && it.0 != 0);
        let Some(repeat) = (0..open.len()).find(is_repeat) else { return self.stop(ending) };
        self.text.len = open[repeat].1;
        self.cycle()
    }

    fn stop(&mut self, ending: Ending) -> Written {
        self.text.ending = Some(ending);
        Err(Stopped(()))
    }
}

/// Two overlapping copies of a fixed size cost less than a call that copies any size.
#[inline(always)]
fn short_and_plain(utf8: &[u8]) -> Option<Pair> {
    let mut padded = [0; size_of::<Pair>()];
    let mut by_ends = |size: usize| {
        padded[..size].copy_from_slice(&utf8[..size]);
        padded[utf8.len() - size..utf8.len()].copy_from_slice(&utf8[utf8.len() - size..]);
    };
    match utf8.len() {
        0 => {}
        1 => by_ends(1),
        2..4 => by_ends(2),
        4..8 => by_ends(4),
        8..16 => by_ends(8),
        16..=32 => by_ends(16),
        _ => return None,
    }
    (simd::plain_prefix(&padded) >= utf8.len()).then_some(padded)
}

/// Escaping reads past the end, so only the last characters need a copy with room behind it.
#[inline(never)]
fn escaped(out: &mut Output, at: usize, utf8: &[u8]) -> usize {
    let is_boundary = |&index: &usize| utf8[index] & 0xC0 != 0x80;
    let latest = utf8.len().saturating_sub(CHUNK + 1);
    let cut = (latest.saturating_sub(3)..=latest).rfind(is_boundary).unwrap_or(latest);
    let mut tail = [0; 3 * CHUNK];
    tail[..utf8.len() - cut].copy_from_slice(&utf8[cut..]);
    let at = out.escaped(at, utf8, cut, true);
    out.escaped(at, &tail, utf8.len() - cut, true)
}

impl Places<'_> {
    /// Moves on to the next item, if an array is open.
    fn advance(&mut self) {
        if let Some((array, Some(index))) = self.open.last_mut() {
            self.next = self.expected.item(array, *index);
            *index += 1;
        }
    }
}

impl Ending {
    pub fn refusal(&self, tape: &mut Tape) -> Refusal<'static> {
        match self {
            Self::TooLong { unwritten } => Refusal::endless(tape, *unwritten as u64),
            _ => Refusal::unsupported(tape, ""),
        }
    }
}

impl Text {
    pub fn bytes(&self) -> &[u8] {
        &self.out.bytes[..self.len - usize::from(self.ending.is_none())]
    }

    #[cold]
    pub fn explain(&self, contract: &Contract, tape: &Tape, refusal: Refusal) -> InvalidMessage {
        let refusal = match refusal {
            Refusal::UnsupportedValue { token, what } => {
                let words = match &self.ending {
                    Some(Ending::Unsupported(message, hint)) => (message.clone(), *hint),
                    _ => (
                        format!("is a {what}, and the schema has none here"),
                        "Declare it as one in the schema, or send what the schema has.",
                    ),
                };
                return InvalidMessage::unsupported(contract, tape.node(token), words);
            }
            Refusal::Malformed(fault @ Fault { kind: FaultKind::LoneSurrogate, .. })
                if self.has_invalid_utf8 =>
            {
                Refusal::Malformed(Fault { kind: FaultKind::InvalidUtf8, ..fault })
            }
            other => other,
        };
        InvalidMessage::new(contract, tape, refusal)
    }
}
