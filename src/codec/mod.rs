//! The API for Rust programs: encode and decode, with serde for the values.

mod finite;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::contract::{Caches, Checker, Contract, MessageRefusal};
use crate::json::{Canonical, Tape, TapeNode, TokenKind, scan};
use crate::report::{InvalidMessage, holder};
use crate::schema::Marks;
use finite::Finite;

/// Checks a value against a contract, and returns its canonical JSON.
///
/// Each call allocates new buffers and caches. For many messages, keep a [`Codec`].
///
/// # Errors
///
/// If a consumer of the same contract would refuse the message, or if JSON cannot carry the value.
/// Also if the contract's `publishVersions` or `unknownFields` option forbids publishing it.
pub fn encode_for_publish<T: Serialize + ?Sized>(
    value: &T,
    contract: &Contract,
) -> Result<Vec<u8>, InvalidMessage> {
    Codec::new(contract).encode_for_publish(value).map(Vec::from)
}

/// Checks a received body against a contract, and returns its value.
///
/// Each call allocates new buffers and caches. For many messages, keep a [`Codec`].
///
/// # Errors
///
/// If the body breaks the contract, or does not fit `T`. No retry will change either.
pub fn decode_for_consume<T: DeserializeOwned>(
    body: &[u8],
    contract: &Contract,
) -> Result<T, InvalidMessage> {
    Codec::new(contract).decode_for_consume(body)
}

/// Encodes and decodes many messages of one contract. It reuses its buffers and caches, so it is
/// faster than the free functions. The buffers grow to fit the largest message, and never shrink.
///
/// Threads share the contract, and each has a codec of its own.
///
/// ```
/// use queue_contract::{Codec, Contract};
///
/// let contract = Contract::from_json(r#"{ "name": "count", "schema": { "type": "integer" } }"#)?;
/// std::thread::scope(|scope| {
///     for _ in 0..2 {
///         scope.spawn(|| {
///             let mut codec = Codec::new(&contract);
///             assert_eq!(codec.decode_for_consume::<u8>(b"7.0").unwrap(), 7);
///             assert!(codec.encode_for_publish("seven").is_err());
///         });
///     }
/// });
/// # Ok::<(), queue_contract::DefinitionError>(())
/// ```
pub struct Codec<'c> {
    contract: &'c Contract,
    caches: Caches,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    tape: Tape,
    marks: Marks,
    canonical: Canonical,
    serialized: Vec<u8>,
}

/// A message that its contract has accepted.
#[derive(Debug, PartialEq, Eq)]
pub struct Checked<'a> {
    /// The message's version, or None if the contract has no versions.
    pub version: Option<u32>,
    /// The message as canonical JSON.
    pub canonical: &'a [u8],
}

impl<'c> Codec<'c> {
    /// Creates a codec with empty buffers and caches.
    pub fn new(contract: &'c Contract) -> Self {
        Self { contract, caches: Caches::new(contract), buffers: Buffers::default() }
    }

    /// Returns a codec for another contract. It keeps this codec's buffers, and starts with empty
    /// caches.
    pub fn with_contract(self, contract: &Contract) -> Codec<'_> {
        Codec { contract, caches: Caches::new(contract), buffers: self.buffers }
    }

    /// Like [`encode_for_publish`], but the bytes are borrowed from the codec until its next call.
    pub fn encode_for_publish<T: Serialize + ?Sized>(
        &mut self,
        value: &T,
    ) -> Result<&[u8], InvalidMessage> {
        let Buffers { tape, serialized, .. } = &mut self.buffers;
        serialized.clear();
        let written = serde_json::to_writer(&mut *serialized, &Finite(value));
        tape.load(serialized);
        if let Err(error) = written {
            let is_number = error.to_string() == finite::NOT_FINITE;
            let refusal =
                MessageRefusal::unsupported(tape, if is_number { "number" } else { "object" });
            return Err(InvalidMessage::new(self.contract, tape, refusal));
        }
        self.publish().map(|checked| checked.canonical)
    }

    /// Like [`decode_for_consume`], with this codec's buffers and caches.
    pub fn decode_for_consume<T: DeserializeOwned>(
        &mut self,
        body: &[u8],
    ) -> Result<T, InvalidMessage> {
        // serde reads the canonical text, where 7.0 has become 7. JSON Schema counts 7.0 as an
        // integer, but serde would refuse it for an integer field.
        let error = match serde_json::from_slice(self.check_for_consume(body)?.canonical) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        // serde's error would quote the value, so only its position is used. Canonical JSON is one
        // line, so the column is a byte offset.
        let Buffers { tape, canonical, .. } = &mut self.buffers;
        tape.load(canonical.bytes());
        scan(tape).expect("canonical JSON is well-formed");
        Err(InvalidMessage::of_type_mismatch(self.contract, last_read(tape, error.column())))
    }

    /// Applies the checks of [`encode_for_publish`] to a value that is already JSON text. The text
    /// may have any spacing and key order, because `maxBytes` limits its canonical form.
    ///
    /// ```
    /// use queue_contract::{Codec, Contract};
    ///
    /// let contract = Contract::from_json(r#"{ "name": "ping", "versions": { "2": {} } }"#)?;
    /// let mut codec = Codec::new(&contract);
    /// let checked = codec.check_for_publish(br#"{ "schema_version": 2, "at": 1.50 }"#)?;
    /// assert_eq!(checked.version, Some(2));
    /// assert_eq!(checked.canonical, br#"{"at":1.5,"schema_version":2}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check_for_publish(&mut self, json: &[u8]) -> Result<Checked<'_>, InvalidMessage> {
        self.buffers.tape.load(json);
        self.publish()
    }

    /// Applies the checks of [`decode_for_consume`] to a body, without deserializing it. The
    /// canonical JSON is that of the decoded value, so it lacks any members that the schema strips.
    pub fn check_for_consume(&mut self, body: &[u8]) -> Result<Checked<'_>, InvalidMessage> {
        let Self { contract, caches, buffers: Buffers { tape, marks, canonical, .. } } = self;
        let verdict = contract.admit(body.len() as u64).and_then(|()| {
            tape.load(body);
            Checker { contract, caches }.consume(tape, marks)
        });
        let version = verdict.map_err(|refusal| InvalidMessage::new(contract, tape, refusal))?;
        marks.strip(tape);
        Ok(Checked { version, canonical: canonical.write(tape.root()) })
    }

    fn publish(&mut self) -> Result<Checked<'_>, InvalidMessage> {
        let Self { contract, caches, buffers: Buffers { tape, marks, canonical, .. } } = self;
        let verdict = Checker { contract, caches }.publish(tape, None, marks, canonical);
        let version = verdict.map_err(|refusal| InvalidMessage::new(contract, tape, refusal))?;
        Ok(Checked { version, canonical: canonical.bytes() })
    }
}

/// Returns the value that serde had just finished or entered when it failed after reading `bytes`
/// bytes. serde reports a missing field at its object's closing brace. It reports a wrong type at
/// the end of a scalar, or at the opening bracket of a container.
fn last_read(tape: &Tape, bytes: usize) -> TapeNode<'_> {
    let mut node = tape.node_at(bytes.saturating_sub(1));
    let closing = tape.message()[node.offset()..bytes.clamp(node.offset(), tape.len)].iter().rev();
    let closed = closing.take_while(|byte| b"]}".contains(byte)).count();
    for _ in usize::from(node.kind() >= TokenKind::Array)..closed {
        node = holder(node).unwrap_or(node);
    }
    node
}
