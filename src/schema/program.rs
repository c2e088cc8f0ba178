//! A compiled schema: a flat list of subschemas that name each other by position.

use std::sync::Arc;

use serde_json::{Number, Value};

use super::content::Content;
use super::format::Format;
use super::keywords::items;
use super::lookup::{Choices, Names};
use super::multiple::Divisor;
use super::native::NativeType;
use crate::json::{Key, Kind, Node};
use crate::pattern::Pattern;

/// A subschema's position in its program.
pub type Id = usize;
pub const TRUE: Id = 0;
pub const FALSE: Id = 1;

pub const KINDS: [Kind; 10] = [
    Kind::Null,
    Kind::False,
    Kind::True,
    Kind::Integer,
    Kind::Decimal,
    Kind::Ascii,
    Kind::Unicode,
    Kind::Escaped,
    Kind::Array,
    Kind::Object,
];

/// A set of the tape's kinds of value.
pub type Kinds = u16;
pub const NUMBERS: Kinds = bit(Kind::Integer) | bit(Kind::Decimal);
pub const STRINGS: Kinds = bit(Kind::Ascii) | bit(Kind::Unicode) | bit(Kind::Escaped);

#[inline(always)]
pub const fn bit(kind: Kind) -> Kinds {
    1 << kind as u16
}

#[inline(always)]
pub fn key_bit(fingerprint: u16) -> u64 {
    1 << (fingerprint % 64)
}

/// A set of the things that `evaluate::marks` can find in a message.
pub type Findings = u8;
pub const NATIVE_VALUES: Findings = 1;
/// Members that a schema library's object does not declare.
pub const UNDECLARED_MEMBERS: Findings = 2;
/// Those of them that decode leaves out.
pub const STRIPPED_MEMBERS: Findings = 4;

#[derive(Default)]
pub struct Subschema {
    /// These four are worked out from the rest, by `link`.
    pub leads_to: Findings,
    pub gate: Gate,
    pub routes: [Route; KINDS.len()],
    /// The `key_bit` of each key that an object must have. It rules out most branches of a union.
    pub required_keys: u64,

    /// Whether it can be asked about one value several times, as the target of two references can.
    pub is_shared: bool,
    pub types: Types,
    pub native: Option<Native>,
    /// Draft 4 does not take 1.0 for an integer.
    pub integers_are_literal: bool,
    pub constant: Option<Box<Choices>>,
    pub choices: Option<Box<Choices>>,
    pub number: Option<Box<NumberRules>>,
    pub string: Option<Box<StringRules>>,
    pub array: Option<Box<ArrayRules>>,
    pub object: Option<Box<ObjectRules>>,
    /// In the order in which their violations are reported.
    pub applicators: Vec<Applicator>,
}

pub struct Native {
    pub native_type: NativeType,
    /// Set if the subschema takes other strings too. Only one that matches this is native.
    pub form: Option<Arc<Regex>>,
}

/// What can be said of a value from its token alone. Most fields need no more, and take no call.
#[derive(Clone, Copy, Default)]
pub struct Gate {
    /// Kinds that always pass.
    pub open: Kinds,
    /// Kinds that pass just if the number, or the ASCII string's length, is within `range`.
    pub ranged: Kinds,
    pub range: (f64, f64),
    /// As in the subschema.
    pub leads_to: Findings,
    /// Set in a [`Plan`], for a member that the object does not declare.
    pub is_undeclared: bool,
    /// The subschema that decides about all else.
    pub id: Id,
}

/// What is left to check once a value's kind is known. It leads past references, and past unions
/// of which only one branch takes that kind, to the subschema that has the work.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Route {
    pub check: Check,
    /// Whether a subschema on the way is.
    pub is_shared: bool,
    pub target: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Check {
    #[default]
    Accept,
    Refuse,
    /// Only the target's `const`, or only its `enum`.
    List,
    /// These need only the target's rules for that sort of value. `Scalar` takes in its lists.
    String,
    Scalar,
    Array,
    Object,
    Everything,
}

/// The value of `type`: a bit for each of `NAMES`.
#[derive(Clone, Copy, PartialEq)]
pub struct Types(u8);

impl Default for Types {
    fn default() -> Self {
        Self(u8::MAX)
    }
}

