//! What a schema says about each place in a message, read through `$ref`, `allOf` and unions.
//!
//! The *parts* of a schema are the subschemas that apply to the very value that it applies to.

use std::collections::BTreeSet;
use std::hash::Hash;

use serde_json::Value;

use super::field::array_index;
use crate::hashed;
use crate::json::sort;
use crate::schema::{Targets, entries, items};

/// The most places that a walk may find. Unions can multiply their number, but real schemas have
/// only hundreds.
const MAX_PLACES: usize = 20_000;
const UNIONS: [&str; 2] = ["anyOf", "oneOf"];

#[derive(Clone, Copy)]
pub struct SchemaOutline<'a> {
    pub targets: &'a Targets<'a>,
}

/// A step from a value down to some of its members or items.
#[derive(Clone, Copy)]
pub enum SchemaStep<'a> {
    Field(&'a str),
    Pattern(&'a str),
    OtherFields,
    Item(usize),
    OtherItems,
}

impl<'a> SchemaOutline<'a> {
    /// Returns a keyword's value. Returns null if the schema lacks the keyword, or if a `$ref`
    /// beside it makes its draft ignore it.
    pub fn keyword(self, schema: &'a Value, name: &str) -> &'a Value {
        match self.targets.get(&address(schema)) {
            Some(target) if target.replaces_siblings => &Value::Null,
            _ => &schema[name],
        }
    }

    /// Returns every part of `schemas` that may apply, including union branches and conditional
    /// parts.
    pub fn parts(self, schemas: &[&'a Value]) -> Vec<&'a Value> {
        reachable(schemas, &|schema| {
            let keyword = |name| self.keyword(schema, name);
            let branches = UNIONS.into_iter().flat_map(|union| items(keyword(union)));
            let dependents = ["dependentSchemas", "dependencies"].map(keyword);
            self.conjuncts(schema)
                .chain(branches)
                .chain(["if", "then", "else"].map(keyword).into_iter().filter(|it| it.is_object()))
                .chain(dependents.into_iter().flat_map(entries).map(|(_, part)| part))
                .collect()
        })
    }

    /// The parts that apply to every value.
    pub fn unconditional_parts(self, schema: &'a Value) -> Vec<&'a Value> {
        reachable(&[schema], &|schema| self.conjuncts(schema).collect())
    }

    fn conjuncts(self, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
        let target = self.targets.get(&address(schema)).map(|target| target.schema);
        target.into_iter().chain(items(self.keyword(schema, "allOf")))
    }

    /// Whether every valid value must pass some part for which `states` returns true.
    pub fn ensures(self, schema: &'a Value, states: &dyn Fn(&'a Value) -> bool) -> bool {
        self.ensures_once(schema, states, &mut hashed::Map::default())
    }

    /// `known` caches the answers. That ends cycles, and keeps the time linear when references
    /// share a target.
    fn ensures_once(
        self,
        schema: &'a Value,
        states: &dyn Fn(&'a Value) -> bool,
        known: &mut hashed::Map<*const Value, bool>,
    ) -> bool {
        if let Some(&answer) = known.get(&address(schema)) {
            return answer;
        }
        known.insert(schema, false);
        let mut ensures = |part| self.ensures_once(part, states, known);
        let answer = states(schema)
            || self.conjuncts(schema).any(&mut ensures)
            || UNIONS.iter().any(|union| {
                let branches = self.keyword(schema, union);
                branches.is_array() && items(branches).all(&mut ensures)
            });
        known.insert(schema, answer);
        answer
    }

    /// Whether every valid message has a value at `path`.
    pub fn requires(self, schema: &'a Value, path: &[String]) -> bool {
        let Some((first, rest)) = path.split_first() else { return true };
        let index = array_index(first);
        let has_first = |part| {
            let length = self.keyword(part, "minItems").as_u64().unwrap_or(0);
            self.lists_as_required(part, first) || index.is_some_and(|at| (at as u64) < length)
        };
        let has_rest = |part| {
            let item = index.and_then(|index| self.child(part, SchemaStep::Item(index)));
            let child = self.keyword(part, "properties").get(first).or(item);
            // `required` does not apply to null, so a nullable parent does not guarantee the nested
            // field.
            let may_be_null = |child| {
                *self.keyword(child, "nullable") == true
                    || items(self.keyword(child, "type")).any(|it| it == "null")
            };
            child.is_some_and(|child| !may_be_null(child) && self.requires(child, rest))
        };
        self.ensures(schema, &has_first) && (rest.is_empty() || self.ensures(schema, &has_rest))
    }

    fn lists_as_required(self, part: &'a Value, name: &str) -> bool {
        items(self.keyword(part, "required")).any(|required| required == name)
    }

    /// Whether some part declares or requires each step of `path`.
    pub fn declares(self, schemas: &[&'a Value], path: &[String]) -> bool {
        let Some((first, rest)) = path.split_first() else { return true };
        let parts = self.parts(schemas);
        let children = match self.names(&parts).get(first.as_str()) {
            Some(name) => self.children(&parts, SchemaStep::Field(name)),
            None => {
                match array_index(first).map(|at| self.children(&parts, SchemaStep::Item(at))) {
                    Some(children) if !children.is_empty() => children,
                    _ => return false,
                }
            }
        };
        self.declares(&children, rest)
    }

    /// The fields that `parts` declare or require.
    pub fn names(self, parts: &[&'a Value]) -> BTreeSet<&'a str> {
        let required = parts.iter().flat_map(|part| items(self.keyword(part, "required")));
        set_of(self.keys(parts, "properties").chain(required.filter_map(Value::as_str)))
    }

    pub fn patterns(self, parts: &[&'a Value]) -> BTreeSet<&'a str> {
        set_of(self.keys(parts, "patternProperties"))
    }

    fn keys(self, parts: &[&'a Value], keyword: &str) -> impl Iterator<Item = &'a str> {
        let maps = parts.iter().map(move |part| self.keyword(part, keyword));
        maps.flat_map(entries).map(|(key, _)| key.as_str())
    }

    /// Returns every step that `parts` may treat differently from the others.
    pub fn steps(self, parts: &[&'a Value]) -> Vec<SchemaStep<'a>> {
        let tuple_length = parts.iter().map(|part| self.tuple(part).len()).max().unwrap_or(0);
        (self.names(parts).into_iter().map(SchemaStep::Field))
            .chain(self.patterns(parts).into_iter().map(SchemaStep::Pattern))
            .chain([SchemaStep::OtherFields])
            .chain((0..tuple_length).map(SchemaStep::Item))
            .chain([SchemaStep::OtherItems])
            .collect()
    }

    /// The schemas that may apply one step down.
    pub fn children(self, parts: &[&'a Value], step: SchemaStep) -> Vec<&'a Value> {
        parts.iter().filter_map(|part| self.child(part, step)).collect()
    }

    pub fn child(self, part: &'a Value, step: SchemaStep) -> Option<&'a Value> {
        // An empty schema, as in `additionalProperties: {}`, only allows other members or items. It
        // does not describe them.
        let others = |keywords: &[&str]| {
            let mut schemas = keywords.iter().map(|name| self.keyword(part, name));
            schemas.find(|schema| entries(schema).next().is_some())
        };
        let other_fields = || others(&["additionalProperties", "unevaluatedProperties"]);
        let other_items = || others(&["items", "additionalItems", "unevaluatedItems"]);
        match step {
            SchemaStep::Field(name) => {
                self.keyword(part, "properties").get(name).or_else(other_fields)
            }
            SchemaStep::Pattern(pattern) => {
                self.keyword(part, "patternProperties").get(pattern).or_else(other_fields)
            }
            SchemaStep::OtherFields => other_fields(),
            SchemaStep::Item(index) => self.tuple(part).get(index).or_else(other_items),
            SchemaStep::OtherItems => other_items(),
        }
    }

    fn tuple(self, part: &'a Value) -> &'a [Value] {
        let mut lists = ["prefixItems", "items"].into_iter();
        lists.find_map(|name| self.keyword(part, name).as_array()).map_or(&[], Vec::as_slice)
    }

    /// The only values that a part allows, if it lists them.
    pub fn constants(self, part: &'a Value) -> Option<&'a [Value]> {
        match self.keyword(part, "const") {
            Value::Null => self.keyword(part, "enum").as_array().map(Vec::as_slice),
            value => Some(std::slice::from_ref(value)),
        }
    }

    /// Whether a part applies no others, so that its own keywords are all that it says.
    #[cfg(feature = "compat")]
    pub fn is_leaf(self, part: &'a Value) -> bool {
        self.parts(&[part]).len() == 1
    }

    /// Whether a part refuses every value of the type `name`, either by its `type` or because it
    /// refuses everything.
    pub fn excludes_type(self, part: &'a Value, name: &str) -> bool {
        let types = self.keyword(part, "type");
        *part == false
            || entries(self.keyword(part, "not")).next().is_none()
                && self.keyword(part, "not").is_object()
            || !types.is_null() && types != name && !items(types).any(|known| known == name)
    }
}

/// Builds a `BTreeSet` by insertion. `collect` would sort first, which adds 5 KB of code to the
/// WebAssembly module for each element type.
pub fn set_of<T: Ord>(members: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(members);
    set
}

fn address(schema: &Value) -> *const Value {
    schema
}

fn reachable<'a>(from: &[&'a Value], next: &dyn Fn(&'a Value) -> Vec<&'a Value>) -> Vec<&'a Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), hashed::Set::default(), from.to_vec());
    while let Some(schema) = pending.pop() {
        if seen.insert(address(schema)) {
            found.push(schema);
            pending.extend(next(schema));
        }
    }
    found
}

/// Numbers the places in a message that a walk over a schema has found, from 0. Two places with the
/// same subschemas and the same `Context` get the same number, which makes the walk of a recursive
/// schema end.
pub struct PlaceNumbering<'a, Context> {
    found: Vec<(Vec<&'a Value>, Context)>,
    numbers: hashed::Map<(Vec<u64>, Context), usize>,
}

impl<'a, Context: Clone + Eq + Hash> PlaceNumbering<'a, Context> {
    pub fn new(root: &'a Value, context: Context) -> Self {
        let mut numbers = hashed::Map::default();
        numbers.insert((vec![address(root).addr() as u64], context.clone()), 0);
        Self { found: vec![(vec![root], context)], numbers }
    }

    pub fn number(&mut self, schemas: Vec<&'a Value>, context: Context) -> Result<usize, String> {
        let mut addresses = Vec::from_iter(schemas.iter().map(|&one| address(one).addr() as u64));
        sort::integers(&mut addresses);
        addresses.dedup();
        let key = (addresses, context.clone());
        let number = *self.numbers.entry(key).or_insert(self.found.len());
        if number == MAX_PLACES {
            return Err(format!(
                "the schema describes more than {MAX_PLACES} places, too many for \
                 'reject-on-publish-deep'"
            ));
        }
        if number == self.found.len() {
            self.found.push((schemas, context));
        }
        Ok(number)
    }

    pub fn get(&self, number: usize) -> Option<(Vec<&'a Value>, Context)> {
        self.found.get(number).cloned()
    }
}
