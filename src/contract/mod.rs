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
pub use definition::{ContractDefinition, DefinitionError, HIGHEST_MAX_BYTES, UnknownFields};
#[cfg(any(feature = "compat", feature = "host"))]
pub use definition::{LIBRARY, UNEXPORTED};
pub use field::FieldPath;
pub use identity::JobTexts;
pub use instant::Instant;
pub use refusal::MessageRefusal;
pub use version::CompiledVersion;
#[cfg(feature = "compat")]
pub use version::VersionFields;

use crate::schema::{DeclaredKeys, NATIVE_VALUES};

/// What the producers and the consumers of one kind of message agree on.
///
/// It never changes once it is compiled, so any number of threads can share it.
pub struct Contract {
    pub(crate) name: String,
    pub(crate) max_bytes: usize,
    pub(crate) big_integers: bool,
    pub(crate) version_field: FieldPath,
    default_version: Option<u32>,
    /// Whether encode refuses members that a schema library's object does not declare. It is false
    /// only under `unknownFields: 'schema'`.
    refuses_undeclared: bool,
    conflict_ignores: Vec<FieldPath>,
    audit_fields: Vec<FieldPath>,
    /// In ascending order. There is at least one.
    pub(crate) versions: Vec<CompiledVersion>,
    pub(crate) declared_keys: DeclaredKeys,
    warnings: Vec<String>,
}

impl Contract {
    /// Compiles a contract file, such as one that `queue-contract export` writes.
    ///
    /// Compile each contract once and keep it. An option that the file leaves out has its default:
    /// for example, `versionField` is `schema_version` and `maxBytes` is 262,144.
    ///
    /// # Errors
    ///
    /// If the text is not JSON, an option is unknown or invalid, or a schema is faulty.
    ///
    /// # Examples
    ///
    /// ```
    /// use queue_contract::Contract;
    ///
    /// let mistake = Contract::from_json(r#"{ "name": "ping", "schema": { "requierd": ["id"] } }"#);
    /// assert!(mistake.unwrap_err().to_string().contains(r#"write "required""#));
    /// ```
    pub fn from_json(file: &str) -> Result<Self, DefinitionError> {
        Self::compile(&ContractDefinition::parse(file)?)
    }

    pub(crate) fn compile(definition: &ContractDefinition) -> Result<Self, DefinitionError> {
        let version::CompiledVersions { versions, declared_keys, warnings } =
            version::compile(definition)?;
        Ok(Self {
            name: definition.name.clone(),
            max_bytes: definition.max_bytes,
            big_integers: definition.big_integers,
            version_field: FieldPath::new(&definition.version_field),
            default_version: definition.default_version,
            refuses_undeclared: definition.unknown_fields != UnknownFields::Schema,
            conflict_ignores: FieldPath::list(&definition.conflict_ignores),
            audit_fields: FieldPath::list(&definition.audit_fields),
            versions,
            declared_keys,
            warnings,
        })
    }

    /// The contract's name. The text of each [`InvalidMessage`](crate::InvalidMessage) begins with
    /// it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Problems that did not stop the contract from compiling, such as an unknown keyword or
    /// format, which checks nothing. This crate never prints them, so log them when your service
    /// starts.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether a message may hold a date or a big integer, as the schema's `x-queue-contract-type`
    /// keyword or the `bigIntegers` option declares them.
    pub fn has_native_values(&self) -> bool {
        self.big_integers
            || self.versions.iter().any(|it| it.schema.mark_kinds() & NATIVE_VALUES != 0)
    }
}

impl std::fmt::Debug for Contract {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Contract").field("name", &self.name).finish_non_exhaustive()
    }
}
