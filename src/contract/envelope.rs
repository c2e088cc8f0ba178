//! Takes a message out of the envelope that a broker or a framework put around it.
//!
//! The message is not read here, only cut out. Its own faults, and its size, are for its contract.

use serde_json::Value;
use serde_json::value::RawValue;

use super::field::Field;
use super::raw_json::{Duplicate, RawObject};

/// Where an envelope has its parts, as JSON Pointers.
///
/// ```
/// use queue_contract::Envelope;
///
/// let sns = serde_json::json!("sns");
/// let body = br#"{ "Type": "Notification", "MessageId": "m-1", "Message": "{\"id\":7}" }"#;
/// let opened = Envelope::new(&sns).unwrap().open(body).unwrap();
/// assert_eq!(opened.body, br#"{"id":7}"#);
/// assert_eq!(opened.id.as_deref(), Some("m-1"));
/// ```
pub struct Envelope<'a> {
    /// Empty for the whole body, when only a type or an id is wanted.
    payload: &'a str,
    /// Where the payload stands instead, if it is sent as base64.
    base64_payload: Option<&'a str>,
    /// Where the payload's media type stands. If this is set, a string is unquoted only if its
    /// media type is not JSON. Otherwise every string is, and holds the message's text.
    media_type: Option<&'a str>,
    message_type: Option<&'a str>,
    id: Option<&'a str>,
    /// A field that every such envelope has, and its value if that is fixed.
    marker: Option<(&'a str, Option<&'a str>)>,
}

/// A message that is not yet checked, and what its envelope says of it.
#[derive(Debug, PartialEq)]
pub struct Opened {
    pub body: Vec<u8>,
    pub message_type: Option<String>,
    pub id: Option<String>,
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

impl<'a> Envelope<'a> {
    /// From a name, or from `{ payload, type?, id? }`.
    pub fn new(description: &'a Value) -> Option<Self> {
        let plain = |payload, message_type, id| Self {
            payload,
            base64_payload: None,
            media_type: None,
            message_type,
            id,
            marker: None,
        };
        let pointer = |name| description[name].as_str();
        Some(match description.as_str() {
            Some("sns") => Self {
                marker: Some(("/Type", Some("Notification"))),
                ..plain("/Message", Some("/MessageAttributes/type/Value"), Some("/MessageId"))
            },
            Some("eventbridge") => Self {
                marker: Some(("/detail-type", None)),
                ..plain("/detail", Some("/detail-type"), Some("/id"))
            },
            Some("cloudevents") => Self {
                marker: Some(("/specversion", None)),
                base64_payload: Some("/data_base64"),
                media_type: Some("/datacontenttype"),
                ..plain("/data", Some("/type"), Some("/id"))
            },
            Some("nestjs") => Self {
                marker: Some(("/pattern", None)),
                ..plain("/data", Some("/pattern"), Some("/id"))
            },
            Some(_) => return None,
            None => plain(pointer("payload")?, pointer("type"), pointer("id")),
        })
    }

    pub fn open(&self, bytes: &[u8]) -> Result<Opened, EnvelopeFault<'a>> {
        let bytes = bytes.strip_prefix(crate::json::BOM).unwrap_or(bytes);
        let root: &RawValue = serde_json::from_slice(bytes).or(Err(EnvelopeFault::NotJson))?;
        let top = RawObject::parse(root.get());
        let find = |pointer: &'a str| {
            let found = top.as_ref().map_or(Ok(None), |top| top.find(&Field::new(pointer).path));
            found.map_err(|Duplicate| EnvelopeFault::At(pointer, "appears twice"))
        };
        let label = |pointer: Option<&'a str>| match pointer.map(find).transpose()?.flatten() {
            Some(value) => label(value).or(Err(EnvelopeFault::NotJson)),
            None => Ok(None),
        };
        if let Some((pointer, expected)) = self.marker {
            let found = label(Some(pointer))?.ok_or(EnvelopeFault::At(pointer, MISSING))?;
            if expected.is_some_and(|expected| expected != found) {
                return Err(EnvelopeFault::At(pointer, "does not say that this is a notification"));
            }
        }
        let is_json =
            |name: String| name.split(';').next().is_some_and(|it| it.trim().ends_with("json"));
        let holds_text = self.media_type.is_none() || !label(self.media_type)?.is_none_or(is_json);
        let body = match (find(self.payload)?, self.base64_payload) {
            _ if self.payload.is_empty() => bytes.into(),
            (Some(payload), _) if holds_text && payload.starts_with('"') => {
                let text = serde_json::from_str::<String>(payload);
                text.or(Err(EnvelopeFault::NotJson))?.into()
            }
            (Some(payload), _) => payload.into(),
            (None, encoded) => match encoded.zip(label(encoded)?) {
                Some((pointer, text)) => (data_encoding::BASE64.decode(text.as_bytes()))
                    .or(Err(EnvelopeFault::At(pointer, "is not base64")))?,
                None => return Err(EnvelopeFault::At(self.payload, MISSING)),
            },
        };
        Ok(Opened { body, message_type: label(self.message_type)?, id: label(self.id)? })
    }
}

const MISSING: &str = "is missing";

/// A type or an id as text. NestJS allows an object as a pattern, and sorts its keys to route it.
fn label(text: &str) -> serde_json::Result<Option<String>> {
    Ok(match text.as_bytes()[0] {
        b'"' => Some(serde_json::from_str(text)?),
        b'{' | b'[' => Some(serde_json::from_str::<Value>(text)?.to_string()),
        b'n' => None,
        // As it is spelled, so that a 64-bit id is not rounded.
        _ => Some(text.into()),
    })
}
