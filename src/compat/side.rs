//! One of the two contracts: its rules as sets for the prover, and the real thing for examples.

use serde_json::{Value, json};

use super::prover::ValueSet;
use crate::contract::{Contract, Definition, DefinitionError, Field, Fields};
use crate::json::{Canonical, Tape};
use crate::report::Rejection;
use crate::schema::Formats;

pub struct Side<'a> {
    /// "deployed" or "proposed".
    pub role: &'static str,
    pub definition: &'a Definition,
    pub versions: Vec<Version<'a>>,
    contract: Contract,
}

pub struct Version<'a> {
    pub number: Option<u32>,
    pub schema: &'a Value,
    /// A schema of the messages that the contract takes to be of this version.
    pub tag: Value,
    /// What `schema` accepts, unless the prover cannot model it.
    pub accepted: Option<ValueSet>,
    pub fields: Fields,
}

impl<'a> Side<'a> {
    pub fn new(role: &'static str, definition: &'a Definition) -> Result<Self, DefinitionError> {
        let contract = Contract::compile(definition)?;
        let versions = definition.schemas.iter().zip(&contract.versions).map(
            |((&number, schema), compiled)| Version {
                number,
                schema,
                tag: tag(definition, number),
                accepted: ValueSet::of(
                    schema,
                    &definition.refs,
                    definition.formats == Formats::Assert,
                ),
                fields: compiled.fields.clone(),
            },
        );
        Ok(Self { role, definition, versions: versions.collect(), contract })
    }

    /// All that may be published as `version`, and possibly more.
    pub fn published(&self, version: &Version) -> ValueSet {
        let tagged =
            version.accepted.clone().unwrap_or_else(ValueSet::everything).at_most(&version.tag);
        match &version.fields.declared_only {
            Some(rule) => tagged.at_most(&in_any_draft(rule)),
            None => tagged,
        }
    }

    /// Why `receiver` refuses `message`, if it does and this contract publishes it as `version`.
    pub fn refusal_by(
        &self,
        receiver: &Side,
        version: &Version,
        message: &Value,
    ) -> Option<Rejection> {
        let mut tape = Tape::default();
        tape.load(self.publish(version, message)?.bytes());
        let refusal = receiver.contract.consume(&mut tape).err()?;
        Some(Rejection::new(&receiver.contract, &tape, refusal))
    }

    /// Whether `message` is still published with a value of any type at `path`.
    pub fn leaves_open(&self, version: &Version, message: &Value, path: &str) -> bool {
        let mut changed = message.clone();
        [json!(null), json!(true), json!(1), json!("x"), json!([]), json!({})].into_iter().all(
            |value| {
                changed.pointer_mut(path).map(|place| *place = value).is_some()
                    && self.publish(version, &changed).is_some()
            },
        )
    }

    fn publish(&self, version: &Version, message: &Value) -> Option<Canonical> {
        let (mut tape, mut sent) = (Tape::default(), Canonical::default());
        tape.load(message.to_string().as_bytes());
        let number = self.contract.publish(&mut tape, &mut sent).ok()?;
        (number == version.number).then_some(sent)
    }
}

/// A draft without `prefixItems` would apply `items` to a tuple's first elements too.
fn in_any_draft(declared_only: &Value) -> Value {
    let leave_rest_open = |rule: &mut Value| {
        if rule.get("prefixItems").is_some() {
            rule["items"] = json!({});
        }
    };
    let mut rule = declared_only.clone();
    leave_rest_open(&mut rule);
    let places = rule.get_mut("$defs").and_then(Value::as_object_mut);
    places.into_iter().flat_map(|places| places.values_mut()).for_each(leave_rest_open);
    rule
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
