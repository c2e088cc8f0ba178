//! The state of one instance of the module: its contracts, and the message that it is working on.

use super::flat::{AsGiven, Ending, FlatValue, Publisher};
use super::flat_error::FlatError;
use super::hand_over;
use super::utf16::Utf16Text;
use crate::contract::{Caches, Checker, Contract, JobTexts, Refusal};
use crate::envelope::Envelope;
use crate::json::{Canonical, Tape};
use crate::report::{InvalidMessage, PathStep, steps_to_each};
use crate::schema::Marks;
use crate::schema::native::Given;

/// A check returns the message's version, or one of these.
pub const UNVERSIONED: i32 = -1;
pub const REFUSED: i32 = -2;

/// Addresses and lengths that JavaScript reads from memory, in the order of memory.ts.
#[derive(Default)]
#[repr(C)]
pub struct Results {
    pub message: usize,
    pub message_len: usize,
    tokens: usize,
    shape_generation: usize,
    utf16: usize,
    utf16_len: usize,
    pub cells: usize,
    pub cell_text: usize,
    /// Canonical JSON, or an error's strings.
    pub output: usize,
    pub output_len: usize,
    pub error_numbers: usize,
    stray_count: usize,
    /// The address of the start and of the end of each range of [`JobTexts`].
    job_texts: [[usize; 2]; 4],
    /// The lengths of an envelope's type and id, which follow the output. -1 is for none.
    labels: [isize; 2],
}

#[derive(Default)]
pub struct Session {
    pub contracts: Vec<Option<(Contract, Caches)>>,
    pub envelopes: Vec<Envelope>,
    /// What was taken out of the last envelope.
    opened: Vec<u8>,
    pub results: Results,
    /// Of a text that is scanned.
    pub tape: Tape,
    marks: Marks,
    utf16: Utf16Text,
    pub value: FlatValue,
    /// Of a value that is published.
    pub value_tape: Tape,
    publisher: Publisher,
    as_given: AsGiven,
    /// The last value's dates and big integers that its schema does not declare: the name of each
    /// one's type, and its path. Only a schema library can still read one back.
    pub strays: Vec<(&'static str, Vec<PathStep>)>,
    job: JobTexts,
    /// Whether the last value is on `value_tape`, and not on `tape`.
    is_on_value_tape: bool,
    error: FlatError,
}

#[inline(always)]
fn checker(contracts: &[Option<(Contract, Caches)>], slot: usize) -> Checker<'_> {
    let (contract, caches) =
        contracts[slot].as_ref().expect("JavaScript compiles a contract before it uses its slot");
    Checker { contract, caches }
}

#[inline(always)]
fn accepted(version: Option<u32>) -> i32 {
    version.map_or(UNVERSIONED, u32::cast_signed)
}

#[cold]
#[inline(never)]
fn refuse(
    Checker { contract, .. }: Checker,
    tape: &Tape,
    refusal: Refusal,
    (error, results): (&mut FlatError, &mut Results),
) -> i32 {
    error.write_to(results, &InvalidMessage::new(contract, tape, refusal));
    REFUSED
}

impl Session {
    pub fn contract(&self, slot: usize) -> &Contract {
        checker(&self.contracts, slot).contract
    }

    pub fn report(&mut self, error: &InvalidMessage) {
        self.error.write_to(&mut self.results, error);
    }

    pub fn admit(&mut self, slot: usize, bytes: u64) -> i32 {
        let Self { contracts, tape, error, results, .. } = self;
        let checker = checker(contracts, slot);
        match checker.contract.admit(bytes) {
            Ok(()) => UNVERSIONED,
            Err(refusal) => refuse(checker, tape, refusal, (error, results)),
        }
    }

    #[inline(always)]
    pub fn consume(&mut self, slot: usize) -> i32 {
        let Self { contracts, tape, marks, error, results, .. } = self;
        let checker = checker(contracts, slot);
        let version = match checker.consume(tape, marks) {
            Ok(version) => accepted(version),
            Err(refusal) => return refuse(checker, tape, refusal, (error, results)),
        };
        self.hand_over();
        version
    }

