//! The contract file: its options, their defaults, and the mistakes that need no schema to see.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::schema::Formats;

pub const DEFAULT_MAX_BYTES: usize = 256 << 10;
pub const HIGHEST_MAX_BYTES: usize = 16 << 20;
const HIGHEST_VERSION: u32 = i32::MAX as u32;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DefinitionError(pub(crate) String);

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum UnknownFields {
    #[default]
    Schema,
    RejectOnPublish,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// Each version's schema. A contract without versions has one, under None.
    pub schemas: BTreeMap<Option<u32>, Value>,
    pub version_field: String,
    pub default_version: Option<u32>,
    /// None means all of them.
    pub publish_versions: Option<Vec<u32>>,
    pub idempotency_key: Option<Vec<String>>,
    pub subject: Option<String>,
    pub audit_fields: Vec<String>,
    pub max_bytes: usize,
    pub refs: Map<String, Value>,
    pub formats: Formats,
    pub unknown_fields: UnknownFields,
}

impl Definition {
    pub fn parse(file: &str) -> Result<Self, DefinitionError> {
        let options = serde_json::from_str(file)
            .map_err(|error| DefinitionError(format!("the definition cannot be read: {error}")))?;
        let mut options = Options(options);
        let fields = "a list of field names";
        let definition = Self {
            name: options.take("name", "a string")?.unwrap_or_default(),
            schemas: schemas(
                options.take("versions", "an object of schemas")?,
                options.0.remove("schema"),
            )?,
            version_field: options
                .take("versionField", "a field name")?
                .unwrap_or_else(|| "schema_version".into()),
            default_version: options.take("defaultVersion", "a version number")?,
            publish_versions: options.take("publishVersions", "a list of version numbers")?,
            idempotency_key: options.take("idempotencyKey", fields)?,
            subject: options.take("subject", "a field name")?,
            audit_fields: options.take("auditFields", fields)?.unwrap_or_default(),
            max_bytes: options
                .take("maxBytes", "a whole number of bytes, at most 16 MiB")?
                .unwrap_or(DEFAULT_MAX_BYTES),
            refs: options.take("refs", "an object of schemas, by URI")?.unwrap_or_default(),
            formats: options.take("formats", "'assert' or 'ignore'")?.unwrap_or_default(),
            unknown_fields: options
                .take("unknownFields", "'schema' or 'reject-on-publish'")?
                .unwrap_or_default(),
        };
        match options
            .0
            .keys()
            .next()
            .map(|name| format!("there is no option {name:?}"))
            .or_else(|| definition.mistake())
        {
            Some(mistake) => Err(DefinitionError(mistake)),
            None => Ok(definition),
        }
    }

    pub fn may_publish(&self, version: Option<u32>) -> bool {
        version
            .zip(self.publish_versions.as_ref())
            .is_none_or(|(version, listed)| listed.contains(&version))
    }

    fn mistake(&self) -> Option<String> {
        let missing = |version: &&u32| !self.schemas.contains_key(&Some(**version));
        let key = self.idempotency_key.as_deref();
        Some(if self.name.is_empty() {
            "name is required".into()
        } else if !(1..=HIGHEST_MAX_BYTES).contains(&self.max_bytes) {
            format!("maxBytes must be from 1 to {HIGHEST_MAX_BYTES} (16 MiB)")
        } else if self.version_field.is_empty() {
            "versionField must not be empty".into()
        } else if let Some(version) = self.default_version.iter().find(missing) {
            format!("defaultVersion is {version}, which is not in versions")
        } else if let Some(version) = self.publish_versions.iter().flatten().find(missing) {
            format!("publishVersions has {version}, which is not in versions")
        } else if key.is_some_and(<[_]>::is_empty) {
            "idempotencyKey must name at least one field".into()
        } else {
            let key = key?;
            let (_, field) =
                key.iter().enumerate().find(|(at, field)| key[..*at].contains(field))?;
            format!("idempotencyKey has {field:?} twice")
        })
    }
}

struct Options(Map<String, Value>);

impl Options {
    fn take<T: DeserializeOwned>(
        &mut self,
        name: &str,
        expected: &str,
    ) -> Result<Option<T>, DefinitionError> {
        let parsed = self.0.remove(name).map(serde_json::from_value).transpose();
        parsed.map_err(|_| DefinitionError(format!("{name} must be {expected}")))
    }
}

fn schemas(
    versions: Option<Map<String, Value>>,
    schema: Option<Value>,
) -> Result<BTreeMap<Option<u32>, Value>, DefinitionError> {
    match (versions, schema) {
        (None, Some(schema)) => Ok([(None, schema)].into()),
        (Some(versions), None) if !versions.is_empty() => versions
            .into_iter()
            .map(|(key, schema)| Ok((Some(version_number(&key)?), schema)))
            .collect(),
        (Some(_), Some(_)) => {
            Err(DefinitionError("give either versions or schema, not both".into()))
        }
        _ => Err(DefinitionError("give at least one version in versions, or a schema".into())),
    }
}

fn version_number(key: &str) -> Result<u32, DefinitionError> {
    let number = key
        .parse()
        .ok()
        .filter(|&number: &u32| number <= HIGHEST_VERSION && number.to_string() == key);
    number.ok_or_else(|| {
        DefinitionError(format!("versions has the key {key:?}, but a version is a whole number from 0 to {HIGHEST_VERSION}"))
    })
}
