//! Runs comparable.json and envelopes.json, which fixtures/README.md describes.

use queue_contract::{Contract, Definition, Envelope, EnvelopeFault};
use serde_json::{Value, json};

fn cases(text: &str) -> Vec<Value> {
    let cases: Vec<Value> = serde_json::from_str(text).unwrap();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn comparable_texts_hold() {
    for case in cases(include_str!("../fixtures/comparable.json")) {
        let definition = Definition::parse(&case["contract"].to_string()).unwrap();
        let message = case["message"].as_str().unwrap().as_bytes();
        let found = Contract::compile(&definition).unwrap().comparable(message);
        assert_eq!(String::from_utf8(found).unwrap(), case["comparable"], "{}", case["name"]);
    }
}

#[test]
fn envelopes_open() {
    for case in cases(include_str!("../fixtures/envelopes.json")) {
        let envelope = Envelope::new(&case["envelope"]).unwrap();
        let mut found = match envelope.open(case["body"].as_str().unwrap().as_bytes()) {
            Ok(opened) => {
                let body = String::from_utf8(opened.body).unwrap();
                json!({ "body": body, "type": opened.message_type, "id": opened.id })
            }
            Err(EnvelopeFault::NotJson) => json!({ "notJson": true }),
            Err(EnvelopeFault::At(pointer, _)) => json!({ "faultAt": pointer }),
        };
        found.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        assert_eq!(found, case["expect"], "{}", case["name"]);
    }
}
