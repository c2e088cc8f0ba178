//! Runs the cases that fixtures/README.md describes.

use std::fs;
use std::path::Path;

use queue_contract::{Codec, Contract, InvalidMessage};
use serde_json::{Value, json};

fn read(path: impl AsRef<Path>) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path);
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A message's bytes. None if it holds a value that only JavaScript has.
fn assemble(parts: &Value) -> Option<Vec<u8>> {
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
            assert!(part["native"].is_string());
            return None;
        }
    }
    if let Some((at, text, total)) = padding {
        let room = total - bytes.len();
        bytes.splice(
            at..at,
            (text.repeat(room / text.len()) + &"x".repeat(room % text.len())).bytes(),
        );
    }
    Some(bytes)
}

fn run(case: &Value, side: &str, message: &[u8]) -> Result<(Option<u32>, Vec<u8>), InvalidMessage> {
    let file = case["contract"]
        .as_str()
        .map_or(case["contract"].clone(), |name| read(format!("contracts/{name}.json")));
    let contract = Contract::from_json(&file.to_string()).unwrap();
    let mut codec = Codec::new(&contract);
    let checked = match side {
        "publish" => codec.check_for_publish(message),
        _ => codec.check_for_consume(message),
    }?;
    Ok((checked.version, checked.canonical.to_vec()))
}

fn check(case: &Value, side: &str) {
    let (expect, label) = (&case["expect"], format!("{} ({side})", case["name"]));
    let Some(message) = assemble(&case["message"]) else { return };
    let found = match run(case, side, &message) {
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
                assert_eq!(
                    found[name],
                    String::from_utf8(assemble(expected).unwrap()).unwrap(),
                    "{label}"
                )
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
