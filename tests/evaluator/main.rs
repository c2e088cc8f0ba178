//! Holds the evaluator to the `jsonschema` crate, on generated schemas of all five drafts.
//! `SCHEMAS=100000 cargo test --test evaluator` makes a long run.

mod generate;
mod oracle;

use generate::Generator;
use queue_contract::{Codec, Contract};
use serde_json::{Value, json};

const MAX_ISSUES: usize = 20;
/// The scanner learns a shape from 32 objects, and from then on objects are checked by a plan.
const ROUNDS_TO_LEARN_SHAPES: usize = 36;

fn define(schema: &Value) -> Result<Contract, String> {
    let file = json!({ "name": "test", "schema": schema }).to_string();
    Contract::from_json(&file).map_err(|it| it.to_string())
}

#[test]
fn verdicts_and_issues_are_those_of_the_jsonschema_crate() {
    let schemas = std::env::var("SCHEMAS").map_or(1_000, |count| count.parse().unwrap());
    let mut generator = Generator::new(u64::MAX);
    let values: Vec<_> = (0..150).map(|at| generator.value(at % 4)).collect();
    let texts: Vec<_> = values.iter().map(Value::to_string).collect();
    let anything = define(&true.into()).unwrap();
    let mut idle = Codec::new(&anything);
    for text in texts.iter().flat_map(|text| [text; ROUNDS_TO_LEARN_SHAPES]) {
        assert!(idle.check_for_consume(text.as_bytes()).is_ok());
    }

    let (mut accepted, mut refused, mut wrong) = (0, 0, Vec::new());
    for seed in 0..schemas {
        let schema = Generator::new(seed).document();
        let theirs = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        let ours = define(&schema).unwrap();
        let (mut fresh, mut seasoned) = (Codec::new(&ours), idle.with_contract(&ours));
        for (value, text) in values.iter().zip(&texts).skip(seed as usize % 7).step_by(5) {
            let expected = oracle::issues(&theirs, value);
            *(if expected.is_empty() { &mut accepted } else { &mut refused }) += 1;
            let rejection = fresh.check_for_consume(text.as_bytes()).err();
            // The first of these makes the plans, and the second follows them.
            for _ in 0..2 {
                let is_accepted = seasoned.check_for_consume(text.as_bytes()).is_ok();
                assert_eq!(is_accepted, rejection.is_none(), "{seed}");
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
        idle = seasoned.with_contract(&anything);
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
    for (at, first) in keywords.iter().enumerate() {
        for second in &keywords[at..] {
            let schema = json!({ "items": Value::from_iter([first.clone(), second.clone()]) });
            let (ours, theirs) = (define(&schema).unwrap(), jsonschema::validator_for(&schema));
            let mut codec = Codec::new(&ours);
            for list in values.iter().map(|value| json!([value])) {
                let is_accepted = codec.check_for_consume(list.to_string().as_bytes()).is_ok();
                assert_eq!(
                    is_accepted,
                    theirs.as_ref().unwrap().is_valid(&list),
                    "{list} {schema}"
                );
            }
        }
    }
}
