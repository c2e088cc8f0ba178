//! The module's exports, for js/boundary/wasm.
//!
//! A message crosses in memory, and the calls on its way take and return plain numbers. All else is
//! marshalled.

use std::cell::RefCell;
use std::hash::Hasher;

use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::session::Session;
use crate::contract::{Caches, Contract, DefinitionError};
use crate::envelope::Envelope;
use crate::json::{Tape, scan};
use crate::report::{InvalidMessage, PathStep};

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

/// Objects become plain objects, and bytes a `Uint8Array`.
fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

/// Compiles a contract file into `slot`. Returns the `Compiled` of js/boundary/wasm/core.ts.
#[wasm_bindgen]
pub fn compile(slot: usize, file: &str) -> Result<JsValue, JsValue> {
    to_js(&match Contract::from_json(file) {
        Ok(contract) => with_session(|Session { contracts, .. }| {
            let (warnings, has_native_values) = (contract.warnings(), contract.has_native_values());
            let compiled = json!({ "warnings": warnings, "hasNativeValues": has_native_values });
            contracts.resize_with(contracts.len().max(slot + 1), || None);
            let caches = Caches::new(&contract);
            contracts[slot] = Some((contract, caches));
            compiled
        }),
        Err(DefinitionError::BadOption(why)) => json!({ "badOption": why }),
        Err(DefinitionError::Mistake(why)) => json!({ "mistake": why }),
    })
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
        session.admit(slot, len as u64)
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

/// As `consume`, and leaves the texts that say which job the message is.
#[wasm_bindgen]
pub fn consume_job(slot: usize, len: usize) -> i32 {
    with_session(|session| {
        session.tape.reserve(len);
        session.consume_job(slot)
    })
}

/// Leaves the identity of a refused body, which is read leniently.
#[wasm_bindgen]
pub fn identify_unscanned(slot: usize, body: &[u8]) {
    with_session(|session| session.identify_unscanned(slot, body));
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
    with_session(|session| session.publish(slot))
}

/// Leaves the identity of the value that was last published or refused.
#[wasm_bindgen]
pub fn identify_value(slot: usize, is_accepted: bool) {
    with_session(|session| session.identify_value(slot, is_accepted));
}

/// As `consume`, for the flat value.
#[wasm_bindgen]
pub fn consume_value(slot: usize) -> i32 {
    with_session(|session| session.consume_value(slot))
}

/// As `consume_value`, for a value that decode would give back as it is. For any other, and for one
/// that is refused, it returns `REFUSED` and leaves no error.
#[wasm_bindgen]
pub fn accept_unchanged(slot: usize) -> i32 {
    with_session(|session| session.accept_unchanged(slot))
}

/// Converts the output of `publish` to UTF-16. False if it is all ASCII, and so needs none.
#[wasm_bindgen]
pub fn widen_output() -> bool {
    with_session(Session::widen_output)
}

/// Returns the `Stray`s of js/boundary/codec/checks.ts that the last value had.
#[wasm_bindgen]
pub fn take_strays() -> Result<JsValue, JsValue> {
    to_js(&with_session(|session| std::mem::take(&mut session.strays)))
}

/// Refuses a flat value that breaks off, because of an unsupported value or else for its size.
#[wasm_bindgen]
pub fn refuse_unfinished(slot: usize, unsupported: Option<String>, unwritten: f64) {
    with_session(|session| session.write_as_given(slot, unsupported.as_deref(), unwritten as u64));
}

/// Refuses a message for a `LibraryFault` at `paths`.
#[wasm_bindgen]
pub fn refuse_paths(slot: usize, paths: JsValue, fault: JsValue) -> Result<(), JsValue> {
    let paths: Vec<Vec<PathStep>> = serde_wasm_bindgen::from_value(paths)?;
    let fault = serde_wasm_bindgen::from_value(fault)?;
    with_session(|session| {
        session.report(&InvalidMessage::at_paths(session.contract(slot), &paths, fault));
    });
    Ok(())
}

/// The bytes that the fields of an accepted message take, to `depth` levels.
#[wasm_bindgen]
pub fn field_sizes(message: &[u8], depth: usize) -> Result<JsValue, JsValue> {
    let mut tape = Tape { takes_big_integers: true, ..Tape::default() };
    tape.load(message);
    scan(&mut tape).map_err(|_| JsError::new("The message was not accepted."))?;
    to_js(&crate::report::field_sizes(tape.root(), depth))
}

/// Gives `slot` to the envelope that this JSON describes, and forgets those in higher slots.
/// Otherwise it returns what is wrong with the description.
#[wasm_bindgen]
pub fn define_envelope(slot: usize, description: &str) -> Option<String> {
    let envelope = Envelope::new(&serde_json::from_str(description).unwrap_or_default());
    with_session(|Session { envelopes, .. }| {
        envelopes.truncate(slot);
        envelope.map(|it| envelopes.push(it)).err()
    })
}

/// Takes the message out of the body, and leaves it as the output. False if that is refused.
#[wasm_bindgen]
pub fn open_envelope(slot: usize, len: usize) -> bool {
    with_session(|session| session.open_envelope(slot, len))
}

/// Sixteen hexadecimal digits. Contract files hold them, so they must never change.
#[wasm_bindgen]
pub fn fingerprint(text: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}
