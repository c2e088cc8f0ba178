//! A message's identity: its idempotency key, its subjects, and the texts that are hashed to
//! compare copies of a job.
//!
//! All of it is read from the message as it was sent, and never from the output of a schema library
//! or an upgrade. Changing either of those therefore changes no stored hash.

use std::ops::Range;

use super::instant::Instant;
use super::raw_json::RawObject;
use super::{CompiledVersion, Contract, FieldPath};
use crate::json::output::spell;
use crate::json::{BOM, Canonical, FaultKind, Tape, TapeNode, TokenKind, scan};
use crate::schema::native::NativeType;
use crate::schema::{Marks, ValueMark};

const MAX_IDENTIFIER_CHARACTERS: usize = 256;

/// The texts that a host hashes, and a message's identity. Each is a range of `text`, a buffer that
/// is reused from one message to the next.
#[derive(Default)]
pub struct JobTexts {
    pub text: Canonical,
    /// The message's canonical JSON. This range and the next two coincide when no edit or
    /// respelling applies, so that the host can hash the text once.
    pub content: Range<usize>,
    /// The text by which copies of a job are compared. Dates in it are normalized to UTC.
    pub comparable: Range<usize>,
    /// Like `comparable`, but with dates spelled as they were sent. Records from before 0.3.0 hold
    /// hashes of this form.
    pub spelled_comparable: Range<usize>,
    /// A JSON object, which js/boundary/identity.ts describes.
    pub identity: Range<usize>,
}

impl JobTexts {
    /// Computes all the texts of an accepted message. As a side effect, it normalizes the dates on
    /// the tape.
    pub fn of_accepted(&mut self, contract: &Contract, tape: &mut Tape, marks: &Marks) {
        self.content = 0..self.text.write(tape.root()).len();
        let comparable = |text: &mut Canonical, root: TapeNode| {
            let start = text.len();
            contract.append_comparable(root, text);
            start..text.len()
        };
        self.spelled_comparable = match contract.edits(tape.root()) {
            true => comparable(&mut self.text, tape.root()),
            false => self.content.clone(),
        };
        self.comparable = self.spelled_comparable.clone();
        let start = self.text.len();
        let version = open_identity(contract, tape.root(), &mut self.text);
        append_subjects(version.subject.iter(), tape.root(), &mut self.text);
        let respellings = respellings(tape, marks);
        if !respellings.is_empty() {
            append_key("spelledKey", version, tape.root(), &mut self.text);
            tape.replace_strings(&respellings);
        }
        self.close_identity(start, version, tape.root());
        if !respellings.is_empty() {
            self.comparable = comparable(&mut self.text, tape.root());
        }
    }

    /// Computes only `identity`, for a message that is well-formed JSON but may have been refused.
    pub fn of_scanned(&mut self, contract: &Contract, root: TapeNode, is_accepted: bool) {
        self.text.truncate(0);
        let version = open_identity(contract, root, &mut self.text);
        // A refused message may state the wrong version, so the subject fields of all versions are
        // read.
        let versions = if is_accepted { std::slice::from_ref(version) } else { &contract.versions };
        append_subjects(versions.iter().flat_map(|it| &it.subject), root, &mut self.text);
        self.close_identity(0, version, root);
    }

    /// Computes `identity` for a body that the scanner refuses, or that is too large to scan.
    /// Erasure must still find the message's subject, even if the body has an unsafe number or an
    /// invalid byte elsewhere.
    pub fn of_unscanned(&mut self, contract: &Contract, body: &[u8]) {
        let text = String::from_utf8_lossy(body.strip_prefix(BOM).unwrap_or(body));
        let tape = &mut Tape::default();
        let picked = RawObject::parse(&text).map(|message| pick_fields(contract, &message, tape));
        tape.load(picked.as_deref().unwrap_or("null").as_bytes());
        if scan(tape).is_err() {
            // A picked value at the depth limit is one level too deep inside the picked object. The
            // message then gets the identity of an empty body.
            return self.of_unscanned(contract, b"");
        }
        self.of_scanned(contract, tape.root(), false);
    }

    fn close_identity(&mut self, start: usize, version: &CompiledVersion, root: TapeNode) {
        append_key("key", version, root, &mut self.text);
        self.text.truncate(self.text.len() - ",".len());
        self.text.append_raw("}");
        self.identity = start..self.text.len();
        self.text.quotes_big_integers = false;
    }
}

/// Returns each marked date that is not in its normal spelling: its token, and the normal spelling.
fn respellings(tape: &Tape, marks: &Marks) -> Vec<(usize, String)> {
    let respelled = |&mark: &ValueMark| {
        let ValueMark::Native { token, native_type: NativeType::Date, .. } = mark else {
            return None;
        };
        let text = Some(tape.node(token).text()).filter(|it| !Instant::is_usual_spelling(it))?;
        Some((token, Instant::parse(text).to_text())).filter(|(_, spelling)| spelling != text)
    };
    marks.found.iter().filter_map(respelled).collect()
}

