//! Judges the scanner by serde_json.

use std::cell::RefCell;

use queue_contract::{Canonical, Code, Contract, Definition, InvalidMessage, Tape};
use serde_json::Value;

thread_local! {
    static ANYTHING: Contract = contract(&Value::Bool(true));
    /// Reused as in the module, so that what one message leaves behind meets the next.
    static BUFFERS: RefCell<(Tape, Canonical)> = RefCell::default();
}

pub fn contract(schema: &Value) -> Contract {
    let file = serde_json::json!({ "name": "test", "schema": schema });
    Contract::compile(&Definition::parse(&file.to_string()).unwrap()).unwrap()
}

/// The canonical bytes of an accepted body.
fn consume(body: &[u8]) -> Result<Vec<u8>, Code> {
    BUFFERS.with_borrow_mut(|(tape, canonical)| {
        tape.load(body);
        ANYTHING.with(|anything| {
            anything.consume(tape).map_err(|refusal| {
                let rejection = InvalidMessage::new(anything, tape, refusal);
                assert!(rejection.offset.is_none_or(|offset| offset <= body.len()));
                rejection.code
            })
        })?;
        Ok(canonical.write(tape.root()).to_vec())
    })
}

pub fn agrees_with_serde_json(body: &[u8]) {
    let theirs = serde_json::from_slice(body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(body));
    match (consume(body), theirs) {
        (Ok(canonical), theirs) => {
            let ours = serde_json::from_slice(&canonical).unwrap();
            assert_eq!(as_doubles(ours), as_doubles(theirs.expect("we accepted what is not JSON")));
            assert_eq!(consume(&canonical).as_ref(), Ok(&canonical));
        }
        (Err(Code::DuplicateKey | Code::UnsafeNumber | Code::TooDeep), _) | (Err(_), Err(_)) => {}
        (Err(code), Ok(_)) => assert_eq!(code, Code::MessageTooLarge, "we refused JSON"),
    }
}

/// serde_json tells 1 from 1.0, and JavaScript does not.
fn as_doubles(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(as_doubles).collect(),
        Value::Object(map) => map.into_iter().map(|(key, item)| (key, as_doubles(item))).collect(),
        other => other,
    }
}