impl Types {
    pub const NONE: Self = Self(0);
    const NAMES: [(&str, Kinds); 7] = [
        ("null", bit(Kind::Null)),
        ("boolean", bit(Kind::False) | bit(Kind::True)),
        ("integer", bit(Kind::Integer)),
        ("number", NUMBERS),
        ("string", STRINGS),
        ("array", bit(Kind::Array)),
        ("object", bit(Kind::Object)),
    ];
    const NULL: u8 = 1;
    const INTEGER: u8 = 1 << 2;
    const NUMBER: u8 = 1 << 3;

    pub fn named(names: &Value) -> Option<Self> {
        let one = |name: &Value| Some(1 << Self::NAMES.iter().position(|known| name == known.0)?);
        let several = || items(names).try_fold(0, |all, name| Some(all | one(name)?));
        if names.is_array() { several() } else { one(names) }.map(Self)
    }

    pub fn or_null(self) -> Self {
        Self(self.0 | Self::NULL)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.members().map(|(name, _)| name)
    }

    /// The kinds of which every value has one of these types.
    pub fn kinds(self) -> Kinds {
        self.members().fold(0, |all, (_, kinds)| all | kinds)
    }

    fn members(self) -> impl Iterator<Item = (&'static str, Kinds)> {
        (0..Self::NAMES.len()).filter(move |at| self.0 >> at & 1 == 1).map(|at| Self::NAMES[at])
    }
}

impl Subschema {
    /// Whether a number with a point or an exponent has the right type only if it is an integer.
    #[inline]
    pub fn takes_only_whole_decimals(&self) -> bool {
        self.types.0 & (Types::INTEGER | Types::NUMBER) == Types::INTEGER
    }

    /// For a number that is written with a point or an exponent.
    pub fn takes_for_integer(&self, decimal: f64) -> bool {
        /// From here on JavaScript writes every integer with an exponent.
        const FIRST_WITH_EXPONENT: f64 = 1e21;
        decimal.fract() == 0.0
            && (!self.integers_are_literal || decimal.abs() >= FIRST_WITH_EXPONENT)
    }

    pub fn has_type_of(&self, node: Node) -> bool {
        self.types.kinds() & bit(node.kind()) != 0
            || (node.kind() == Kind::Decimal
                && self.takes_only_whole_decimals()
                && self.takes_for_integer(node.number()))
    }
}

/// Inclusive bounds on a length or a count.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    pub min: u64,
    pub max: u64,
}

impl Default for Span {
    fn default() -> Self {
        Self { min: 0, max: u64::MAX }
    }
}

impl Span {
    #[inline(always)]
    pub fn contains(self, count: usize) -> bool {
        self.min <= count as u64 && count as u64 <= self.max
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Minimum,
    Maximum,
    ExclusiveMinimum,
    ExclusiveMaximum,
}

impl Bound {
    /// Exact, also for a big integer.
    pub fn is_met(self, limit: &Number, node: Node) -> bool {
        let order = node.number().partial_cmp(&limit.as_f64().unwrap_or_default());
        order.map(|it| it.then(node.rounding())).is_some_and(|order| match self {
            Self::Minimum => order.is_ge(),
            Self::Maximum => order.is_le(),
            Self::ExclusiveMinimum => order.is_gt(),
            Self::ExclusiveMaximum => order.is_lt(),
        })
    }

