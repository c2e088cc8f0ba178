//! Compiles a definition's versions, and finds the mistakes in them while the service is starting.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Definition, DefinitionError, UnknownFields};
use crate::schema::{self, DeclaredKeys, Lint, Refs, Schema, TopLevel};

pub struct Version {
    pub number: Option<u32>,
    pub publishable: bool,
    pub schema: Schema,
    /// With `unknownFields: 'reject-on-publish'`, refuses the fields that are not declared.
    pub declared_only: Option<Schema>,
}

pub struct Compiled {
    pub versions: Vec<Version>,
    pub declared_keys: DeclaredKeys,
    pub warnings: Vec<String>,
}

pub fn compile(definition: &Definition) -> Result<Compiled, DefinitionError> {
    let refs = Refs::new(&definition.refs).map_err(DefinitionError)?;
    let mut lint = Lint::new(definition.formats, &refs);
    let mut versions = Vec::new();
    let mut top_level_names = BTreeSet::new();

    for (&number, schema) in &definition.schemas {
        let place = number.map_or("schema".into(), |number| format!("version {number}"));
        let mistake = |what: String| DefinitionError(format!("{place}: {what}"));
        let build =
            |schema: &Value| schema::compile(schema, &refs, definition.formats).map_err(mistake);
        let compiled = build(schema)?;
        let fields = TopLevel::of(schema, &refs).map_err(|error| mistake(error.to_string()))?;
        check_fields(&fields, definition, number).map_err(mistake)?;
        let declared_only = (definition.unknown_fields == UnknownFields::RejectOnPublish)
            .then(|| build(&fields.closed_schema(number.map(|_| &*definition.version_field))))
            .transpose()?;
        lint.document(&place, schema);
        top_level_names.extend(fields.names);
        versions.push(Version {
            number,
            publishable: definition.may_publish(number),
            schema: compiled,
            declared_only,
        });
    }
    for (uri, document) in refs.used() {
        lint.document(&format!("refs[{uri:?}]"), document);
    }

    let (mut declared_keys, mut warnings) = lint.finish();
    let logged = definition.subject.iter().map(|field| ("subject", field));
    for (option, field) in
        logged.chain(definition.audit_fields.iter().map(|field| ("auditFields", field)))
    {
        if !top_level_names.contains(field) {
            warnings.push(format!(
                "{option} names {field:?}, which no schema declares at the top level"
            ));
        }
        declared_keys.insert(field.clone());
    }
    declared_keys.insert(definition.version_field.clone());
    Ok(Compiled { versions, declared_keys, warnings })
}

/// Finds what would make every message of this version fail, or leave a job without a key.
fn check_fields(
    fields: &TopLevel,
    definition: &Definition,
    version: Option<u32>,
) -> Result<(), String> {
    if let Some(field) =
        definition.idempotency_key.iter().flatten().find(|field| !fields.required.contains(*field))
    {
        return Err(format!("idempotencyKey has {field:?}, so the schema must require that field"));
    }
    let Some(version) = version else { return Ok(()) };
    let field = &definition.version_field;
    if let Some(constant) =
        fields.constants.get(field).filter(|value| value.as_f64() != Some(version.into()))
    {
        return Err(format!(
            "the schema says that {field:?} is {constant}, so no message can pass"
        ));
    }
    let declared = fields.names.contains(field) || !fields.patterns.is_empty();
    if fields.closed && !declared && definition.default_version != Some(version) {
        return Err(format!(
            "the schema refuses unknown fields, so it must declare the version field {field:?}"
        ));
    }
    Ok(())
}
