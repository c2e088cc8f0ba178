//! One half of the question: does the receiver accept all that the sender may publish?

use serde_json::{Value, json};

use super::prover::{Gap, ValueSet};
use super::side::{Side, Version};
use super::{Breaks, Finding, FindingCode};
use crate::contract::{Field, UnknownFields};
use crate::json::escape_segment;
use crate::report::{Code, Issue, Rejection};
use crate::schema::items;

const OPEN_SCHEMA: &str = "Producers may already send anything under that name, because their schema \
    allows fields that it does not declare. Deploy unknownFields: 'reject-on-publish' first.";
const OPEN_NESTED_OBJECT: &str = "Producers may already send anything under that name, and \
    unknownFields: 'reject-on-publish' covers only top-level fields. Deploy 'reject-on-publish-deep' \
    first, or make the change in a new version.";
const UNEXPORTED: &str = "With parse: true, a schema library runs code there. Check by hand that it \
    accepts all that it did. To compare the rest, export both contracts without parse.";

pub struct Direction<'a> {
    pub sender: &'a Side<'a>,
    pub receiver: &'a Side<'a>,
    pub breaks: Breaks,
}

impl Direction<'_> {
    /// Empty only if the direction is proved safe.
    pub fn findings(&self) -> Vec<Finding> {
        let Side { definition, versions, .. } = self.sender;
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

    /// The receiver may read the version from another field, or have another default. So every
    /// message must reach some version of it, and must pass whichever version it reaches.
    fn of_version(&self, version: &Version) -> Vec<Finding> {
        let sent = self.sender.published(version);
        let tags: Vec<_> = self.receiver.versions.iter().map(|target| &target.tag).collect();
        let mut findings = Vec::new();
        let readable = ValueSet::of_rule(&json!({ "anyOf": tags }));
        if !readable.as_ref().is_some_and(|readable| sent.is_within(readable)) {
            findings.extend(self.unreadable(version, &sent, readable.as_ref()));
        }
        for target in &self.receiver.versions {
            let arriving = sent.at_most(&target.tag);
            if !self.same_rules(version, target) && !self.is_proved(version, &arriving, target) {
                findings.extend(self.explain(version, arriving.gaps(target.accepted.as_ref())));
            }
            if !arriving.is_empty() {
                findings.extend(self.left_to_library(version, target));
            }
        }
        findings
    }

    /// Equal files do not show that such code is unchanged.
    fn left_to_library(&self, version: &Version, target: &Version) -> Vec<Finding> {
        let paths = items(&target.schema["x-queue-contract-unexported"]).filter_map(Value::as_str);
        paths
            .map(|path| Finding { hint: Some(UNEXPORTED), ..self.unproven(version, path) })
            .collect()
    }

    fn is_proved(&self, version: &Version, arriving: &ValueSet, target: &Version) -> bool {
        if arriving.is_empty() {
            return true;
        }
        // One message settles in a moment what the algebra fails at slowly, on a wide object.
        let is_refuted =
            arriving.samples().iter().any(|sample| self.rule_broken_by(version, sample).is_some());
        let is_accepted = |sent: &ValueSet| {
            target.accepted.as_ref().is_some_and(|accepted| sent.is_within(accepted))
        };
        // Narrowing unrolls a recursive schema, after which only the whole one may still compare.
        !is_refuted && (is_accepted(arriving) || version.accepted.as_ref().is_some_and(is_accepted))
    }

    /// The limit has a finding of its own, and would hide what else is wrong.
    fn rule_broken_by(&self, version: &Version, message: &Value) -> Option<Rejection> {
        let rejection = self.sender.refusal_by(self.receiver, version, message)?;
        (rejection.code != Code::MessageTooLarge).then_some(rejection)
    }

    /// An unchanged schema needs no proof, which matters for those that the prover cannot model.
    fn same_rules(&self, version: &Version, target: &Version) -> bool {
        let (from, to) = (self.sender.definition, self.receiver.definition);
        version.schema == target.schema && from.refs == to.refs && from.formats == to.formats
    }

    fn unreadable(
        &self,
        version: &Version,
        sent: &ValueSet,
        readable: Option<&ValueSet>,
    ) -> Vec<Finding> {
        let (from, to) = (self.sender.definition, self.receiver.definition);
        let is_missing =
            from.version_field == to.version_field && !to.schemas.contains_key(&version.number);
        let Some(number) = version.number.filter(|_| is_missing) else {
            return self.explain(version, sent.gaps(readable));
        };
        let message = format!(
            "The {} contract publishes version {number}, which the {} one does not have.",
            self.sender.role, self.receiver.role
        );
        let field = Field::new(&from.version_field);
        let stated = sent.at_most(&json!({ "required": [field.path[0]] }));
        let is_refused =
            |sample: &Value| self.sender.refusal_by(self.receiver, version, sample).is_some();
        let path: String =
            field.path.iter().map(|key| format!("/{}", escape_segment(key))).collect();
        vec![Finding {
            example: stated.samples().into_iter().find(is_refused),
            ..self.finding(FindingCode::UnsupportedVersion, version.number, &path, message)
        }]
    }

    /// At least one finding: one for each rule that an example breaks, and each gap without any.
    fn explain(&self, version: &Version, gaps: Vec<Gap>) -> Vec<Finding> {
        let mut refusals = Vec::new();
        let mut unproven = Vec::new();
        for Gap { path, attempts } in gaps {
            let before = refusals.len();
            for attempt in attempts {
                let rejection = self.rule_broken_by(version, &attempt);
                refusals.extend(rejection.map(|rejection| (rejection, attempt)));
            }
            if refusals.len() == before {
                unproven.push(self.unproven(version, &path));
            }
        }
        // An example with a single fault shows that fault best.
        refusals.sort_by_key(|(rejection, _)| rejection.issues.len());
        let refused = refusals.iter().flat_map(|(rejection, example)| {
            rejection
                .issues
                .iter()
                .map(|issue| self.refused(version, rejection.code, issue, example))
        });
        let mut findings: Vec<Finding> = Vec::new();
        for finding in refused.chain(unproven) {
            let says_nothing_new = |known: &Finding| {
                known.message == finding.message
                    || (finding.example.is_none() && known.path == finding.path)
            };
            if !findings.iter().any(says_nothing_new) {
                findings.push(finding);
            }
        }
        findings.sort_by(|a, b| a.path.cmp(&b.path));
        findings
    }

    fn refused(&self, version: &Version, code: Code, issue: &Issue, example: &Value) -> Finding {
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
            example: Some(example.clone()),
            ..self.finding(code, version.number, &issue.path, message)
        }
    }

    /// It surprises people that a new optional field breaks anything.
    fn open_schema_hint(
        &self,
        version: &Version,
        path: &str,
        example: &Value,
    ) -> Option<&'static str> {
        let (parent, name) = path.rsplit_once('/')?;
        let is_open = self.breaks == Breaks::NewConsumers
            && example.pointer(parent)?.is_object()
            && self.sender.leaves_open(version, example, path);
        if !parent.is_empty() {
            let is_deep =
                self.sender.definition.unknown_fields == UnknownFields::RejectOnPublishDeep;
            return (is_open && !is_deep).then_some(OPEN_NESTED_OBJECT);
        }
        let may_close = self.sender.definition.unknown_fields == UnknownFields::Schema;
        let declares = |target: &Version| {
            target.fields.names.iter().any(|known| escape_segment(known) == name)
        };
        let is_new = !declares(version) && self.receiver.versions.iter().any(declares);
        (is_open && is_new && may_close).then_some(OPEN_SCHEMA)
    }

    fn unproven(&self, version: &Version, path: &str) -> Finding {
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
