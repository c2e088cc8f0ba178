//! The WebAssembly module that the Go package embeds.
//!
//! Go writes a call's input where `reserve` says. A call returns the address and the length of its
//! output in one number, and the output's first byte says whether the rest is a result or an error.

mod flat;

use std::cell::RefCell;

use queue_contract::host::{CatalogFile, HostSession, Loaded, PathStep};
use queue_contract::{DefinitionError, Envelope, InvalidMessage};
use serde_json::{Value, json};

#[derive(Default)]
struct State {
    input: Vec<u8>,
    output: Vec<u8>,
    contracts: Vec<(Loaded, HostSession)>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

enum Failure {
    Refused(InvalidMessage),
    Mistake(String),
}

impl From<InvalidMessage> for Failure {
    fn from(error: InvalidMessage) -> Self {
        Self::Refused(error)
    }
}

impl From<DefinitionError> for Failure {
    fn from(error: DefinitionError) -> Self {
        Self::Mistake(error.to_string())
    }
}

type Contracts = Vec<(Loaded, HostSession)>;

#[inline(always)]
fn answer(
    len: usize,
    call: impl FnOnce(&[u8], &mut Vec<u8>, &mut Contracts) -> Result<(), Failure>,
) -> u64 {
    STATE.with_borrow_mut(|State { input, output, contracts }| {
        output.clear();
        output.push(0);
        match call(&input[..len], output, contracts) {
            Ok(()) => {}
            Err(Failure::Refused(error)) => {
                *output = [b"\x01", json!(error).to_string().as_bytes()].concat()
            }
            Err(Failure::Mistake(why)) => *output = [b"\x02", why.as_bytes()].concat(),
        }
        (output.as_ptr().addr() as u64) << 32 | output.len() as u64
    })
}

fn put_json(output: &mut Vec<u8>, value: &Value) -> Result<(), Failure> {
    output.extend(value.to_string().bytes());
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn reserve(len: usize) -> *mut u8 {
    STATE.with_borrow_mut(|State { input, .. }| {
        *input = vec![0; len];
        input.as_mut_ptr()
    })
}

/// Compiles a contract file into the next slot.
#[unsafe(no_mangle)]
extern "C" fn load(len: usize, allows_unchecked: bool) -> u64 {
    answer(len, |file, output, contracts| {
        let loaded = Loaded::new(file)?;
        if !allows_unchecked {
            loaded.require_checked("AllowUnchecked()")?;
        }
        let about =
            json!({ "name": loaded.contract.name(), "warnings": loaded.contract.warnings() });
        let session = HostSession::new(&loaded);
        contracts.push((loaded, session));
        put_json(output, &about)
    })
}

#[unsafe(no_mangle)]
extern "C" fn read_catalog(len: usize, _: usize) -> u64 {
    answer(len, |file, output, _| {
        let CatalogFile { name, contracts } = CatalogFile::new(file)?;
        let files = Value::from_iter(contracts.iter().map(|(name, file)| (name, file.get())));
        put_json(output, &json!({ "name": name, "files": files }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn unknown_type(len: usize, _: usize) -> u64 {
    answer(len, |name, _, _| Err(CatalogFile::unknown_type(&String::from_utf8_lossy(name)).into()))
}

/// The input is a body's length in decimal, so that a huge body need not be copied to be refused.
#[unsafe(no_mangle)]
extern "C" fn admit(len: usize, slot: usize) -> u64 {
    answer(len, |bytes, _, contracts| Ok(contracts[slot].0.admit(length_in(bytes))?))
}

#[unsafe(no_mangle)]
extern "C" fn admit_envelope(len: usize, _: usize) -> u64 {
    answer(len, |bytes, _, _| Ok(Envelope::admit(length_in(bytes))?))
}

fn length_in(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0'))
}

#[unsafe(no_mangle)]
extern "C" fn consume(len: usize, slot: usize) -> u64 {
    answer(len, |body, output, contracts| {
        let (loaded, session) = &mut contracts[slot];
        flat::write(session.consume(loaded, body)?, output);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn consume_marking_keys(len: usize, slot: usize) -> u64 {
    answer(len, |body, output, contracts| {
        let (loaded, session) = &mut contracts[slot];
        let (item, declared) = session.consume_with_fields(loaded, body)?;
        flat::write_marking_keys(item, declared, output);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn publish(len: usize, slot: usize) -> u64 {
    answer(len, |value, output, contracts| {
        let (loaded, session) = &mut contracts[slot];
        output.extend_from_slice(session.publish(loaded, |writer| flat::read(value, writer))?);
        Ok(())
    })
}

/// The input is the JSON of a path, of the Go type that the value there does not fit, of whether
/// the fault is a key that looks like a declared one, and of the struct's field that the key misses.
#[unsafe(no_mangle)]
extern "C" fn unfit(len: usize, slot: usize) -> u64 {
    answer(len, |input, _, contracts| {
        let given: Value = serde_json::from_slice(input).expect("Go has written it");
        let step = |step: &Value| match step.as_str() {
            Some(key) => PathStep::Key(key.into()),
            None => PathStep::Index(step.as_u64().unwrap_or(0) as usize),
        };
        let path = given[0].as_array().into_iter().flatten().map(step).collect();
        let go_type = given[1].as_str().unwrap_or_default();
        let (message, hint) = if given[2] == true {
            (
                format!(
                    "differs only in case from a declared field, and {go_type} has UnmarshalJSON"
                ),
                "That method may read the key as the field, although the schema has not checked \
                 it. Have the producer spell the field as the schema does, or declare this key.",
            )
        } else if let Some(field) = given[3].as_str().filter(|name| !name.is_empty()) {
            (
                format!("differs only in case from the field {field} of {go_type}"),
                "A key is read only into a field of exactly its name. Give the field a json tag \
                 that spells it as the message does.",
            )
        } else {
            (
                format!("does not fit the Go type {go_type}"),
                "The contract accepts this message. Make the Go type take all that the schema \
                 does: a field that may be null must be a pointer.",
            )
        };
        Err(contracts[slot].0.refuse([(path, message)], "deserialize", hint).into())
    })
}

/// The input is the envelope's description, and from `start` on the body. The output is one line of
/// JSON with the type and the id, and then the message.
#[unsafe(no_mangle)]
extern "C" fn open_envelope(len: usize, start: usize) -> u64 {
    answer(len, |input, output, _| {
        let description = serde_json::from_slice(&input[..start]).unwrap_or_default();
        let opened =
            Envelope::new(&description).map_err(Failure::Mistake)?.open(&input[start..])?;
        put_json(output, &json!({ "type": opened.message_type, "id": opened.id }))?;
        output.push(b'\n');
        output.extend_from_slice(&opened.body);
        Ok(())
    })
}
