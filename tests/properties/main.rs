//! Seeded property tests, of the scanner and the writer against serde_json.

mod oracle;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use queue_contract::{Canonical, FaultKind, Tape, scan};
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
