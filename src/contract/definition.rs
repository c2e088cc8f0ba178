//! Parses a contract file: its options, their defaults, and the mistakes that can be found without
//! compiling a schema.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::field::FieldPath;
use super::native;
use crate::json::MAX_DEPTH;
use crate::schema::Formats;

/// The options' defaults. The build also gives them to JavaScript, so that it can write a contract
/// file without starting the WebAssembly module.
const DEFAULTS: &str = include_str!("defaults.json");
/// The options that every exported file has. A file that has them all, with no setting of 'auto',
/// may come from a release before 0.3.0. Those releases had no `strict`, so it defaults to false
/// for such a file, which would otherwise stop loading.
const ALWAYS_EXPORTED: [&str; 4] = ["versionField", "maxBytes", "formats", "unknownFields"];
/// The keyword at the root of a schema that a schema library exported. Its value is the library's
/// name.
pub const LIBRARY: &str = "x-queue-contract-library";
/// The keyword beside [`LIBRARY`] that lists the paths in a message where the library checks more
/// than the exported schema says.
pub const UNEXPORTED: &str = "x-queue-contract-unexported";
/// The highest value that `maxBytes` may have.
pub const HIGHEST_MAX_BYTES: usize = 16 << 20;
const HIGHEST_VERSION: u32 = i32::MAX as u32;

