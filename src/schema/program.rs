//! A compiled schema: a flat list of subschemas that name each other by position.

use std::sync::Arc;

use serde_json::{Number, Value};

use super::content::ContentRule;
use super::format::StringFormat;
use super::keywords::items;
use super::lookup::{Choices, Names};
use super::multiple::Divisor;
use super::native::NativeType;
use crate::json::{Key, TapeNode, TokenKind};
use crate::pattern::Pattern;

/// A subschema's position in its program.
pub type Id = usize;
pub const TRUE: Id = 0;
pub const FALSE: Id = 1;

pub const KINDS: [TokenKind; 10] = [
    TokenKind::Null,
    TokenKind::False,
    TokenKind::True,
    TokenKind::Integer,
    TokenKind::Decimal,
    TokenKind::Ascii,
    TokenKind::Unicode,
    TokenKind::Escaped,
    TokenKind::Array,
    TokenKind::Object,
];

/// A bit set of token kinds.
pub type Kinds = u16;
pub const NUMBERS: Kinds = bit(TokenKind::Integer) | bit(TokenKind::Decimal);
pub const STRINGS: Kinds =
    bit(TokenKind::Ascii) | bit(TokenKind::Unicode) | bit(TokenKind::Escaped);

#[inline(always)]
pub const fn bit(kind: TokenKind) -> Kinds {
    1 << kind as u16
}

#[inline(always)]
pub fn key_bit(fingerprint: u16) -> u64 {
    1 << (fingerprint % 64)
}

/// A bit set of the kinds of mark that `evaluate::marks` can find in a message.
pub type MarkKinds = u8;
pub const NATIVE_VALUES: MarkKinds = 1;
/// Members that a schema library's object does not declare.
pub const UNDECLARED_MEMBERS: MarkKinds = 2;
/// Undeclared members that decode removes from the value.
pub const STRIPPED_MEMBERS: MarkKinds = 4;

#[derive(Default)]
pub struct Subschema {
    /// The kinds of mark that a value under this subschema can hold. `link` computes this field and
    /// the next three.
    pub leads_to: MarkKinds,
    pub gate: TokenGate,
    pub routes: [KindRoute; KINDS.len()],
    /// A Bloom filter of the keys that an object must have, made with [`key_bit`]. It rules out
    /// most branches of a union without running them.
    pub required_keys: u64,

    /// Whether the subschema can be run on one value several times, as the target of two references
    /// can. Only such a subschema benefits from remembered verdicts.
    pub is_shared: bool,
    pub types: Types,
    pub native: Option<Native>,
    pub repair: Option<Repair>,
    /// Set under draft 4, where 1.0 does not count as an integer.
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

/// How a schema library makes use of a value that does not fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Repair {
    /// The user's code sees the value first, and may convert it or rename its fields.
    Preprocess,
    /// The value is replaced as a whole.
    Catch,
}

pub struct Native {
    pub native_type: NativeType,
    /// Set if the subschema accepts other strings too. Only a string that matches this pattern is
    /// then a native value.
    pub form: Option<Arc<Regex>>,
}

/// The part of a subschema that can be checked from a value's token alone. That decides most
/// fields, without a function call.
#[derive(Clone, Copy, Default)]
pub struct TokenGate {
    /// Kinds that always pass.
    pub open: Kinds,
    /// Kinds that pass if and only if the number, or the length of the ASCII string, is within
    /// `range`.
    pub ranged: Kinds,
    pub range: (f64, f64),
    /// A copy of the subschema's `leads_to`.
    pub leads_to: MarkKinds,
    /// Set in a [`ShapePlan`], for a member that the object does not declare.
    pub is_undeclared: bool,
    /// The subschema to run when the gate cannot decide.
    pub id: Id,
}

/// What is left to check once a value's kind is known. A route skips references, and unions in
/// which only one branch accepts that kind. It points straight at the subschema that has rules to
/// check.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct KindRoute {
    pub check: RouteCheck,
    /// Whether any subschema along the route has `is_shared` set.
    pub is_shared: bool,
    pub target: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum RouteCheck {
    #[default]
    Accept,
    Refuse,
    /// Checks only the target's `const`, or only its `enum`.
    List,
    /// This variant and the next three check only the target's rules for that type of value.
    /// `Scalar` also checks `const` and `enum`.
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
        ("null", bit(TokenKind::Null)),
        ("boolean", bit(TokenKind::False) | bit(TokenKind::True)),
        ("integer", bit(TokenKind::Integer)),
        ("number", NUMBERS),
        ("string", STRINGS),
        ("array", bit(TokenKind::Array)),
        ("object", bit(TokenKind::Object)),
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

    /// The token kinds whose values always have one of these types.
    pub fn kinds(self) -> Kinds {
        self.members().fold(0, |all, (_, kinds)| all | kinds)
    }

    fn members(self) -> impl Iterator<Item = (&'static str, Kinds)> {
        (0..Self::NAMES.len()).filter(move |at| self.0 >> at & 1 == 1).map(|at| Self::NAMES[at])
    }
}

impl Subschema {
    /// Whether the type allows `integer` but not `number`. A number with a point or an exponent
    /// must then be whole.
    #[inline]
    pub fn takes_only_whole_decimals(&self) -> bool {
        self.types.0 & (Types::INTEGER | Types::NUMBER) == Types::INTEGER
    }

