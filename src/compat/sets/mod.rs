//! Schemas as sets of values, built from a few rules with intersection, union and complement.
//!
//! The sets are made from the program that the evaluator runs, so references, drafts and
//! annotations are already resolved. Equal parts of the two contracts become the same set, and so
//! need no comparison.

mod lower;
mod merge;
mod sample;
mod unevaluated;

use std::collections::{BTreeSet, HashMap};
use std::ops::Not;
use std::rc::Rc;
use std::sync::Arc;

use crate::schema::parts::{ContentRule, Regex, StringFormat};
pub use sample::{Sample, SampleValue};

/// A handle to a set in [`Sets`]. The lowest bit says whether the complement is meant, and the
/// other bits are the position of the term.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueSet(u32);

pub const ANYTHING: ValueSet = ValueSet(0);
pub const NOTHING: ValueSet = ValueSet(1);

impl Not for ValueSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl ValueSet {
    fn at(position: usize) -> Self {
        Self((position as u32) << 1)
    }

    fn position(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_complement(self) -> bool {
        self.0 & 1 == 1
    }

    /// Returns the complement of this set if `other` is a complement, and otherwise this set.
    pub fn signed_as(self, other: Self) -> Self {
        Self(self.0 ^ (other.0 & 1))
    }
}

/// The sorts into which all JSON values are partitioned. Examples are tried in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    String,
    Whole,
    Fraction,
    True,
    False,
    Null,
    Array,
    Object,
}

impl Sort {
    pub const ALL: [Self; 8] = [
        Self::String,
        Self::Whole,
        Self::Fraction,
        Self::True,
        Self::False,
        Self::Null,
        Self::Array,
        Self::Object,
    ];
    const NUMBERS: u8 = Self::Whole.bit() | Self::Fraction.bit();

    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A step from an object or an array to one of its values.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChildStep {
    Name(Rc<str>),
    Index(usize),
}

/// A number stored as its bits, so that it can be hashed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bits(u64);

impl Bits {
    pub fn of(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self((number + 0.0).to_bits())
    }

    pub fn number(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// The rule that defines a set. As in JSON Schema, a rule about one sort of value accepts all
/// values of the other sorts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum SetRule {
    /// The values that are in every part.
    All,
    /// The values that are in some part. This rule is for a union that a schema spells out, where
    /// the search prefers to split. An implication is written as the complement of an intersection
    /// instead.
    Union,
    Sorts(u8),
    /// This variant and the next are inclusive bounds on values of the given sorts. They bound a
    /// number's value, and any other value's length.
    AtLeast(u8, Bits),
    AtMost(u8, Bits),
    Numbers(BTreeSet<Bits>),
    MultipleOf(Bits),
    Strings(BTreeSet<Rc<str>>),
    Pattern(Arc<Regex>),
    Format(StringFormat),
    Content(ContentRule),
    /// The value at this step, if there is one, is in the only part.
    Child(ChildStep),
    /// Each member whose name is in the first part has a value in the second.
    Members,
    /// Each item from this index on is in the only part.
    Items(usize),
    /// At least so many items are in the only part.
    Contains(usize),
    Unique,
    /// A rule for these sorts that is too complex to express. Its number keeps it distinct from
    /// other such rules.
    Opaque(u8, usize),
}

/// A rule together with the sets that it refers to.
#[derive(PartialEq, Eq, Hash)]
pub struct Term {
    pub rule: SetRule,
    pub parts: Vec<ValueSet>,
}

impl Term {
    /// Returns `Some(true)` if `set` is the intersection of [`Self::operands`], `Some(false)` if it
    /// is their union, and None for a plain rule. `set` must be this term or its complement.
    pub fn needs_all(&self, set: ValueSet) -> Option<bool> {
        match self.rule {
            SetRule::All => Some(!set.is_complement()),
            SetRule::Union => Some(set.is_complement()),
            _ => None,
        }
    }

    pub fn operands(&self, set: ValueSet) -> impl DoubleEndedIterator<Item = ValueSet> {
        self.parts.iter().map(move |part| part.signed_as(set))
    }
}

/// The arena of all sets. Equal terms are stored once.
#[derive(Default)]
pub struct Sets {
    terms: Vec<Rc<Term>>,
    /// For each set and each complement, the sorts whose every value it is known to contain.
    whole_sorts: Vec<u8>,
    known: HashMap<Rc<Term>, ValueSet>,
}

impl Sets {
    pub fn new() -> Self {
        let mut sets = Self::default();
        sets.push(Rc::new(Term { rule: SetRule::All, parts: Vec::new() }), [u8::MAX, 0]);
        sets
    }

    pub fn term(&self, set: ValueSet) -> Rc<Term> {
        self.terms[set.position()].clone()
    }

    /// Returns whether a value of this sort is in the set, if the sort alone decides that.
    pub fn settles(&self, set: ValueSet, sort: Sort) -> Option<bool> {
        let has_all = |set: ValueSet| self.whole_sorts(set) & sort.bit() != 0;
        if has_all(set) { Some(true) } else { has_all(!set).then_some(false) }
    }

