//! Takes a message out of what a broker or a framework has put around it.
//!
//! The message is only extracted here, and not checked. Its contract checks its syntax and its size
//! afterwards.

mod celery;
mod unpack;
mod wrapping;

use std::borrow::Cow;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::contract::{Contract, HIGHEST_MAX_BYTES, MessageRefusal};
use crate::json::{Tape, scan};
use crate::report::InvalidMessage;
use wrapping::Wrapping;

/// The layers that a broker or a framework has put around a message, outermost first. Open the
/// envelope, and then pass the body to [`decode_for_consume`](crate::decode_for_consume).
///
/// ```
/// use queue_contract::Envelope;
///
/// let body = br#"{ "Type": "Notification", "MessageId": "m-1", "Message": "eyJpZCI6N30=" }"#;
/// let envelope = Envelope::new(&serde_json::json!(["sns", "base64"])).unwrap();
/// let opened = envelope.open(body).unwrap();
/// assert_eq!(*opened.body, *br#"{"id":7}"#);
/// assert_eq!(opened.id.as_deref(), Some("m-1"));
/// ```
pub struct Envelope(Vec<(Option<&'static str>, Layer)>);

enum Layer {
    Json(Box<Wrapping>),
    Celery,
    Base64,
    Gzip,
}

/// A message that has been taken out of its envelope, and has not yet been checked.
#[derive(Debug, PartialEq)]
pub struct Opened<'a> {
    /// The message's bytes. They are borrowed from the input unless a layer had to decode them.
    pub body: Cow<'a, [u8]>,
    /// The message's type, from the innermost layer that states one. None if no layer does.
    pub message_type: Option<Cow<'a, str>>,
    /// The message's id, from the innermost layer that states one. None if no layer does.
    pub id: Option<Cow<'a, str>>,
    /// The sender that chose `id`, if the id is unique only among that sender's. This is the
    /// `source` of a CloudEvent.
    pub source: Option<Cow<'a, str>>,
}

enum EnvelopeFault {
    /// The layer is empty, too large or not JSON. `explain` runs the scanner to get a precise
    /// error.
    NotJson,
    /// A JSON Pointer into the envelope, and what is wrong there.
    At(String, &'static str),
    /// The layer decompresses to more than the highest `maxBytes`.
    TooLarge,
}

const NAMES: [&str; 8] =
    ["sns", "eventbridge", "cloudevents", "nestjs", "pubsub", "celery", "base64", "gzip"];

/// A contract that accepts any JSON. Errors about an envelope's own bytes are reported through it,
/// and so begin with "envelope".
static ANY_JSON: LazyLock<Contract> = LazyLock::new(|| {
    let file = json!({ "name": "envelope", "schema": {}, "maxBytes": HIGHEST_MAX_BYTES });
    Contract::from_json(&file.to_string()).expect("it is a contract")
});

impl Envelope {
    /// Builds an envelope from its description, which is one layer or a list of layers, outermost
    /// first.
    ///
    /// A layer is one of the names `sns`, `eventbridge`, `cloudevents`, `nestjs`, `pubsub`,
    /// `celery`, `base64` and `gzip`. It can also be an object `{ payload, type?, id? }` of JSON
    /// Pointers to those parts. An empty list leaves every body as it is.
    ///
    /// # Errors
    ///
    /// If the description is invalid. The error is a sentence that says why.
    pub fn new(description: &Value) -> Result<Self, String> {
        let mut layers = Vec::new();
        for one in description.as_array().map_or(std::slice::from_ref(description), |list| list) {
            let name = NAMES.into_iter().find(|name| one == name);
            let layer = match name {
                Some("celery") => Layer::Celery,
                Some("base64") => Layer::Base64,
                Some("gzip") => Layer::Gzip,
                Some(name) => Layer::Json(Wrapping::named(name).into()),
                None if one.get("payload").is_some() => Layer::Json(Wrapping::new(one)?.into()),
                None => {
                    return Err(format!(
                        "envelope must be one of '{}', {{ payload, type?, id? }}, or a list of these.",
                        NAMES.join("', '")
                    ));
                }
            };
            layers.push((name, layer));
            if name == Some("pubsub") {
                layers.push((name, Layer::Base64));
            }
        }
        Ok(Self(layers))
    }

    /// Checks a body's size alone, as [`Self::open`] would. Call this to avoid copying a body that
    /// would be refused.
    ///
    /// # Errors
    ///
    /// If the body is empty, or is larger than 16 MiB.
    pub fn admit(bytes: u64) -> Result<(), InvalidMessage> {
        ANY_JSON.admit(bytes).map_err(|it| InvalidMessage::new(&ANY_JSON, &Tape::default(), it))
    }

    /// # Errors
    ///
    /// If a layer is malformed, or is larger than 16 MiB before or after decompression.
    pub fn open<'a>(&self, body: &'a [u8]) -> Result<Opened<'a>, InvalidMessage> {
        let mut opened = Opened::bare(body.into());
        for (name, layer) in &self.0 {
            opened =
                opened.then(|bytes| layer.open(bytes).map_err(|it| it.explain(*name, bytes)))?;
        }
        Ok(opened)
    }
}

