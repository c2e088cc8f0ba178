//! Seeded property tests, against serde_json and against the validator on plain values.

mod oracle;

use std::collections::BTreeSet;

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use queue_contract::{Canonical, Code, FaultKind, Tape, scan};
use serde_json::{Value, json};

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(8259);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Pieces that make JSON, and nearly JSON, far more often than random bytes do.
const PIECES: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "\"a\":",
    "\"\\u0061\":",
    " ",
    "\n",
    "\0",
    "0",
    "-",
    "1",
    ".5",
    "e",
    "E+",
    "308",
    "9007199254740991",
    "true",
    "null",
    "\\",
    "\\ud83d",
    "\\ude00",
    "é",
    "😀",
    "\u{feff}",
    "\u{ffff}",
    "fifteen letters",
];

fn key() -> impl Strategy<Value = String> {
    let long = ["a key of over sixteen bytes", "a key of OVER sixteen bytes"];
    select(vec!["a", "b", "é", "a/b", "", long[0], long[1]]).prop_map(String::from)
}

/// Drawn from few enough values that schemas often match them.
fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        select(vec![json!(null), json!(true), json!(false), json!(1.0), json!(1.5), json!(-0.0)]),
        (-1..4).prop_map(Value::from),
        select(vec!["", "a", "ab", "é😀", "\n\"", "界界界"]).prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(key(), inner, 0..4).prop_map(|map| map.into_iter().collect()),
        ]
    })
}

fn schema() -> impl Strategy<Value = Value> {
    let types = vec!["null", "boolean", "integer", "number", "string", "array", "object"];
    let counts = vec![
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
    ];
    let simple = prop_oneof![
        select(types).prop_map(|name| json!({ "type": name })),
        (select(counts), 0..4).prop_map(|(keyword, count)| json!({ keyword: count })),
        value().prop_map(|value| json!({ "const": value })),
        vec(value(), 1..4).prop_map(|values| json!({ "enum": values })),
        key().prop_map(|key| json!({ "required": [key] })),
        select(vec![
            json!({ "uniqueItems": true }),
            json!({ "multipleOf": 2 }),
            json!({ "pattern": "^a" }),
            json!({ "not": {} }),
        ]),
    ];
    simple.prop_recursive(3, 12, 3, |inner| {
        let one = vec![
            "items", "contains", "not", "propertyNames", "additionalProperties",
            "unevaluatedItems", "unevaluatedProperties",
        ];
        let many = vec!["allOf", "anyOf", "oneOf", "prefixItems"];
        prop_oneof![
            (select(one), inner.clone()).prop_map(|(keyword, part)| json!({ keyword: part })),
            (select(many), vec(inner.clone(), 1..4))
                .prop_map(|(keyword, parts)| json!({ keyword: parts })),
            (btree_map(key(), inner, 1..4), option::weighted(0.2, key()), any::<bool>()).prop_map(|(parts, key, open)| {
                let required = Vec::from_iter(parts.keys().take(usize::from(open)).chain(&key).collect::<BTreeSet<_>>());
 json!({ "properties": parts, "required": required, "additionalProperties": open })
            }),
        ]
    })
}

fn fault_in(text: &str) -> Option<FaultKind> {
    let mut tape = Tape::default();
    tape.load(text.as_bytes());
    scan(&mut tape).err().map(|fault| fault.kind)
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn near_json_is_judged_as_serde_json_judges_it(pieces in vec(select(PIECES), 1..8)) {
        let text = pieces.concat();
        for body in [format!("[{text}]"), format!("\"{text}\""), format!("{{\"a\":{text}}}"), text] {
            oracle::agrees_with_serde_json(body.as_bytes());
        }
    }

    #[test]
    fn a_damaged_message_is_too(value in value(), at: prop::sample::Index, byte: u8) {
        let mut body = serde_json::to_vec_pretty(&value).unwrap();
        oracle::agrees_with_serde_json(&body);
        *at.get_mut(&mut body) = byte;
        oracle::agrees_with_serde_json(&body);
    }

    #[test]
    fn a_decimal_is_read_and_written_as_by_the_general_routines(whole: u32, digits: u64, shift in 0..40u32, width in 1..20usize) {
        let (whole, digits) = (whole.unbounded_shr(shift), digits >> shift);
        let text = format!("{whole}.{}", &format!("{digits:020}")[..width]);
        let mut tape = Tape::default();
        tape.load(text.as_bytes());
        scan(&mut tape).unwrap();
        let expected = ryu_js::Buffer::new().format(text.parse::<f64>().unwrap()).to_owned();
        let mut canonical = Canonical::default();
        prop_assert_eq!(canonical.write(tape.root()), expected.as_bytes());
    }

    #[test]
    fn a_key_is_a_duplicate_exactly_if_it_stands_twice(keys in vec(0..1500, 0..60)) {
        let members: Vec<_> = keys.iter().map(|key| format!("\"{key}\":0")).collect();
        let repeats = keys.iter().enumerate().any(|(at, key)| keys[..at].contains(key));
        let fault = fault_in(&format!("{{{}}}", members.join(",")));
        prop_assert_eq!(fault, repeats.then_some(FaultKind::DuplicateKey));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn verdicts_are_the_validator_s_own(schema in schema(), values in vec(value(), 20)) {
        let (ours, theirs) = (oracle::contract(&schema), jsonschema::validator_for(&schema).unwrap());
        let mut tape = Tape::default();
        // Often enough for the schema to get its shortcut, and for shapes to be learned.
        let expected: Vec<_> = values.iter().map(|value| (value, theirs.is_valid(value))).collect();
        for &(value, valid) in expected.iter().cycle().take(800) {
            tape.load(value.to_string().as_bytes());
            let code = ours.consume(&mut tape).err().map(|rejection| rejection.code);
            prop_assert_eq!(code, (!valid).then_some(Code::SchemaViolation), "{}", value);
        }
    }
}
