//! Seeded property tests, of the scanner and the writer against serde_json.

mod oracle;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use queue_contract::{Code, Contract, decode_for_consume, encode_for_publish};
use serde_json::Value;

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(8259);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Pieces that make JSON, and nearly JSON, far more often than random bytes do.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "{", "}", "[", "]", ",", ":", "\"", "\"a\":", "\"\\u0061\":", " ", "\n", "\0", "0", "-", "1",
    ".5", "e", "E+", "308", "9007199254740991", "true", "null", "\\", "\\ud83d", "\\ude00", "é",
    "😀", "\u{feff}", "\u{ffff}", "fifteen letters",
];

const KEYS: &[&str] =
    &["a", "b", "é", "a/b", "", "a key of over sixteen bytes", "a key of over sixteen BYTES"];
const SCALARS: &str =
    r#"[null, true, false, -1, 0, -0.0, 1.0, 1.5, "", "ab", "é😀", "\n\"", "界界界"]"#;

fn value() -> impl Strategy<Value = Value> {
    let scalars: Vec<Value> = serde_json::from_str(SCALARS).unwrap();
    select(scalars).prop_recursive(3, 16, 4, |inner| {
        let members = btree_map(select(KEYS), inner.clone(), 0..4);
        prop_oneof![vec(inner, 0..4).prop_map(Value::from), members.prop_map(Value::from_iter)]
    })
}

const DATED: &str = r#"{
    "name": "test",
    "versions": { "1": { "properties": { "a": { "x-queue-contract-type": "date" } }, "required": ["b"] } },
    "defaultVersion": 1,
    "idempotencyKey": ["b"],
    "maxBytes": 64
}"#;

#[test]
fn threads_share_one_contract() {
    let contract = &Contract::from_json(DATED).unwrap();
    std::thread::scope(|scope| {
        for id in 0..4 {
            scope.spawn(move || {
                let sent = serde_json::json!({ "b": id });
                let body = encode_for_publish(&sent, contract).unwrap();
                assert_eq!(decode_for_consume::<Value>(&body, contract).unwrap(), sent);
            });
        }
    });
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn near_json_is_judged_as_serde_json_judges_it(pieces in vec(select(PIECES), 1..8)) {
        let text = pieces.concat();
        for (before, after) in [("", ""), ("[", "]"), ("\"", "\""), ("{\"a\":", "}")] {
            oracle::agrees_with_serde_json([before, &text, after].concat().as_bytes());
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
    fn a_decimal_is_read_and_written_as_by_the_general_routines(
        whole: u32, digits: u64, shift in 0..40u32, width in 1..20usize,
    ) {
        let (whole, digits) = (whole.unbounded_shr(shift), digits >> shift);
        let text = format!("{whole}.{}", &format!("{digits:020}")[..width]);
        let expected = ryu_js::Buffer::new().format(text.parse::<f64>().unwrap()).to_owned();
        prop_assert_eq!(oracle::consume(text.as_bytes()), Ok(expected.into_bytes()));
    }

    #[test]
    fn a_key_is_a_duplicate_exactly_if_it_stands_twice(keys in vec(0..1500, 0..60)) {
        let members: Vec<_> = keys.iter().map(|key| format!("\"{key}\":0")).collect();
        let repeats = keys.iter().enumerate().any(|(at, key)| keys[..at].contains(key));
        let fault = oracle::consume(format!("{{{}}}", members.join(",")).as_bytes()).err();
        prop_assert_eq!(fault, repeats.then_some(Code::DuplicateKey));
    }

    #[test]
    fn a_damaged_contract_or_message_gives_an_error_and_no_panic(
        value in value(), at: prop::sample::Index, piece in select(PIECES),
    ) {
        let mut file = DATED.to_owned();
        file.insert_str(at.index(DATED.len()), piece);
        let contract = Contract::from_json(&file).or_else(|_| Contract::from_json(DATED)).unwrap();
        let body = serde_json::to_vec(&value).unwrap();
        let decoded = decode_for_consume::<Value>(&body, &contract);
        prop_assert!(decoded.is_err() || encode_for_publish(&value, &contract).is_ok());
        prop_assert!(decode_for_consume::<Vec<(u8, char)>>(&body, &contract).is_err() || value.is_array());
    }
}
