//! Finds which of a value's integers are big integers in the message's own version and branches.
//!
//! The value is first written with a string for every integer that may be a big one. A lenient copy
//! of the schema takes such a string wherever the real one takes a number. The copy therefore picks
//! the branches that the value was meant for, and marks the strings that are big integers there.
//! It decides no verdict: the value is written again, and the real schema checks it.

use serde_json::{Map, Value, json};

use crate::contract::{Contract, ContractDefinition};
use crate::json::Tape;
use crate::schema::native::{GivenNative, KEYWORD, NativeType};
use crate::schema::{
    self, CompiledSchema, Evaluator, Marks, NATIVE_VALUES, Refs, SchemaCache, items,
};

/// The lenient copy of each version's schema.
pub struct LenientSchemas(Vec<CompiledSchema>);

impl LenientSchemas {
    pub fn new(definition: &ContractDefinition) -> Option<Self> {
        let mut refs = definition.refs.clone();
        refs.values_mut().for_each(loosen);
        let refs = Refs::new(&refs).ok()?;
        let compile = |schema: &Value| {
            let mut copy = schema.clone();
            loosen(&mut copy);
            schema::compile(&copy, &refs, definition.formats_of(schema)).ok()
        };
        definition.schemas.values().map(compile).collect::<Option<_>>().map(Self)
    }

    pub fn caches(&self) -> Vec<SchemaCache> {
        self.0.iter().map(SchemaCache::new).collect()
    }

    /// Says of each big integer in `given` whether it should have been a number. Returns None if
    /// the text on `tape` has a fault that comes before the schema's checks.
    pub fn find_numbers(
        &self,
        contract: &Contract,
        caches: &[SchemaCache],
        tape: &mut Tape,
        given: &[GivenNative],
        marks: &mut Marks,
    ) -> Option<Vec<bool>> {
        contract.scan(tape).ok()?;
        let position = contract.read_version(tape).ok()?;
        let evaluator = Evaluator { schema: &self.0[position], cache: &caches[position] };
        marks.found.clear();
        evaluator.mark(tape.root(), NATIVE_VALUES, None, marks).ok()?;
        let strays = marks.strays(tape, given);
        let integers = given.iter().filter(|it| it.native_type == NativeType::BigInt);
        Some(integers.map(|it| GivenNative::at(&strays, it.offset).is_some()).collect())
    }
}

fn loosen(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return schema.as_array_mut().into_iter().flatten().for_each(loosen);
    };
    let is_big_integer = |branch: &Value| branch[KEYWORD] == NativeType::BigInt.name();
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), value) {
            ("const" | "enum" | "default" | "examples", _) => {}
            ("properties" | "$defs" | "definitions", Value::Object(parts)) => {
                parts.values_mut().for_each(loosen);
            }
            // In a union of a number and a big integer, only the big integer holds every value.
            ("anyOf" | "oneOf", Value::Array(branches)) if branches.iter().any(is_big_integer) => {
                branches.iter_mut().filter(|it| !takes_numbers(&it["type"])).for_each(loosen);
            }
            (_, value) => loosen(value),
        }
    }
    take_digits_for_numbers(keywords);
}

fn has_type(types: &Value, name: &str) -> bool {
    types == name || items(types).any(|it| it == name)
}

fn takes_numbers(types: &Value) -> bool {
    has_type(types, "integer") || has_type(types, "number")
}

fn take_digits_for_numbers(keywords: &mut Map<String, Value>) {
    if let Some(types) = keywords.get_mut("type")
        && takes_numbers(types)
        && !has_type(types, "string")
    {
        let listed = types.as_array().cloned().unwrap_or_else(|| vec![types.take()]);
        *types = listed.into_iter().chain([json!("string")]).collect();
        keywords.insert("pattern".into(), NativeType::BigInt.pattern().into());
    }
    if keywords.get("const").is_some_and(Value::is_number) {
        let constant = keywords.remove("const");
        keywords.insert("enum".into(), json!([constant]));
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        let digits = choices.iter().filter(|it| it.is_number()).map(|it| json!(it.to_string()));
        choices.extend(Vec::from_iter(digits.filter(|it| !choices.contains(it))));
    }
}
