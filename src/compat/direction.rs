//! Checks one direction of a change: does the receiving contract accept every message that the
//! sending contract may publish?

use std::collections::BTreeSet;

use serde_json::Value;
use serde_json::value::to_raw_value;

use super::prover::{ProofGap, Prover};
use super::sets::{ANYTHING, ChildStep, Sample, ValueSet};
use super::side::{ContractSide, SideVersion};
use super::{Breaks, Finding, FindingCode, library};
use crate::contract::{FieldPath, UnknownFields};
use crate::json::escape_segment;
use crate::report::{Code, InvalidMessage, Issue};

/// Every finding holds a copy of its example. Once the copies for a version reach this size, no
/// further refusals are listed for it.
const MOST_EXAMPLE_BYTES: usize = 2 << 20;

const OPEN_SCHEMA: &str = "Producers may already send anything under that name, because their schema \
    allows fields that it does not declare. Deploy unknownFields: 'reject-on-publish' first.";
const OPEN_NESTED_OBJECT: &str = "Producers may already send anything under that name, and \
    unknownFields: 'reject-on-publish' covers only top-level fields. Deploy 'reject-on-publish-deep' \
    first, or make the change in a new version.";
const UNEXPORTED: &str = "A schema library runs code there that is new, has changed, or cannot be seen. \
    Check by hand that it accepts all that is sent, and then pass --allow unproven.";
const MIXED_LENGTHS: &str = "One contract counts a string's length in characters, and the other in \
    UTF-16 units, of which an emoji has two. If that does not matter, pass --allow unproven.";

const BIG_INTEGERS: &str = "The proof does not cover integers beyond 2^53. Check by hand that all \
    that are sent are accepted, and then pass --allow unproven.";

pub struct DirectionCheck<'a> {
    pub sender: &'a ContractSide<'a>,
    pub receiver: &'a ContractSide<'a>,
    pub breaks: Breaks,
    pub prover: &'a mut Prover,
}

