//! A compiled contract, and the order in which it checks a message on each side of the queue.

use crate::canonical::Canonical;
use crate::definition::{Definition, DefinitionError};
use crate::key::Key;
use crate::report::{Rejection, Reporter};
use crate::scan::{FaultKind, scan};
use crate::schema::{self, DeclaredKeys, Schema, Version};
use crate::tape::{Kind, Node, Tape};

/// The version of an accepted message, which is None under a contract without versions.
pub type Verdict = Result<Option<u32>, Rejection>;

pub struct Contract {
    pub(crate) name: String,
    pub(crate) max_bytes: usize,
    pub(crate) version_field: Key,
    default_version: Option<u32>,
    pub(crate) versions: Vec<Version>,
    pub(crate) declared_keys: DeclaredKeys,
    warnings: Vec<String>,
}

impl Contract {
    pub fn compile(definition: &Definition) -> Result<Self, DefinitionError> {
        let schema::Compiled { versions, declared_keys, warnings } = schema::compile(definition)?;
        Ok(Self {
            name: definition.name.clone(),
            max_bytes: definition.max_bytes,
            version_field: Key::new(&definition.version_field),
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

    /// The first check on a received body, which needs none of its bytes.
    #[inline]
    pub fn admit(&self, bytes: u64) -> Result<(), Rejection> {
        match bytes {
            0 => Err(self.report().empty()),
            _ if bytes > self.max_bytes as u64 => Err(self.report().oversized_body(bytes)),
            _ => Ok(()),
        }
    }

    /// Checks a received body: size, UTF-8, JSON, version, schema.
    #[inline]
    pub fn consume(&self, tape: &mut Tape) -> Verdict {
        self.admit(tape.len as u64)?;
        let version = self.read_version(tape)?;
        self.check_schema(&version.schema, tape)?;
        Ok(version.number)
    }

    /// Checks any JSON text of a value to publish: form, version, schema, then the size of its
    /// canonical bytes, which are left in `out`.
    #[inline]
    pub fn publish(&self, tape: &mut Tape, out: &mut Canonical) -> Verdict {
        let version = self.read_version(tape)?;
        if !version.publishable {
            return Err(self.report().unpublishable_version(tape));
        }
        self.check_schema(&version.schema, tape)?;
        if let Some(declared_only) = &version.declared_only {
            self.check_schema(declared_only, tape)?;
        }
        let bytes = out.write(tape.root()).len();
        if bytes > self.max_bytes {
            return Err(self.report().oversized_value(tape, bytes as u64, None));
        }
        Ok(version.number)
    }

    /// Explains a value whose text breaks off where JavaScript met something without a JSON form.
    pub fn refuse_unsupported(&self, tape: &mut Tape, what: &str) -> Rejection {
        match self.scan_unfinished(tape) {
            Ok(token) => self.report().unsupported_value(tape.node(token), what),
            Err(earlier) => earlier,
        }
    }

    /// Explains a value whose text was given up for its size, with `unwritten` bytes in hand.
    pub fn refuse_endless(&self, tape: &mut Tape, unwritten: u64) -> Rejection {
        match self.scan_unfinished(tape) {
            Ok(token) => {
                let cut = Some((tape.node(token), unwritten));
                self.report().oversized_value(tape, tape.len as u64 + unwritten, cut)
            }
            Err(earlier) => earlier,
        }
    }

    /// The token at which a text breaks off, unless something is wrong before that.
    fn scan_unfinished(&self, tape: &mut Tape) -> Result<usize, Rejection> {
        match scan(tape) {
            Ok(()) => Ok(0),
            Err(fault) if fault.kind == FaultKind::UnexpectedEnd => Ok(fault.token),
            Err(fault) => Err(self.report().fault(tape, fault)),
        }
    }

    #[inline(always)]
    fn read_version(&self, tape: &mut Tape) -> Result<&Version, Rejection> {
        scan(tape).map_err(|fault| self.report().fault(tape, fault))?;
        if self.versions[0].number.is_none() {
            return Ok(&self.versions[0]);
        }
        let field = tape.root().get(&self.version_field);
        let stated = match field {
            Some(field) => (field.kind() == Kind::Integer).then(|| Node::number(field)),
            None => self.default_version.map(f64::from),
        };
        let Some(stated) = stated else {
            return Err(self.report().unreadable_version(tape, field));
        };
        let known =
            self.versions.iter().find(|version| version.number.map(f64::from) == Some(stated));
        known.ok_or_else(|| self.report().unknown_version(tape))
    }

    #[inline(always)]
    fn check_schema(&self, schema: &Schema, tape: &Tape) -> Result<(), Rejection> {
        if schema.accepts(tape.root()) {
            Ok(())
        } else {
            Err(self.report().violations(tape, schema))
        }
    }

    fn report(&self) -> Reporter<'_> {
        Reporter { contract: self }
    }
}
