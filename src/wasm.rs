//! The module's exports, for js/boundary/wasm.
//!
//! A message crosses in memory, and the calls on its way take and return plain numbers. Only
//! definitions are marshalled.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::contract::{
    Contract, Definition, DefinitionError, Envelope, EnvelopeFault, Refusal, Verdict,
};
use crate::json::flat::{AsGiven, Ending, FlatValue, Publisher};
use crate::json::utf16::Utf16Text;
use crate::json::{Canonical, Tape};
use crate::report::Rejection;

const UNVERSIONED: i32 = -1;
const REFUSED: i32 = -2;

/// Addresses and lengths that JavaScript reads from memory, by the `Result` of memory.ts.
#[derive(Default)]
#[repr(C)]
struct Results {
    message: usize,
    message_len: usize,
    tokens: usize,
    shape_generation: usize,
    utf16: usize,
    utf16_len: usize,
    cells: usize,
    cell_text: usize,
    /// Canonical JSON, or a rejection's strings.
    output: usize,
    output_len: usize,
    rejection_numbers: usize,
}

#[derive(Default)]
struct Session {
    contracts: Vec<Option<Contract>>,
    results: Results,
    /// Of a text that is scanned.
    tape: Tape,
    utf16: Utf16Text,
    value: FlatValue,
    /// Of a value that is published.
    value_tape: Tape,
    publisher: Publisher,
    as_given: AsGiven,
    rejection: FlatRejection,
}

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
}

/// Whatever loads the tape may move it, so every call ends by saying where it is.
#[inline(always)]
fn with_session<T>(call: impl FnOnce(&mut Session) -> T) -> T {
    SESSION.with_borrow_mut(|session| {
        let outcome = call(session);
        session.results.message = session.tape.bytes.as_ptr().addr();
        session.results.message_len = session.tape.len;
        outcome
    })
}

#[inline(always)]
fn contract(contracts: &[Option<Contract>], slot: usize) -> &Contract {
    contracts[slot].as_ref().expect("JavaScript compiles a contract before it uses its slot")
}

#[inline(always)]
fn accepted(version: Option<u32>) -> i32 {
    version.map_or(UNVERSIONED, u32::cast_signed)
}

/// A rejection as js/boundary/codec/read-rejection.ts reads it: its strings as one text, and their
/// UTF-16 lengths among its numbers. What it lacks is -1.
#[derive(Default)]
struct FlatRejection {
    text: String,
    numbers: Vec<f64>,
}

impl FlatRejection {
    /// Returns `REFUSED`.
    #[cold]
    #[inline(never)]
    fn leave(&mut self, rejection: &Rejection, results: &mut Results) -> i32 {
        self.text.clear();
        self.numbers.clear();
        self.string(serde_json::json!(rejection.code).as_str());
        self.string(Some(&rejection.message));
        self.count(Some(rejection.issues.len()));
        for issue in &rejection.issues {
            self.string(Some(&issue.path));
            self.string(Some(&issue.keyword));
            self.string(Some(&issue.message));
            self.string(Some(&issue.masked_path));
            self.count(Some(issue.offset));
        }
        self.string(rejection.hint);
        self.count(rejection.offset);
        self.numbers.push(rejection.bytes.map_or(-1.0, |bytes| bytes as f64));
        self.count(rejection.limit);
        self.count(rejection.largest_fields.as_ref().map(Vec::len));
        for field in rejection.largest_fields.iter().flatten() {
            self.string(Some(&field.path));
            self.numbers.push(field.bytes as f64);
        }
        (results.output, results.output_len) = (self.text.as_ptr().addr(), self.text.len());
        results.rejection_numbers = self.numbers.as_ptr().addr();
        REFUSED
    }

    fn string(&mut self, text: Option<&str>) {
        let units =
            |text: &str| if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        self.count(text.map(units));
        self.text += text.unwrap_or_default();
    }

    fn count(&mut self, count: Option<usize>) {
        self.numbers.push(count.map_or(-1.0, |count| count as f64));
    }
}

