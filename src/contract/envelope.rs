//! Takes a message out of the envelope that a broker or a framework put around it.
//!
//! The message is not read here, only cut out. Its own faults, and its size, are for its contract.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::field::{Field, array_index};

/// Where an envelope has its parts, as JSON Pointers.
pub struct Envelope<'a> {
    /// Empty for the whole body, when only a type or an id is wanted.
    payload: &'a str,
    /// Where the payload stands instead, if it is sent as base64.
    base64_payload: Option<&'a str>,
    message_type: Option<&'a str>,
    id: Option<&'a str>,
    /// A field that every such envelope has, and its value if that is fixed.
    marker: Option<(&'a str, Option<&'a str>)>,
}

#[derive(Debug, PartialEq)]
pub struct Opened {
    pub body: Vec<u8>,
    pub message_type: Option<String>,
    pub id: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum EnvelopeFault<'a> {
    /// The scanner can say why.
    NotJson,
    /// A pointer of the envelope's, and what is wrong there.
    At(&'a str, &'static str),
}

impl<'a> Envelope<'a> {
    /// From a name, or from `{ payload, type?, id? }`.
    pub fn new(description: &'a Value) -> Option<Self> {
        let plain = |payload, message_type, id| Self {
            payload,
            base64_payload: None,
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
        let top = members(root);
        let find = |pointer| find(&top, pointer);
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
        let body = match (find(self.payload)?, self.base64_payload) {
            _ if self.payload.is_empty() => bytes.into(),
            (Some(payload), _) if payload.get().starts_with('"') => {
                let text = serde_json::from_str::<String>(payload.get());
                text.or(Err(EnvelopeFault::NotJson))?.into()
            }
            (Some(payload), _) => payload.get().into(),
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
fn label(value: &RawValue) -> serde_json::Result<Option<String>> {
    let text = value.get();
    Ok(match text.as_bytes()[0] {
        b'"' => Some(serde_json::from_str(text)?),
        b'{' | b'[' => Some(serde_json::from_str::<Value>(text)?.to_string()),
        b'n' => None,
        // As it is spelled, so that a 64-bit id is not rounded.
        _ => Some(text.into()),
    })
}

/// An object's members, with any duplicates. Another value has none.
#[derive(Default)]
struct Members<'a>(Vec<(String, &'a RawValue)>);

fn members(value: &RawValue) -> Members<'_> {
    serde_json::from_str(value.get()).unwrap_or_default()
}

fn find<'a, 'b>(
    top: &Members<'b>,
    pointer: &'a str,
) -> Result<Option<&'b RawValue>, EnvelopeFault<'a>> {
    let mut found = None::<&RawValue>;
    for segment in &Field::new(pointer).path {
        let next = match found {
            None => top.only(segment),
            Some(array) if array.get().starts_with('[') => {
                let elements: Vec<_> = serde_json::from_str(array.get()).unwrap_or_default();
                Ok(array_index(segment).and_then(|index| elements.get(index).copied()))
            }
            Some(object) => members(object).only(segment),
        };
        found = next.or(Err(EnvelopeFault::At(pointer, "appears twice")))?;
        if found.is_none() {
            break;
        }
    }
    Ok(found)
}

impl<'a> Members<'a> {
    /// Parsers disagree on which of two members of one name counts, so that is an error.
    fn only(&self, name: &str) -> Result<Option<&'a RawValue>, ()> {
        let mut values = self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| *value);
        let first = values.next();
        if values.next().is_some() { Err(()) } else { Ok(first) }
    }
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
