//! Writes a host's value as JSON, with its keys in the order given. The writer itself validates
//! nothing. The text is checked afterwards, so that a value gets the same error as its JSON would.

use std::mem::swap;

use super::Date;
use super::draft::TapeDraft;
use super::expected::{Expected, ExpectedPlace};
use super::rounding::rounds_a_number;
use super::strings::{copy_if_short, escaped};
use crate::contract::{Contract, HIGHEST_MAX_BYTES, MessageRefusal};
use crate::json::output::JsonBuffer;
use crate::json::scan::number::is_unsafe_integer;
use crate::json::shape::Shapes;
use crate::json::tape::Token;
use crate::json::{FaultKind, MAX_DEPTH, ScanFault, Tape, TokenKind};
use crate::report::InvalidMessage;
use crate::schema::native::{GivenNative, NativeType};

/// Tells the binding to stop walking its value. The session has recorded the reason, and reports
/// it.
#[derive(Debug)]
pub struct Stopped(());
pub type WriteResult = Result<(), Stopped>;

/// The JSON text that a [`Writer`] produces. Every value in it is followed by a comma. The buffers
/// are reused from one message to the next.
#[derive(Default)]
pub struct WrittenText {
    out: JsonBuffer,
    len: usize,
    draft: TapeDraft,
    /// The identity and the start offset of each open container.
    open: Vec<(u64, usize)>,
    has_invalid_utf8: bool,
    pub given: Vec<GivenNative>,
    /// Whether the text includes raw JSON from the host. If it does not, every number and string
    /// already has its canonical spelling.
    pub has_raw_json: bool,
    /// Why the text ends early, if it does.
    pub ending: Option<StopReason>,
}

pub enum StopReason {
    /// A value has no JSON form. The fields are the issue's message and the hint.
    Unsupported(String, &'static str),
    TooLong {
        unwritten: usize,
    },
    /// The text ends at something that the scanner will refuse.
    Malformed,
}

/// Receives a host's value. The host calls one method for each value, in document order, and stops
/// at the first [`Stopped`].
pub struct Writer<'a> {
    text: &'a mut WrittenText,
    shapes: &'a mut Shapes,
    /// Tracks the current place in the schema. It is None unless the contract has big integers that
    /// are sent as strings.
    places: Option<PlaceCursor<'a>>,
}

struct PlaceCursor<'a> {
    expected: &'a Expected,
    /// The place of the next value.
    next: &'a ExpectedPlace,
    /// The place of each open container and, for an array, the index of its next item.
    open: Vec<(&'a ExpectedPlace, Option<usize>)>,
    /// For each coming integer in the place of a big one, whether it is a number after all.
    numbers: &'a [bool],
}

impl<'a> Writer<'a> {
    #[inline]
    pub(super) fn new(
        text: &'a mut WrittenText,
        shapes: &'a mut Shapes,
        expected: Option<&'a Expected>,
    ) -> Self {
        shapes.begin_message();
        text.draft.clear();
        text.open.clear();
        text.given.clear();
        (text.len, text.has_raw_json, text.has_invalid_utf8, text.ending) = (0, false, false, None);
        let places = expected.map(|it| PlaceCursor {
            expected: it,
            next: it.root(),
            open: Vec::new(),
            numbers: &[],
        });
        Self { text, shapes, places }
    }

    pub(super) fn with_numbers(self, numbers: &'a [bool]) -> Self {
        Self { places: self.places.map(|it| PlaceCursor { numbers, ..it }), ..self }
    }

    #[inline(always)]
    pub fn null(&mut self) -> WriteResult {
        self.text.draft.value(Token::new(TokenKind::Null, self.text.len, [0, 0]));
        self.finish(|out, at| out.put(at, b"null"))
    }

    #[inline(always)]
    pub fn boolean(&mut self, value: bool) -> WriteResult {
        let kind = if value { TokenKind::True } else { TokenKind::False };
        self.text.draft.value(Token::new(kind, self.text.len, [0, 0]));
        self.finish(|out, at| if value { out.put(at, b"true") } else { out.put(at, b"false") })
    }

    #[inline(always)]
    pub fn integer(&mut self, value: i64) -> WriteResult {
        if value.unsigned_abs() >= 1 << 53 || self.takes_big_integer() {
            return self.digits(&value.to_string());
        }
        self.text.draft.value(Token::number(TokenKind::Integer, self.text.len, value as f64));
        self.finish(|out, at| match value.try_into() {
            Ok(short) => out.integer(at, short),
            Err(_) => out.number(at, value as f64),
        })
    }

    /// Writes an integer of any size, given in decimal. It becomes a string if the schema expects a
    /// big integer in this place.
    pub fn digits(&mut self, digits: &str) -> WriteResult {
        if let Some(PlaceCursor { next, numbers, .. }) = &mut self.places
            && next.takes_big_integer
            && numbers.split_off_first() != Some(&true)
        {
            return self.native(NativeType::BigInt, digits);
        }
        self.text.draft.abandon();
        self.finish(|out, at| out.put_slice(at, digits.as_bytes()))
    }