/// Begins the identity with the stated version, the identifiers and the missing fields. Returns the
/// version whose key and subject apply. That is the contract's last version if it does not have the
/// stated one.
fn open_identity<'a>(
    contract: &'a Contract,
    root: TapeNode,
    out: &mut Canonical,
) -> &'a CompiledVersion {
    out.quotes_big_integers = true;
    out.append_raw("{");
    let has_version = contract.versions[0].number.is_some() && root.kind() >= TokenKind::Array;
    let stated = match contract.version_field.find(root) {
        Some(field) => is_number(field).then(|| field.number()),
        None => contract.default_version.map(f64::from),
    };
    let stated =
        stated.filter(|number| has_version && number.fract() == 0.0 && number.abs() < 1e16);
    if let Some(number) = stated {
        out.append_raw(&["\"version\":", &spell(number), ","].concat());
    }
    let is_stated = |version: &&CompiledVersion| version.number.map(f64::from) == stated;
    let last = &contract.versions[contract.versions.len() - 1];
    let version = contract.versions.iter().find(is_stated).unwrap_or(last);

    let logged = version.key.iter().chain(&contract.audit_fields).filter_map(|field| {
        let value = field.find(root)?;
        (value.kind() != TokenKind::Null && value.kind() < TokenKind::Array)
            .then_some((field, value))
    });
    append_list("identifiers", ["{", "}"], logged, out, |(field, value), out| {
        out.append_raw(&field.quoted_name);
        out.append_raw(":");
        let text = value.as_str().filter(|text| text.len() > MAX_IDENTIFIER_CHARACTERS);
        match text.and_then(|text| text.char_indices().nth(MAX_IDENTIFIER_CHARACTERS)) {
            Some((end, _)) => out.append_string(&value.text()[..end]),
            None => out.append(value),
        }
    });
    let missing = version.key.iter().chain(&version.subject).filter(|it| it.find(root).is_none());
    append_list("missing", ["[", "]"], missing, out, |field, out| {
        out.append_raw(&field.quoted_name)
    });
    version
}

fn append_subjects<'a>(
    fields: impl Iterator<Item = &'a FieldPath>,
    root: TapeNode,
    out: &mut Canonical,
) {
    let values = fields.filter_map(|field| field.find(root));
    let subjects = values.filter(|&value| is_number(value) || value.as_str().is_some());
    append_list("subjects", ["[", "]"], subjects, out, |value, out| out.append(value));
}

/// Writes the values of the idempotency key as the member `name`. A missing field is written as
/// null.
fn append_key(name: &str, version: &CompiledVersion, root: TapeNode, out: &mut Canonical) {
    append_list(name, ["[", "]"], version.key.iter(), out, |field, out| match field.find(root) {
        Some(value) => out.append(value),
        None => out.append_raw("null"),
    });
}

/// Writes one member of the identity, and a comma after it.
fn append_list<T>(
    name: &str,
    [opening, closing]: [&str; 2],
    items: impl Iterator<Item = T>,
    out: &mut Canonical,
    append: impl Fn(T, &mut Canonical),
) {
    ["\"", name, "\":", opening].into_iter().for_each(|part| out.append_raw(part));
    for (position, item) in items.enumerate() {
        out.append_raw(if position == 0 { "" } else { "," });
        append(item, out);
    }
    [closing, ","].into_iter().for_each(|part| out.append_raw(part));
}

fn is_number(node: TapeNode) -> bool {
    matches!(node.kind(), TokenKind::Integer | TokenKind::Decimal)
}

/// Returns a JSON object with only the fields that identify a message, each under its name in the
/// contract's options. A field that the scanner refuses is left out, except that an unsafe integer,
/// such as a 64-bit id, is kept as a string.
fn pick_fields(contract: &Contract, message: &RawObject, scratch: &mut Tape) -> String {
    let of_versions = contract.versions.iter().flat_map(|it| it.key.iter().chain(&it.subject));
    let mut members: Vec<String> = Vec::new();
    for field in of_versions.chain(&contract.audit_fields).chain([&contract.version_field]) {
        let Some(json) = message.find_leniently(field) else { continue };
        scratch.load(json.as_bytes());
        let member = match scan(scratch).map_err(|fault| (fault.kind, fault.offset)) {
            Ok(()) => format!("{}:{json}", field.quoted_name),
            Err((FaultKind::UnsafeInteger, 0)) => format!("{}:\"{json}\"", field.quoted_name),
            Err(_) => continue,
        };
        if !members.contains(&member) {
            members.push(member);
        }
    }
    format!("{{{}}}", members.join(","))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::JobTexts;
    use crate::contract::{Caches, Checker, Contract};
    use crate::json::Tape;
    use crate::schema::Marks;

    #[test]
    fn the_comparable_texts_of_the_fixtures_hold() {
        let cases: Vec<Value> =
            serde_json::from_str(include_str!("../../fixtures/comparable.json")).unwrap();
        assert!(!cases.is_empty());
        for case in cases {
            let contract = &Contract::from_json(&case["contract"].to_string()).unwrap();
            let (mut tape, mut marks) = (Tape::default(), Marks::default());
            tape.load(case["message"].as_str().unwrap().as_bytes());
            let checker = Checker { contract, caches: &Caches::new(contract) };
            assert!(checker.consume(&mut tape, &mut marks).is_ok());
            let mut job = JobTexts::default();
            job.of_accepted(contract, &mut tape, &marks);
            let found = str::from_utf8(&job.text.bytes()[job.comparable]).unwrap();
            assert_eq!(found, case["comparable"], "{}", case["name"]);
        }
    }
}
