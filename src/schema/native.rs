//! Native values: dates and big integers. On the wire each is a string of a fixed form, and the
//! host converts it to a type of its own.

use serde_json::Value;

pub const KEYWORD: &str = "x-queue-contract-type";

/// RFC 3339's date-time without leap seconds, which a `Date` cannot hold.
const DATE: &str = concat!(
    "^(?:[0-9]{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12][0-9]|3[01])",
    "|(?:0[469]|11)-(?:0[1-9]|[12][0-9]|30)|02-(?:0[1-9]|1[0-9]|2[0-8]))",
    "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)",
    "[Tt](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\\.[0-9]+)?",
    "(?:[Zz]|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9])$"
);
/// One spelling for each number, so that equal keys are equal strings.
const BIGINT: &str = "^(?:0|-?[1-9][0-9]*)$";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeType {
    Date,
    BigInt,
}

impl NativeType {
    /// Returns the type that a value of [`KEYWORD`] demands: `date` or `bigint`.
    pub fn demanded_by(keyword: &Value) -> Option<Self> {
        Self::named(keyword.as_str()?)
    }

    /// Returns the type that `coerced-date` or `coerced-bigint` allows without demanding it. A
    /// string of the type's form counts as that type. Any other value is left for a schema library
    /// to coerce.
    pub fn offered_by(keyword: &Value) -> Option<Self> {
        Self::named(keyword.as_str()?.strip_prefix("coerced-")?)
    }

    fn named(name: &str) -> Option<Self> {
        [Self::Date, Self::BigInt].into_iter().find(|known| known.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::BigInt => "bigint",
        }
    }

    /// The pattern of its form on the wire.
    pub fn pattern(self) -> &'static str {
        match self {
            Self::Date => DATE,
            Self::BigInt => BIGINT,
        }
    }
}

/// A string that a host wrote for one of its own dates or big integers.
#[derive(Clone, Copy)]
pub struct GivenNative {
    /// The offset of the string's opening quote. Every list of these is sorted by offset.
    pub offset: usize,
    pub native_type: NativeType,
}

impl GivenNative {
    pub fn at(list: &[Self], offset: usize) -> Option<NativeType> {
        let position = list.binary_search_by_key(&offset, |given| given.offset).ok()?;
        Some(list[position].native_type)
    }
}
