//! Judges the scanner by serde_json.

use std::cell::RefCell;
use std::sync::LazyLock;

use queue_contract::{Code, Codec, Contract};
use serde_json::Value;

static ANYTHING: LazyLock<Contract> =
    LazyLock::new(|| Contract::from_json(r#"{ "name": "test", "schema": true }"#).unwrap());

thread_local! {
    /// Reused as in the module, so that what one message leaves behind meets the next.
    static CODEC: RefCell<Codec<'static>> = RefCell::new(Codec::new(&ANYTHING));
}

/// The canonical bytes of an accepted body.
pub fn consume(body: &[u8]) -> Result<Vec<u8>, Code> {
    CODEC.with_borrow_mut(|codec| match codec.check_for_consume(body) {
        Ok(checked) => Ok(checked.canonical.to_vec()),
        Err(error) => {
            assert!(error.offset.is_none_or(|offset| offset <= body.len()));
            Err(error.code)
        }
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
