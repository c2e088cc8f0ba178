//! A compiled contract, and the order in which it checks a message on each side of the queue.

mod comparable;
mod definition;
mod envelope;
mod field;
mod native;
mod outline;
mod unknown_fields;
mod version;

pub(crate) use definition::UnknownFields;
pub use definition::{Definition, DefinitionError};
pub use envelope::{Envelope, EnvelopeFault, Opened};
pub(crate) use field::Field;
#[cfg(feature = "compat")]
pub(crate) use version::Fields;
pub(crate) use version::Version;

use crate::json::{Canonical, Fault, FaultKind, Kind, Node, Tape, scan};
use crate::schema::{DeclaredKeys, Mismatch, Schema};

/// The version of an accepted message, which is None under a contract without versions.
pub type Verdict<'a> = Result<Option<u32>, Refusal<'a>>;

/// Which check a message failed. It can be put into words for as long as the message is on its tape.
#[derive(Clone, Copy)]
pub enum Refusal<'a> {
    Empty,
    OversizedBody {
        bytes: u64,
    },
    Malformed(Fault),
    /// The version field is missing, or is no integer.
    UnreadableVersion,
    UnknownVersion,
    UnpublishableVersion,
    Violation(Mismatch<'a>),
    /// `cut` is the token at which writing was given up, and the bytes about to be written there.
    OversizedValue {
        bytes: u64,
        cut: Option<(usize, u64)>,
    },
    UnsupportedValue {
        token: usize,
        what: &'a str,
    },
}

pub struct Contract {
    pub(crate) name: String,
    pub(crate) max_bytes: usize,
    pub(crate) version_field: Field,
    default_version: Option<u32>,
    conflict_ignores: Vec<Field>,
    pub(crate) versions: Vec<Version>,
    pub(crate) declared_keys: DeclaredKeys,
    warnings: Vec<String>,
}

impl Contract {
    pub fn compile(definition: &Definition) -> Result<Self, DefinitionError> {
        let version::Compiled { versions, declared_keys, warnings } = version::compile(definition)?;
        Ok(Self {
            name: definition.name.clone(),
            max_bytes: definition.max_bytes,
            version_field: Field::new(&definition.version_field),
            conflict_ignores: definition.conflict_ignores.iter().map(|it| Field::new(it)).collect(),
            default_version: definition.default_version,
            versions,
            declared_keys,
            warnings,
        })
    }

    /// What the schemas say that will not be enforced.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Each version's number, and the map of its dates and big integers.
    pub fn native_places(&self) -> serde_json::Value {
        self.versions.iter().map(|it| serde_json::json!([it.number, it.native_places])).collect()
    }

    /// The first check on a received body, which needs none of its bytes.
    #[inline]
    pub fn admit(&self, bytes: u64) -> Result<(), Refusal<'static>> {
        match bytes {
            0 => Err(Refusal::Empty),
            _ if bytes > self.max_bytes as u64 => Err(Refusal::OversizedBody { bytes }),
            _ => Ok(()),
        }
    }

    /// Checks a received body: size, UTF-8, JSON, version, schema.
    #[inline]
    pub fn consume(&self, tape: &mut Tape) -> Verdict<'_> {
        self.admit(tape.len as u64)?;
        scan(tape).map_err(Refusal::Malformed)?;
        let version = self.read_version(tape)?;
        check_schema(&version.schema, tape)?;
        Ok(version.number)
    }

    /// Checks any JSON text of a value to publish: form, version, schema, then the size of its
    /// canonical bytes, which are left in `out`.
    #[inline]
    pub fn publish(&self, tape: &mut Tape, out: &mut Canonical) -> Verdict<'_> {
        scan(tape).map_err(Refusal::Malformed)?;
        let version = self.check_for_publish(tape)?;
        let bytes = out.write(tape.root()).len();
        if bytes > self.max_bytes {
            return Err(Refusal::OversizedValue { bytes: bytes as u64, cut: None });
        }
        Ok(version)
    }

    /// The version and schema checks of [`Self::publish`], for a tape that is filled already.
    #[inline]
    pub fn check_for_publish(&self, tape: &Tape) -> Verdict<'_> {
        let version = self.read_version(tape)?;
        if !version.publishable {
            return Err(Refusal::UnpublishableVersion);
        }
        check_schema(&version.schema, tape)?;
        if let Some(declared_only) = &version.declared_only {
            check_schema(declared_only, tape)?;
        }
        Ok(version.number)
    }

    #[inline(always)]
    pub(crate) fn read_version(&self, tape: &Tape) -> Result<&Version, Refusal<'static>> {
        if self.versions[0].number.is_none() {
            return Ok(&self.versions[0]);
        }
        let field = self.version_field.find(tape.root());
        let stated = match field {
            Some(field) => (field.kind() == Kind::Integer).then(|| Node::number(field)),
            None => self.default_version.map(f64::from),
        };
        let Some(stated) = stated else {
            return Err(Refusal::UnreadableVersion);
        };
        let known =
            self.versions.iter().find(|version| version.number.map(f64::from) == Some(stated));
        known.ok_or(Refusal::UnknownVersion)
    }
}

#[inline(always)]
fn check_schema<'a>(schema: &'a Schema, tape: &Tape) -> Result<(), Refusal<'a>> {
    schema.check(tape.root()).map_err(Refusal::Violation)
}

impl<'a> Refusal<'a> {
    /// For a value whose text breaks off where JavaScript met something without a JSON form.
    pub fn unsupported(tape: &mut Tape, what: &'a str) -> Self {
        scan_unfinished(tape)
            .map_or_else(Self::Malformed, |token| Self::UnsupportedValue { token, what })
    }

    /// For a value whose text was given up for its size, with `unwritten` bytes in hand.
    pub fn endless(tape: &mut Tape, unwritten: u64) -> Self {
        let bytes = tape.len as u64 + unwritten;
        scan_unfinished(tape).map_or_else(Self::Malformed, |token| Self::OversizedValue {
            bytes,
            cut: Some((token, unwritten)),
        })
    }
}

/// The token at which a text breaks off, unless something is wrong before that.
fn scan_unfinished(tape: &mut Tape) -> Result<usize, Fault> {
    match scan(tape) {
        Ok(()) => Ok(0),
        Err(fault) if fault.kind == FaultKind::UnexpectedEnd => Ok(fault.token),
        Err(fault) => Err(fault),
    }
}
