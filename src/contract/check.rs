//! The order in which a contract checks a message, on each side of the queue.

use super::{CompiledVersion, Contract, MessageRefusal};
use crate::json::{Canonical, Tape, TapeNode, TokenKind, scan};
use crate::schema::native::GivenNative;
use crate::schema::{
    Evaluator, MAX_ISSUES, MarkKinds, Marks, NATIVE_VALUES, STRIPPED_MEMBERS, SchemaCache,
    UNDECLARED_MEMBERS, ValueMark,
};

/// The version of an accepted message, which is None under a contract without versions.
pub type CheckOutcome<'a> = Result<Option<u32>, MessageRefusal<'a>>;

/// For each version of one contract, a cache for its schema and one for its `declared_only`.
pub struct Caches(Box<[(SchemaCache, Option<SchemaCache>)]>);

impl Caches {
    pub fn new(contract: &Contract) -> Self {
        let for_version = |version: &CompiledVersion| {
            (
                SchemaCache::new(&version.schema),
                version.declared_only.as_ref().map(SchemaCache::new),
            )
        };
        Self(contract.versions.iter().map(for_version).collect())
    }
}

/// A contract with the caches that were made for it.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub contract: &'a Contract,
    pub caches: &'a Caches,
}

impl Contract {
    /// Checks a received body's size. This comes first, so that an oversized body is refused before
    /// it is copied.
    #[inline(always)]
    pub(crate) fn admit(&self, bytes: u64) -> Result<(), MessageRefusal<'static>> {
        match bytes {
            0 => Err(MessageRefusal::Empty),
            _ if bytes > self.max_bytes as u64 => Err(MessageRefusal::OversizedBody { bytes }),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(crate) fn scan(&self, tape: &mut Tape) -> Result<(), MessageRefusal<'static>> {
        tape.takes_big_integers = self.big_integers;
        scan(tape).map_err(MessageRefusal::Malformed)
    }

    /// Reads the message's version, and returns that version's index in `versions`.
    #[inline(always)]
    pub(crate) fn read_version(&self, tape: &Tape) -> Result<usize, MessageRefusal<'static>> {
        if self.versions[0].number.is_none() {
            return Ok(0);
        }
        let stated = match self.version_field.find(tape.root()) {
            Some(field) => (field.kind() == TokenKind::Integer).then(|| TapeNode::number(field)),
            None => self.default_version.map(f64::from),
        };
        let Some(stated) = stated else {
            return Err(MessageRefusal::UnreadableVersion);
        };
        let is_stated = |version: &CompiledVersion| version.number.map(f64::from) == Some(stated);
        self.versions.iter().position(is_stated).ok_or(MessageRefusal::UnknownVersion)
    }
}