/// Why a contract file cannot be used. The text may quote the file.
#[derive(Debug, thiserror::Error)]
pub enum DefinitionError {
    /// An option is unknown, or its value has the wrong type.
    #[error("{0}")]
    BadOption(String),
    /// The options contradict each other, or a schema is faulty.
    #[error("{0}")]
    Mistake(String),
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum UnknownFields {
    /// Encode refuses what a schema library's object does not declare.
    Auto,
    Schema,
    RejectOnPublish,
    RejectOnPublishDeep,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum FormatsOption {
    /// Formats are asserted, except in a schema that a library exported.
    Auto,
    Assert,
    Ignore,
}

/// A contract without versions has one entry, under None.
pub type PerVersion<T> = BTreeMap<Option<u32>, T>;

/// A contract file's options, parsed and with their defaults filled in.
#[derive(Clone, Debug)]
pub struct ContractDefinition {
    pub name: String,
    pub former_names: Vec<String>,
    pub schemas: PerVersion<Value>,
    pub version_field: String,
    pub default_version: Option<u32>,
    /// The versions that may be published. None means all of them.
    pub publish_versions: Option<Vec<u32>>,
    /// The versions that have an `upgrade` function.
    pub upgraded_versions: Vec<u32>,
    /// This map and `subject` each have an entry for every version, or no entries at all.
    pub idempotency_key: PerVersion<Vec<String>>,
    pub subject: PerVersion<String>,
    pub conflict_ignores: Vec<String>,
    pub audit_fields: Vec<String>,
    pub max_bytes: usize,
    pub big_integers: bool,
    pub refs: Map<String, Value>,
    pub formats: FormatsOption,
    /// Whether a misspelling of a keyword that asserts is an error, and not only a warning.
    pub strict: bool,
    pub unknown_fields: UnknownFields,
}

impl ContractDefinition {
    pub fn parse(file: &str) -> Result<Self, DefinitionError> {
        let given: Map<String, Value> = serde_json::from_str(file).map_err(|error| {
            DefinitionError::Mistake(match error.to_string() {
                why if why.starts_with("recursion limit") => {
                    "the definition is nested more than 127 levels deep: use $defs and $ref".into()
                }
                why => format!("the definition cannot be read: {why}"),
            })
        })?;
        let is_from_earlier_release = (ALWAYS_EXPORTED.iter())
            .all(|name| given.get(*name).is_some_and(|it| it != "auto" || *name == "versionField"));
        let mut options =
            RawOptions(serde_json::from_str(DEFAULTS).expect("defaults.json is JSON"));
        options.0.extend(given);
        let (fields, versions) = ("a list of field names", "a list of version numbers");
        let name = options.take("name", "a string")?.unwrap_or_default();
        for for_readers in ["description", "owner"] {
            options.take::<String>(for_readers, "a string")?;
        }
        let schemas =
            schemas(options.take("versions", "an object of schemas")?, options.0.remove("schema"))?;
        let mut definition = Self {
            name,
            former_names: options.take("formerNames", "a list of names")?.unwrap_or_default(),
            upgraded_versions: options.take("upgradedVersions", versions)?.unwrap_or_default(),
            strict: options.take("strict", "true or false")?.unwrap_or(!is_from_earlier_release),
            version_field: options.require("versionField", "a field name")?,
            default_version: options.take("defaultVersion", "a version number")?,
            publish_versions: options.take("publishVersions", versions)?,
            idempotency_key: options.take_by_version("idempotencyKey", fields, &schemas)?,
            subject: options.take_by_version("subject", "a field name", &schemas)?,
            conflict_ignores: options.take("conflictIgnores", fields)?.unwrap_or_default(),
            audit_fields: options.take("auditFields", fields)?.unwrap_or_default(),
            max_bytes: options.require("maxBytes", "a whole number of bytes, at most 16 MiB")?,
            big_integers: options.take("bigIntegers", "true or false")?.unwrap_or(false),
            refs: options.take("refs", "an object of schemas, by URI")?.unwrap_or_default(),
            formats: options.require("formats", "'auto', 'assert' or 'ignore'")?,
            unknown_fields: options.require(
                "unknownFields",
                "'auto', 'schema', 'reject-on-publish' or 'reject-on-publish-deep'",
            )?,
            schemas,
        };
        definition.schemas.values_mut().for_each(native::spell_out);
        definition.refs.values_mut().for_each(native::spell_out);
        if let Some(name) = options.0.keys().next() {
            return Err(DefinitionError::BadOption(format!("there is no option {name:?}")));
        }
        definition.mistake().map(DefinitionError::Mistake).map_or(Ok(definition), Err)
    }

    /// Decides whether `schema` asserts its formats. A schema library defines formats differently
    /// from the standard, so under 'auto' its exported schemas are not held to the standard's.
    pub(crate) fn formats_of(&self, schema: &Value) -> Formats {
        match self.formats {
            FormatsOption::Auto if schema.get(LIBRARY).is_some() => Formats::Ignore,
            FormatsOption::Auto | FormatsOption::Assert => Formats::Assert,
            FormatsOption::Ignore => Formats::Ignore,
        }
    }

    pub fn may_publish(&self, version: Option<u32>) -> bool {
        version
            .zip(self.publish_versions.as_ref())
            .is_none_or(|(version, listed)| listed.contains(&version))
    }

    fn mistake(&self) -> Option<String> {
        let missing = |version: &&u32| !self.schemas.contains_key(&Some(**version));
        let keys = || self.idempotency_key.values();
        Some(if self.name.is_empty() {
            "name is required".into()
        } else if !(1..=HIGHEST_MAX_BYTES).contains(&self.max_bytes) {
            format!("maxBytes must be from 1 to {HIGHEST_MAX_BYTES} (16 MiB)")
        } else if self.version_field.is_empty() {
            "versionField must not be empty".into()
        } else if FieldPath::new(&self.version_field).path.len() > MAX_DEPTH {
            format!("versionField is deeper than the {MAX_DEPTH} levels that a message may have")
        } else if FieldPath::new(&self.version_field).passes_an_index() {
            "versionField must point through objects, not into an array".into()
        } else if let Some(version) = self.default_version.iter().find(missing) {
            format!("defaultVersion is {version}, which is not in versions")
        } else if let Some(version) = self.publish_versions.iter().flatten().find(missing) {
            format!("publishVersions has {version}, which is not in versions")
        } else if let Some(version) = self.upgraded_versions.iter().find(missing) {
            format!("upgradedVersions has {version}, which is not in versions")
        } else if self.former_names.iter().any(|name| name.is_empty() || *name == self.name) {
            "formerNames must hold neither an empty name nor the present one".into()
        } else if self.big_integers
            && self.schemas.values().chain(self.refs.values()).any(native::has_digit_strings)
        {
            "bigIntegers writes a bigint as a number, but the schema has one that is a string of \
             digits. Declare an integer there, or in zod use z.coerce.bigint()"
                .into()
        } else if keys().any(Vec::is_empty) {
            "idempotencyKey must name at least one field".into()
        } else if let Some(field) = keys().find_map(|key| repeated(key)) {
            format!("idempotencyKey has {field:?} twice")
        } else {
            let field = self.conflict_ignores.iter().find(|field| self.hides_version(field))?;
            format!("conflictIgnores has {field:?}, but the version is always compared")
        })
    }

    fn hides_version(&self, ignored: &str) -> bool {
        !self.schemas.contains_key(&None)
            && FieldPath::new(&self.version_field).path.starts_with(&FieldPath::new(ignored).path)
    }
}

fn repeated(fields: &[String]) -> Option<&String> {
    fields.iter().enumerate().find(|(at, field)| fields[..*at].contains(field)).map(|(_, it)| it)
}

fn ill_typed(name: &str, expected: &str) -> DefinitionError {
    DefinitionError::BadOption(format!("{name} must be {expected}"))
}

struct RawOptions(Map<String, Value>);

impl RawOptions {
    fn take<T: DeserializeOwned>(
        &mut self,
        name: &str,
        expected: &str,
    ) -> Result<Option<T>, DefinitionError> {
        let parsed = self.0.remove(name).map(serde_json::from_value).transpose();
        parsed.map_err(|_| ill_typed(name, expected))
    }

    fn require<T: DeserializeOwned>(
        &mut self,
        name: &str,
        expected: &str,
    ) -> Result<T, DefinitionError> {
        self.take(name, expected)?
            .ok_or_else(|| DefinitionError::Mistake(format!("{name} is required")))
    }

    /// Takes an option that is either one value for all versions, or an object with a value for
    /// each version.
    fn take_by_version<T: DeserializeOwned + Clone>(
        &mut self,
        name: &str,
        expected: &str,
        schemas: &PerVersion<Value>,
    ) -> Result<PerVersion<T>, DefinitionError> {
        let mistake = |what: String| DefinitionError::Mistake(format!("{name} {what}"));
        let Some(given) = self.0.remove(name) else { return Ok(PerVersion::new()) };
        let mut listed = given.as_object().filter(|_| !schemas.contains_key(&None)).cloned();
        let mut values = PerVersion::new();
        for &version in schemas.keys() {
            let value = match listed.as_mut().zip(version) {
                Some((listed, version)) => (listed.remove(&version.to_string()))
                    .ok_or_else(|| mistake(format!("has no entry for version {version}")))?,
                None => given.clone(),
            };
            let value = serde_json::from_value(value);
            values.insert(version, value.map_err(|_| ill_typed(name, expected))?);
        }
        match listed.iter().flatten().next() {
            Some((key, _)) => {
                Err(mistake(format!("has the key {key:?}, which is not in versions")))
            }
            None => Ok(values),
        }
    }
}

fn schemas(
    versions: Option<Map<String, Value>>,
    schema: Option<Value>,
) -> Result<PerVersion<Value>, DefinitionError> {
    match (versions, schema) {
        (None, Some(schema)) => Ok([(None, schema)].into()),
        (Some(versions), None) if !versions.is_empty() => versions
            .into_iter()
            .map(|(key, schema)| Ok((Some(version_number(&key)?), schema)))
            .collect(),
        (Some(_), Some(_)) => {
            Err(DefinitionError::Mistake("give either versions or schema, not both".into()))
        }
        _ => Err(DefinitionError::Mistake(
            "give at least one version in versions, or a schema".into(),
        )),
    }
}

fn version_number(key: &str) -> Result<u32, DefinitionError> {
    let number = key
        .parse()
        .ok()
        .filter(|&number: &u32| number <= HIGHEST_VERSION && number.to_string() == key);
    number.ok_or_else(|| {
        DefinitionError::Mistake(format!("versions has the key {key:?}, but a version is a whole number from 0 to {HIGHEST_VERSION}"))
    })
}
