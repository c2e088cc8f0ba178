//! The API on which bindings for other languages are built. A binding converts its language's
//! values, and every rule about messages stays in this crate.
//!
//! To publish, a binding walks its value and passes each part to a [`Writer`]. To consume, it
//! builds its own value from an [`Item`].

mod draft;
mod expected;
mod file;
mod lenient;
mod reorder;
mod rounding;
mod strings;
mod value;
mod writer;

pub use expected::Declared;
pub use file::{CatalogFile, Loaded};
pub use value::{Date, Item, ShapeId, Value};
pub use writer::{Stopped, WriteResult, Writer};

pub use crate::report::PathStep;

use crate::contract::{Caches, Checker, MessageRefusal};
use crate::json::{Canonical, Tape};
use crate::report::{Code, InvalidMessage, Report, steps_to_each};
use crate::schema::native::{GivenNative, NativeType};
use crate::schema::{MAX_ISSUES, Marks, SchemaCache};
use reorder::Reorder;
use writer::WrittenText;

/// After a message larger than this, a session's buffers are too large to be worth keeping for
/// ordinary messages.
const MAX_KEPT_BYTES: usize = 4 << 20;

/// The buffers and caches for one contract's messages, in one thread at a time.
pub struct HostSession {
    caches: Caches,
    tape: Tape,
    marks: Marks,
    text: WrittenText,
    reorder: Reorder,
    canonical: Canonical,
    /// The caches of the lenient schemas, once a value has needed those.
    lenient_caches: Option<Vec<SchemaCache>>,
}

impl HostSession {
    /// Creates a session for one contract. Every later call must pass that same contract.
    pub fn new(loaded: &Loaded) -> Self {
        let (tape, marks, text, reorder, canonical, lenient_caches) = Default::default();
        let caches = Caches::new(&loaded.contract);
        Self { caches, tape, marks, text, reorder, canonical, lenient_caches }
    }

    /// Whether the last message was larger than 4 MiB. Buffers never shrink, so drop such a session
    /// to free its memory.
    pub fn is_bloated(&self) -> bool {
        self.tape.len > MAX_KEPT_BYTES
    }

