//! JSON that has the message in one of its fields.

use std::borrow::Cow;

use serde_json::Value;

use super::{Fault, Opened};
use crate::contract::Field;
use crate::contract::raw_json::{Duplicate, RawObject, text_of};
use crate::json::rfc4648::BASE64;

/// Where the parts stand, as JSON Pointers.
pub struct Wrapping {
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

impl Wrapping {
    /// From `{ payload, type?, id? }`.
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
            marker: Some((Field::new(marker), None)),
            ..Self::plain(payload, Some(message_type), Some(id))
        };
        match name {
            "sns" => Self {
                marker: Some((Field::new("/Type"), Some("Notification"))),
                ..preset("/Type", "/Message", "/MessageAttributes/type/Value", "/MessageId")
            },
            "eventbridge" => preset("/detail-type", "/detail", "/detail-type", "/id"),
            "cloudevents" => Self {
                base64_payload: Some(Field::new("/data_base64")),
                media_type: Some(Field::new("/datacontenttype")),
                ..preset("/specversion", "/data", "/type", "/id")
            },
            "nestjs" => preset("/pattern", "/data", "/pattern", "/id"),
            "pubsub" => {
                let (message_type, id) = ("/message/attributes/type", "/message/messageId");
                Self::plain("/message/data", Some(message_type), Some(id))
            }
            _ => unreachable!("the other names are layers of their own"),
        }
    }

    fn plain(payload: &str, message_type: Option<&str>, id: Option<&str>) -> Self {
        Self {
            payload: Field::new(payload),
            base64_payload: None,
            media_type: None,
            message_type: message_type.map(Field::new),
            id: id.map(Field::new),
            marker: None,
        }
    }

    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<Opened<'a>, Fault> {
        let bytes = bytes.strip_prefix(crate::json::BOM).unwrap_or(bytes);
        let top = &parse(bytes)?;
        if let Some((marker, expected)) = &self.marker {
            let found = label(top, Some(marker))?.ok_or_else(|| missing(marker))?;
            if expected.is_some_and(|expected| expected != found) {
                let what = "does not say that this is a notification";
                return Err(Fault::at(marker.name(), what));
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
                match text_of(payload).ok_or(Fault::NotJson)? {
                    Cow::Borrowed(text) => text.as_bytes().into(),
                    Cow::Owned(text) => text.into_bytes().into(),
                }
            }
            Some(payload) => payload.as_bytes().into(),
            None => match encoded.zip(label(top, encoded)?) {
                Some((field, text)) => (BASE64.decode(text.as_bytes()))
                    .ok_or_else(|| Fault::at(field.name(), "is not base64"))?
                    .into(),
                None => return Err(missing(&self.payload)),
            },
        };
        let (message_type, id) = (self.message_type.as_ref(), self.id.as_ref());
        Ok(Opened { body, message_type: label(top, message_type)?, id: label(top, id)? })
    }
}

pub fn parse(bytes: &[u8]) -> Result<RawObject<'_>, Fault> {
    simdutf8::basic::from_utf8(bytes).ok().and_then(RawObject::parse).ok_or(Fault::NotJson)
}

pub fn missing(field: &Field) -> Fault {
    Fault::at(field.name(), "is missing")
}

pub fn find<'a>(top: &RawObject<'a>, field: &Field) -> Result<Option<&'a str>, Fault> {
    top.find(&field.path).map_err(|Duplicate| Fault::at(field.name(), "appears twice"))
}

/// A type or an id as text. NestJS allows an object as a pattern, and sorts its keys to route it.
pub fn label<'a>(
    top: &RawObject<'a>,
    field: Option<&Field>,
) -> Result<Option<Cow<'a, str>>, Fault> {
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
    text.map(Some).ok_or(Fault::NotJson)
}
