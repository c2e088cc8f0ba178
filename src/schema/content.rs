//! `contentEncoding` and `contentMediaType`, which only draft 7 checks.

use serde_json::Value;

use super::explain::BrokenRule;
use crate::json::rfc4648::{BASE16, BASE32, BASE32HEX, BASE64, BASE64URL, Encoding};

pub const JSON: &str = "application/json";

static ENCODINGS: [(&str, Encoding); 5] = [
    ("base16", BASE16),
    ("base32", BASE32),
    ("base32hex", BASE32HEX),
    ("base64", BASE64),
    ("base64url", BASE64URL),
];

#[derive(Clone, Copy)]
pub struct ContentRule {
    encoding: Option<&'static (&'static str, Encoding)>,
    is_json: bool,
}

impl ContentRule {
    /// Returns None if the schema asks for nothing that can be checked.
    pub fn of(schema: &Value) -> Option<Self> {
        let encoding = match schema.get("contentEncoding") {
            Some(name) => Some(ENCODINGS.iter().find(|known| name == known.0)?),
            None => None,
        };
        let is_json = schema["contentMediaType"] == JSON;
        (is_json || encoding.is_some()).then_some(Self { encoding, is_json })
    }

    #[cfg(feature = "compat")]
    pub fn identity(&self) -> (Option<&'static str>, bool) {
        (self.encoding.map(|(name, _)| *name), self.is_json)
    }

    #[inline(never)]
    pub fn rule_broken_by(&self, text: &str) -> Option<BrokenRule<'static>> {
        let is_bad_json = |text: &str| self.is_json && serde_json::from_str::<Value>(text).is_err();
        let Some((name, encoding)) = self.encoding else {
            return is_bad_json(text).then_some(BrokenRule::MediaType(JSON));
        };
        let Some(bytes) = encoding.decode(text.as_bytes()) else {
            return Some(BrokenRule::Encoding(name));
        };
        match str::from_utf8(&bytes) {
            Ok(decoded) => is_bad_json(decoded).then_some(BrokenRule::MediaType(JSON)),
            Err(_) => self.is_json.then_some(BrokenRule::Encoding(name)),
        }
    }
}