    #[inline(always)]
    pub fn float(&mut self, value: f64) -> WriteResult {
        if !value.is_finite() {
            return self.unsupported("NaN or infinite", "Send null, or leave the field out.");
        }
        if is_unsafe_integer(value) {
            self.text.draft.abandon();
        }
        // Adding zero turns -0 into the 0 that is written.
        self.text.draft.value(Token::of_double(self.text.len, value + 0.0));
        self.finish(|out, at| out.double(at, value))
    }

    #[inline(always)]
    pub fn string(&mut self, text: &str) -> WriteResult {
        let quote = self.text.len;
        let is_plain = self.quoted(text.as_bytes())?;
        let WrittenText { draft, len, .. } = self.text;
        match is_plain {
            true => draft.value(Token::new(TokenKind::Ascii, quote, [quote + 1, text.len()])),
            false => draft.any_string(text, quote, *len - 1),
        }
        self.finish(|_, at| at)
    }

    /// Call this in place of a string or a key that holds half of a surrogate pair. It stops the
    /// walk.
    pub fn lone_surrogate(&mut self) -> WriteResult {
        self.text.len = self.text.out.put(self.text.len, br#""\ud800""#);
        self.stop(StopReason::Malformed)
    }

    /// Call this in place of a string or a key that is not valid UTF-8. It stops the walk.
    pub fn invalid_utf8(&mut self) -> WriteResult {
        self.text.has_invalid_utf8 = true;
        self.lone_surrogate()
    }

    pub fn date(&mut self, date: Date) -> WriteResult {
        self.native(NativeType::Date, &date.to_text())
    }

    /// Writes one complete JSON value, which need not be canonical. It is refused if one of its
    /// numbers would be rounded.
    pub fn raw_json(&mut self, json: &[u8]) -> WriteResult {
        if rounds_a_number(json) {
            let hint = "Every consumer would round it. Send it as a string, or round it yourself.";
            return self.refuse("has a number with more digits than a double keeps".into(), hint);
        }
        self.text.has_raw_json = true;
        self.text.draft.abandon();
        self.make_room(json.len())?;
        self.finish(|out, at| out.put_slice(at, json))
    }

    /// Opens an array. `identity` is the container's address, which is used to detect cycles. Pass
    /// 0 if it has none.
    #[inline(always)]
    pub fn open_array(&mut self, identity: u64) -> WriteResult {
        self.text.draft.open(TokenKind::Array, self.text.len);
        self.open(b"[", identity, Some(0))
    }

    /// Opens an object. `identity` is as for [`Self::open_array`].
    #[inline(always)]
    pub fn open_object(&mut self, identity: u64) -> WriteResult {
        self.text.draft.open(TokenKind::Object, self.text.len);
        self.open(b"{", identity, None)
    }

    #[inline(always)]
    pub fn key(&mut self, name: &str) -> WriteResult {
        if let Some(PlaceCursor { expected, next, open, .. }) = &mut self.places {
            *next = expected.field(open.last().expect("an object is open").0, name.as_bytes());
        }
        let quote = self.text.len;
        if let Some(key) = self.text.draft.known_key(name, quote, self.shapes) {
            let rest = self.text.out.put(quote, &key.head);
            if !key.tail.is_empty() {
                self.text.out.put_slice(rest, &key.tail);
            }
            self.text.len += key.len;
            return Ok(());
        }
        self.quoted(name.as_bytes())?;
        self.text.draft.other_key(name, quote, self.text.len - 1);
        self.text.len = self.text.out.put(self.text.len, b":");
        Ok(())
    }

    /// Ends the array or the object that was opened last.
    #[inline(always)]
    pub fn close(&mut self) -> WriteResult {
        let (_, start) = self.text.open.pop().expect("a container is open");
        self.text.draft.close(&self.text.out.bytes, self.shapes);
        if let Some(places) = &mut self.places {
            places.open.pop();
        }
        // In ASCII, each closing bracket's code is its opening bracket's plus two.
        self.finish(|out, at| out.close(at, at - start - 1, out.bytes[start] + 2))
    }

    /// Call this in place of a value that has no JSON form. It stops the walk. `what` completes the
    /// phrase "is …", as "a set" does.
    #[cold]
    pub fn unsupported(&mut self, what: &str, hint: &'static str) -> WriteResult {
        self.refuse(format!("is {what}, which JSON cannot carry"), hint)
    }

    /// Like [`Self::unsupported`], but `message` is all that the issue says about the value.
    #[cold]
    pub fn refuse(&mut self, message: String, hint: &'static str) -> WriteResult {
        self.stop(StopReason::Unsupported(message, hint))
    }

    /// Like [`Self::unsupported`], but reports the innermost open container.
    #[cold]
    pub fn unsupported_container(&mut self, what: &str, hint: &'static str) -> WriteResult {
        (_, self.text.len) = self.text.open.pop().expect("a container is open");
        self.unsupported(what, hint)
    }

    /// Call this in place of a value that contains itself. It stops the walk.
    #[cold]
    pub fn cycle(&mut self) -> WriteResult {
        self.unsupported("a reference to one of its own containers", "Send an id in its place.")
    }

    /// Stops the walk because the value is too large. `unwritten` is the number of bytes that were
    /// about to be written.
    #[cold]
    pub fn give_up(&mut self, unwritten: usize) -> WriteResult {
        self.stop_unless_cycle(StopReason::TooLong { unwritten })
    }

    #[inline(always)]
    fn finish(&mut self, write: impl FnOnce(&mut JsonBuffer, usize) -> usize) -> WriteResult {
        let end = write(&mut self.text.out, self.text.len);
        self.text.len = self.text.out.put(end, b",");
        if let Some(places) = &mut self.places {
            places.advance();
        }
        if self.text.open.is_empty() { Ok(()) } else { self.make_room(1) }
    }

    #[inline(always)]
    fn takes_big_integer(&self) -> bool {
        self.places.as_ref().is_some_and(|places| places.next.takes_big_integer)
    }

    #[inline(always)]
    fn make_room(&mut self, bytes: usize) -> WriteResult {
        if self.text.len + bytes > HIGHEST_MAX_BYTES { self.give_up(bytes) } else { Ok(()) }
    }

    fn native(&mut self, native_type: NativeType, text: &str) -> WriteResult {
        self.text.given.push(GivenNative { offset: self.text.len, native_type });
        self.string(text)
    }

    #[inline(always)]
    fn open(&mut self, bracket: &[u8; 1], identity: u64, index: Option<usize>) -> WriteResult {
        let WrittenText { out, len, open, .. } = self.text;
        open.push((identity, *len));
        *len = out.put(*len, bracket);
        if open.len() > MAX_DEPTH {
            return self.stop_unless_cycle(StopReason::Malformed);
        }
        if let Some(places) = &mut self.places {
            places.open.push((places.next, index));
            places.advance();
        }
        Ok(())
    }

    /// Returns true if the string is known to be ASCII without escapes.
    #[inline(always)]
    fn quoted(&mut self, utf8: &[u8]) -> Result<bool, Stopped> {
        self.make_room(utf8.len() + 2)?;
        let WrittenText { out, len, .. } = self.text;
        let start = out.put(*len, b"\"");
        let is_plain = copy_if_short(utf8, out.window(start));
        let end = if is_plain { start + utf8.len() } else { escaped(out, start, utf8) };
        *len = out.put(end, b"\"");
        Ok(is_plain)
    }

    /// Stops the walk with `ending`, or reports a cycle if an open container appears twice. A cycle
    /// always makes a value too deep or too long, so it need not be looked for earlier.
    #[cold]
    fn stop_unless_cycle(&mut self, ending: StopReason) -> WriteResult {
        let open = &self.text.open;
        let is_repeat = |&at: &usize| open[..at].iter().any(|it| it.0 == open[at].0 && it.0 != 0);
        let Some(repeat) = (0..open.len()).find(is_repeat) else { return self.stop(ending) };
        self.text.len = open[repeat].1;
        self.cycle()
    }

    fn stop(&mut self, ending: StopReason) -> WriteResult {
        self.text.ending = Some(ending);
        Err(Stopped(()))
    }
}

impl PlaceCursor<'_> {
    /// Moves on to the next item, if an array is open.
    fn advance(&mut self) {
        if let Some((array, Some(index))) = self.open.last_mut() {
            self.next = self.expected.item(array, *index);
            *index += 1;
        }
    }
}

