//! Tests of the code that only the WebAssembly build has: SIMD, flat values and UTF-16. They run
//! under WASI.

use serde_json::{Value, json};

use super::{ModuleSession, REFUSED, UNVERSIONED};
use crate::contract::{Caches, Contract};
use crate::json::TokenKind;

fn session_for(schema: Value) -> ModuleSession {
    let file = json!({ "name": "test", "schema": schema }).to_string();
    let contract = Contract::from_json(&file).unwrap();
    let caches = Caches::new(&contract);
    ModuleSession { contracts: vec![Some((contract, caches))], ..ModuleSession::default() }
}

/// Each kind of character at each distance from the end of a vector.
fn texts() -> impl Iterator<Item = String> {
    let characters = ["a", "\"", "\\", "\n", "\u{7f}", "é", "界", "\u{ffff}", "😀"];
    (0..70).flat_map(move |at| {
        characters.map(|it| ["x".repeat(at), it.repeat(3), "y".into()].concat())
    })
}

fn published(session: &ModuleSession) -> &[u8] {
    session.value_tape.message()
}

#[test]
fn a_flat_value_is_published_as_its_canonical_json() {
    let mut session = session_for(json!(true));
    for text in texts() {
        // serde_json sorts these keys as the canonical form does.
        let value = json!({ "a": [text, 1, -2.5, null, true], "b": { "c": text } });
        session.value.load(&value);
        assert_eq!(session.publish(0), UNVERSIONED);
        let canonical = value.to_string().replace('\u{ffff}', r"\uffff");
        assert_eq!(published(&session), canonical.as_bytes());
        assert_eq!(session.consume_value(0), UNVERSIONED);
    }
}

#[test]
fn a_flat_value_is_judged_as_its_text_is() {
    let mut session = session_for(json!({ "maxLength": 35, "pattern": "^[^é]*$" }));
    for text in texts() {
        let is_valid = text.chars().count() <= 35 && !text.contains('é');
        session.value.load(&json!(text));
        assert_eq!(session.publish(0) != REFUSED, is_valid, "{text}");
        session.tape.load(json!(text).to_string().as_bytes());
        assert_eq!(session.consume(0) != REFUSED, is_valid, "{text}");
    }
}

#[test]
fn a_string_that_is_not_ascii_is_handed_over_as_utf16() {
    let mut session = session_for(json!(true));
    for text in texts().filter(|text| !text.is_ascii()) {
        session.tape.load(json!([text]).to_string().as_bytes());
        assert_eq!(session.consume(0), UNVERSIONED);
        let [start, len] = session.tape.tokens[1].data.map(|word| word as usize);
        assert_eq!(String::from_utf16(&session.utf16.units[start..start + len]).unwrap(), text);
    }
}

#[test]
fn a_date_is_handed_over_as_a_number_and_a_stripped_member_without_its_key() {
    let date = json!({ "x-queue-contract-type": "date" });
    let schema = json!({ "properties": { "at": date }, "x-queue-contract-undeclared": "strip" });
    let mut session = session_for(schema);
    session.tape.load(br#"{"at":"1970-01-01T00:00:01Z","other":1}"#);
    assert_eq!(session.consume(0), UNVERSIONED);
    assert_eq!(session.tape.node(2).number(), 1000.0);
    assert!(session.tape.tokens[3].kind == TokenKind::Null);
}
