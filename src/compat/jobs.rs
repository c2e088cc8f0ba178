//! Finds changes under which every message still passes, but a job could run twice, lose its
//! records, or change its meaning.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::prover::Prover;
use super::sets::Sort;
use super::side::{ContractSide, SideVersion};
use super::{Breaks, Finding, FindingCode};
use crate::contract::{ContractDefinition, LIBRARY};
use crate::json::escape_segment;
use crate::schema::native::{self, NativeType};
use crate::schema::{entries, items};

const OWN_QUEUE: &str = "Give jobs with the new key a contract and a queue of their own.";
const SAME_VALUES: &str =
    "If the same job has the same values in both, accept this with --allow unproven.";
const USUAL_SPELLING: &str =
    "If every producer writes it as toISOString does, accept this with --allow unproven.";
const FORMER_NAMES: &str = "List every earlier name in formerNames, and the jobs are kept.";
const INTENDED: &str = "If that is intended, accept it with --allow meaning-changed.";

/// The JSON types of a key's field. Values of different types never give the same key, as with
/// `"1"` and `1`.
const KEY_TYPES: [(&str, &[Sort]); 5] = [
    ("a string", &[Sort::String]),
    ("a number", &[Sort::Whole, Sort::Fraction]),
    ("a boolean", &[Sort::True, Sort::False]),
    ("an array", &[Sort::Array]),
    ("an object", &[Sort::Object]),
];

pub fn findings(
    deployed: &ContractSide,
    proposed: &ContractSide,
    prover: &mut Prover,
) -> Vec<Finding> {
    let (old, new) = (deployed.definition, proposed.definition);
    let in_both: Vec<_> = (deployed.versions.iter())
        .filter_map(|from| Some((from, proposed.version(from.number)?)))
        .collect();
    let mut findings = Vec::from_iter(lost_name(old, new));
    // If the contracts share no version, the last deployed version is compared with the first
    // proposed one. Their keys must have the same fields.
    let unrelated = deployed.versions.last().zip(proposed.versions.first());
    let mut pairs = in_both.iter().copied().chain(unrelated.filter(|_| in_both.is_empty()));
    match pairs.find(|(from, to)| from.fields.key != to.fields.key) {
        Some((from, to)) => {
            let message = key_changes(old, from, new, to, "so a job that is done could run again");
            findings.push(finding(FindingCode::KeyChanged, None, message, OWN_QUEUE));
        }
        None => findings.extend(keys_of_new_versions(deployed, proposed, prover)),
    }
    findings.extend(lost_settings(old, new).map(|what| changed_meaning(None, what)));
    for (from, to) in in_both {
        findings.extend(lost_in_version(old, new, from.number));
        findings.extend(changed_defaults(from, to));
        findings.extend(changed_dates(from, to, new));
    }
    findings
}

fn finding(
    code: FindingCode,
    version: Option<u32>,
    message: String,
    hint: &'static str,
) -> Finding {
    let (breaks, path) = (Breaks::Both, String::new());
    Finding { code, breaks, version, path, message, hint: Some(hint), example: None }
}

fn changed_meaning(version: Option<u32>, message: String) -> Finding {
    finding(FindingCode::MeaningChanged, version, message, INTENDED)
}

fn lost_name(old: &ContractDefinition, new: &ContractDefinition) -> Option<Finding> {
    let is_lost = |name: &&String| **name != new.name && !new.former_names.contains(name);
    let name = [&old.name].into_iter().chain(&old.former_names).find(is_lost)?;
    let message = format!(
        "Jobs are recorded under the name {name:?}, which the proposed contract does not have, so their retries would be refused as conflicts."
    );
    Some(finding(FindingCode::Renamed, None, message, FORMER_NAMES))
}

fn key_changes(
    old: &ContractDefinition,
    from: &SideVersion,
    new: &ContractDefinition,
    to: &SideVersion,
    consequence: &str,
) -> String {
    let [from, to] = [(old, from), (new, to)].map(|(definition, version)| {
        let key = definition.idempotency_key.get(&version.number);
        key.map_or("nothing".into(), |key| format!("({})", key.join(", ")))
    });
    format!("The idempotency key changes from {from} to {to}, {consequence}.")
}

/// Compares the key of each newly published version with the key of the last version published
/// before. During a rollout one job may be published in both versions, and must have the same key
/// in each.
fn keys_of_new_versions(
    deployed: &ContractSide,
    proposed: &ContractSide,
    prover: &mut Prover,
) -> Vec<Finding> {
    let (old, new) = (deployed.definition, proposed.definition);
    let was_published =
        |it: &SideVersion| deployed.version(it.number).is_some() && old.may_publish(it.number);
    let Some(from) = deployed.versions.iter().rfind(|it| was_published(it)) else {
        return Vec::new();
    };
    let is_newly_published = |it: &&SideVersion| new.may_publish(it.number) && !was_published(it);
    let judge = |to: &SideVersion| {
        let changed =
            |message| Some(finding(FindingCode::KeyChanged, to.number, message, OWN_QUEUE));
        if from.fields.key.len() != to.fields.key.len() {
            return changed(key_changes(old, from, new, to, "so one job could run twice"));
        }
        for (position, paths) in from.fields.key.iter().zip(&to.fields.key).enumerate() {
            let (before, after) = (types_at(from, paths.0, prover), types_at(to, paths.1, prover));
            if let Some(other) = after.iter().find(|it| !before.is_empty() && !before.contains(it))
            {
                let name = &new.idempotency_key[&to.number][position];
                return changed(format!(
                    "The key field {name} was {}, and may now be {other}, so one job could run twice.",
                    before.join(" or ")
                ));
            }
        }
        let consequence = "and it could not be proved that those hold the same values";
        if from.fields.key == to.fields.key {
            return changed_dates(from, to, new);
        }
        let message = key_changes(old, from, new, to, consequence);
        Some(finding(FindingCode::Unproven, to.number, message, SAME_VALUES))
    };
    proposed.versions.iter().filter(is_newly_published).filter_map(judge).collect()
}

