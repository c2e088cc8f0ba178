//! Holds the evaluator to the `jsonschema` crate, on generated schemas of all five drafts.
//! `SCHEMAS=100000 cargo test --test evaluator` makes a long run.

mod generate;
mod oracle;

use generate::Generator;
use queue_contract::{Contract, Definition, InvalidMessage, Tape};
use serde_json::{Value, json};

const MAX_ISSUES: usize = 20;
/// The scanner learns a shape from 32 objects, and from then on objects are checked by a plan.
const ROUNDS_TO_LEARN_SHAPES: usize = 36;

fn define(schema: &Value) -> Result<Contract, String> {
    let file = json!({ "name": "test", "schema": schema }).to_string();
    Definition::parse(&file).and_then(|it| Contract::compile(&it)).map_err(|it| it.to_string())
}

fn refusal(contract: &Contract, tape: &mut Tape, text: &str) -> Option<InvalidMessage> {
    tape.load(text.as_bytes());
    contract.consume(tape).err().map(|refusal| InvalidMessage::new(contract, tape, refusal))
}

#[test]
fn verdicts_and_issues_are_those_of_the_jsonschema_crate() {
    let schemas = std::env::var("SCHEMAS").map_or(1_000, |count| count.parse().unwrap());
    let mut generator = Generator::new(u64::MAX);
    let values: Vec<_> = (0..150).map(|at| generator.value(at % 4)).collect();
    let texts: Vec<_> = values.iter().map(Value::to_string).collect();
    let (anything, mut seasoned) = (define(&true.into()).unwrap(), Tape::default());
    for text in texts.iter().flat_map(|text| [text; ROUNDS_TO_LEARN_SHAPES]) {
        assert!(refusal(&anything, &mut seasoned, text).is_none());
    }

    let (mut accepted, mut refused, mut wrong) = (0, 0, Vec::new());
    for seed in 0..schemas {
        let schema = Generator::new(seed).document();
        let theirs = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        let (ours, mut fresh) = (define(&schema).unwrap(), Tape::default());
        for (value, text) in values.iter().zip(&texts).skip(seed as usize % 7).step_by(5) {
            let expected = oracle::issues(&theirs, value);
            *(if expected.is_empty() { &mut accepted } else { &mut refused }) += 1;
            let rejection = refusal(&ours, &mut fresh, text);
            // The first of these makes the plans, and the second follows them.
            for _ in 0..2 {
                seasoned.load(text.as_bytes());
                assert_eq!(ours.consume(&mut seasoned).is_ok(), rejection.is_none(), "{seed}");
            }
            let issues = rejection.iter().flat_map(|rejection| &rejection.issues);
            let found = oracle::Issues::from_iter(issues.clone().map(|issue| {
                let path = if issue.keyword == "propertyNames" { "" } else { &issue.path };
                (path.into(), issue.keyword.clone())
            }));
            if found != expected && (issues.count() < MAX_ISSUES || !found.is_subset(&expected)) {
                wrong.push(format!(
                    "seed {seed}: {schema}\n  on {text}\n  found {found:?}\n  not {expected:?}"
                ));
            }
        }
    }
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(5)].join("\n")
    );
    assert!(accepted > refused / 4 && refused > accepted / 4, "{accepted} and {refused}");
}

/// A gate decides from a value's token alone, so each pair of keywords must leave it right.
#[test]
fn so_are_the_verdicts_for_every_pair_of_simple_keywords() {
    let (keywords, values) = (generate::simple_keywords(), generate::small_values());
    let mut tape = Tape::default();
    for (at, first) in keywords.iter().enumerate() {
        for second in &keywords[at..] {
            let schema = json!({ "items": Value::from_iter([first.clone(), second.clone()]) });
            let (ours, theirs) = (define(&schema).unwrap(), jsonschema::validator_for(&schema));
            for list in values.iter().map(|value| json!([value])) {
                let is_accepted = refusal(&ours, &mut tape, &list.to_string()).is_none();
                assert_eq!(
                    is_accepted,
                    theirs.as_ref().unwrap().is_valid(&list),
                    "{list} {schema}"
                );
            }
        }
    }
}