impl<'a> Checker<'a> {
    /// Checks a received body: size, UTF-8, JSON, version, then schema. Afterwards `marks` holds
    /// the message's dates and big integers, and the members to strip from its value.
    #[inline(always)]
    pub fn consume(self, tape: &mut Tape, marks: &mut Marks) -> CheckOutcome<'a> {
        self.contract.admit(tape.len as u64)?;
        self.contract.scan(tape)?;
        self.check_for_consume(tape, marks)
    }

    /// The version and schema checks of [`Self::consume`], for a tape that is filled already.
    #[inline(always)]
    pub fn check_for_consume(self, tape: &Tape, marks: &mut Marks) -> CheckOutcome<'a> {
        let position = self.contract.read_version(tape)?;
        let mark_kinds =
            self.evaluator(position).check(tape.root()).map_err(MessageRefusal::Violation)?;
        self.mark(position, tape, mark_kinds & (NATIVE_VALUES | STRIPPED_MEMBERS), marks)?;
        Ok(self.contract.versions[position].number)
    }

    /// Checks any JSON text of a value to publish: form, version, schema, then the size of its
    /// canonical bytes, which are left in `out`.
    #[inline(always)]
    pub fn publish(
        self,
        tape: &mut Tape,
        given: Option<&'a [GivenNative]>,
        marks: &mut Marks,
        out: &mut Canonical,
    ) -> CheckOutcome<'a> {
        self.contract.scan(tape)?;
        let version = self.check_for_publish(tape, given, marks)?;
        let bytes = out.write(tape.root()).len();
        if bytes > self.contract.max_bytes {
            return Err(MessageRefusal::OversizedValue { bytes: bytes as u64, cut: None });
        }
        Ok(version)
    }

    /// The version and schema checks of [`Self::publish`], for a tape that is filled already.
    ///
    /// A host that has date and big integer types passes the strings that it wrote for such values
    /// in `given`. Afterwards `marks` holds the strings that consumers will read as dates or big
    /// integers.
    #[inline(always)]
    pub fn check_for_publish(
        self,
        tape: &Tape,
        given: Option<&'a [GivenNative]>,
        marks: &mut Marks,
    ) -> CheckOutcome<'a> {
        let position = self.contract.read_version(tape)?;
        let version = &self.contract.versions[position];
        if !version.publishable {
            return Err(MessageRefusal::UnpublishableVersion);
        }
        let mark_kinds =
            self.evaluator(position).check(tape.root()).map_err(MessageRefusal::Violation)?;
        if let (Some(schema), (_, Some(cache))) = (&version.declared_only, &self.caches.0[position])
        {
            Evaluator { schema, cache }.check(tape.root()).map_err(MessageRefusal::Violation)?;
        }
        if mark_kinds & UNDECLARED_MEMBERS != 0 && self.contract.refuses_undeclared {
            self.refuse_undeclared(position, tape, marks)?;
        }
        marks.found.clear();
        if let Some(given) = given.filter(|_| mark_kinds & NATIVE_VALUES != 0) {
            self.refuse_ambiguous_strings(position, tape, given, marks)?;
        }
        Ok(version.number)
    }

    #[inline(always)]
    pub fn evaluator(self, position: usize) -> Evaluator<'a> {
        let schema = &self.contract.versions[position].schema;
        Evaluator { schema, cache: &self.caches.0[position].0 }
    }

    #[inline(always)]
    fn mark(
        self,
        position: usize,
        tape: &Tape,
        wanted: MarkKinds,
        marks: &mut Marks,
    ) -> Result<(), MessageRefusal<'a>> {
        marks.found.clear();
        if wanted == 0 {
            return Ok(());
        }
        let Contract { versions, version_field, .. } = self.contract;
        let version = versions[position].number.and_then(|_| version_field.find(tape.root()));
        self.evaluator(position)
            .mark(tape.root(), wanted, version, marks)
            .map_err(MessageRefusal::Violation)
    }

    #[inline(never)]
    fn refuse_undeclared(
        self,
        position: usize,
        tape: &Tape,
        marks: &mut Marks,
    ) -> Result<(), MessageRefusal<'a>> {
        self.mark(position, tape, UNDECLARED_MEMBERS, marks)?;
        let tokens = Vec::from_iter(marks.found.iter().take(MAX_ISSUES).map(|mark| mark.token()));
        if tokens.is_empty() { Ok(()) } else { Err(MessageRefusal::Undeclared(tokens)) }
    }

    /// Refuses a plain string that consumers would misread as a date or a big integer.
    ///
    /// A producer may normally give a date as its text. But if another branch of a union accepts
    /// that text as a plain string, the producer must have meant a string, and consumers would get
    /// a date.
    #[inline(never)]
    fn refuse_ambiguous_strings(
        self,
        position: usize,
        tape: &Tape,
        given: &'a [GivenNative],
        marks: &mut Marks,
    ) -> Result<(), MessageRefusal<'a>> {
        self.mark(position, tape, NATIVE_VALUES, marks)?;
        let plain = marks.found.iter().find_map(|&mark| match mark {
            ValueMark::Native { token, native_type, is_coerced: false, .. } => {
                let is_plain = GivenNative::at(given, tape.node(token).offset()).is_none();
                is_plain.then_some(MessageRefusal::AmbiguousString { token, native_type })
            }
            _ => None,
        });
        let is_ambiguous =
            |_: &MessageRefusal| self.evaluator(position).accepts_as_given(tape.root(), given);
        plain.filter(is_ambiguous).map_or(Ok(()), Err)
    }
}
