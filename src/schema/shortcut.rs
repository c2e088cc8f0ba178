//! A quicker way to the answer "valid", for schemas that are mostly typed fields and lists.
//!
//! It never refuses a message. Where it says no, the validator decides, so it may be stricter than
//! the schema but must never be more lenient. Parts that are not plain go to a validator of their
//! own. In WebAssembly it pays because it makes no indirect call for each keyword.

use std::cell::RefCell;

use jsonschema::json::Node as _;
use serde_json::{Map, Value};

use super::Validator;
use super::fields::{entries, items};
use super::lint::is_annotation;
use crate::json::{Key, Kind, Node};

/// Fields are searched one by one, so wider objects are left to the validator.
const MAX_FIELDS: usize = 64;
/// Optional fields give one schema several shapes.
const PLANS: usize = 4;
const MAX_MEMBERS: usize = 256;

const NUMBERS: u16 = bit(Kind::Integer) | bit(Kind::Decimal);
const STRINGS: u16 = bit(Kind::Ascii) | bit(Kind::Unicode) | bit(Kind::Escaped);

/// Compiles a part of the schema on its own.
type Build<'a> = &'a dyn Fn(&Value) -> Option<Validator>;

pub struct Shortcut {
    /// A bit for each kind of value that may pass.
    kinds: u16,
    range: (f64, f64),
    characters: (u64, u64),
    choices: Option<Vec<Key>>,
    count: (u64, u64),
    items: Option<Box<Self>>,
    fields: Vec<Field>,
    required: usize,
    other_fields: Option<Box<Self>>,
    plans: [RefCell<Plan>; PLANS],
    delegate: Option<Validator>,
}

struct Field {
    key: Key,
    required: bool,
    value: Shortcut,
}

/// How an object's keys relate to the fields, which is the same for all objects of one shape.
#[derive(Default)]
struct Plan {
    /// The shape's, or 0.
    serial: u64,
    /// For each member, its place among the fields.
    fields: Vec<Option<usize>>,
    has_required: bool,
}

impl Shortcut {
    /// None if the schema is not plain at its top, or if a part of it cannot stand alone.
    pub fn new(schema: &Value, build: Build) -> Option<Self> {
        let mut keywords = schema.as_object()?.clone();
        keywords.retain(|keyword, _| !matches!(keyword.as_str(), "$schema" | "$id"));
        Self::plain(&keywords, build)
    }

    #[inline(always)]
    pub fn accepts(&self, node: Node) -> bool {
        match node.kind() {
            kind if self.kinds & bit(kind) == 0 => {
                self.delegate.as_ref().is_some_and(|delegate| ask(delegate, node))
            }
            Kind::Null | Kind::False | Kind::True => true,
            Kind::Integer | Kind::Decimal => {
                self.range.0 <= node.number() && node.number() <= self.range.1
            }
            Kind::Ascii | Kind::Unicode | Kind::Escaped => {
                node.string_length_within(self.characters.0, self.characters.1) == Some(true)
                    && self.choices.as_ref().is_none_or(|names| is_one_of(names, node))
            }
            Kind::Array => self.accepts_array(node),
            Kind::Object => self.accepts_object(node),
        }
    }

    fn accepts_array(&self, array: Node) -> bool {
        if let Some(items) = &self.items {
            for element in array.elements() {
                if !items.accepts(element) {
                    return false;
                }
            }
        }
        (self.count.0..=self.count.1).contains(&(array.count() as u64))
    }

    fn accepts_object(&self, object: Node) -> bool {
        // A plan is as long as its object, and is kept.
        if object.count() > MAX_MEMBERS {
            return false;
        }
        let serial = object.shape().map_or(0, |shape| shape.serial);
        let plan = &mut *self.plans[serial as usize % PLANS].borrow_mut();
        if serial == 0 || plan.serial != serial {
            self.draw_up(plan, object);
            plan.serial = serial;
        }
        for (field, (_, value)) in plan.fields.iter().zip(object.members()) {
            let shortcut = field.map(|at| &self.fields[at].value).or(self.other_fields.as_deref());
            if let Some(shortcut) = shortcut
                && !shortcut.accepts(value)
            {
                return false;
            }
        }
        plan.has_required
    }

    #[inline(never)]
    fn draw_up(&self, plan: &mut Plan, object: Node) {
        let position = |key| self.fields.iter().position(|field| field.key.matches(key));
        plan.fields.clear();
        plan.fields.extend(object.members().map(|(key, _)| position(key)));
        // The scanner has refused duplicates, so counting is enough.
        let required = plan.fields.iter().flatten().filter(|&&at| self.fields[at].required);
        plan.has_required = required.count() == self.required;
    }

