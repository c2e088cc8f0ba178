//! The state of one instance of the module: its contracts, and the message that it is working on.

use super::flat::{AsGiven, FlatPublisher, FlatValue, TextEnd};
use super::flat_error::FlatError;
use super::hand_over::{self, SentText};
use super::utf16::Utf16Text;
use crate::contract::{Caches, Checker, Contract, JobTexts, MessageRefusal};
use crate::envelope::Envelope;
use crate::json::{Canonical, Tape};
use crate::report::{InvalidMessage, PathStep, steps_to_each};
use crate::schema::Marks;
use crate::schema::native::GivenNative;

/// A check returns the message's version, or else `UNVERSIONED` or `REFUSED`.
pub const UNVERSIONED: i32 = -1;
pub const REFUSED: i32 = -2;

/// The addresses and lengths that JavaScript reads from memory after a call. The order of the
/// fields must match js/boundary/wasm/memory.ts.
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
    /// The lengths of an envelope's type, id and source, whose bytes follow the output. A length of
    /// -1 means that there is none.
    labels: [isize; 3],
}

#[derive(Default)]
pub struct ModuleSession {
    pub contracts: Vec<Option<(Contract, Caches)>>,
    pub envelopes: Vec<Envelope>,
    /// What was taken out of the last envelope.
    opened: Vec<u8>,
    pub results: Results,
    /// The tape for text that is scanned.
    pub tape: Tape,
    marks: Marks,
    utf16: Utf16Text,
    pub value: FlatValue,
    /// The tape that `publisher` writes for a flat value.
    pub value_tape: Tape,
    publisher: FlatPublisher,
    as_given: AsGiven,
    /// The last value's dates and big integers that its schema does not declare. Each has the name
    /// of its type, and its path. Only a schema library's code could still convert such a string
    /// back.
    pub strays: Vec<(&'static str, Vec<PathStep>)>,
    /// Of the last message that had any mark.
    preprocessed_texts: Vec<SentText>,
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
    refusal: MessageRefusal,
    (error, results): (&mut FlatError, &mut Results),
) -> i32 {
    error.write_to(results, &InvalidMessage::new(contract, tape, refusal));
    REFUSED
}

impl ModuleSession {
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

    /// Like `consume`, and also computes the job's texts. A refused message gets only an identity,
    /// which is empty if the message could not be scanned.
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
        self.expose_job_texts();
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
                    refusal.blame_native_values(&as_given.given, tape),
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

    /// The texts that a `preprocess` sees in the message that has just been accepted.
    pub fn preprocessed_texts(&self) -> &[SentText] {
        if self.marks.found.is_empty() { &[] } else { &self.preprocessed_texts }
    }

    pub fn open_envelope(&mut self, slot: usize, len: usize) -> bool {
        let Self { envelopes, opened: out, tape, error, results, .. } = self;
        let opened = envelopes[slot].open(tape.reserve(len));
        let Ok(opened) = opened.map_err(|why| error.write_to(results, &why)) else { return false };
        out.clear();
        out.extend_from_slice(&opened.body);
        let labels = [opened.message_type, opened.id, opened.source];
        for (length, label) in results.labels.iter_mut().zip(labels) {
            *length = label.as_ref().map_or(-1, |text| text.len().cast_signed());
            out.extend_from_slice(label.unwrap_or_default().as_bytes());
        }
        (results.output, results.output_len) = (out.as_ptr().addr(), opened.body.len());
        true
    }

    pub fn widen_output(&mut self) -> bool {
        let Self { value_tape, publisher, utf16, results, is_on_value_tape, .. } = self;
        // Declared keys are copied without being examined, so `publisher.has_non_ascii` does not
        // cover them.
        if *is_on_value_tape && !publisher.has_non_ascii && !self.value.has_non_ascii_keys {
            return false;
        }
        utf16.take_message(value_tape);
        (results.utf16, results.utf16_len) = (utf16.units.as_ptr().addr(), utf16.len);
        true
    }

    #[inline(always)]
    fn hand_over(&mut self) {
        let Self { tape, marks, preprocessed_texts, utf16, results, .. } = self;
        if !marks.found.is_empty() {
            *preprocessed_texts = hand_over::preprocessed_texts(marks, tape);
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

    /// Checks the flat value, and makes its canonical JSON the output in `results`.
    #[inline(always)]
    pub fn publish(&mut self, slot: usize) -> i32 {
        let Self { contracts, value, value_tape: tape, publisher, marks, strays, results, .. } =
            self;
        let checker = checker(contracts, slot);
        if publisher.write(value, checker.contract.max_bytes, tape)
            // `publisher` always writes a bigint as a string, but `bigIntegers` needs a number.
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

    /// The slow path of `publish`. It writes the value with its keys in the order given and scans
    /// that text, so that the first fault in the caller's order is reported.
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
                return refuse(
                    checker,
                    tape,
                    refusal.blame_native_values(given, tape),
                    (error, results),
                );
            }
        };
        // The value passed here although the fast path did not publish it. Either it has a native
        // value under `bigIntegers`, or a budget ran out in one order of the keys but not in the
        // other.
        results.stray_count = find_strays(tape, marks, given, strays);
        value_tape.load(canonical.bytes());
        (results.output, results.output_len) = (value_tape.bytes.as_ptr().addr(), value_tape.len);
        version
    }

    /// Writes the value's text to the tape, and returns `REFUSED` if the text is incomplete. That
    /// happens if the text grows too large here, or if JavaScript stopped reading. JavaScript stops
    /// at an `unsupported` value, or for size with `unwritten` bytes left.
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
            (TextEnd::Whole, _) => return UNVERSIONED,
            (TextEnd::BrokenOff, Some(what)) => MessageRefusal::unsupported(tape, what),
            (TextEnd::BrokenOff, None) => MessageRefusal::too_long(tape, unwritten),
            (TextEnd::TooLong { unwritten }, _) => MessageRefusal::too_long(tape, unwritten as u64),
        };
        refuse(checker(contracts, slot), tape, refusal, (error, results))
    }

    /// Computes the identity of the value that `publish` has just checked. If the value's text is
    /// incomplete, only the fields before its end are used.
    pub fn identify_value(&mut self, slot: usize, is_accepted: bool) {
        let tape = if self.is_on_value_tape { &self.value_tape } else { &self.tape };
        self.job.of_scanned(checker(&self.contracts, slot).contract, tape.root(), is_accepted);
        self.expose_job_texts();
    }

    pub fn identify_unscanned(&mut self, slot: usize, body: &[u8]) {
        self.job.of_unscanned(checker(&self.contracts, slot).contract, body);
        self.expose_job_texts();
    }

    fn expose_job_texts(&mut self) {
        let JobTexts { text, content, comparable, spelled_comparable, identity } = &self.job;
        let address = text.bytes().as_ptr().addr();
        self.results.job_texts = [content, comparable, spelled_comparable, identity]
            .map(|range| [address + range.start, address + range.end]);
    }
}

/// Stores in `strays` the given dates and big integers that the schema does not declare, and
/// returns their number.
#[inline(always)]
fn find_strays(
    tape: &Tape,
    marks: &Marks,
    given: &[GivenNative],
    strays: &mut Vec<(&'static str, Vec<PathStep>)>,
) -> usize {
    if given.is_empty() { 0 } else { list_strays(tape, &marks.strays(tape, given), strays) }
}

#[inline(never)]
fn list_strays(
    tape: &Tape,
    found: &[GivenNative],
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