impl DirectionCheck<'_> {
    /// Returns this direction's findings. The list is empty only if the direction is proved safe.
    pub fn findings(&mut self) -> Vec<Finding> {
        let ContractSide { definition, versions, .. } = self.sender;
        let published: Vec<_> =
            versions.iter().filter(|version| definition.may_publish(version.number)).collect();
        let limit = self.lower_limit().filter(|_| !published.is_empty());
        limit
            .into_iter()
            .chain(published.into_iter().flat_map(|version| self.of_version(version)))
            .collect()
    }

    fn lower_limit(&self) -> Option<Finding> {
        let (sent, accepted) =
            (self.sender.definition.max_bytes, self.receiver.definition.max_bytes);
        (sent > accepted).then(|| {
            let message = format!(
                "The {} contract publishes up to {sent} bytes, and the {} one accepts only {accepted}.",
                self.sender.role, self.receiver.role
            );
            self.finding(FindingCode::MessageTooLarge, None, "", message)
        })
    }

    /// Checks one version that the sender publishes. The receiver may read the version from another
    /// field, or have another default version. So every message must map to some version of the
    /// receiver's, and must pass whichever version that is.
    fn of_version(&mut self, version: &SideVersion) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut targets = Vec::from_iter(&self.receiver.versions);
        if let Some(&same) = targets.iter().find(|target| target.tag == version.tag) {
            targets = vec![same];
        } else {
            let tags = Vec::from_iter(targets.iter().map(|target| target.tag));
            self.prover.budget.spend(tags.len());
            let readable = self.prover.sets.union(tags);
            findings = self.unreadable(version, readable);
        }
        for target in targets {
            let arriving = [&version.published()[..], &[target.tag]].concat();
            if version.accepted != target.accepted && !self.same_rules(version, target) {
                findings.extend(self.refusals(version, &arriving, target.accepted));
            }
            findings.extend(self.left_to_library(version, &arriving, target));
            findings.extend(self.mixed_lengths(version, target));
            findings.extend(self.big_integers(version, target));
            if self.prover.budget.is_spent() && !findings.is_empty() {
                break;
            }
        }
        findings
    }

    fn left_to_library(
        &mut self,
        version: &SideVersion,
        arriving: &[ValueSet],
        target: &SideVersion,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for path in library::with_other_code(version.schema, target.schema) {
            let mut judged = arriving.to_vec();
            if !path.is_empty() && library::runs_only_if_present(target.schema, path) {
                judged.push(self.prover.sets.having_path(&FieldPath::new(path).path, ANYTHING));
            }
            if !self.prover.ask(&judged).is_empty() {
                findings.push(Finding { hint: Some(UNEXPORTED), ..self.unproven(version, path) });
            }
        }
        findings
    }

    /// Reports a version as unproven if the two contracts measure strings in different units. The
    /// prover counts only characters, but an emoji is one character and two UTF-16 units.
    fn mixed_lengths(&self, version: &SideVersion, target: &SideVersion) -> Option<Finding> {
        let ([characters, units], theirs) = (version.length_units, target.length_units);
        let is_mixed = (characters && theirs[1]) || (units && theirs[0]);
        (is_mixed && !self.same_rules(version, target))
            .then(|| Finding { hint: Some(MIXED_LENGTHS), ..self.unproven(version, "") })
    }

    fn big_integers(&self, version: &SideVersion, target: &SideVersion) -> Option<Finding> {
        let is_same = self.receiver.definition.big_integers && self.same_rules(version, target);
        (self.sender.definition.big_integers && !is_same)
            .then(|| Finding { hint: Some(BIG_INTEGERS), ..self.unproven(version, "") })
    }

    /// Runs an example through both real contracts, and returns the receiver's error together with
    /// the example. An error about size is ignored, because the size limit has a finding of its own
    /// and would hide other faults.
    fn rule_broken_by(
        &mut self,
        version: &SideVersion,
        sample: &Sample,
    ) -> Option<(InvalidMessage, Value)> {
        let budget = &mut self.prover.budget;
        let message = budget.spend(sample.bytes / 2).then(|| sample.to_value())?;
        let rejection = self.sender.refusal_by(self.receiver, version, &message, budget)?;
        (rejection.code != Code::MessageTooLarge).then_some((rejection, message))
    }

    /// Whether both versions have identical schemas and settings. Such a pair needs no proof, even
    /// if it was too complex for its sets to be merged.
    fn same_rules(&self, version: &SideVersion, target: &SideVersion) -> bool {
        let (from, to) = (self.sender.definition, self.receiver.definition);
        version.schema == target.schema
            && from.refs == to.refs
            && from.formats_of(version.schema) == to.formats_of(target.schema)
    }

    fn unreadable(&mut self, version: &SideVersion, readable: ValueSet) -> Vec<Finding> {
        let (from, to) = (self.sender.definition, self.receiver.definition);
        let sent = version.published();
        let is_missing =
            from.version_field == to.version_field && !to.schemas.contains_key(&version.number);
        let Some(number) = version.number.filter(|_| is_missing) else {
            return self.refusals(version, &sent, readable);
        };
        let unread = [&sent[..], &[!readable]].concat();
        if self.prover.ask(&unread).is_empty() {
            return Vec::new();
        }
        let message = format!(
            "The {} contract publishes version {number}, which the {} one does not have.",
            self.sender.role, self.receiver.role
        );
        let field = FieldPath::new(&from.version_field);
        let stated =
            self.prover.sets.having(&ChildStep::Name(field.path[0].as_str().into()), ANYTHING);
        let sample = self.prover.ask(&[&unread[..], &[stated]].concat()).example();
        let refusal = sample.and_then(|sample| self.rule_broken_by(version, &sample));
        let path: String =
            field.path.iter().map(|key| format!("/{}", escape_segment(key))).collect();
        vec![Finding {
            example: refusal.and_then(|(_, example)| to_raw_value(&example).ok()),
            ..self.finding(FindingCode::UnsupportedVersion, version.number, &path, message)
        }]
    }

    /// Compares the messages that are in all the `sent` sets with the `accepted` set. The result is
    /// empty only if every such message is proved to be accepted. Otherwise it has a finding for
    /// each rule that an example breaks, and for each gap that has no example.
    fn refusals(
        &mut self,
        version: &SideVersion,
        sent: &[ValueSet],
        accepted: ValueSet,
    ) -> Vec<Finding> {
        let answer = self.prover.ask(&[sent, &[!accepted]].concat());
        if answer.is_empty() {
            return Vec::new();
        }
        let overall = answer.example().and_then(|sample| self.rule_broken_by(version, &sample));
        let (mut refusals, mut unproven) = (Vec::new(), Vec::new());
        for ProofGap { path, example } in self.prover.gaps(sent, accepted) {
            let is_doubtful = example.is_none() || overall.is_none();
            match example.and_then(|sample| self.rule_broken_by(version, &sample)) {
                Some(refusal) => refusals.push(refusal),
                None => unproven.extend(is_doubtful.then_some(path)),
            }
        }
        if refusals.is_empty() && overall.is_some() {
            (refusals, unproven) = (Vec::from_iter(overall), Vec::new());
        }
        // The proof failed, so there must be a finding even if the search for gaps found nothing.
        if refusals.is_empty() && unproven.is_empty() {
            unproven.push(String::new());
        }
        // An example with a single fault shows that fault best.
        refusals.sort_by_key(|(rejection, _)| rejection.issues.len());
        let (mut findings, mut said, mut example_bytes) = (Vec::new(), BTreeSet::new(), 0);
        for (rejection, example) in &refusals {
            let text = to_raw_value(example).expect("a value is JSON");
            for issue in &rejection.issues {
                if example_bytes < MOST_EXAMPLE_BYTES && said.insert((&issue.path, &issue.message))
                {
                    example_bytes += text.get().len();
                    let finding = self.refused(version, rejection.code, issue, example);
                    findings.push(Finding { example: Some(text.clone()), ..finding });
                }
            }
        }
        let mut places = BTreeSet::from_iter(said.into_iter().map(|(path, _)| path));
        let unexplained = unproven.iter().filter(|path| places.insert(path));
        findings.extend(unexplained.map(|path| self.unproven(version, path)));
        findings.sort_by(|a, b| a.path.cmp(&b.path));
        findings
    }

    fn refused(
        &mut self,
        version: &SideVersion,
        code: Code,
        issue: &Issue,
        example: &Value,
    ) -> Finding {
        let code = match code {
            Code::UnsupportedVersion => FindingCode::UnsupportedVersion,
            _ => FindingCode::SchemaViolation,
        };
        let message = format!(
            "In the {} contract, {} {}.",
            self.receiver.role,
            subject(&issue.path),
            issue.message
        );
        Finding {
            hint: self.open_schema_hint(version, &issue.path, example),
            ..self.finding(code, version.number, &issue.path, message)
        }
    }

    /// Returns a hint for a case that surprises users: adding an optional field is a breaking
    /// change if old producers may already send any value under that name.
    fn open_schema_hint(
        &mut self,
        version: &SideVersion,
        path: &str,
        example: &Value,
    ) -> Option<&'static str> {
        let (parent, name) = path.rsplit_once('/')?;
        let declares = |target: &SideVersion| {
            target.fields.names.iter().any(|known| escape_segment(known) == name)
        };
        let is_new = || !declares(version) && self.receiver.versions.iter().any(declares);
        let hint = match (self.sender.definition.unknown_fields, parent) {
            _ if self.breaks != Breaks::NewConsumers => return None,
            (UnknownFields::Auto | UnknownFields::Schema, "") if is_new() => OPEN_SCHEMA,
            (_, "") | (UnknownFields::RejectOnPublishDeep, _) => return None,
            _ => OPEN_NESTED_OBJECT,
        };
        let is_open = example.pointer(parent)?.is_object()
            && self.sender.leaves_open(version, example, path, &mut self.prover.budget);
        is_open.then_some(hint)
    }

    fn unproven(&self, version: &SideVersion, path: &str) -> Finding {
        let message = format!(
            "It could not be proved that the {} contract accepts {} as the {} one may publish it, so this counts as breaking.",
            self.receiver.role,
            subject(path),
            self.sender.role
        );
        self.finding(FindingCode::Unproven, version.number, path, message)
    }

    fn finding(
        &self,
        code: FindingCode,
        version: Option<u32>,
        path: &str,
        message: String,
    ) -> Finding {
        Finding {
            code,
            breaks: self.breaks,
            version,
            path: path.into(),
            message,
            hint: None,
            example: None,
        }
    }
}

fn subject(path: &str) -> &str {
    if path.is_empty() { "the message" } else { path }
}