impl Session {
    /// Runs a check on the tape. Returns the version, `UNVERSIONED` or `REFUSED`.
    #[inline(always)]
    fn check(
        &mut self,
        slot: usize,
        check: impl for<'a> FnOnce(&'a Contract, &mut Tape) -> Verdict<'a>,
    ) -> i32 {
        let contract = contract(&self.contracts, slot);
        match check(contract, &mut self.tape) {
            Ok(version) => accepted(version),
            Err(refusal) => {
                let rejection = Rejection::new(contract, &self.tape, refusal);
                self.rejection.leave(&rejection, &mut self.results)
            }
        }
    }

    #[inline(always)]
    fn consume(&mut self, slot: usize) -> i32 {
        let version = self.check(slot, Contract::consume);
        let Self { tape, utf16, results, .. } = self;
        if tape.has_non_ascii_values() && version != REFUSED {
            utf16.take_from(tape);
            (results.utf16, results.utf16_len) = (utf16.units.as_ptr().addr(), utf16.len);
        }
        results.tokens = tape.tokens.as_ptr().addr();
        results.shape_generation = tape.shapes.generation;
        version
    }

    /// Puts the value's text on the tape. Returns `REFUSED` if it is not whole: given up for its
    /// size here, or broken off by JavaScript at an `unsupported` value or with `unwritten` bytes.
    #[inline(never)]
    fn write_as_given(&mut self, slot: usize, unsupported: Option<&str>, unwritten: u64) -> i32 {
        let refusal = match (self.as_given.write(&self.value, &mut self.tape), unsupported) {
            (Ending::Whole, _) => return UNVERSIONED,
            (Ending::BrokenOff, Some(what)) => Refusal::unsupported(&mut self.tape, what),
            (Ending::BrokenOff, None) => Refusal::endless(&mut self.tape, unwritten),
            (Ending::TooLong { unwritten }, _) => {
                Refusal::endless(&mut self.tape, unwritten as u64)
            }
        };
        let rejection = Rejection::new(contract(&self.contracts, slot), &self.tape, refusal);
        self.rejection.leave(&rejection, &mut self.results)
    }

    /// Checks the value's text as it was given, whose order decides which fault is reported.
    #[cold]
    #[inline(never)]
    fn publish_as_given(&mut self, slot: usize) -> i32 {
        if self.write_as_given(slot, None, 0) == REFUSED {
            return REFUSED;
        }
        let mut canonical = Canonical::default();
        let version = self.check(slot, |contract, tape| contract.publish(tape, &mut canonical));
        // Only a check that gives up after so much work can pass in one order and not in another.
        if version != REFUSED {
            self.value_tape.load(canonical.bytes());
            self.leave_published();
        }
        version
    }

    #[inline(always)]
    fn leave_published(&mut self) {
        self.results.output = self.value_tape.bytes.as_ptr().addr();
        self.results.output_len = self.value_tape.len;
    }
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
enum Compiled<'a> {
    Warnings(&'a [String]),
    BadOption(String),
    Mistake(String),
}

/// Compiles a contract file into `slot`. Returns a [`Compiled`].
#[wasm_bindgen]
pub fn compile(slot: usize, file: &str) -> Result<JsValue, JsValue> {
    let compiled = Definition::parse(file).and_then(|definition| Contract::compile(&definition));
    Ok(with_session(|Session { contracts, .. }| {
        serde_wasm_bindgen::to_value(&match compiled {
            Ok(contract) => {
                contracts.resize_with(contracts.len().max(slot + 1), || None);
                Compiled::Warnings(contracts[slot].insert(contract).warnings())
            }
            Err(DefinitionError::BadOption(why)) => Compiled::BadOption(why),
            Err(DefinitionError::Mistake(why)) => Compiled::Mistake(why),
        })
    })?)
}

#[wasm_bindgen]
pub fn release(slot: usize) {
    with_session(|session| session.contracts[slot] = None);
}

#[wasm_bindgen]
pub fn results() -> usize {
    with_session(|session| std::ptr::from_ref(&session.results).addr())
}

/// Makes room for a body of up to `len` bytes.
#[wasm_bindgen]
pub fn reserve_body(len: usize) {
    with_session(|session| _ = session.tape.reserve(len));
}

/// Returns `REFUSED` if a received body's size alone refuses it.
#[wasm_bindgen]
pub fn admit(slot: usize, len: f64) -> i32 {
    with_session(|session| {
        session.tape.reserve(0);
        session.check(slot, |contract, _| contract.admit(len as u64).map(|()| None))
    })
}

