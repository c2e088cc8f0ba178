//! Runs envelopes.json, which fixtures/README.md describes.

use queue_contract::{Code, Envelope};
use serde_json::{Value, json};

#[test]
fn envelopes_open() {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../fixtures/envelopes.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let envelope = Envelope::new(&case["envelope"]).unwrap();
        let mut found = match envelope.open(case["body"].as_str().unwrap().as_bytes()) {
            Ok(opened) => {
                let body = String::from_utf8(opened.body.into_owned()).unwrap();
                json!({ "body": body, "type": opened.message_type, "id": opened.id })
            }
            Err(error) if error.code == Code::MalformedJson => json!({ "notJson": true }),
            Err(error) => json!({ "faultAt": error.issues[0].path }),
        };
        found.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        assert_eq!(found, case["expect"], "{}", case["name"]);
    }
}
