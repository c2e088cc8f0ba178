//! Runs the cases that fixtures/README.md describes.

use std::fs;
use std::path::Path;

use queue_contract::{Canonical, Contract, Definition, InvalidMessage, Refusal, Tape};
use serde_json::{Value, json};

fn read(path: impl AsRef<Path>) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path);
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A message's bytes. They break off at a native value, as the JavaScript layer's do.
fn assemble(parts: &Value) -> (Vec<u8>, Option<&str>) {
    let (mut bytes, mut padding) = (Vec::new(), None);
    for part in parts.as_array().unwrap() {
        let number = |name: &str| part[name].as_u64().unwrap() as usize;
        if let Some(text) = part.as_str() {
            bytes.extend(text.bytes());
        } else if let Some(name) = part["use"].as_str() {
            bytes.extend(read("texts.json")[name].as_str().unwrap().bytes());
        } else if let Some(hex) = part["hex"].as_str() {
            bytes.extend(
                (0..hex.len())
                    .step_by(2)
                    .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()),
            );
        } else if let Some(text) = part["repeat"].as_str() {
            bytes.extend(text.repeat(number("times")).bytes());
        } else if let Some(text) = part["pad"].as_str() {
            padding = Some((bytes.len(), text, number("toBytes")));
        } else {
            return (bytes, Some(part["native"].as_str().unwrap()));
        }
    }
    if let Some((at, text, total)) = padding {
        let room = total - bytes.len();
        bytes.splice(
            at..at,
            (text.repeat(room / text.len()) + &"x".repeat(room % text.len())).bytes(),
        );
    }
    (bytes, None)
}

fn run(case: &Value, side: &str) -> Result<(Option<u32>, Vec<u8>), InvalidMessage> {
    let file = case["contract"]
        .as_str()
        .map_or(case["contract"].clone(), |name| read(format!("contracts/{name}.json")));
    let contract = Contract::compile(&Definition::parse(&file.to_string()).unwrap()).unwrap();
    let (message, native) = assemble(&case["message"]);
    let (mut tape, mut canonical) = (Tape::default(), Canonical::default());
    tape.load(&message);
    let verdict = match (side, native) {
        (_, Some(kind)) => Err(Refusal::unsupported(&mut tape, kind)),
        ("publish", _) => contract.publish(&mut tape, &mut canonical),
        _ => contract.consume(&mut tape).inspect(|_| _ = canonical.write(tape.root())),
    };
    let version = verdict.map_err(|refusal| InvalidMessage::new(&contract, &tape, refusal))?;
    Ok((version, canonical.bytes().to_vec()))
}

fn check(case: &Value, side: &str) {
    let (expect, label) = (&case["expect"], format!("{} ({side})", case["name"]));
    let found = match run(case, side) {
        Ok((version, bytes)) => {
            json!({ "version": version, "bytes": bytes.len(), "canonical": String::from_utf8(bytes).unwrap() })
        }
        Err(rejection) => {
            let mut issues: Vec<_> =
                rejection.issues.iter().map(|issue| (&issue.path, &issue.keyword)).collect();
            issues.sort();
            let mut found = serde_json::to_value(&rejection).unwrap();
            found["issues"] = issues
                .iter()
                .map(|(path, keyword)| json!({ "path": path, "keyword": keyword }))
                .collect();
            found["issueCount"] = issues.len().into();
            found["largestField"] = found["largestFields"][0]["path"].clone();
            found
        }
    };
    assert_eq!(found["code"], expect["code"], "{label}: {}", found["message"]);
    assert_eq!(found["version"], expect["version"], "{label}");
    for (name, expected) in expect.as_object().unwrap() {
        match (name.as_str(), side) {
            ("offset", "publish") | ("largestField", "consume") | ("decoded", _) => {}
            ("hint", _) => assert!(
                found[name].to_string().contains(expected.as_str().unwrap()),
                "{label}: {}",
                found[name]
            ),
            ("canonical", _) => {
                assert_eq!(found[name], String::from_utf8(assemble(expected).0).unwrap(), "{label}")
            }
            _ => assert_eq!(&found[name], expected, "{label}: {name}"),
        }
    }
}

#[test]
fn every_case_holds() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases")).unwrap();
    let cases: Vec<Value> =
        files.flat_map(|file| read(file.unwrap().path()).as_array().unwrap().clone()).collect();
    assert!(!cases.is_empty());
    for case in &cases {
        for side in case["sides"].as_array().unwrap() {
            check(case, side.as_str().unwrap());
        }
    }
}
