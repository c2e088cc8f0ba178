//! Schemas as sets of values, built from a few rules with intersection, union and complement.
//!
//! They are made from the program that the evaluator runs, so references, drafts and annotations
//! are gone. Equal parts of the two contracts become one set, and then need no comparing.

mod lower;
mod merge;
mod sample;
mod unevaluated;

use std::collections::{BTreeSet, HashMap};
use std::ops::Not;
use std::rc::Rc;
use std::sync::Arc;

use crate::schema::parts::{Content, Format, Regex};
pub use sample::{Sample, Shape};

/// A position in [`Sets`], and in the lowest bit whether its complement is meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Set(u32);

pub const ANYTHING: Set = Set(0);
pub const NOTHING: Set = Set(1);

impl Not for Set {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Set {
    fn at(position: usize) -> Self {
        Self((position as u32) << 1)
    }

    fn position(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_complement(self) -> bool {
        self.0 & 1 == 1
    }

    /// Its complement, if `other` is one.
    pub fn signed_as(self, other: Self) -> Self {
        Self(self.0 ^ (other.0 & 1))
    }
}

/// Every value is of one sort. They stand in the order in which examples are tried.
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

/// The way from an object or an array to one of its values.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Name(Rc<str>),
    Index(usize),
}

/// A number by its bits, which can be hashed.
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

/// As in JSON Schema, a rule about one sort of value takes in all values of the other sorts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The values that are in every part.
    All,
    /// The values that are in some part. It stands only for a union that a schema spells out.
    Union,
    Sorts(u8),
    /// Inclusive bounds, for values of these sorts, on a number or else on a length.
    AtLeast(u8, Bits),
    AtMost(u8, Bits),
    Numbers(BTreeSet<Bits>),
    MultipleOf(Bits),
    Strings(BTreeSet<Rc<str>>),
    Pattern(Arc<Regex>),
    Format(Format),
    Content(Content),
    /// The value at this step, if there is one, is in the only part.
    Child(Step),
    /// Each member whose name is in the first part has a value in the second.
    Members,
    /// Each item from this index on is in the only part.
    Items(usize),
    /// At least so many items are in the only part.
    Contains(usize),
    Unique,
    /// A rule for these sorts that is too intricate to write out. Its number tells it from others.
    Opaque(u8, usize),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Term {
    pub rule: Rule,
    pub parts: Vec<Set>,
}

impl Term {
    /// Whether `set`, which is this term or its complement, is an intersection (true) or a union
    /// (false) of [`Self::operands`].
    pub fn needs_all(&self, set: Set) -> Option<bool> {
        match self.rule {
            Rule::All => Some(!set.is_complement()),
            Rule::Union => Some(set.is_complement()),
            _ => None,
        }
    }

    pub fn operands(&self, set: Set) -> impl DoubleEndedIterator<Item = Set> {
        self.parts.iter().map(move |part| part.signed_as(set))
    }
}

#[derive(Default)]
pub struct Sets {
    terms: Vec<Rc<Term>>,
    /// By a set's own number: the sorts of which it is known to have every value.
    whole_sorts: Vec<u8>,
    known: HashMap<Rc<Term>, Set>,
}

impl Sets {
    pub fn new() -> Self {
        let mut sets = Self::default();
        sets.push(Rc::new(Term { rule: Rule::All, parts: Vec::new() }), [u8::MAX, 0]);
        sets
    }

    pub fn term(&self, set: Set) -> Rc<Term> {
        self.terms[set.position()].clone()
    }

    /// Whether a value is in the set, if its sort alone says.
    pub fn settles(&self, set: Set, sort: Sort) -> Option<bool> {
        let has_all = |set: Set| self.whole_sorts(set) & sort.bit() != 0;
        if has_all(set) { Some(true) } else { has_all(!set).then_some(false) }
    }

    /// A string that is plainly the only value that the set can have, as that of a union's tag is.
    pub fn only_string(&self, set: Set) -> Option<Sample> {
        if self.whole_sorts(!set) | Sort::String.bit() != u8::MAX {
            return None;
        }
        self.nearest_parts(set).find_map(|part| match &self.terms[part.position()].rule {
            Rule::Strings(list) if list.len() == 1 && !part.is_complement() => {
                list.first().cloned().map(Sample::string)
            }
            _ => None,
        })
    }

