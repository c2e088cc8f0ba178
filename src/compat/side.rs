//! One of the two contracts being compared. It holds the contract's rules as sets for the prover,
//! and the compiled contract for checking examples.

use serde_json::{Value, json};

use super::budget::{EVALUATOR_STEPS_PER_STEP, ProofBudget};
use super::sets::{Sets, ValueSet};
use crate::contract::{
    Caches, Checker, Contract, ContractDefinition, DefinitionError, FieldPath, MessageRefusal,
    VersionFields,
};
use crate::json::{Canonical, Tape, scan};
use crate::report::InvalidMessage;
use crate::schema::{self, Formats, Marks, Refs};

pub struct ContractSide<'a> {
    /// "deployed" or "proposed".
    pub role: &'static str,
    pub definition: &'a ContractDefinition,
    pub versions: Vec<SideVersion<'a>>,
    contract: Contract,
    caches: Caches,
}

pub struct SideVersion<'a> {
    pub number: Option<u32>,
    pub schema: &'a Value,
    /// The messages that the contract takes to be of this version.
    pub tag: ValueSet,
    /// What `schema` accepts.
    pub accepted: ValueSet,
    /// What `unknownFields` lets a producer publish.
    declared: ValueSet,
    pub fields: VersionFields,
    /// Whether the schema limits some string's length in characters, and whether it limits some
    /// string's length in UTF-16 units.
    pub length_units: [bool; 2],
}

impl SideVersion<'_> {
    /// Returns three sets whose intersection holds every message that may be published as this
    /// version.
    pub fn published(&self) -> [ValueSet; 3] {
        [self.tag, self.accepted, self.declared]
    }
}

impl<'a> ContractSide<'a> {
    pub fn new(
        role: &'static str,
        definition: &'a ContractDefinition,
        sets: &mut Sets,
        budget: &mut ProofBudget,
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
            let VersionFields { declared_only, declared_by_library, .. } = &compiled.fields;
            let closing = Vec::from_iter(declared_only.iter().chain(declared_by_library));
            let closing = closing.into_iter().map(&mut set_of).collect::<Result<Vec<_>, _>>()?;
            let tag = set_of(&tag(definition, number))?;
            versions.push(SideVersion {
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

    pub fn version(&self, number: Option<u32>) -> Option<&SideVersion<'a>> {
        self.versions.iter().find(|version| version.number == number)
    }

    fn checker(&self) -> Checker<'_> {
        Checker { contract: &self.contract, caches: &self.caches }
    }

    pub fn rename_sets(&mut self, merged: &impl Fn(ValueSet) -> ValueSet) {
        for SideVersion { tag, accepted, declared, .. } in &mut self.versions {
            [*tag, *accepted, *declared] = [*tag, *accepted, *declared].map(merged);
        }
    }

    /// Returns the error that `receiver` gives for `message`. Returns None if `receiver` accepts
    /// it, or if this contract would not publish it as `version`.
    pub fn refusal_by(
        &self,
        receiver: &ContractSide,
        version: &SideVersion,
        message: &Value,
        budget: &mut ProofBudget,
    ) -> Option<InvalidMessage> {
        /// An estimate of how many evaluations a refusal costs, since explaining it runs parts of
        /// the schema again.
        const RUNS: usize = 4;
        let mut tape = Tape::default();
        tape.load(self.publish(version, message, budget)?.bytes());
        let refusal = receiver.checker().consume(&mut tape, &mut Marks::default()).err()?;
        if matches!(refusal, MessageRefusal::Violation(_)) {
            budget.spend(RUNS * receiver.cost(&tape));
        }
        Some(InvalidMessage::new(&receiver.contract, &tape, refusal))
    }

    /// Whether this contract still publishes `message` when the value at `path` is replaced by a
    /// value of each JSON type.
    pub fn leaves_open(
        &self,
        version: &SideVersion,
        message: &Value,
        path: &str,
        budget: &mut ProofBudget,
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
        version: &SideVersion,
        message: &Value,
        budget: &mut ProofBudget,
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

    /// Estimates the cost of checking the message on this tape, in the prover's steps.
    fn cost(&self, tape: &Tape) -> usize {
        let evaluator = self.contract.read_version(tape).map(|at| self.checker().evaluator(at));
        evaluator
            .map_or(0, |evaluator| evaluator.cost(tape.root()) as usize / EVALUATOR_STEPS_PER_STEP)
    }
}

/// Returns a schema for the messages that the contract reads as version `number`.
fn tag(definition: &ContractDefinition, number: Option<u32>) -> Value {
    let Some(number) = number else { return json!({}) };
    let field = FieldPath::new(&definition.version_field);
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
    // A top-level field whose name is the pointer's whole text takes precedence over the pointer.
    let mut by_pointer = at(&field.path, is_default);
    by_pointer["properties"][field.name()] = json!({ "not": {} });
    json!({ "anyOf": [at(&[field.name().into()], false), by_pointer] })
}
