use std::collections::BTreeMap;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::{Draft, FORMATS, StringFormat};

const DRAFTS: [(Draft, jsonschema::Draft); 5] = [
    (Draft::Draft4, jsonschema::Draft::Draft4),
    (Draft::Draft6, jsonschema::Draft::Draft6),
    (Draft::Draft7, jsonschema::Draft::Draft7),
    (Draft::Draft201909, jsonschema::Draft::Draft201909),
    (Draft::Draft202012, jsonschema::Draft::Draft202012),
];

fn samples() -> BTreeMap<String, Vec<String>> {
    serde_json::from_str(include_str!("samples.json")).unwrap()
}

fn mutated(random: &mut TestRng, samples: &[String]) -> String {
    let own: Vec<char> = samples.concat().chars().collect();
    let any: Vec<char> =
        ('\0'..='\x7F').chain("é界😀٣\u{85}\u{A0}\u{E000}\u{FFFE}".chars()).collect();
    let mut text: Vec<char> = samples[random.random_range(0..samples.len())].chars().collect();
    for _ in 0..random.random_range(1..3) {
        let start = random.random_range(0..=text.len());
        let end = text.len().min(start + [0, 1, 1, 1, 3, 99][random.random_range(0..6)]);
        let source = if random.random_ratio(2, 3) { &own } else { &any };
        let new = source[random.random_range(0..source.len())];
        text.splice(start..end, random.random_ratio(3, 4).then_some(new));
    }
    text.into_iter().collect()
}

#[test]
fn every_format_accepts_its_samples() {
    let samples = samples();
    for definition in &FORMATS {
        for sample in &samples[definition.name] {
            assert!(StringFormat(definition).accepts(sample), "{}: {sample}", definition.name);
        }
    }
}

#[test]
fn every_draft_judges_as_the_jsonschema_crate_does() {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    for (name, samples) in samples() {
        for (draft, theirs) in DRAFTS {
            // The crate ignores a format in the drafts before the one that brought it.
            let theirs = if name == "hostname" { theirs } else { jsonschema::Draft::Draft202012 };
            let options = jsonschema::options().with_draft(theirs).should_validate_formats(true);
            let oracle = options.build(&json!({ "format": name })).unwrap();
            let format = StringFormat::named(&name, draft).unwrap();
            let mut seen = [false; 2];
            for _ in 0..1000 {
                let text = mutated(&mut random, &samples);
                let verdict = format.accepts(&text);
                // The crate also takes `Name <mailbox>`, which JSON Schema does not.
                let has_display_name = name == "email" && text.ends_with('>');
                let expected = oracle.is_valid(&json!(text)) && !has_display_name;
                assert_eq!(verdict, expected, "{name}, {draft:?}: {text:?}");
                seen[usize::from(verdict)] = true;
            }
            assert_eq!(seen, [true, true], "{name}, {draft:?}");
        }
    }
}