    /// As `consume`, and also leaves the job's texts. A refused message has only an identity, and
    /// that is empty if it could not be scanned.
    pub fn consume_job(&mut self, slot: usize) -> i32 {
        let Self { contracts, tape, marks, job, error, results, .. } = self;
        let checker = checker(contracts, slot);
        let version = match checker.consume(tape, marks) {
            Ok(version) => {
                job.of_accepted(checker.contract, tape, marks);
                accepted(version)
            }
            Err(refusal) => {
                job.identity = 0..0;
                if refusal.is_after_scan() {
                    job.of_scanned(checker.contract, tape.root(), false);
                }
                refuse(checker, tape, refusal, (error, results))
            }
        };
        if version != REFUSED {
            self.hand_over();
        }
        self.leave_job_texts();
        version
    }

    /// Applies decode's checks to the flat value.
    pub fn consume_value(&mut self, slot: usize) -> i32 {
        if self.write_as_given(slot, None, 0) == REFUSED {
            return REFUSED;
        }
        let Self { contracts, tape, marks, as_given, strays, error, results, .. } = self;
        let checker = checker(contracts, slot);
        let version = match checker.consume(tape, marks) {
            Ok(version) => accepted(version),
            Err(refusal) => {
                return refuse(
                    checker,
                    tape,
                    refusal.blaming(&as_given.given, tape),
                    (error, results),
                );
            }
        };
        results.stray_count = find_strays(tape, marks, &as_given.given, strays);
        self.hand_over();
        version
    }

    pub fn accept_unchanged(&mut self, slot: usize) -> i32 {
        let Self { contracts, value, value_tape: tape, publisher, marks, results, .. } = self;
        let checker = checker(contracts, slot);
        if publisher.write(value, checker.contract.max_bytes, tape)
            && publisher.given.is_empty()
            && let Ok(version) = checker.check_for_consume(tape, marks)
            && marks.found.is_empty()
        {
            results.stray_count = 0;
            return accepted(version);
        }
        REFUSED
    }

    pub fn open_envelope(&mut self, slot: usize, len: usize) -> bool {
        let Self { envelopes, opened: out, tape, error, results, .. } = self;
        let opened = envelopes[slot].open(tape.reserve(len));
        let Ok(opened) = opened.map_err(|why| error.write_to(results, &why)) else { return false };
        out.clear();
        out.extend_from_slice(&opened.body);
        for (length, label) in results.labels.iter_mut().zip([opened.message_type, opened.id]) {
            *length = label.as_ref().map_or(-1, |text| text.len().cast_signed());
            out.extend_from_slice(label.unwrap_or_default().as_bytes());
        }
        (results.output, results.output_len) = (out.as_ptr().addr(), opened.body.len());
        true
    }

    pub fn widen_output(&mut self) -> bool {
        let Self { value_tape, publisher, utf16, results, is_on_value_tape, .. } = self;
        // A declared key is written with no look at its characters.
        if *is_on_value_tape && !publisher.has_non_ascii && !self.value.has_non_ascii_keys {
            return false;
        }
        utf16.take_message(value_tape);
        (results.utf16, results.utf16_len) = (utf16.units.as_ptr().addr(), utf16.len);
        true
    }

    #[inline(always)]
    fn hand_over(&mut self) {
        let Self { tape, marks, utf16, results, .. } = self;
        if !marks.found.is_empty() {
            hand_over::apply_marks(marks, tape);
        }
        if tape.takes_big_integers {
            hand_over::mark_big_integers(tape);
        }
        if !tape.non_ascii_values.is_empty() {
            utf16.take_from(tape);
            (results.utf16, results.utf16_len) = (utf16.units.as_ptr().addr(), utf16.len);
        }
        results.tokens = tape.tokens.as_ptr().addr();
        results.shape_generation = tape.shapes.generation;
    }

    /// Checks the flat value, and leaves its canonical JSON as the output.
    #[inline(always)]
    pub fn publish(&mut self, slot: usize) -> i32 {
        let Self { contracts, value, value_tape: tape, publisher, marks, strays, results, .. } =
            self;
        let checker = checker(contracts, slot);
        if publisher.write(value, checker.contract.max_bytes, tape)
            // That writer has only one form for a bigint, the string.
            && (publisher.given.is_empty() || !checker.contract.big_integers)
            && let Ok(version) = checker.check_for_publish(tape, Some(&publisher.given), marks)
        {
            results.stray_count = find_strays(tape, marks, &publisher.given, strays);
            (results.output, results.output_len) = (tape.bytes.as_ptr().addr(), tape.len);
            self.is_on_value_tape = true;
            return accepted(version);
        }
        self.publish_as_given(slot)
    }

