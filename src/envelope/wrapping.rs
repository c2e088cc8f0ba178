//! An envelope layer that is JSON, with the message in one of its fields.

use std::borrow::Cow;

use serde_json::Value;

use super::{EnvelopeFault, Opened};
use crate::contract::FieldPath;
use crate::contract::raw_json::{Duplicate, RawObject, text_of};
use crate::json::rfc4648::BASE64;

/// The JSON Pointers to the parts of an envelope.
pub struct Wrapping {
    /// The pointer to the message. It is empty if the whole body is the message, and only a type or
    /// an id is to be read.
    payload: FieldPath,
    /// The pointer to the message if it is sent as base64. It is used when `payload` is absent or
    /// null, because many serializers write an unset field as null.
    base64_payload: Option<FieldPath>,
    /// The pointer to the payload's media type. A payload that is a string normally holds the
    /// message's text, and is unquoted. If this pointer is set, that happens only when the envelope
    /// states a media type that is not JSON.
    media_type: Option<FieldPath>,
    message_type: Option<FieldPath>,
    id: Option<FieldPath>,
    /// The pointer to the id that our own producer gave the message. It is preferred to `id`,
    /// because the broker gives a publish that was retried a new id.
    publish_id: Option<FieldPath>,
    source: Option<FieldPath>,
    /// A field that every such envelope has, and its value if that is fixed.
    marker: Option<(FieldPath, Option<&'static str>)>,
}

impl Wrapping {
    /// Builds a wrapping from the description `{ payload, type?, id? }`.
    pub fn new(description: &Value) -> Result<Self, String> {
        for (name, pointer) in description.as_object().into_iter().flatten() {
            if !["payload", "type", "id"].contains(&name.as_str()) {
                return Err(format!("envelope has no option '{name}'."));
            }
            let is_whole_body = name == "payload" && pointer == "";
            if !is_whole_body && !pointer.as_str().is_some_and(|it| it.starts_with('/')) {
                return Err(format!("envelope.{name} must be a JSON Pointer, such as '/data'."));
            }
        }
        let pointer = |name| description[name].as_str();
        Ok(Self::plain(pointer("payload").unwrap_or_default(), pointer("type"), pointer("id")))
    }

    pub fn named(name: &str) -> Self {
        let preset = |marker, payload, message_type, id| Self {
            marker: Some((FieldPath::new(marker), None)),
            ..Self::plain(payload, Some(message_type), Some(id))
        };
        match name {
            "sns" => Self {
                marker: Some((FieldPath::new("/Type"), Some("Notification"))),
                publish_id: Some(FieldPath::new("/MessageAttributes/queue-contract-id/Value")),
                ..preset("/Type", "/Message", "/MessageAttributes/type/Value", "/MessageId")
            },
            "eventbridge" => preset("/detail-type", "/detail", "/detail-type", "/id"),
            "cloudevents" => Self {
                base64_payload: Some(FieldPath::new("/data_base64")),
                media_type: Some(FieldPath::new("/datacontenttype")),
                source: Some(FieldPath::new("/source")),
                ..preset("/specversion", "/data", "/type", "/id")
            },
            "nestjs" => preset("/pattern", "/data", "/pattern", "/id"),
            "pubsub" => {
                let (message_type, id) = ("/message/attributes/type", "/message/messageId");
                Self {
                    publish_id: Some(FieldPath::new("/message/attributes/queue-contract-id")),
                    ..Self::plain("/message/data", Some(message_type), Some(id))
                }
            }
            _ => unreachable!("the other names are layers of their own"),
        }
    }

    fn plain(payload: &str, message_type: Option<&str>, id: Option<&str>) -> Self {
        Self {
            payload: FieldPath::new(payload),
            base64_payload: None,
            media_type: None,
            message_type: message_type.map(FieldPath::new),
            id: id.map(FieldPath::new),
            publish_id: None,
            source: None,
            marker: None,
        }
    }

    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<Opened<'a>, EnvelopeFault> {
        let bytes = bytes.strip_prefix(crate::json::BOM).unwrap_or(bytes);
        let top = &parse(bytes)?;
        if let Some((marker, expected)) = &self.marker {
            let found = label(top, Some(marker))?.ok_or_else(|| missing(marker))?;
            if expected.is_some_and(|expected| expected != found) {
                let what = "does not say that this is a notification";
                return Err(EnvelopeFault::at(marker.name(), what));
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
            Some(payload) if payload != "null" => payload.as_bytes().into(),
            unset => match encoded.zip(label(top, encoded)?) {
                Some((field, text)) => (BASE64.decode(text.as_bytes()))
                    .ok_or_else(|| EnvelopeFault::at(field.name(), "is not base64"))?
                    .into(),
                None => unset.ok_or_else(|| missing(&self.payload))?.as_bytes().into(),
            },
        };
        Ok(Opened {
            body,
            message_type: label(top, self.message_type.as_ref())?,
            id: label(top, self.publish_id.as_ref())?.or(label(top, self.id.as_ref())?),
            source: label(top, self.source.as_ref())?,
        })
    }
}

pub fn parse(bytes: &[u8]) -> Result<RawObject<'_>, EnvelopeFault> {
    simdutf8::basic::from_utf8(bytes).ok().and_then(RawObject::parse).ok_or(EnvelopeFault::NotJson)
}

pub fn missing(field: &FieldPath) -> EnvelopeFault {
    EnvelopeFault::at(field.name(), "is missing")
}

pub fn find<'a>(top: &RawObject<'a>, field: &FieldPath) -> Result<Option<&'a str>, EnvelopeFault> {
    top.find(&field.path).map_err(|Duplicate| EnvelopeFault::at(field.name(), "appears twice"))
}

/// Reads a type or an id as text. An object is written with sorted keys, because NestJS allows an
/// object as a pattern and routes by that form.
pub fn label<'a>(
    top: &RawObject<'a>,
    field: Option<&FieldPath>,
) -> Result<Option<Cow<'a, str>>, EnvelopeFault> {
    let Some(json) = field.map(|field| find(top, field)).transpose()?.flatten() else {
        return Ok(None);
    };
    let text = match json.as_bytes()[0] {
        b'"' => text_of(json),
        b'{' | b'[' => serde_json::from_str::<Value>(json).ok().map(|it| it.to_string().into()),
        b'n' => return Ok(None),
        // A number keeps its spelling, so that a 64-bit id is not rounded.
        _ => Some(json.into()),
    };
    text.map(Some).ok_or(EnvelopeFault::NotJson)
}