/// Finds a key field that is a date in only one of two versions. A date counts as its instant and a
/// string as its text, so the keys agree only for a date in the usual spelling.
fn changed_dates(
    from: &SideVersion,
    to: &SideVersion,
    new: &ContractDefinition,
) -> Option<Finding> {
    let types = [from, to].map(|version| keyword_by_path(version.schema, native::KEYWORD));
    let has_changed = |path: &Vec<String>| {
        let pointer: String = path.iter().map(|it| format!("/{}", escape_segment(it))).collect();
        let [was_date, is_date] = types.each_ref().map(|by_path| {
            by_path.get(&pointer).into_iter().flatten().flatten().any(|keyword| {
                NativeType::demanded_by(keyword).or(NativeType::offered_by(keyword))
                    == Some(NativeType::Date)
            })
        });
        was_date != is_date
    };
    let name = &new.idempotency_key.get(&to.number)?[to.fields.key.iter().position(has_changed)?];
    let message = format!(
        "The key field {name} changes between a date and a string, so one job could have two keys."
    );
    Some(finding(FindingCode::Unproven, to.number, message, USUAL_SPELLING))
}

fn types_at(version: &SideVersion, path: &[String], prover: &mut Prover) -> Vec<&'static str> {
    let may_be = |(_, sorts): &(&str, &[Sort])| {
        let values = Vec::from_iter(sorts.iter().map(|&sort| prover.sets.of_sort(sort)));
        let values = prover.sets.union(values);
        let messages = prover.sets.having_path(path, values);
        !prover.ask(&[&version.published()[..], &[messages]].concat()).is_empty()
    };
    KEY_TYPES.into_iter().filter(may_be).map(|(name, _)| name).collect()
}

fn lost_settings<'a>(
    old: &'a ContractDefinition,
    new: &'a ContractDefinition,
) -> impl Iterator<Item = String> {
    let ignored = old.conflict_ignores.iter().filter(|it| !new.conflict_ignores.contains(it));
    let default_versions = old.default_version.zip(new.default_version);
    ignored
        .map(|field| {
            format!("conflictIgnores no longer has {field}, so a copy of a job could be refused as a conflict.")
        })
        .chain(default_versions.filter(|(from, to)| from != to).map(|(from, to)| {
            format!("A queued message without a version was of version {from}, and would be read as version {to}.")
        }))
}

fn lost_in_version(
    old: &ContractDefinition,
    new: &ContractDefinition,
    version: Option<u32>,
) -> Vec<Finding> {
    let subject = old.subject.get(&version).filter(|&it| new.subject.get(&version) != Some(it));
    let is_upgraded =
        |it: &ContractDefinition| version.is_some_and(|v| it.upgraded_versions.contains(&v));
    let messages = [
        subject.map(|field| {
            format!("{field} is no longer the subject, so erasure by its value would miss new jobs.")
        }),
        (is_upgraded(old) && !is_upgraded(new)).then(|| {
            "It has no upgrade any more, so a handler would get a queued message as it was sent.".into()
        }),
    ];
    messages.into_iter().flatten().map(|message| changed_meaning(version, message)).collect()
}

/// Finds the fields whose default changes. Only a schema library fills defaults in. In plain JSON
/// Schema a default is just documentation, so removing one is not reported.
fn changed_defaults(from: &SideVersion, to: &SideVersion) -> Vec<Finding> {
    let (before, after) =
        (keyword_by_path(from.schema, "default"), keyword_by_path(to.schema, "default"));
    let is_filled_in = from.schema.get(LIBRARY).is_some();
    let has_changed = |(path, old): &(&String, &Vec<Option<&Value>>)| {
        after.get(*path).is_some_and(|new| {
            let counts = is_filled_in || new.iter().any(Option::is_some);
            counts && old.iter().any(|default| default.is_some() && !new.contains(default))
        })
    };
    let describe = |(path, _): (&String, _)| {
        let message = format!(
            "The default of {path} changes, so a queued message without it would mean something else."
        );
        Finding { path: path.clone(), ..changed_meaning(from.number, message) }
    };
    before.iter().filter(has_changed).map(describe).collect()
}

/// For each field's path, the value of `keyword` in each subschema that applies to it.
fn keyword_by_path<'a>(root: &'a Value, keyword: &str) -> BTreeMap<String, Vec<Option<&'a Value>>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let (mut pending, mut followed) = (vec![(root, String::new())], BTreeSet::new());
    while let Some((schema, path)) = pending.pop() {
        let local = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
        let target = local.filter(|it| followed.insert(*it)).and_then(|it| root.pointer(it));
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|it| items(&schema[it]));
        pending.extend(target.into_iter().chain(branches).map(|part| (part, path.clone())));
        let named = entries(&schema["properties"]).map(|(name, it)| (it, escape_segment(name)));
        let others = ["items", "additionalProperties"].map(|it| (&schema[it], "*".into()));
        let children = named.chain(others).filter(|(it, _)| it.is_object());
        pending.extend(children.map(|(child, segment)| (child, format!("{path}/{segment}"))));
        if !path.is_empty() {
            found.entry(path).or_default().push(schema.get(keyword));
        }
    }
    found
}
