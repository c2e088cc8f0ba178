//! Builds values of a set. These are guesses: a wrong one is thrown out by the real contracts.

use jsonschema::canonical::{
    ArrayView, CanonicalSchema, CanonicalView, Distinctness, ObjectView, ObjectViolationView,
};
use jsonschema::{JsonType, JsonTypeSet};
use serde_json::{Map, Number, Value, json};

use super::{all_or_none, may_hold, read, scalars};

const DEEPEST: usize = 24;
const MOST_STEPS: usize = 5_000;
const MOST_SAMPLES: usize = 6;
const MOST_MEMBERS: u64 = 2_000;

const PLAINEST_FIRST: [JsonType; 7] = [
    JsonType::String,
    JsonType::Integer,
    JsonType::Number,
    JsonType::Boolean,
    JsonType::Null,
    JsonType::Array,
    JsonType::Object,
];

/// Bounded in depth and in steps, because references can make a schema endless or exponential.
#[derive(Default)]
pub struct Sampler {
    depth: usize,
    steps: usize,
}

impl Sampler {
    pub fn of(&mut self, set: &CanonicalSchema) -> Vec<Value> {
        self.up_to(MOST_SAMPLES, set)
    }

    pub fn one(&mut self, set: &CanonicalSchema) -> Option<Value> {
        self.up_to(1, set).pop()
    }

    fn up_to(&mut self, wanted: usize, set: &CanonicalSchema) -> Vec<Value> {
        if self.depth == DEEPEST || self.steps == MOST_STEPS {
            return Vec::new();
        }
        self.steps += 1;
        self.depth += 1;
        let mut samples = Vec::new();
        for guess in self.guesses(wanted, set) {
            if samples.len() < wanted && !samples.contains(&guess) && may_hold(set, &guess) {
                samples.push(guess);
            }
        }
        self.depth -= 1;
        samples
    }

    fn guesses(&mut self, wanted: usize, set: &CanonicalSchema) -> Vec<Value> {
        match set.view() {
            CanonicalView::False | CanonicalView::Raw(_) => Vec::new(),
            CanonicalView::True | CanonicalView::Not(_) => of_types(JsonTypeSet::all()),
            CanonicalView::MultiType(types) => of_types(types),
            CanonicalView::Const(value) => vec![value],
            CanonicalView::Enum(values) => values,
            CanonicalView::String(rules) => scalars::strings(&rules),
            CanonicalView::Integer(n) => scalars::numbers([n.minimum, n.maximum], &n.multiple_of),
            CanonicalView::Number(n) => scalars::numbers([n.minimum, n.maximum], &n.multiple_of),
            CanonicalView::TypedGroup(group) => self.guesses(wanted, &group.body),
            CanonicalView::Array(rules) => self.array(set, &rules, 0).into_iter().collect(),
            CanonicalView::Object(rules) => {
                self.object(set, &rules).map(Value::Object).into_iter().collect()
            }
            CanonicalView::Reference(uri) => {
                set.definition(&uri).map_or_else(Vec::new, |target| self.up_to(wanted, &target))
            }
            CanonicalView::AllOf(parts) => parts.iter().flat_map(|part| self.of(part)).collect(),
            CanonicalView::AnyOf(branches) | CanonicalView::OneOf(branches) => {
                let mut guesses = Vec::new();
                for branch in &branches {
                    if guesses.len() < wanted {
                        guesses.extend(self.up_to(wanted, branch));
                    }
                }
                guesses
            }
        }
    }