impl Layer {
    fn open<'a>(&self, bytes: &'a [u8]) -> Result<Opened<'a>, EnvelopeFault> {
        match self {
            _ if !(1..=HIGHEST_MAX_BYTES).contains(&bytes.len()) => Err(EnvelopeFault::NotJson),
            Self::Json(wrapping) => wrapping.open(bytes),
            Self::Celery => celery::open(bytes),
            Self::Base64 => unpack::base64(bytes).map(|it| Opened::bare(it.into())),
            Self::Gzip => unpack::gzip(bytes).map(|it| Opened::bare(it.into())),
        }
    }
}

impl<'a> Opened<'a> {
    fn bare(body: Cow<'a, [u8]>) -> Self {
        Self { body, message_type: None, id: None, source: None }
    }

    /// Opens the next layer inside `self.body`. A type or an id from the inner layer replaces the
    /// outer one.
    fn then<E>(self, open: impl Fn(&[u8]) -> Result<Opened, E>) -> Result<Self, E> {
        let owned = |text: Option<Cow<str>>| text.map(|it| it.into_owned().into());
        let inner = match &self.body {
            Cow::Borrowed(bytes) => open(bytes)?,
            Cow::Owned(bytes) => {
                let Opened { body, message_type, id, source } = open(bytes)?;
                let body = body.into_owned().into();
                Opened {
                    body,
                    message_type: owned(message_type),
                    id: owned(id),
                    source: owned(source),
                }
            }
        };
        let message_type = inner.message_type.or(self.message_type);
        let (id, source) =
            if inner.id.is_some() { (inner.id, inner.source) } else { (self.id, self.source) };
        Ok(Self { body: inner.body, message_type, id, source })
    }
}

impl EnvelopeFault {
    fn at(pointer: &str, what: &'static str) -> Self {
        Self::At(pointer.into(), what)
    }

    #[cold]
    fn explain(self, name: Option<&str>, bytes: &[u8]) -> InvalidMessage {
        let mut tape = Tape::default();
        let verdict = match self {
            Self::At(pointer, what) => return InvalidMessage::of_envelope(name, &pointer, what),
            Self::TooLarge => return InvalidMessage::of_oversized_envelope(&ANY_JSON),
            Self::NotJson => ANY_JSON.admit(bytes.len() as u64).and_then(|()| {
                tape.load(bytes);
                scan(&mut tape).map_err(MessageRefusal::Malformed)
            }),
        };
        match verdict {
            Err(refusal) => InvalidMessage::new(&ANY_JSON, &tape, refusal),
            Ok(()) => InvalidMessage::of_envelope(name, "", "cannot be read"),
        }
    }
}
