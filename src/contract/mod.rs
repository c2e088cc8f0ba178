//! A compiled contract: its versions, and the fields that say which job a message is.

mod check;
mod comparable;
mod definition;
mod field;
mod identity;
mod instant;
mod native;
pub mod outline;
pub mod raw_json;
mod refusal;
mod unknown_fields;
mod version;

pub use check::{Caches, Checker};
pub use definition::{Definition, DefinitionError, HIGHEST_MAX_BYTES, UnknownFields};
#[cfg(any(feature = "compat", feature = "host"))]
pub use definition::{LIBRARY, UNEXPORTED};
pub use field::Field;
pub use identity::JobTexts;
pub use instant::Instant;
pub use refusal::Refusal;
#[cfg(feature = "compat")]
pub use version::Fields;
pub use version::Version;

use crate::schema::{DeclaredKeys, NATIVE_VALUES};

/// What the producers and the consumers of one kind of message agree on.
///
/// It never changes once it is compiled, so any number of threads can share it.
pub struct Contract {
    pub(crate) name: String,
    pub(crate) max_bytes: usize,
    pub(crate) big_integers: bool,
    pub(crate) version_field: Field,
    default_version: Option<u32>,
    /// False under `unknownFields: 'schema'`.
    refuses_undeclared: bool,
    conflict_ignores: Vec<Field>,
    audit_fields: Vec<Field>,
    /// In ascending order. There is at least one.
    pub(crate) versions: Vec<Version>,
    pub(crate) declared_keys: DeclaredKeys,
    warnings: Vec<String>,
}

impl Contract {
    /// Compiles a contract file, as `queue-contract export` writes one.
    ///
    /// ```
    /// use queue_contract::Contract;
    ///
    /// let mistake = Contract::from_json(r#"{ "name": "ping", "schema": { "requierd": ["id"] } }"#);
    /// assert!(mistake.unwrap_err().to_string().contains(r#"write "required""#));
    /// ```
    pub fn from_json(file: &str) -> Result<Self, DefinitionError> {
        Self::compile(&Definition::parse(file)?)
    }

    pub(crate) fn compile(definition: &Definition) -> Result<Self, DefinitionError> {
        let version::Compiled { versions, declared_keys, warnings } = version::compile(definition)?;
        Ok(Self {
            name: definition.name.clone(),
            max_bytes: definition.max_bytes,
            big_integers: definition.big_integers,
            version_field: Field::new(&definition.version_field),
            default_version: definition.default_version,
            refuses_undeclared: definition.unknown_fields != UnknownFields::Schema,
            conflict_ignores: Field::list(&definition.conflict_ignores),
            audit_fields: Field::list(&definition.audit_fields),
            versions,
            declared_keys,
            warnings,
        })
    }

    /// The name that its errors begin with.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the schemas say that will not be enforced.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether a message may hold a date or a big integer.
    pub fn has_native_values(&self) -> bool {
        self.big_integers
            || self.versions.iter().any(|it| it.schema.findings() & NATIVE_VALUES != 0)
    }
}

impl std::fmt::Debug for Contract {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Contract").field("name", &self.name).finish_non_exhaustive()
    }
}