    /// Checks a received body, and returns its value.
    #[inline]
    pub fn consume(&mut self, loaded: &Loaded, body: &[u8]) -> Result<Item<'_>, InvalidMessage> {
        self.check(loaded, body)?;
        Ok(Item::root(&mut self.tape, &self.marks))
    }

    /// Like [`Self::consume`], but also returns the fields that the message's version declares.
    pub fn consume_with_fields<'a>(
        &mut self,
        loaded: &'a Loaded,
        body: &[u8],
    ) -> Result<(Item<'_>, Declared<'a>), InvalidMessage> {
        let version = self.check(loaded, body)?;
        Ok((Item::root(&mut self.tape, &self.marks), loaded.declared_in(version)))
    }

    /// Like [`Self::consume`], but returns the value as canonical JSON, for a library that parses
    /// JSON itself.
    pub fn consume_as_json(
        &mut self,
        loaded: &Loaded,
        body: &[u8],
    ) -> Result<&[u8], InvalidMessage> {
        self.check(loaded, body)?;
        self.marks.strip(&mut self.tape);
        Ok(self.canonical.write(self.tape.root()))
    }

    /// Returns the message's version.
    fn check(&mut self, loaded: &Loaded, body: &[u8]) -> Result<Option<u32>, InvalidMessage> {
        loaded.admit(body.len() as u64)?;
        let Self { caches, tape, marks, .. } = self;
        let contract = &loaded.contract;
        tape.load(body);
        let verdict = Checker { contract, caches }.consume(tape, marks);
        verdict.map_err(|refusal| InvalidMessage::new(contract, tape, refusal))
    }

    /// Checks the value that `walk` writes, and returns its canonical JSON. `walk` may run up to
    /// three times.
    #[inline]
    pub fn publish(
        &mut self,
        loaded: &Loaded,
        mut walk: impl FnMut(&mut Writer) -> WriteResult,
    ) -> Result<&[u8], InvalidMessage> {
        let expected = loaded.expected_digit_strings();
        let _ = walk(&mut Writer::new(&mut self.text, &mut self.tape.shapes, expected));
        if let Err(error) = self.judge(loaded) {
            self.retry_with_numbers(loaded, &mut walk, error)?;
        }
        Ok(match self.text.has_raw_json {
            true => self.canonical.bytes(),
            false => self.reorder.write(&self.tape),
        })
    }

    /// Some integers may have been written as strings because another version or branch has a big
    /// integer in their place. This writes those as numbers, and checks the value again.
    #[cold]
    fn retry_with_numbers(
        &mut self,
        loaded: &Loaded,
        walk: &mut dyn FnMut(&mut Writer) -> WriteResult,
        mut error: InvalidMessage,
    ) -> Result<(), InvalidMessage> {
        if !self.text.given.iter().any(|given| given.native_type == NativeType::BigInt) {
            return Err(error);
        }
        if let Some(numbers) = self.find_numbers(loaded).filter(|it| it.contains(&true)) {
            let writer =
                Writer::new(&mut self.text, &mut self.tape.shapes, Some(loaded.expected()));
            let _ = walk(&mut writer.with_numbers(&numbers));
            let Err(own_fault) = self.judge(loaded) else { return Ok(()) };
            error = own_fault;
        }
        // A lenient schema can pick the wrong branch, since it takes a real string of digits for a
        // number too. A message without any big integer then still passes here.
        let _ = walk(&mut Writer::new(&mut self.text, &mut self.tape.shapes, None));
        self.judge(loaded).or(Err(error))
    }

    fn find_numbers(&mut self, loaded: &Loaded) -> Option<Vec<bool>> {
        let Self { tape, marks, text, lenient_caches, .. } = self;
        let lenient = loaded.lenient().filter(|_| text.ending.is_none())?;
        let caches = lenient_caches.get_or_insert_with(|| lenient.caches());
        lenient.find_numbers(&loaded.contract, caches, tape, &text.given, marks)
    }

    fn judge(&mut self, loaded: &Loaded) -> Result<(), InvalidMessage> {
        let Self { caches, tape, marks, text, canonical, .. } = self;
        let contract = &loaded.contract;
        let has_tokens = text.move_to(tape);
        let (checker, given) = (Checker { contract, caches }, &text.given[..]);
        tape.takes_big_integers = contract.big_integers;
        let verdict = match &text.ending {
            Some(ending) => Err(ending.refusal(tape)),
            // The canonical writer is needed in two cases only: raw JSON can change length when it
            // is respelled, and an oversized message needs its largest fields reported.
            None if text.has_raw_json || tape.len > contract.max_bytes => {
                checker.publish(tape, Some(given), marks, canonical)
            }
            None if has_tokens => checker.check_for_publish(tape, Some(given), marks),
            None => (contract.scan(tape))
                .and_then(|()| checker.check_for_publish(tape, Some(given), marks)),
        };
        let refusal = match verdict {
            Ok(_) if given.is_empty() => return Ok(()),
            Ok(_) => match first_stray(loaded, tape, &marks.strays(tape, given)) {
                Some(refusal) => refusal,
                None => return Ok(()),
            },
            Err(refusal) => refusal.blame_native_values(given, tape),
        };
        Err(text.explain(contract, tape, refusal))
    }
}

/// Refuses the first date or big integer that the schema does not declare as one. A date is still
/// allowed where the schema has `format: "date-time"`.
fn first_stray(
    loaded: &Loaded,
    tape: &Tape,
    strays: &[GivenNative],
) -> Option<MessageRefusal<'static>> {
    if strays.is_empty() {
        return None;
    }
    let paths = steps_to_each(tape.root(), &Vec::from_iter(strays.iter().map(|it| it.offset)));
    let (stray, _) = strays.iter().zip(paths).find(|(stray, path)| {
        stray.native_type != NativeType::Date || !loaded.expected().takes_date_text(path)
    })?;
    let token = tape.node_at(stray.offset).index();
    Some(MessageRefusal::UnsupportedValue { token, what: stray.native_type.name() })
}

impl Loaded {
    /// Checks a received body's size alone, so that an oversized body can be refused before it is
    /// copied.
    #[inline]
    pub fn admit(&self, bytes: u64) -> Result<(), InvalidMessage> {
        let explain = |refusal| InvalidMessage::new(&self.contract, &Tape::default(), refusal);
        self.contract.admit(bytes).map_err(explain)
    }

    /// Builds the error for a message that the contract accepts, but that the host's own type or
    /// schema library refuses. Each fault is a path and what is wrong there. There must be one.
    pub fn refuse(
        &self,
        faults: impl IntoIterator<Item = (Vec<PathStep>, String)>,
        keyword: &str,
        hint: &'static str,
    ) -> InvalidMessage {
        let (contract, code) = (&self.contract, Code::SchemaViolation);
        let mut issues = Vec::new();
        for (path, message) in faults.into_iter().take(MAX_ISSUES) {
            let alone = InvalidMessage::in_words(contract, &[path], code, keyword, (message, hint));
            if !issues.contains(&alone.issues[0]) {
                issues.push(alone.issues[0].clone());
            }
        }
        Report::new(&contract.name, code, issues, Some(hint)).into()
    }
}