    /// The shortest array of at least `length` items.
    pub fn array(
        &mut self,
        set: &CanonicalSchema,
        rules: &ArrayView,
        length: usize,
    ) -> Option<Value> {
        let mut items = Vec::new();
        for item in &rules.prefix_items {
            if items.len() < length.max(count(rules.min_items.as_ref()))
                || !rules.contains.is_empty()
            {
                items.push(self.one(item)?);
            }
        }
        let rest = rules.items.clone().unwrap_or_else(|| all_or_none(true, set.draft()));
        for needed in &rules.contains {
            let times = needed.min_contains.as_ref().map_or(1, |n| count(Some(n)));
            let item = self.one(&needed.schema.intersect(&rest).ok()?)?;
            items.extend(std::iter::repeat_n(item, times));
        }
        let missing = length.max(count(rules.min_items.as_ref())).saturating_sub(items.len());
        if missing > 0 {
            let kinds = if rules.distinctness == Distinctness::AllDistinct { missing } else { 1 };
            items.extend(self.up_to(kinds, &rest).into_iter().cycle().take(missing));
        }
        Some(Value::Array(items))
    }

    /// An object with no more members than it must have.
    pub fn object(
        &mut self,
        set: &CanonicalSchema,
        rules: &ObjectView,
    ) -> Option<Map<String, Value>> {
        let mut object = Map::new();
        for name in &rules.required {
            object.insert(name.clone(), self.one(&member(set, rules, name))?);
        }
        for violation in &rules.violations {
            if let ObjectViolationView::NameFails(allowed) = violation {
                let names = self.names(set, rules);
                let name = names.into_iter().find(|name| !may_hold(allowed, &json!(name)))?;
                object.insert(name.clone(), self.one(&member(set, rules, &name))?);
            }
        }
        let fewest = count(rules.min_properties.as_ref());
        if object.len() < fewest {
            let numbered = (1..=fewest).map(|n| format!("extra_{n}"));
            for name in self.names(set, rules).into_iter().chain(numbered) {
                if object.len() < fewest {
                    object.extend(self.one(&member(set, rules, &name)).map(|value| (name, value)));
                }
            }
        }
        Some(object)
    }

    /// The names that the rules mention or imply, and one that they do not.
    pub fn names(&mut self, set: &CanonicalSchema, rules: &ObjectView) -> Vec<String> {
        let mut names: Vec<String> =
            rules.properties.keys().chain(&rules.required).cloned().collect();
        let by_pattern =
            rules.pattern_properties.keys().filter_map(|pattern| matching(pattern, set));
        for allowed in rules.property_names.clone().into_iter().chain(by_pattern) {
            let listed = match allowed.view() {
                CanonicalView::Enum(values) => values,
                _ => self.up_to(2, &allowed),
            };
            names.extend(listed.iter().filter_map(Value::as_str).map(String::from));
        }
        names.push("extra".into());
        names
    }
}

/// What the rules allow as the value of the member `name`.
pub fn member(set: &CanonicalSchema, rules: &ObjectView, name: &str) -> CanonicalSchema {
    let key = json!(name);
    if rules.property_names.as_ref().is_some_and(|allowed| !may_hold(allowed, &key)) {
        return all_or_none(false, set.draft());
    }
    let by_pattern = rules.pattern_properties.iter().filter_map(|(pattern, values)| {
        matching(pattern, set).filter(|names| may_hold(names, &key)).map(|_| values)
    });
    let declared = rules.properties.get(name).into_iter().chain(by_pattern).cloned();
    declared
        .reduce(|all, next| all.intersect(&next).unwrap_or(all))
        .or_else(|| rules.additional_properties.clone())
        .unwrap_or_else(|| all_or_none(true, set.draft()))
}

fn matching(pattern: &str, peer: &CanonicalSchema) -> Option<CanonicalSchema> {
    read(&json!({ "type": "string", "pattern": pattern }), peer.draft())
}

fn of_types(types: JsonTypeSet) -> Vec<Value> {
    let lists: Vec<_> = PLAINEST_FIRST
        .into_iter()
        .filter(|kind| types.contains(*kind))
        .map(scalars::of_type)
        .collect();
    // One of each type comes before a second of any.
    (0..3).flat_map(|rank| lists.iter().filter_map(move |list| list.get(rank).cloned())).collect()
}

fn count(number: Option<&Number>) -> usize {
    number.and_then(Number::as_u64).unwrap_or(0).min(MOST_MEMBERS) as usize
}