    /// Some of the sets of which `set` is the intersection.
    fn nearest_parts(&self, set: Set) -> impl Iterator<Item = Set> {
        const MOST: usize = 8;
        let parts = |set: Set| {
            let term = &self.terms[set.position()];
            term.operands(set).take(if term.needs_all(set) == Some(true) { MOST } else { 0 })
        };
        parts(set).flat_map(move |part| parts(part).chain([part]))
    }

    fn whole_sorts(&self, set: Set) -> u8 {
        self.whole_sorts[set.0 as usize]
    }

    fn push(&mut self, term: Rc<Term>, whole_sorts: [u8; 2]) -> Set {
        self.terms.push(term);
        self.whole_sorts.extend(whole_sorts);
        Set::at(self.terms.len() - 1)
    }

    pub fn add(&mut self, rule: Rule, parts: &[Set]) -> Set {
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

    /// For the set, and for its complement.
    fn whole_sorts_of(&self, rule: &Rule, parts: &[Set]) -> [u8; 2] {
        let of_all = |sign: Set| {
            let signed = parts.iter().map(|part| part.signed_as(sign));
            signed.fold([u8::MAX, 0], |[inside, outside], part| {
                [inside & self.whole_sorts(part), outside | self.whole_sorts(!part)]
            })
        };
        let concerns = match *rule {
            Rule::All => return of_all(ANYTHING),
            Rule::Union => {
                let [outside, inside] = of_all(NOTHING);
                return [inside, outside];
            }
            Rule::Sorts(sorts) => return [sorts, !sorts],
            Rule::AtLeast(sorts, _) | Rule::AtMost(sorts, _) | Rule::Opaque(sorts, _) => sorts,
            Rule::Numbers(_) | Rule::MultipleOf(_) => Sort::NUMBERS,
            Rule::Strings(_) | Rule::Pattern(_) | Rule::Format(_) | Rule::Content(_) => {
                Sort::String.bit()
            }
            Rule::Child(Step::Name(_)) | Rule::Members => Sort::Object.bit(),
            Rule::Child(Step::Index(_)) | Rule::Items(_) | Rule::Contains(_) | Rule::Unique => {
                Sort::Array.bit()
            }
        };
        [!concerns, 0]
    }

    fn junction(&mut self, rule: Rule, neutral: Set, mut parts: Vec<Set>) -> Set {
        parts.retain(|&part| part != neutral);
        parts.sort_unstable();
        parts.dedup();
        if let [only] = parts[..] { only } else { self.add(rule, &parts) }
    }

    pub fn all(&mut self, parts: impl Into<Vec<Set>>) -> Set {
        self.junction(Rule::All, ANYTHING, parts.into())
    }

    pub fn union(&mut self, branches: impl Into<Vec<Set>>) -> Set {
        self.junction(Rule::Union, NOTHING, branches.into())
    }

    /// The values that are in `then`, or else not in `condition`.
    pub fn implies(&mut self, condition: Set, then: Set) -> Set {
        !self.all([condition, !then])
    }

    pub fn of_sort(&mut self, sort: Sort) -> Set {
        self.add(Rule::Sorts(sort.bit()), &[])
    }

    /// The objects or arrays that have a value in `values` at this step.
    pub fn having(&mut self, step: &Step, values: Set) -> Set {
        !self.add(Rule::Child(step.clone()), &[!values])
    }

    /// The objects that have a value in `values` at the end of a path of names.
    pub fn having_path(&mut self, path: &[String], values: Set) -> Set {
        path.iter()
            .rfold(values, |inner, name| self.having(&Step::Name(name.as_str().into()), inner))
    }

    /// These strings, and all values that are not strings.
    pub fn strings(&mut self, strings: impl IntoIterator<Item = Rc<str>>) -> Set {
        self.add(Rule::Strings(strings.into_iter().collect()), &[])
    }
}