    /// Whether a number that is written with a point or an exponent counts as an integer.
    pub fn takes_for_integer(&self, decimal: f64) -> bool {
        /// From this value up, JavaScript writes every integer with an exponent.
        const FIRST_WITH_EXPONENT: f64 = 1e21;
        decimal.fract() == 0.0
            && (!self.integers_are_literal || decimal.abs() >= FIRST_WITH_EXPONENT)
    }

    pub fn has_type_of(&self, node: TapeNode) -> bool {
        self.types.kinds() & bit(node.kind()) != 0
            || (node.kind() == TokenKind::Decimal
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
pub enum NumberBound {
    Minimum,
    Maximum,
    ExclusiveMinimum,
    ExclusiveMaximum,
}

impl NumberBound {
    /// Whether the number at `node` meets the bound. The comparison is exact even for a big
    /// integer.
    pub fn is_met(self, limit: &Number, node: TapeNode) -> bool {
        let order = node.number().partial_cmp(&limit.as_f64().unwrap_or_default());
        order.map(|it| it.then(node.rounding())).is_some_and(|order| match self {
            Self::Minimum => order.is_ge(),
            Self::Maximum => order.is_le(),
            Self::ExclusiveMinimum => order.is_gt(),
            Self::ExclusiveMaximum => order.is_lt(),
        })
    }

    /// Returns the inclusive range of the doubles that meet the bound.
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
    pub bounds: Vec<(NumberBound, Number)>,
    /// The inclusive range of the doubles that meet all the bounds.
    pub range: (f64, f64),
    pub divisor: Option<Divisor>,
}

#[derive(Default)]
pub struct StringRules {
    pub characters: Span,
    /// Whether a character beyond U+FFFF counts twice, as it does for a JavaScript string.
    pub counts_utf16: bool,
    /// Whether the subschema demands a date or a big integer. The type's pattern is then in
    /// `pattern`, or in an `allOf` beside it.
    pub is_native: bool,
    pub pattern: Option<Arc<Regex>>,
    /// The format that error messages name in place of a long pattern. For example, zod exports
    /// `z.email()` as a long pattern with `format: "email"` beside it.
    pub pattern_stands_for: Option<String>,
    pub format: Option<StringFormat>,
    pub content: Option<ContentRule>,
}

impl StringRules {
    pub fn reads_text(&self) -> bool {
        self.pattern.is_some() || self.format.is_some() || self.content.is_some()
    }
}

pub struct Regex {
    /// The index of the pattern's automaton in a [`super::SchemaCache`].
    pub slot: usize,
    pub source: String,
    pub pattern: Pattern,
}

#[derive(Default)]
pub struct ArrayRules {
    pub count: Span,
    pub unique: bool,
    pub prefix: Vec<Id>,
    /// The subschema for the items after the prefix.
    pub rest: Option<Id>,
    /// Whether the tuple is written with `items` and `additionalItems`, as it is before draft
    /// 2020-12.
    pub is_old_tuple: bool,
    pub contains: Option<Contains>,
}

pub struct Contains {
    pub schema: Id,
    pub min: Option<u64>,
    pub max: u64,
    /// Whether matching items count as evaluated for `unevaluatedItems`. They do from draft 2020-12
    /// on.
    pub evaluates: bool,
}

#[derive(Default)]
pub struct ObjectRules {
    pub count: Span,
    /// The names that `properties` or `required` lists.
    pub names: Names,
    /// One for each of `names`.
    pub fields: Vec<PropertyRule>,
    /// The position in `names` of each required field, in the order of the `required` keyword.
    pub required: Vec<usize>,
    pub dependent_required: Vec<(Key, Vec<Key>)>,
    pub patterns: Vec<(Arc<Regex>, Id)>,
    pub additional: Option<Id>,
    pub property_names: Option<Id>,
    /// The kinds of mark that a member gets if no subschema applies to it. Empty for plain JSON
    /// Schema.
    pub undeclared: MarkKinds,
    /// The index of this subschema's plans in a [`super::SchemaCache`].
    pub slot: usize,
}

#[derive(Clone, Copy, Default)]
pub struct PropertyRule {
    pub schema: Option<Id>,
    pub required: bool,
}

/// The checks that one subschema makes on objects of one shape. Everything that depends only on the
/// keys is worked out once, here.
pub struct ShapePlan {
    pub shape: u64,
    /// One gate for each member. None if the keys alone are enough to refuse the object.
    pub gates: Option<Box<[TokenGate]>>,
    /// Whether some member is undeclared. The first flag is for a nested object. The second is for
    /// the message's root, where the version field need not be declared.
    pub has_undeclared: [bool; 2],
    /// The position of the first member in which there may be something to mark.
    pub first_to_mark: usize,
}

/// A keyword that applies other subschemas to the same value. No subschema can reach itself through
/// applicators alone.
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
    /// This variant and the next apply to the members or the items that no other subschema has
    /// evaluated.
    UnevaluatedProperties(Id),
    UnevaluatedItems(Id),
}

impl Applicator {
    /// The subschemas that the applicator applies to the value itself.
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

/// A jump table that narrows down a union's branches by a constant. The constant is the object's
/// `tag` field or, without a tag, the value itself.
pub struct Jump {
    pub tag: Option<Key>,
    pub constants: Choices,
    /// For each of the constants, the branches that name it.
    pub branches: Vec<Vec<Id>>,
    /// The branches that name no constant.
    pub untagged: Vec<Id>,
}