impl StopReason {
    pub fn refusal(&self, tape: &mut Tape) -> MessageRefusal<'static> {
        match self {
            Self::TooLong { unwritten } => MessageRefusal::too_long(tape, *unwritten as u64),
            _ => MessageRefusal::unsupported(tape, ""),
        }
    }
}

impl WrittenText {
    /// Gives the text to `tape`, without copying it. Returns whether the tape has its tokens too.
    #[inline]
    pub fn move_to(&mut self, tape: &mut Tape) -> bool {
        let is_whole = self.ending.is_none();
        swap(&mut self.out.bytes, &mut tape.bytes);
        tape.reserve(self.len - usize::from(is_whole));
        is_whole && self.draft.complete(tape)
    }

    #[cold]
    pub fn explain(
        &self,
        contract: &Contract,
        tape: &Tape,
        refusal: MessageRefusal,
    ) -> InvalidMessage {
        let refusal = match refusal {
            MessageRefusal::UnsupportedValue { token, what } => {
                let words = match &self.ending {
                    Some(StopReason::Unsupported(message, hint)) => (message.clone(), *hint),
                    _ => (
                        format!("is a {what}, and the schema has none here"),
                        "Declare it as one in the schema, or send what the schema has.",
                    ),
                };
                return InvalidMessage::unsupported(contract, tape.node(token), words);
            }
            MessageRefusal::Malformed(fault @ ScanFault { kind: FaultKind::LoneSurrogate, .. })
                if self.has_invalid_utf8 =>
            {
                MessageRefusal::Malformed(ScanFault { kind: FaultKind::InvalidUtf8, ..fault })
            }
            other => other,
        };
        InvalidMessage::new(contract, tape, refusal)
    }
}
