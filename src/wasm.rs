//! The module's exports, for js/boundary/core.ts.
//!
//! A message crosses as bytes, written straight into the tape, and the calls on its way take and
//! return plain numbers. Only definitions and rejections are marshalled.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::contract::{Contract, Definition, Refusal, Verdict};
use crate::json::{BuildPlan, Canonical, Tape};
use crate::report::Rejection;

const UNVERSIONED: i32 = -1;
const REFUSED: i32 = -2;

#[derive(Default)]
struct Session {
    contracts: Vec<Option<Contract>>,
    tape: Tape,
    canonical: Canonical,
    plan: BuildPlan,
    rejection: Option<Rejection>,
    /// Addresses and lengths of the last call's results, which JavaScript reads from memory.
    results: [usize; 4],
}

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
}

fn contract(contracts: &[Option<Contract>], slot: usize) -> &Contract {
    contracts[slot].as_ref().expect("JavaScript compiles a contract before it uses its slot")
}

/// The number that JavaScript gets for a verdict. A refusal is put into words, in `rejection`.
fn conclude(
    verdict: Verdict,
    contract: &Contract,
    tape: &Tape,
    rejection: &mut Option<Rejection>,
) -> i32 {
    match verdict {
        Ok(version) => version.map_or(UNVERSIONED, u32::cast_signed),
        Err(refusal) => {
            *rejection = Some(Rejection::new(contract, tape, refusal));
            REFUSED
        }
    }
}

/// Compiles a contract file into `slot`. Returns its warnings or, if it is faulty, one string.
#[wasm_bindgen]
pub fn compile(slot: usize, file: &str) -> JsValue {
    let contract =
        match Definition::parse(file).and_then(|definition| Contract::compile(&definition)) {
            Ok(contract) => contract,
            Err(mistake) => return mistake.to_string().into(),
        };
    let warnings: js_sys::Array = contract.warnings().iter().map(JsValue::from).collect();
    SESSION.with_borrow_mut(|Session { contracts, .. }| {
        contracts.resize_with(contracts.len().max(slot + 1), || None);
        contracts[slot] = Some(contract);
    });
    warnings.into()
}

#[wasm_bindgen]
pub fn release(slot: usize) {
    SESSION.with_borrow_mut(|session| session.contracts[slot] = None);
}

#[wasm_bindgen]
pub fn results() -> *const usize {
    SESSION.with_borrow(|session| session.results.as_ptr())
}

/// The address at which to write a text of up to `len` bytes. It holds until the next call of this.
#[wasm_bindgen]
pub fn reserve(len: usize) -> *const u8 {
    SESSION.with_borrow_mut(|session| session.tape.reserve(len).as_ptr())
}

/// Returns `REFUSED` if a received body's size alone refuses it.
#[wasm_bindgen]
pub fn admit(slot: usize, len: f64) -> i32 {
    SESSION.with_borrow_mut(|session| {
        let contract = contract(&session.contracts, slot);
        let verdict = contract.admit(len as u64);
        conclude(verdict.map(|()| None), contract, &session.tape, &mut session.rejection)
    })
}

/// Returns the version, `UNVERSIONED` or `REFUSED`. The results are the build plan's words, its
/// numbers, and its text with the length.
#[wasm_bindgen]
pub fn consume(slot: usize, len: usize) -> i32 {
    SESSION.with_borrow_mut(|session| {
        session.tape.reserve(len);
        let contract = contract(&session.contracts, slot);
        let verdict = contract.consume(&mut session.tape);
        if verdict.is_ok() {
            session.plan.draw(&session.tape);
            let BuildPlan { words, numbers, text, .. } = &session.plan;
            session.results =
                [words.as_ptr().addr(), numbers.as_ptr().addr(), text.as_ptr().addr(), text.len()];
        }
        conclude(verdict, contract, &session.tape, &mut session.rejection)
    })
}

/// Returns as `consume` does. The results are the canonical bytes and their length.
#[wasm_bindgen]
pub fn publish(slot: usize, len: usize) -> i32 {
    SESSION.with_borrow_mut(|session| {
        session.tape.reserve(len);
        let contract = contract(&session.contracts, slot);
        let verdict = contract.publish(&mut session.tape, &mut session.canonical);
        let bytes = session.canonical.bytes();
        session.results = [bytes.as_ptr().addr(), bytes.len(), 0, 0];
        conclude(verdict, contract, &session.tape, &mut session.rejection)
    })
}

/// Refuses a text that breaks off, because of an unsupported value or else because of its size.
#[wasm_bindgen]
pub fn refuse_unfinished(slot: usize, len: usize, unsupported: Option<String>, unwritten: f64) {
    SESSION.with_borrow_mut(|session| {
        session.tape.reserve(len);
        let contract = contract(&session.contracts, slot);
        let refusal = match &unsupported {
            Some(what) => Refusal::unsupported(&mut session.tape, what),
            None => Refusal::endless(&mut session.tape, unwritten as u64),
        };
        session.rejection = Some(Rejection::new(contract, &session.tape, refusal));
    });
}

#[wasm_bindgen]
pub fn take_rejection() -> Result<JsValue, JsValue> {
    let rejection = SESSION.with_borrow_mut(|session| session.rejection.take());
    Ok(serde_wasm_bindgen::to_value(&rejection)?)
}
