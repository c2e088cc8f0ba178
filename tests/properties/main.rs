//! Seeded property tests, against serde_json and against the validator on plain values.

mod oracle;
mod samples;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use queue_contract::{Canonical, Code, FaultKind, Rejection, Tape, scan};
use samples::value;
use serde_json::{Value, json};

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

/// A schema gets its shortcut after a hundred messages, and a shape is learned after 32 rounds.
fn assert_same_verdicts(schema: &Value, values: &[Value], rounds: usize) {
    let (ours, theirs) = (oracle::contract(schema), jsonschema::validator_for(schema).unwrap());
    let expected = values.iter().map(|value| (value.to_string(), theirs.is_valid(value)));
    let mut tape = Tape::default();
    for (text, valid) in Vec::from_iter(expected).iter().cycle().take(rounds * values.len()) {
        tape.load(text.as_bytes());
        let code =
            ours.consume(&mut tape).err().map(|refusal| Rejection::new(&ours, &tape, refusal).code);
        assert_eq!(code, (!valid).then_some(Code::SchemaViolation), "{text} under {schema}");
    }
}

#[test]
fn verdicts_are_the_validator_s_own_for_every_pair_of_keywords() {
    let schemas = samples::simple_schemas();
    let lists: Vec<_> = samples::small_values().into_iter().map(|value| json!([value])).collect();
    for (at, first) in schemas.iter().enumerate() {
        for second in &schemas[at..] {
            assert_same_verdicts(&json!({ "items": samples::merged(&[first, second]) }), &lists, 6);
        }
    }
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

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn verdicts_are_the_validator_s_own_for_nested_schemas(schema in samples::schema(), values in vec(value(), 20)) {
        assert_same_verdicts(&schema, &values, 40);
    }
}
