//! Takes a message out of the envelope that a broker or a framework put around it.
//!
//! The message is not read here, only cut out. Its own faults, and its size, are for its contract.

use std::borrow::Cow;

use serde_json::Value;

use super::field::Field;
use super::raw_json::{Duplicate, RawObject, text_of};
use crate::json::rfc4648::BASE64;

/// Where an envelope has its parts, as JSON Pointers.
///
/// ```
/// use queue_contract::Envelope;
///
/// let sns = serde_json::json!("sns");
/// let body = br#"{ "Type": "Notification", "MessageId": "m-1", "Message": "{\"id\":7}" }"#;
/// let envelope = Envelope::new(&sns).unwrap();
/// let opened = envelope.open(body).unwrap();
/// assert_eq!(*opened.body, *br#"{"id":7}"#);
/// assert_eq!(opened.id.as_deref(), Some("m-1"));
/// ```
pub struct Envelope {
    /// Empty for the whole body, when only a type or an id is wanted.
    payload: Field,
    /// Where the payload stands instead, if it is sent as base64.
    base64_payload: Option<Field>,
    /// Where the payload's media type stands. If this is set, a string is unquoted only if its
    /// media type is not JSON. Otherwise every string is, and holds the message's text.
    media_type: Option<Field>,
    message_type: Option<Field>,
    id: Option<Field>,
    /// A field that every such envelope has, and its value if that is fixed.
    marker: Option<(Field, Option<&'static str>)>,
}

/// A message that is not yet checked, and what its envelope says of it.
#[derive(Debug, PartialEq)]
pub struct Opened<'a> {
    pub body: Cow<'a, [u8]>,
    pub message_type: Option<Cow<'a, str>>,
    pub id: Option<Cow<'a, str>>,
}

/// Why an envelope could not be opened.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum EnvelopeFault<'a> {
    /// Checking the body against any contract says why.
    #[error("the envelope is not JSON")]
    NotJson,
    /// A pointer of the envelope's, and what is wrong there.
    #[error("{0} {1}")]
    At(&'a str, &'static str),
}

impl Envelope {
    /// From a name, or from `{ payload, type?, id? }`.
    pub fn new(description: &Value) -> Option<Self> {
        let plain = |payload: &str, message_type: Option<&str>, id: Option<&str>| Self {
            payload: Field::new(payload),
            base64_payload: None,
            media_type: None,
            message_type: message_type.map(Field::new),
            id: id.map(Field::new),
            marker: None,
        };
        let pointer = |name| description[name].as_str();
        Some(match description.as_str() {
            Some("sns") => Self {
                marker: Some((Field::new("/Type"), Some("Notification"))),
                ..plain("/Message", Some("/MessageAttributes/type/Value"), Some("/MessageId"))
            },
            Some("eventbridge") => Self {
                marker: Some((Field::new("/detail-type"), None)),
                ..plain("/detail", Some("/detail-type"), Some("/id"))
            },
            Some("cloudevents") => Self {
                marker: Some((Field::new("/specversion"), None)),
                base64_payload: Some(Field::new("/data_base64")),
                media_type: Some(Field::new("/datacontenttype")),
                ..plain("/data", Some("/type"), Some("/id"))
            },
            Some("nestjs") => Self {
                marker: Some((Field::new("/pattern"), None)),
                ..plain("/data", Some("/pattern"), Some("/id"))
            },
            Some(_) => return None,
            None => plain(pointer("payload")?, pointer("type"), pointer("id")),
        })
    }

    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<Opened<'a>, EnvelopeFault<'_>> {
        let bytes = bytes.strip_prefix(crate::json::BOM).unwrap_or(bytes);
        let text = simdutf8::basic::from_utf8(bytes).ok();
        let top = &text.and_then(RawObject::parse).ok_or(EnvelopeFault::NotJson)?;
        if let Some((marker, expected)) = &self.marker {
            let found =
                label(top, Some(marker))?.ok_or(EnvelopeFault::At(marker.name(), MISSING))?;
            if expected.is_some_and(|expected| expected != found) {
                let what = "does not say that this is a notification";
                return Err(EnvelopeFault::At(marker.name(), what));
            }
        }
        let is_json = |name: Cow<str>| {
            let essence = &name[..name.bytes().position(|byte| byte == b';').unwrap_or(name.len())];
            essence.trim_ascii_end().ends_with("json")
        };
        let holds_text =
            self.media_type.is_none() || !label(top, self.media_type.as_ref())?.is_none_or(is_json);
        let encoded = self.base64_payload.as_ref();
        let body = match find(top, &self.payload)? {
            _ if self.payload.name().is_empty() => bytes.into(),
            Some(payload) if holds_text && payload.starts_with('"') => {
                match text_of(payload).ok_or(EnvelopeFault::NotJson)? {
                    Cow::Borrowed(text) => text.as_bytes().into(),
                    Cow::Owned(text) => text.into_bytes().into(),
                }
            }
            Some(payload) => payload.as_bytes().into(),
            None => match encoded.zip(label(top, encoded)?) {
                Some((field, text)) => (BASE64.decode(text.as_bytes()))
                    .ok_or(EnvelopeFault::At(field.name(), "is not base64"))?
                    .into(),
                None => return Err(EnvelopeFault::At(self.payload.name(), MISSING)),
            },
        };
        let (message_type, id) = (self.message_type.as_ref(), self.id.as_ref());
        Ok(Opened { body, message_type: label(top, message_type)?, id: label(top, id)? })
    }
}

const MISSING: &str = "is missing";

fn find<'a, 'f>(
    top: &RawObject<'a>,
    field: &'f Field,
) -> Result<Option<&'a str>, EnvelopeFault<'f>> {
    top.find(&field.path).map_err(|Duplicate| EnvelopeFault::At(field.name(), "appears twice"))
}

/// A type or an id as text. NestJS allows an object as a pattern, and sorts its keys to route it.
fn label<'a, 'f>(
    top: &RawObject<'a>,
    field: Option<&'f Field>,
) -> Result<Option<Cow<'a, str>>, EnvelopeFault<'f>> {
    let Some(json) = field.map(|field| find(top, field)).transpose()?.flatten() else {
        return Ok(None);
    };
    let text = match json.as_bytes()[0] {
        b'"' => text_of(json),
        b'{' | b'[' => serde_json::from_str::<Value>(json).ok().map(|it| it.to_string().into()),
        b'n' => return Ok(None),
        // As it is spelled, so that a 64-bit id is not rounded.
        _ => Some(json.into()),
    };
    text.map(Some).ok_or(EnvelopeFault::NotJson)
}
