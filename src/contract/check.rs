//! The order in which a contract checks a message, on each side of the queue.

use super::{Contract, Refusal, Version};
use crate::json::{Canonical, Kind, Node, Tape, scan};
use crate::schema::native::Given;
use crate::schema::{
    Cache, Evaluator, Findings, MAX_ISSUES, Mark, Marks, NATIVE_VALUES, STRIPPED_MEMBERS,
    UNDECLARED_MEMBERS,
};

/// The version of an accepted message, which is None under a contract without versions.
pub type Verdict<'a> = Result<Option<u32>, Refusal<'a>>;

/// For each version of one contract, a cache for its schema and one for its `declared_only`.
pub struct Caches(Box<[(Cache, Option<Cache>)]>);

impl Caches {
    pub fn new(contract: &Contract) -> Self {
        let for_version = |version: &Version| {
            (Cache::new(&version.schema), version.declared_only.as_ref().map(Cache::new))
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
    /// The first check on a received body, which needs none of its bytes.
    #[inline(always)]
    pub(crate) fn admit(&self, bytes: u64) -> Result<(), Refusal<'static>> {
        match bytes {
            0 => Err(Refusal::Empty),
            _ if bytes > self.max_bytes as u64 => Err(Refusal::OversizedBody { bytes }),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(crate) fn scan(&self, tape: &mut Tape) -> Result<(), Refusal<'static>> {
        tape.takes_big_integers = self.big_integers;
        scan(tape).map_err(Refusal::Malformed)
    }

    /// The position of the message's version among `versions`.
    #[inline(always)]
    pub(crate) fn read_version(&self, tape: &Tape) -> Result<usize, Refusal<'static>> {
        if self.versions[0].number.is_none() {
            return Ok(0);
        }
        let stated = match self.version_field.find(tape.root()) {
            Some(field) => (field.kind() == Kind::Integer).then(|| Node::number(field)),
            None => self.default_version.map(f64::from),
        };
        let Some(stated) = stated else {
            return Err(Refusal::UnreadableVersion);
        };
        let is_stated = |version: &Version| version.number.map(f64::from) == Some(stated);
        self.versions.iter().position(is_stated).ok_or(Refusal::UnknownVersion)
    }
}

impl<'a> Checker<'a> {
    /// Checks a received body: size, UTF-8, JSON, version, schema. It leaves in `marks` the
    /// message's dates and big integers, and the members that its value must go without.
    #[inline(always)]
    pub fn consume(self, tape: &mut Tape, marks: &mut Marks) -> Verdict<'a> {
        self.contract.admit(tape.len as u64)?;
        self.contract.scan(tape)?;
        self.check_for_consume(tape, marks)
    }

    /// The version and schema checks of [`Self::consume`], for a tape that is filled already.
    #[inline(always)]
    pub fn check_for_consume(self, tape: &Tape, marks: &mut Marks) -> Verdict<'a> {
        let position = self.contract.read_version(tape)?;
        let findings = self.evaluator(position).check(tape.root()).map_err(Refusal::Violation)?;
        self.mark(position, tape, findings & (NATIVE_VALUES | STRIPPED_MEMBERS), marks)?;
        Ok(self.contract.versions[position].number)
    }

    /// Checks any JSON text of a value to publish: form, version, schema, then the size of its
    /// canonical bytes, which are left in `out`.
    #[inline(always)]
    pub fn publish(
        self,
        tape: &mut Tape,
        given: Option<&'a [Given]>,
        marks: &mut Marks,
        out: &mut Canonical,
    ) -> Verdict<'a> {
        self.contract.scan(tape)?;
        let version = self.check_for_publish(tape, given, marks)?;
        let bytes = out.write(tape.root()).len();
        if bytes > self.contract.max_bytes {
            return Err(Refusal::OversizedValue { bytes: bytes as u64, cut: None });
        }
        Ok(version)
    }

    /// The version and schema checks of [`Self::publish`], for a tape that is filled already.
    ///
    /// A host that has dates and big integers of its own says which strings it wrote for those.
    /// `marks` then holds the strings that consumers will read as such.
    #[inline(always)]
    pub fn check_for_publish(
        self,
        tape: &Tape,
        given: Option<&'a [Given]>,
        marks: &mut Marks,
    ) -> Verdict<'a> {
        let position = self.contract.read_version(tape)?;
        let version = &self.contract.versions[position];
        if !version.publishable {
            return Err(Refusal::UnpublishableVersion);
        }
        let findings = self.evaluator(position).check(tape.root()).map_err(Refusal::Violation)?;
        if let (Some(schema), (_, Some(cache))) = (&version.declared_only, &self.caches.0[position])
        {
            Evaluator { schema, cache }.check(tape.root()).map_err(Refusal::Violation)?;
        }
        if findings & UNDECLARED_MEMBERS != 0 && self.contract.refuses_undeclared {
            self.refuse_undeclared(position, tape, marks)?;
        }
        marks.found.clear();
        if let Some(given) = given.filter(|_| findings & NATIVE_VALUES != 0) {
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
        wanted: Findings,
        marks: &mut Marks,
    ) -> Result<(), Refusal<'a>> {
        marks.found.clear();
        if wanted == 0 {
            return Ok(());
        }
        let Contract { versions, version_field, .. } = self.contract;
        let version = versions[position].number.and_then(|_| version_field.find(tape.root()));
        self.evaluator(position)
            .mark(tape.root(), wanted, version, marks)
            .map_err(Refusal::Violation)
    }

    #[inline(never)]
    fn refuse_undeclared(
        self,
        position: usize,
        tape: &Tape,
        marks: &mut Marks,
    ) -> Result<(), Refusal<'a>> {
        self.mark(position, tape, UNDECLARED_MEMBERS, marks)?;
        let tokens = Vec::from_iter(marks.found.iter().take(MAX_ISSUES).map(|mark| mark.token()));
        if tokens.is_empty() { Ok(()) } else { Err(Refusal::Undeclared(tokens)) }
    }

    /// A date may be given as its text. But if another branch of a union takes that text as a
    /// string, then a string is what the producer meant, and consumers would get something else.
    #[inline(never)]
    fn refuse_ambiguous_strings(
        self,
        position: usize,
        tape: &Tape,
        given: &'a [Given],
        marks: &mut Marks,
    ) -> Result<(), Refusal<'a>> {
        self.mark(position, tape, NATIVE_VALUES, marks)?;
        let plain = marks.found.iter().find_map(|&mark| match mark {
            Mark::Native { token, native_type, is_coerced: false } => {
                let is_plain = Given::at(given, tape.node(token).offset()).is_none();
                is_plain.then_some(Refusal::AmbiguousString { token, native_type })
            }
            _ => None,
        });
        let is_ambiguous =
            |_: &Refusal| self.evaluator(position).accepts_as_given(tape.root(), given);
        plain.filter(is_ambiguous).map_or(Ok(()), Err)
    }
}
