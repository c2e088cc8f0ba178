//! The module's exports, for js/boundary/wasm.
//!
//! A message is passed through the module's memory, and the calls made for every message take and
//! return plain numbers. Everything else is marshalled by wasm-bindgen.

use std::cell::RefCell;
use std::hash::Hasher;

use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::session::ModuleSession;
use crate::contract::{Caches, Contract, DefinitionError};
use crate::envelope::Envelope;
use crate::json::{Tape, scan};
use crate::report::{InvalidMessage, PathStep};

thread_local! {
    static SESSION: RefCell<ModuleSession> = RefCell::default();
}

/// Runs `call` on the session. Any call may reallocate the tape's buffer, so its current address is
/// written to `results` afterwards.
#[inline(always)]
fn with_session<T>(call: impl FnOnce(&mut ModuleSession) -> T) -> T {
    SESSION.with_borrow_mut(|session| {
        let outcome = call(session);
        session.results.message = session.tape.bytes.as_ptr().addr();
        session.results.message_len = session.tape.len;
        outcome
    })
}

/// Converts a value for JavaScript. Maps become plain objects, and bytes become a `Uint8Array`.
fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

/// Compiles a contract file into `slot`. Returns the `CompileResult` of js/boundary/wasm/core.ts.
#[wasm_bindgen]
pub fn compile(slot: usize, file: &str) -> Result<JsValue, JsValue> {
    to_js(&match Contract::from_json(file) {
        Ok(contract) => with_session(|ModuleSession { contracts, .. }| {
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

/// Like `consume`, and also writes the ranges of the job's texts to `results`.
#[wasm_bindgen]
pub fn consume_job(slot: usize, len: usize) -> i32 {
    with_session(|session| {
        session.tape.reserve(len);
        session.consume_job(slot)
    })
}

/// Reads the identity of a body that could not be scanned, and writes its range to `results`.
#[wasm_bindgen]
pub fn identify_unscanned(slot: usize, body: &[u8]) {
    with_session(|session| session.identify_unscanned(slot, body));
}

/// Makes room for a flat value.
#[wasm_bindgen]
pub fn reserve_value(cells: usize, units: usize) {
    with_session(|ModuleSession { value, results, .. }| {
        value.reserve(cells, units);
        (results.cells, results.cell_text) =
            (value.cells.as_ptr().addr(), value.text.as_ptr().addr());
    });
}

/// Registers a list of keys under `number`. The keys are joined by double quotes, which no key
/// contains.
#[wasm_bindgen]
pub fn declare_keys(number: usize, keys: &str) {
    let names: Vec<_> = keys.split('"').collect();
    with_session(|session| session.value.declare_keys(number, &names, &mut session.value_tape));
}

/// Checks the flat value, and makes its canonical JSON the output in `results`. Returns the same as
/// `consume`.
#[wasm_bindgen]
pub fn publish(slot: usize) -> i32 {
    with_session(|session| session.publish(slot))
}

/// Reads the identity of the value that was last published or refused, and writes its range to
/// `results`.
#[wasm_bindgen]
pub fn identify_value(slot: usize, is_accepted: bool) {
    with_session(|session| session.identify_value(slot, is_accepted));
}

/// Like `consume`, for the flat value instead of a body.
#[wasm_bindgen]
pub fn consume_value(slot: usize) -> i32 {
    with_session(|session| session.consume_value(slot))
}

/// A fast path of `consume_value`, for a value that decode would return unchanged. For any other
/// value, and for an invalid one, it returns `REFUSED` without writing an error.
#[wasm_bindgen]
pub fn accept_unchanged(slot: usize) -> i32 {
    with_session(|session| session.accept_unchanged(slot))
}

/// Converts the output of `publish` to UTF-16. Returns false, and does nothing, if the output is
/// known to be all ASCII.
#[wasm_bindgen]
pub fn widen_output() -> bool {
    with_session(ModuleSession::widen_output)
}

/// Returns the `Stray`s of js/boundary/codec/checks.ts that the last value had.
#[wasm_bindgen]
pub fn take_strays() -> Result<JsValue, JsValue> {
    to_js(&with_session(|session| std::mem::take(&mut session.strays)))
}

/// Returns the `SentText`s of js/boundary/contract/preprocess.ts that the last message had. This is
/// called for each message, and JSON crosses to JavaScript faster than so many small values do.
#[wasm_bindgen]
pub fn preprocessed_texts() -> Result<String, JsError> {
    Ok(with_session(|session| serde_json::to_string(session.preprocessed_texts()))?)
}

/// Refuses a flat value that JavaScript stopped reading: at an unsupported value if one is named,
/// and otherwise because of its size.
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

/// Stores the envelope that this JSON describes in `slot`, and forgets the envelopes in higher
/// slots. If the description is invalid, returns the reason.
#[wasm_bindgen]
pub fn define_envelope(slot: usize, description: &str) -> Option<String> {
    let envelope = Envelope::new(&serde_json::from_str(description).unwrap_or_default());
    with_session(|ModuleSession { envelopes, .. }| {
        envelopes.truncate(slot);
        envelope.map(|it| envelopes.push(it)).err()
    })
}

/// Takes the message out of the body, and makes it the output in `results`. Returns false if the
/// envelope is refused.
#[wasm_bindgen]
pub fn open_envelope(slot: usize, len: usize) -> bool {
    with_session(|session| session.open_envelope(slot, len))
}

/// Hashes a text to sixteen hexadecimal digits. Contract files hold these hashes, so the function
/// must never change.
#[wasm_bindgen]
pub fn fingerprint(text: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}
