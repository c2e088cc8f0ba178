//! Loads contract files and catalog files from their bytes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::expected::{Declared, Expected};
use super::lenient::LenientSchemas;
use crate::contract::{Contract, ContractDefinition, DefinitionError, LIBRARY, UNEXPORTED};
use crate::report::{Code, InvalidMessage, Issue, Report};
use crate::schema::items;

/// A compiled contract. Any number of threads can share it.
pub struct Loaded {
    /// The contract itself.
    pub contract: Contract,
    definition: ContractDefinition,
    has_digit_strings: bool,
    /// The places of all versions together, and those of each version alone.
    expected: OnceLock<Expected>,
    expected_by_version: OnceLock<BTreeMap<Option<u32>, Expected>>,
    lenient: OnceLock<Option<LenientSchemas>>,
}

impl Loaded {
    /// Compiles a contract file. The bytes are UTF-8, or UTF-16 with a byte order mark.
    pub fn new(file: &[u8]) -> Result<Self, DefinitionError> {
        let text = text_of(file)?;
        let definition =
            ContractDefinition::parse(&text).map_err(|error| match CatalogFile::new(file) {
                Ok(_) => mistake("this is a catalog's file: load it as a catalog"),
                Err(_) => error,
            })?;
        let contract = Contract::compile(&definition)?;
        let has_digit_strings =
            contract.has_native_values() && !contract.big_integers && text.contains("bigint\"");
        let (expected, expected_by_version, lenient) = Default::default();
        Ok(Self { contract, definition, has_digit_strings, expected, expected_by_version, lenient })
    }

    /// Refuses a contract that has rules which only a schema library's code can check. `option`
    /// names the binding's option that accepts such a contract, for the error message.
    pub fn require_checked(&self, option: &str) -> Result<(), DefinitionError> {
        let mut gaps = Vec::new();
        for (version, schema) in &self.definition.schemas {
            for place in items(&schema[UNEXPORTED]).filter_map(|it| it.as_str()) {
                let library = schema[LIBRARY].as_str().unwrap_or("a library");
                let place = if place.is_empty() { "the whole message" } else { place };
                let version = version.map(|it| format!(" of version {it}")).unwrap_or_default();
                gaps.push(format!("{}{version} (by {library})", place.escape_debug()));
            }
        }
        if gaps.is_empty() {
            return Ok(());
        }
        Err(mistake(&format!(
            "{}: some rules are code that cannot run here, so a message that passes here may be \
             refused elsewhere. They check {}. Pass {option} to go without them",
            self.contract.name,
            gaps.join(", ")
        )))
    }

    pub(super) fn expected(&self) -> &Expected {
        let ContractDefinition { schemas, refs, .. } = &self.definition;
        self.expected.get_or_init(|| Expected::new(schemas.values().collect(), refs))
    }

    pub(super) fn declared_in(&self, version: Option<u32>) -> Declared<'_> {
        let ContractDefinition { schemas, refs, .. } = &self.definition;
        let by_version = self.expected_by_version.get_or_init(|| {
            schemas.iter().map(|(&number, it)| (number, Expected::new(vec![it], refs))).collect()
        });
        Declared::root(&by_version[&version])
    }

    pub(super) fn lenient(&self) -> Option<&LenientSchemas> {
        self.lenient.get_or_init(|| LenientSchemas::new(&self.definition)).as_ref()
    }

    pub(super) fn expected_digit_strings(&self) -> Option<&Expected> {
        self.has_digit_strings.then(|| self.expected())
    }
}

/// A catalog file: a name, and a contract file for each type of job.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CatalogFile {
    pub name: String,
    pub contracts: BTreeMap<String, Box<RawValue>>,
}

impl CatalogFile {
    /// Parses a catalog file. Its contracts are not compiled, so mistakes in them are not found
    /// yet.
    pub fn new(file: &[u8]) -> Result<Self, DefinitionError> {
        serde_json::from_str(&text_of(file)?)
            .map_err(|why| mistake(&format!("this is not a catalog's file: {why}")))
    }

    /// Builds the error for a message whose type is not in the catalog `name`. The error does not
    /// quote the type, which may come from the payload.
    pub fn unknown_type(name: &str) -> InvalidMessage {
        let issue = Issue::of_message("type", "has a type that is not in the catalog".into());
        let hint = "If the producer was deployed first, deploy this catalog's next file too.";
        Report::new(name, Code::UnknownType, vec![issue], Some(hint)).into()
    }
}

fn mistake(why: &str) -> DefinitionError {
    DefinitionError::Mistake(why.into())
}

/// Decodes a file as UTF-8 or UTF-16. Some editors add a byte order mark, and PowerShell's `>`
/// writes UTF-16.
fn text_of(file: &[u8]) -> Result<Cow<'_, str>, DefinitionError> {
    let utf16 = |units: &[u8], read: fn([u8; 2]) -> u16| {
        let units = Vec::from_iter(units.as_chunks().0.iter().copied().map(read));
        String::from_utf16(&units).ok().map(Cow::from)
    };
    let text = match file {
        [0xFF, 0xFE, units @ ..] => utf16(units, u16::from_le_bytes),
        [0xFE, 0xFF, units @ ..] => utf16(units, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, bytes @ ..] | bytes => str::from_utf8(bytes).ok().map(Cow::from),
    };
    text.ok_or_else(|| mistake("the file is not valid UTF-8: save it in that encoding"))
}
