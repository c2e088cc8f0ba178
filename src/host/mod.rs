//! What a binding for another language is built on. The binding handles that language's values,
//! and every rule about messages stays here.
//!
//! To publish, it walks its value and tells a [`Writer`] what it finds. To consume, it builds its
//! own value from an [`Item`].

mod expected;
mod file;
mod reorder;
mod value;
mod writer;

pub use file::{Catalog, Loaded};
pub use value::{Date, Item, Value};
pub use writer::{Stopped, Writer, Written};

pub use crate::report::PathStep;

use crate::contract::{Caches, Checker, Refusal};
use crate::json::{Canonical, Tape};
use crate::report::{Code, InvalidMessage, steps_to_each};
use crate::schema::Marks;
use crate::schema::native::{Given, NativeType};
use reorder::Reorder;
use writer::Text;

/// A session that has grown past this is not worth keeping for the ordinary messages that follow.
const MAX_KEPT_BYTES: usize = 4 << 20;

/// The buffers and caches for one contract's messages, in one thread at a time.
pub struct Session {
    caches: Caches,
    tape: Tape,
    marks: Marks,
    text: Text,
    reorder: Reorder,
    canonical: Canonical,
}

impl Session {
    /// Every call must then be given this contract.
    pub fn new(loaded: &Loaded) -> Self {
        let (tape, marks, text, reorder, canonical) = Default::default();
        Self { caches: Caches::new(&loaded.contract), tape, marks, text, reorder, canonical }
    }

    pub fn is_bloated(&self) -> bool {
        self.tape.len > MAX_KEPT_BYTES
    }

    /// Checks a received body, and returns its value.
    #[inline]
    pub fn consume(&mut self, loaded: &Loaded, body: &[u8]) -> Result<Item<'_>, InvalidMessage> {
        self.check(loaded, body)?;
        Ok(Item::root(&mut self.tape, &self.marks))
    }

    /// As [`Self::consume`], for a library that reads the value's JSON itself.
    pub fn consume_as_json(
        &mut self,
        loaded: &Loaded,
        body: &[u8],
    ) -> Result<&[u8], InvalidMessage> {
        self.check(loaded, body)?;
        self.marks.strip(&mut self.tape);
        Ok(self.canonical.write(self.tape.root()))
    }

    fn check(&mut self, loaded: &Loaded, body: &[u8]) -> Result<(), InvalidMessage> {
        loaded.admit(body.len() as u64)?;
        let Self { caches, tape, marks, .. } = self;
        let contract = &loaded.contract;
        tape.load(body);
        let verdict = Checker { contract, caches }.consume(tape, marks);
        verdict.map(drop).map_err(|refusal| InvalidMessage::new(contract, tape, refusal))
    }

    /// Checks the value that `walk` writes, and returns its canonical JSON. `walk` may run twice.
    #[inline]
    pub fn publish(
        &mut self,
        loaded: &Loaded,
        mut walk: impl FnMut(&mut Writer) -> Written,
    ) -> Result<&[u8], InvalidMessage> {
        let _ = walk(&mut Writer::new(&mut self.text, loaded.expected_digit_strings()));
        if let Err(error) = self.judge(loaded) {
            // Another version or another branch may want those integers as numbers.
            if !self.text.given.iter().any(|given| given.native_type == NativeType::BigInt) {
                return Err(error);
            }
            let _ = walk(&mut Writer::new(&mut self.text, None));
            self.judge(loaded).or(Err(error))?;
        }
        Ok(match self.text.has_raw_json {
            true => self.canonical.bytes(),
            false => self.reorder.write(&self.tape),
        })
    }

    fn judge(&mut self, loaded: &Loaded) -> Result<(), InvalidMessage> {
        let Self { caches, tape, marks, text, canonical, .. } = self;
        let contract = &loaded.contract;
        let (checker, given) = (Checker { contract, caches }, &text.given[..]);
        tape.load(text.bytes());
        tape.takes_big_integers = contract.big_integers;
        let verdict = match &text.ending {
            Some(ending) => Err(ending.refusal(tape)),
            // Only then does the length change with the spelling, or need to be explained.
            None if text.has_raw_json || tape.len > contract.max_bytes => {
                checker.publish(tape, Some(given), marks, canonical)
            }
            None => (contract.scan(tape))
                .and_then(|()| checker.check_for_publish(tape, Some(given), marks)),
        };
        let refusal = match verdict {
            Ok(_) if given.is_empty() => return Ok(()),
            Ok(_) => match first_stray(loaded, tape, &marks.strays(tape, given)) {
                Some(refusal) => refusal,
                None => return Ok(()),
            },
            Err(refusal) => refusal.blaming(given, tape),
        };
        Err(text.explain(contract, tape, refusal))
    }
}

/// A date may also stand where the schema asks for the text of one.
fn first_stray(loaded: &Loaded, tape: &Tape, strays: &[Given]) -> Option<Refusal<'static>> {
    if strays.is_empty() {
        return None;
    }
    let paths = steps_to_each(tape.root(), &Vec::from_iter(strays.iter().map(|it| it.offset)));
    let (stray, _) = strays.iter().zip(paths).find(|(stray, path)| {
        stray.native_type != NativeType::Date || !loaded.expected().takes_date_text(path)
    })?;
    let token = tape.node_at(stray.offset).index();
    Some(Refusal::UnsupportedValue { token, what: stray.native_type.name() })
}

impl Loaded {
    /// The first check on a received body, which needs none of its bytes.
    #[inline]
    pub fn admit(&self, bytes: u64) -> Result<(), InvalidMessage> {
        let explain = |refusal| InvalidMessage::new(&self.contract, &Tape::default(), refusal);
        self.contract.admit(bytes).map_err(explain)
    }

    /// For a message that the contract accepts, and the host's own type or library does not.
    pub fn refuse(
        &self,
        paths: &[Vec<PathStep>],
        keyword: &str,
        message_and_hint: (String, &'static str),
    ) -> InvalidMessage {
        let code = Code::SchemaViolation;
        InvalidMessage::in_words(&self.contract, paths, code, keyword, message_and_hint)
    }
}
