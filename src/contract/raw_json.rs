//! Finds a value in JSON without judging it, or anything beside it. That is for the envelope around
//! a message, and for the identity of a message that the scanner refuses.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::field::{Field, array_index};

/// An object's members, with any duplicates, or an array's items under their indexes.
pub enum RawObject<'a> {
    Members(Vec<(String, &'a RawValue)>),
    Items(Vec<&'a RawValue>),
}

/// An object has the member twice, and parsers disagree on which one counts.
pub struct Duplicate;

impl<'a> RawObject<'a> {
    /// None for text that is no JSON, or that is neither an object nor an array.
    pub fn parse(json: &'a str) -> Option<Self> {
        match json.trim_ascii_start().starts_with('[') {
            true => serde_json::from_str(json).ok().map(Self::Items),
            false => serde_json::from_str(json).ok().map(|Members(members)| Self::Members(members)),
        }
    }

    /// The JSON text at a path.
    pub fn find(&self, path: &[String]) -> Result<Option<&'a str>, Duplicate> {
        let mut has_duplicate = false;
        let found = self.find_last(path, &mut has_duplicate);
        if has_duplicate { Err(Duplicate) } else { Ok(found) }
    }

    /// Of two members of one name it takes the last, as `JSON.parse` does.
    pub fn find_leniently(&self, field: &Field) -> Option<&'a str> {
        let by_name = self.find_last(&[field.name().into()], &mut false);
        by_name.or_else(|| self.find_last(&field.path, &mut false))
    }

    fn find_last(&self, path: &[String], has_duplicate: &mut bool) -> Option<&'a str> {
        let (first, rest) = path.split_first()?;
        let value: &'a RawValue = match self {
            Self::Items(items) => items.get(array_index(first)?)?,
            Self::Members(members) => {
                let mut named = members.iter().rev().filter(|(name, _)| name == first);
                let (_, last) = named.next()?;
                *has_duplicate |= named.next().is_some();
                last
            }
        };
        match rest {
            [] => Some(value.get()),
            _ => Self::parse(value.get())?.find_last(rest, has_duplicate),
        }
    }
}

struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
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