    fn of_kinds(kinds: u16) -> Self {
        Self {
            kinds,
            range: (f64::MIN, f64::MAX),
            characters: (0, u64::MAX),
            choices: None,
            count: (0, u64::MAX),
            items: None,
            fields: Vec::new(),
            required: 0,
            other_fields: None,
            plans: Default::default(),
            delegate: None,
        }
    }

    fn part(schema: &Value, build: Build) -> Option<Self> {
        if let Some(allowed) = schema.as_bool() {
            return Some(Self::of_kinds(if allowed { u16::MAX } else { 0 }));
        }
        Self::plain(schema.as_object()?, build).or_else(|| {
            // `$ref` and its kin mean something else outside their document.
            let stands_alone = !schema.to_string().contains("\"$");
            let delegate = stands_alone.then(|| build(schema))??;
            Some(Self { delegate: Some(delegate), ..Self::of_kinds(0) })
        })
    }

    fn plain(keywords: &Map<String, Value>, build: Build) -> Option<Self> {
        let mut this = Self::of_kinds(u16::MAX);
        let required = keywords.get("required").unwrap_or(&Value::Null);
        for (keyword, value) in keywords.iter().filter(|(keyword, _)| !is_annotation(keyword)) {
            match (keyword.as_str(), value) {
                ("type", Value::Array(names)) => {
                    this.kinds &= names.iter().fold(0, |all, name| all | kinds(name));
                }
                ("type", name) => this.kinds &= kinds(name),
                ("const", Value::Number(number)) => {
                    this.kinds &= NUMBERS;
                    this.narrow(number.as_f64()?, number.as_f64()?);
                }
                ("const", name) => this.choose(std::slice::from_ref(name))?,
                ("enum", Value::Array(names)) => this.choose(names)?,
                ("minimum", _) => this.narrow(value.as_f64()?, f64::MAX),
                ("maximum", _) => this.narrow(f64::MIN, value.as_f64()?),
                ("exclusiveMinimum", _) => this.narrow(value.as_f64()?.next_up(), f64::MAX),
                ("exclusiveMaximum", _) => this.narrow(f64::MIN, value.as_f64()?.next_down()),
                ("minLength", _) => this.characters.0 = value.as_u64()?,
                ("maxLength", _) => this.characters.1 = value.as_u64()?,
                ("minItems", _) => this.count.0 = value.as_u64()?,
                ("maxItems", _) => this.count.1 = value.as_u64()?,
                ("items", _) => this.items = Some(Self::part(value, build)?.into()),
                ("required", Value::Array(names)) => this.required = names.len(),
                ("additionalProperties", _) => {
                    this.other_fields = Some(Self::part(value, build)?.into());
                }
                ("properties", Value::Object(fields)) if fields.len() <= MAX_FIELDS => {
                    for (name, part) in entries(value) {
                        let required = items(required).any(|listed| listed == name);
                        let value = Self::part(part, build)?;
                        this.fields.push(Field { key: Key::new(name), required, value });
                    }
                }
                _ => return None,
            }
        }
        let declared = this.fields.iter().filter(|field| field.required).count();
        (declared == this.required).then_some(this)
    }

    fn narrow(&mut self, lowest: f64, highest: f64) {
        self.range = (self.range.0.max(lowest), self.range.1.min(highest));
    }

    fn choose(&mut self, names: &[Value]) -> Option<()> {
        let keys = names.iter().map(|name| name.as_str().map(Key::new));
        let earlier = self.choices.replace(keys.collect::<Option<_>>()?);
        self.kinds &= STRINGS;
        (earlier.is_none() && names.len() <= MAX_FIELDS).then_some(())
    }
}

fn is_one_of(names: &[Key], string: Node) -> bool {
    names.iter().any(|name| name.is(&string.tape.bytes, string.token))
}

/// Out of line, so that the validator's set-up does not weigh on the loops above.
#[inline(never)]
fn ask(delegate: &Validator, node: Node) -> bool {
    delegate.is_valid(node)
}

const fn bit(kind: Kind) -> u16 {
    1 << kind as u16
}

fn kinds(type_name: &Value) -> u16 {
    match type_name.as_str() {
        Some("null") => bit(Kind::Null),
        Some("boolean") => bit(Kind::False) | bit(Kind::True),
        // Drafts differ on whether 1.0 is an integer.
        Some("integer") => bit(Kind::Integer),
        Some("number") => NUMBERS,
        Some("string") => STRINGS,
        Some("array") => bit(Kind::Array),
        Some("object") => bit(Kind::Object),
        _ => 0,
    }
}
