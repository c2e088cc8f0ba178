//! One of the two contracts: its rules as sets for the prover, and the real thing for examples.

use serde_json::{Value, json};

use super::prover::ValueSet;
use crate::contract::{Contract, Definition, DefinitionError, UnknownFields};
use crate::json::{Canonical, Tape};
use crate::report::Rejection;
use crate::schema::{Formats, Refs, TopLevel};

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
    pub fields: TopLevel,
}

impl<'a> Side<'a> {
    pub fn new(role: &'static str, definition: &'a Definition) -> Result<Self, DefinitionError> {
        let contract = Contract::compile(definition)?;
        let refs = Refs::new(&definition.refs).map_err(DefinitionError)?;
        let versions = definition.schemas.iter().map(|(&number, schema)| {
            Ok(Version {
                number,
                schema,
                tag: tag(definition, number),
                accepted: ValueSet::of(
                    schema,
                    &definition.refs,
                    definition.formats == Formats::Assert,
                ),
                fields: TopLevel::of(schema, &refs)
                    .map_err(|error| DefinitionError(error.to_string()))?,
            })
        });
        Ok(Self { role, definition, versions: versions.collect::<Result<_, _>>()?, contract })
    }

    /// All that may be published as `version`, and possibly more.
    pub fn published(&self, version: &Version) -> ValueSet {
        let tagged =
            version.accepted.clone().unwrap_or_else(ValueSet::everything).at_most(&version.tag);
        if self.definition.unknown_fields == UnknownFields::Schema {
            return tagged;
        }
        let version_field = version.number.map(|_| &*self.definition.version_field);
        tagged.at_most(&version.fields.closed_schema(version_field))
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

fn tag(definition: &Definition, number: Option<u32>) -> Value {
    let Some(number) = number else { return json!({}) };
    let field = &definition.version_field;
    let properties = json!({ field: { "enum": [number] } });
    if definition.default_version == Some(number) {
        json!({ "properties": properties })
    } else {
        json!({ "type": "object", "required": [field], "properties": properties })
    }
}