    /// Returns the one string that the set can contain, if that is obvious. A union's tag is the
    /// typical case.
    pub fn only_string(&self, set: ValueSet) -> Option<Sample> {
        if self.whole_sorts(!set) | Sort::String.bit() != u8::MAX {
            return None;
        }
        self.nearest_parts(set).find_map(|part| match &self.terms[part.position()].rule {
            SetRule::Strings(list) if list.len() == 1 && !part.is_complement() => {
                list.first().cloned().map(Sample::string)
            }
            _ => None,
        })
    }

    /// Some of the sets of which `set` is the intersection.
    fn nearest_parts(&self, set: ValueSet) -> impl Iterator<Item = ValueSet> {
        const MOST: usize = 8;
        let parts = |set: ValueSet| {
            let term = &self.terms[set.position()];
            term.operands(set).take(if term.needs_all(set) == Some(true) { MOST } else { 0 })
        };
        parts(set).flat_map(move |part| parts(part).chain([part]))
    }

    fn whole_sorts(&self, set: ValueSet) -> u8 {
        self.whole_sorts[set.0 as usize]
    }

    fn push(&mut self, term: Rc<Term>, whole_sorts: [u8; 2]) -> ValueSet {
        self.terms.push(term);
        self.whole_sorts.extend(whole_sorts);
        ValueSet::at(self.terms.len() - 1)
    }

    pub fn add(&mut self, rule: SetRule, parts: &[ValueSet]) -> ValueSet {
        let whole_sorts = self.whole_sorts_of(&rule, parts);
        match whole_sorts {
            [u8::MAX, _] => return ANYTHING,
            [_, u8::MAX] => return NOTHING,
            _ => {}
        }
        let term = Rc::new(Term { rule, parts: parts.to_vec() });
        if let Some(&set) = self.known.get(&term) {
            return set;
        }
        let set = self.push(term.clone(), whole_sorts);
        self.known.insert(term, set);
        set
    }

    /// Computes `whole_sorts` for a new set and for its complement.
    fn whole_sorts_of(&self, rule: &SetRule, parts: &[ValueSet]) -> [u8; 2] {
        let of_all = |sign: ValueSet| {
            let signed = parts.iter().map(|part| part.signed_as(sign));
            signed.fold([u8::MAX, 0], |[inside, outside], part| {
                [inside & self.whole_sorts(part), outside | self.whole_sorts(!part)]
            })
        };
        let concerns = match *rule {
            SetRule::All => return of_all(ANYTHING),
            SetRule::Union => {
                let [outside, inside] = of_all(NOTHING);
                return [inside, outside];
            }
            SetRule::Sorts(sorts) => return [sorts, !sorts],
            SetRule::AtLeast(sorts, _) | SetRule::AtMost(sorts, _) | SetRule::Opaque(sorts, _) => {
                sorts
            }
            SetRule::Numbers(_) | SetRule::MultipleOf(_) => Sort::NUMBERS,
            SetRule::Strings(_)
            | SetRule::Pattern(_)
            | SetRule::Format(_)
            | SetRule::Content(_) => Sort::String.bit(),
            SetRule::Child(ChildStep::Name(_)) | SetRule::Members => Sort::Object.bit(),
            SetRule::Child(ChildStep::Index(_))
            | SetRule::Items(_)
            | SetRule::Contains(_)
            | SetRule::Unique => Sort::Array.bit(),
        };
        [!concerns, 0]
    }

    fn junction(&mut self, rule: SetRule, neutral: ValueSet, mut parts: Vec<ValueSet>) -> ValueSet {
        parts.retain(|&part| part != neutral);
        parts.sort_unstable();
        parts.dedup();
        if let [only] = parts[..] { only } else { self.add(rule, &parts) }
    }

    pub fn all(&mut self, parts: impl Into<Vec<ValueSet>>) -> ValueSet {
        self.junction(SetRule::All, ANYTHING, parts.into())
    }

    pub fn union(&mut self, branches: impl Into<Vec<ValueSet>>) -> ValueSet {
        self.junction(SetRule::Union, NOTHING, branches.into())
    }

    /// The values that are in `then`, or else not in `condition`.
    pub fn implies(&mut self, condition: ValueSet, then: ValueSet) -> ValueSet {
        !self.all([condition, !then])
    }

    pub fn of_sort(&mut self, sort: Sort) -> ValueSet {
        self.add(SetRule::Sorts(sort.bit()), &[])
    }

    /// The objects or arrays that have a value in `values` at this step.
    pub fn having(&mut self, step: &ChildStep, values: ValueSet) -> ValueSet {
        !self.add(SetRule::Child(step.clone()), &[!values])
    }

    /// The objects that have a value in `values` at the end of a path of names.
    pub fn having_path(&mut self, path: &[String], values: ValueSet) -> ValueSet {
        path.iter()
            .rfold(values, |inner, name| self.having(&ChildStep::Name(name.as_str().into()), inner))
    }

    /// These strings, and all values that are not strings.
    pub fn strings(&mut self, strings: impl IntoIterator<Item = Rc<str>>) -> ValueSet {
        self.add(SetRule::Strings(strings.into_iter().collect()), &[])
    }
}