/// Checks the body. Returns the version, `UNVERSIONED` or `REFUSED`.
#[wasm_bindgen]
pub fn consume(slot: usize, len: usize) -> i32 {
    with_session(|session| {
        session.tape.reserve(len);
        session.consume(slot)
    })
}

/// Makes room for a flat value.
#[wasm_bindgen]
pub fn reserve_value(cells: usize, units: usize) {
    with_session(|Session { value, results, .. }| {
        value.reserve(cells, units);
        (results.cells, results.cell_text) =
            (value.cells.as_ptr().addr(), value.text.as_ptr().addr());
    });
}

/// `keys` are joined by quotes, which none of them holds.
#[wasm_bindgen]
pub fn declare_keys(number: usize, keys: &str) {
    let names: Vec<_> = keys.split('"').collect();
    with_session(|session| session.value.declare_keys(number, &names, &mut session.value_tape));
}

/// Checks the flat value, and leaves its canonical JSON as the output. Returns as `consume` does.
#[wasm_bindgen]
pub fn publish(slot: usize) -> i32 {
    with_session(|session| {
        let (contract, tape) = (contract(&session.contracts, slot), &mut session.value_tape);
        if session.publisher.write(&session.value, contract.max_bytes, tape)
            && let Ok(version) = contract.check_for_publish(tape)
        {
            session.leave_published();
            return accepted(version);
        }
        session.publish_as_given(slot)
    })
}

/// Makes the flat value's text the body. Returns its length, or `REFUSED` if it has no whole one.
#[wasm_bindgen]
pub fn value_to_body(slot: usize) -> i32 {
    with_session(|session| match session.write_as_given(slot, None, 0) {
        REFUSED => REFUSED,
        _ => session.tape.len as i32,
    })
}

/// Refuses a flat value that breaks off, because of an unsupported value or else for its size.
#[wasm_bindgen]
pub fn refuse_unfinished(slot: usize, unsupported: Option<String>, unwritten: f64) {
    with_session(|session| session.write_as_given(slot, unsupported.as_deref(), unwritten as u64));
}

/// Refuses a message that a schema library refused at `paths`, a JSON list of lists.
#[wasm_bindgen]
pub fn refuse_paths(slot: usize, paths: &str, keyword: &str, message: &str) {
    let paths = serde_json::from_str(paths).expect("JavaScript wrote it");
    with_session(|session| {
        let contract = contract(&session.contracts, slot);
        let rejection = Rejection::at_paths(contract, &paths, keyword, message);
        session.rejection.leave(&rejection, &mut session.results);
    });
}

/// As JSON: each version's number, and where it has dates and big integers.
#[wasm_bindgen]
pub fn native_places(slot: usize) -> String {
    with_session(|session| contract(&session.contracts, slot).native_places().to_string())
}

/// The text by which copies of an accepted message are compared.
#[wasm_bindgen]
pub fn comparable(slot: usize, message: &[u8]) -> Vec<u8> {
    with_session(|session| contract(&session.contracts, slot).comparable(message))
}

/// As JSON: the bytes that the fields of an accepted message take, to `depth` levels.
#[wasm_bindgen]
pub fn field_sizes(message: &[u8], depth: usize) -> String {
    let mut tape = Tape::default();
    tape.load(message);
    crate::json::scan(&mut tape).expect("the message was accepted");
    crate::report::field_sizes(tape.root(), depth).to_string()
}

/// A line of JSON that holds the type and the id, or else the fault, and then the message's bytes.
#[wasm_bindgen]
pub fn open_envelope(description: &str, bytes: &[u8]) -> Vec<u8> {
    let description = serde_json::from_str(description).expect("JavaScript wrote it");
    let envelope = Envelope::new(&description).expect("JavaScript checked it");
    let (head, body) = match envelope.open(bytes) {
        Ok(it) => (serde_json::json!({ "type": it.message_type, "id": it.id }), it.body),
        Err(EnvelopeFault::NotJson) => (serde_json::json!({ "fault": [] }), Vec::new()),
        Err(EnvelopeFault::At(path, what)) => {
            (serde_json::json!({ "fault": [path, what] }), Vec::new())
        }
    };
    [head.to_string().into(), body].join(&b'\n')
}
