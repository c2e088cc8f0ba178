//! One of the two contracts: its rules as sets for the prover, and the real thing for examples.

use serde_json::{Value, json};

use super::budget::{Budget, SMALL_STEPS};
use super::sets::{Set, Sets};
use crate::contract::{
    Caches, Checker, Contract, Definition, DefinitionError, Field, Fields, Refusal,
};
use crate::json::{Canonical, Tape, scan};
use crate::report::InvalidMessage;
use crate::schema::{self, Formats, Marks, Refs};

pub struct Side<'a> {
    /// "deployed" or "proposed".
    pub role: &'static str,
    pub definition: &'a Definition,
    pub versions: Vec<Version<'a>>,
    contract: Contract,
    caches: Caches,
}

pub struct Version<'a> {
    pub number: Option<u32>,
    pub schema: &'a Value,
    /// The messages that the contract takes to be of this version.
    pub tag: Set,
    /// What `schema` accepts.
    pub accepted: Set,
    /// What `unknownFields` lets a producer publish.
    declared: Set,
    pub fields: Fields,
    /// Whether it limits a length in characters, and whether it does in UTF-16 units.
    pub length_units: [bool; 2],
}

impl Version<'_> {
    /// What may be published as this version is in all of these.
    pub fn published(&self) -> [Set; 3] {
        [self.tag, self.accepted, self.declared]
    }
}

impl<'a> Side<'a> {
    pub fn new(
        role: &'static str,
        definition: &'a Definition,
        sets: &mut Sets,
        budget: &mut Budget,
    ) -> Result<Self, DefinitionError> {
        let contract = Contract::compile(definition)?;
        let no_documents = serde_json::Map::new();
        let no_refs = Refs::new(&no_documents).map_err(DefinitionError::Mistake)?;
        let mut versions = Vec::new();
        for ((&number, schema), compiled) in definition.schemas.iter().zip(&contract.versions) {
            let mut set_of = |source: &Value| {
                let compiled = schema::compile(source, &no_refs, Formats::Ignore);
                Ok(sets.of_schema(&compiled.map_err(DefinitionError::Mistake)?, budget))
            };
            let Fields { declared_only, declared_by_library, .. } = &compiled.fields;
            let closing = Vec::from_iter(declared_only.iter().chain(declared_by_library));
            let closing = closing.into_iter().map(&mut set_of).collect::<Result<Vec<_>, _>>()?;
            let tag = set_of(&tag(definition, number))?;
            versions.push(Version {
                number,
                schema,
                tag,
                accepted: sets.of_schema(&compiled.schema, budget),
                declared: sets.all(closing),
                length_units: compiled.schema.length_units(),
                fields: compiled.fields.clone(),
            });
        }
        Ok(Self { role, definition, versions, caches: Caches::new(&contract), contract })
    }

    pub fn version(&self, number: Option<u32>) -> Option<&Version<'a>> {
        self.versions.iter().find(|version| version.number == number)
    }

    fn checker(&self) -> Checker<'_> {
        Checker { contract: &self.contract, caches: &self.caches }
    }

    pub fn rename_sets(&mut self, merged: &impl Fn(Set) -> Set) {
        for Version { tag, accepted, declared, .. } in &mut self.versions {
            [*tag, *accepted, *declared] = [*tag, *accepted, *declared].map(merged);
        }
    }

    /// Why `receiver` refuses `message`, if it does and this contract publishes it as `version`.
    pub fn refusal_by(
        &self,
        receiver: &Side,
        version: &Version,
        message: &Value,
        budget: &mut Budget,
    ) -> Option<InvalidMessage> {
        /// Explaining a refusal runs the schema again, in parts.
        const RUNS: usize = 4;
        let mut tape = Tape::default();
        tape.load(self.publish(version, message, budget)?.bytes());
        let refusal = receiver.checker().consume(&mut tape, &mut Marks::default()).err()?;
        if matches!(refusal, Refusal::Violation(_)) {
            budget.spend(RUNS * receiver.cost(&tape));
        }
        Some(InvalidMessage::new(&receiver.contract, &tape, refusal))
    }

    /// Whether `message` is still published with a value of any type at `path`.
    pub fn leaves_open(
        &self,
        version: &Version,
        message: &Value,
        path: &str,
        budget: &mut Budget,
    ) -> bool {
        let mut changed = message.clone();
        [json!(null), json!(true), json!(1), json!("x"), json!([]), json!({})].into_iter().all(
            |value| {
                changed.pointer_mut(path).map(|place| *place = value).is_some()
                    && self.publish(version, &changed, budget).is_some()
            },
        )
    }

    fn publish(
        &self,
        version: &Version,
        message: &Value,
        budget: &mut Budget,
    ) -> Option<Canonical> {
        if budget.is_spent() {
            return None;
        }
        let (mut tape, mut sent) = (Tape::default(), Canonical::default());
        tape.load(&serde_json::to_vec(message).ok()?);
        budget.spend(200 + tape.len / 2);
        scan(&mut tape).ok()?;
        budget.spend(2 * self.cost(&tape));
        let number = self.checker().check_for_publish(&tape, None, &mut Marks::default()).ok()?;
        let fits = sent.write(tape.root()).len() <= self.definition.max_bytes;
        (fits && number == version.number).then_some(sent)
    }

    /// About what it has cost to check the message on this tape.
    fn cost(&self, tape: &Tape) -> usize {
        let evaluator = self.contract.read_version(tape).map(|at| self.checker().evaluator(at));
        evaluator.map_or(0, |evaluator| evaluator.cost(tape.root()) as usize / SMALL_STEPS)
    }
}

fn tag(definition: &Definition, number: Option<u32>) -> Value {
    let Some(number) = number else { return json!({}) };
    let field = Field::new(&definition.version_field);
    let is_default = definition.default_version == Some(number);
    let at = |path: &[String], is_optional: bool| {
        path.iter().rfold(json!({ "enum": [number] }), |value, name| {
            let mut rule = json!({ "properties": { name: value } });
            if !is_optional {
                rule["type"] = json!("object");
                rule["required"] = json!([name]);
            }
            rule
        })
    };
    if !field.is_pointer() {
        return at(&field.path, is_default);
    }
    // A top-level field of the pointer's own name wins over it.
    let mut by_pointer = at(&field.path, is_default);
    by_pointer["properties"][field.name()] = json!({ "not": {} });
    json!({ "anyOf": [at(&[field.name().into()], false), by_pointer] })
}