    /// The doubles that meet it, inclusive.
    pub fn range(self, limit: &Number) -> (f64, f64) {
        let limit = limit.as_f64().unwrap_or_default();
        match self {
            Self::Minimum => (limit, f64::INFINITY),
            Self::Maximum => (f64::NEG_INFINITY, limit),
            Self::ExclusiveMinimum => (limit.next_up(), f64::INFINITY),
            Self::ExclusiveMaximum => (f64::NEG_INFINITY, limit.next_down()),
        }
    }
}

pub struct NumberRules {
    pub bounds: Vec<(Bound, Number)>,
    /// What meets all of them.
    pub range: (f64, f64),
    pub divisor: Option<Divisor>,
}

#[derive(Default)]
pub struct StringRules {
    pub characters: Span,
    /// Whether a character beyond U+FFFF counts twice, as it does for a JavaScript string.
    pub counts_utf16: bool,
    /// Whether `pattern`, or one beside it, is the form of a date or a big integer.
    pub is_native: bool,
    pub pattern: Option<Arc<Regex>>,
    /// zod exports `z.email()` as a long pattern, and beside it the format that it stands for.
    pub pattern_stands_for: Option<String>,
    pub format: Option<Format>,
    pub content: Option<Content>,
}

impl StringRules {
    pub fn reads_text(&self) -> bool {
        self.pattern.is_some() || self.format.is_some() || self.content.is_some()
    }
}

pub struct Regex {
    /// Of its automaton in a [`super::Cache`].
    pub slot: usize,
    pub source: String,
    pub pattern: Pattern,
}

#[derive(Default)]
pub struct ArrayRules {
    pub count: Span,
    pub unique: bool,
    pub prefix: Vec<Id>,
    /// For the items after the prefix.
    pub rest: Option<Id>,
    /// Before 2020-12, a tuple is written `items` and `additionalItems`.
    pub is_old_tuple: bool,
    pub contains: Option<Contains>,
}

pub struct Contains {
    pub schema: Id,
    pub min: Option<u64>,
    pub max: u64,
    /// From 2020-12 on, `unevaluatedItems` passes over the items that match.
    pub evaluates: bool,
}

#[derive(Default)]
pub struct ObjectRules {
    pub count: Span,
    /// Those in `properties` or `required`.
    pub names: Names,
    /// One for each of `names`.
    pub fields: Vec<Field>,
    /// Positions among `names`, as `required` lists them.
    pub required: Vec<usize>,
    pub dependent_required: Vec<(Key, Vec<Key>)>,
    pub patterns: Vec<(Arc<Regex>, Id)>,
    pub additional: Option<Id>,
    pub property_names: Option<Id>,
    /// What a member counts as if no subschema applies to it. Empty for plain JSON Schema.
    pub undeclared: Findings,
    /// Of its plans in a [`super::Cache`].
    pub slot: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Field {
    pub schema: Option<Id>,
    pub required: bool,
}

/// All that follows from an object's keys, which is the same for all objects of one shape.
pub struct Plan {
    pub shape: u64,
    /// One for each member. None if the keys alone refuse the object.
    pub gates: Option<Box<[Gate]>>,
    /// Whether a member is undeclared: in a nested object, and in the message itself, whose
    /// version field need not be declared.
    pub has_undeclared: [bool; 2],
    /// The position of the first member in which there may be something to mark.
    pub first_to_mark: usize,
}

/// Other subschemas that apply to the same value. No subschema reaches itself through these.
pub enum Applicator {
    /// A part of `allOf`, or the target of a reference.
    Also(Id),
    Union(Box<Union>),
    Not(Id),
    Conditional {
        condition: Id,
        then: Id,
        otherwise: Id,
    },
    /// `evaluates` is false for `dependencies`, which `unevaluatedProperties` does not see.
    Dependent {
        field: Box<Key>,
        schema: Id,
        evaluates: bool,
    },
    DependentNames {
        field: Box<Key>,
        names: Vec<Key>,
    },
    /// These two apply to the members or the items that no other part has looked at.
    UnevaluatedProperties(Id),
    UnevaluatedItems(Id),
}

impl Applicator {
    /// The subschemas that it applies to the value itself.
    pub fn parts(&self) -> Vec<Id> {
        match *self {
            Self::Also(id) | Self::Not(id) | Self::Dependent { schema: id, .. } => vec![id],
            Self::Union(ref union) => union.branches.clone(),
            Self::Conditional { condition, then, otherwise } => vec![condition, then, otherwise],
            _ => Vec::new(),
        }
    }
}

pub struct Union {
    /// True for `oneOf`.
    pub exclusive: bool,
    pub branches: Vec<Id>,
    pub jump: Option<Jump>,
}

/// Narrows a union's branches by a constant: an object's tag, or else the value itself.
pub struct Jump {
    pub tag: Option<Key>,
    pub constants: Choices,
    /// For each of the constants, the branches that name it.
    pub branches: Vec<Vec<Id>>,
    /// The branches that name no constant.
    pub untagged: Vec<Id>,
}