    /// Checks the value's text as it was given, whose order decides which fault is reported.
    #[cold]
    #[inline(never)]
    fn publish_as_given(&mut self, slot: usize) -> i32 {
        if self.write_as_given(slot, None, 0) == REFUSED {
            return REFUSED;
        }
        let Self { contracts, tape, value_tape, marks, as_given, strays, error, results, .. } =
            self;
        let (checker, given) = (checker(contracts, slot), &as_given.given);
        let mut canonical = Canonical::default();
        let version = match checker.publish(tape, Some(given), marks, &mut canonical) {
            Ok(version) => accepted(version),
            Err(refusal) => {
                return refuse(checker, tape, refusal.blaming(given, tape), (error, results));
            }
        };
        // Only a check that gives up after so much work can pass in one order and not in another.
        results.stray_count = find_strays(tape, marks, given, strays);
        value_tape.load(canonical.bytes());
        (results.output, results.output_len) = (value_tape.bytes.as_ptr().addr(), value_tape.len);
        version
    }

    /// Puts the value's text on the tape. Returns `REFUSED` if it is not whole: given up for its
    /// size here, or broken off by JavaScript at an `unsupported` value or with `unwritten` bytes.
    #[inline(never)]
    pub fn write_as_given(
        &mut self,
        slot: usize,
        unsupported: Option<&str>,
        unwritten: u64,
    ) -> i32 {
        self.is_on_value_tape = false;
        let Self { contracts, value, tape, as_given, error, results, .. } = self;
        tape.takes_big_integers = checker(contracts, slot).contract.big_integers;
        let refusal = match (as_given.write(value, tape), unsupported) {
            (Ending::Whole, _) => return UNVERSIONED,
            (Ending::BrokenOff, Some(what)) => Refusal::unsupported(tape, what),
            (Ending::BrokenOff, None) => Refusal::endless(tape, unwritten),
            (Ending::TooLong { unwritten }, _) => Refusal::endless(tape, unwritten as u64),
        };
        refuse(checker(contracts, slot), tape, refusal, (error, results))
    }

    /// Leaves the identity of the value that `publish` has just judged. Of a value whose text
    /// breaks off, that is as much as stands before the break.
    pub fn identify_value(&mut self, slot: usize, is_accepted: bool) {
        let tape = if self.is_on_value_tape { &self.value_tape } else { &self.tape };
        self.job.of_scanned(checker(&self.contracts, slot).contract, tape.root(), is_accepted);
        self.leave_job_texts();
    }

    pub fn identify_unscanned(&mut self, slot: usize, body: &[u8]) {
        self.job.of_unscanned(checker(&self.contracts, slot).contract, body);
        self.leave_job_texts();
    }

    fn leave_job_texts(&mut self) {
        let JobTexts { text, content, comparable, spelled_comparable, identity } = &self.job;
        let address = text.bytes().as_ptr().addr();
        self.results.job_texts = [content, comparable, spelled_comparable, identity]
            .map(|range| [address + range.start, address + range.end]);
    }
}

/// Returns how many there are.
#[inline(always)]
fn find_strays(
    tape: &Tape,
    marks: &Marks,
    given: &[Given],
    strays: &mut Vec<(&'static str, Vec<PathStep>)>,
) -> usize {
    if given.is_empty() { 0 } else { list_strays(tape, &marks.strays(tape, given), strays) }
}

#[inline(never)]
fn list_strays(
    tape: &Tape,
    found: &[Given],
    strays: &mut Vec<(&'static str, Vec<PathStep>)>,
) -> usize {
    if !found.is_empty() {
        let paths = steps_to_each(tape.root(), &Vec::from_iter(found.iter().map(|it| it.offset)));
        *strays = found.iter().map(|it| it.native_type.name()).zip(paths).collect();
    }
    found.len()
}

#[cfg(test)]
mod tests;
