//! An accepted message, for a host to build its own value from.

use crate::contract::Instant;
use crate::json::{Kind, Node, Tape};
use crate::schema::native::NativeType;
use crate::schema::{Mark, Marks};

/// The tags of the strings that stand for something else.
const DATE: u16 = 1;
const BIG_INTEGER: u16 = 2;
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A moment, counted from the start of 1970 in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    pub seconds: i64,
    pub nanoseconds: u32,
}

impl Date {
    fn parse(text: &str) -> Self {
        let Instant { milliseconds, finer_digits } = Instant::parse(text);
        let finer = finer_digits.bytes().chain([b'0'; 6]).take(6);
        let append = |number, digit: u8| 10 * number + u32::from(digit - b'0');
        let nanoseconds = finer.fold(milliseconds.rem_euclid(1000) as u32, append);
        Self { seconds: milliseconds.div_euclid(1000), nanoseconds }
    }

    /// With milliseconds, as JavaScript writes it, and any finer digits that are not zero.
    pub(super) fn to_text(self) -> String {
        let finer = self.nanoseconds % 1_000_000;
        let digits = if finer == 0 { String::new() } else { format!("{finer:06}") };
        let whole = self.seconds.saturating_mul(1000);
        let milliseconds = whole.saturating_add((self.nanoseconds / 1_000_000).into());
        Instant { milliseconds, finer_digits: digits.trim_end_matches('0') }.to_text()
    }
}

/// A value of the message, not yet looked at.
#[derive(Clone, Copy)]
pub struct Item<'a>(Node<'a>);

pub enum Value<'a> {
    Null,
    Boolean(bool),
    /// Any whole number, also if it is spelled `1.0`: the wire does not tell them apart.
    Integer(i64),
    Float(f64),
    String(&'a str),
    Date(Date),
    /// Decimal digits, after any minus sign.
    BigInteger(&'a str),
    /// See [`Item::elements`].
    Array,
    /// See [`Item::members`].
    Object,
}

impl<'a> Item<'a> {
    pub(super) fn root(tape: &'a mut Tape, marks: &Marks) -> Self {
        for mark in &marks.found {
            if let Mark::Native { token, native_type, .. } = *mark {
                let is_date = native_type == NativeType::Date;
                tape.tokens[token].tag = if is_date { DATE } else { BIG_INTEGER };
            }
        }
        marks.strip(tape);
        Self(tape.root())
    }

    #[inline(always)]
    pub fn value(self) -> Value<'a> {
        let node = self.0;
        match node.kind() {
            Kind::Null => Value::Null,
            Kind::False => Value::Boolean(false),
            Kind::True => Value::Boolean(true),
            Kind::Integer => {
                node.big_integer().map_or(Value::Integer(node.number() as i64), Value::BigInteger)
            }
            Kind::Decimal => match node.number() {
                it if it.abs() <= MAX_SAFE_INTEGER && it as i64 as f64 == it => {
                    Value::Integer(it as i64)
                }
                it => Value::Float(it),
            },
            Kind::Ascii | Kind::Unicode | Kind::Escaped => match node.token.tag {
                DATE => Value::Date(Date::parse(node.text())),
                BIG_INTEGER => Value::BigInteger(node.text()),
                _ => Value::String(node.text()),
            },
            Kind::Array => Value::Array,
            Kind::Object => Value::Object,
        }
    }

    /// A string as it is spelled, also if it is a date or a big integer.
    pub fn text(self) -> Option<&'a str> {
        self.0.as_str()
    }

    /// Of an array, or of an object with any members that its schema strips.
    pub fn count(self) -> usize {
        self.0.count()
    }

    /// Of an array.
    #[inline(always)]
    pub fn elements(self) -> impl ExactSizeIterator<Item = Self> {
        assert!(self.0.kind() == Kind::Array);
        let mut elements = self.0.elements();
        (0..self.0.count()).map(move |_| Self(elements.next().expect("it has that many")))
    }

    /// Of an object, without those that its schema strips.
    #[inline(always)]
    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        assert!(self.0.kind() == Kind::Object);
        let kept = self.0.members().filter(|(key, _)| key.kind() != Kind::Null);
        kept.map(|(key, value)| (key.text(), Self(value)))
    }
}
