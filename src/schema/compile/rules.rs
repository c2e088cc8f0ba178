//! Reads one subschema's keywords into its rules.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Applies, Compiler, SchemaResult, Site};
use crate::json::Key;
use crate::pattern::Pattern;
use crate::schema::content::ContentRule;
use crate::schema::format::StringFormat;
use crate::schema::keywords::{
    self, KeywordForm, LENGTH_UNIT, REPAIR, UNDECLARED, form_of, is_schema,
};
use crate::schema::lookup::{Choices, Names};
use crate::schema::multiple::Divisor;
use crate::schema::native::{self, NativeType};
use crate::schema::program::*;
use crate::schema::resolver::SchemaPlace;
use crate::schema::{Draft, Formats};

/// Error messages quote a pattern of up to this length. For a longer one they name its format, if
/// it has one.
const LEGIBLE_PATTERN: usize = 60;

impl<'a> Site<'a> {
    /// A keyword's value, unless this draft or its vocabularies ignore it.
    #[inline(never)]
    pub fn get(&self, keyword: &str, in_vocabulary: bool) -> Option<&'a Value> {
        let value = self.place.value.get(keyword)?;
        (in_vocabulary && form_of(keyword, self.place.draft).is_some()).then_some(value)
    }

    fn assertion(&self, keyword: &str) -> Option<&'a Value> {
        self.get(keyword, self.place.vocabularies.validation)
    }

    pub fn applicator(&self, keyword: &str) -> Option<&'a Value> {
        self.get(keyword, self.place.vocabularies.applicator)
    }
}

/// The method for each group of keywords is never inlined, so that V8 compiles only the groups that
/// a service's schemas use.
impl<'a> Compiler<'a> {
    fn by_name(
        &self,
        site: &Site,
        value: Option<&'a Value>,
    ) -> SchemaResult<impl Iterator<Item = (&'a String, &'a Value)> + use<'a>> {
        let map = value
            .map(|value| self.expect(site, value, KeywordForm::SchemasByName, Value::as_object));
        Ok(map.transpose()?.into_iter().flat_map(Map::iter))
    }

    #[inline(never)]
    fn count(&self, site: &Site<'a>, keyword: &str) -> SchemaResult<Option<u64>> {
        let value = site.assertion(keyword);
        value.map(|value| self.expect(site, value, KeywordForm::Count, keywords::count)).transpose()
    }

    fn span(&self, site: &Site<'a>, min: &str, max: &str) -> SchemaResult<Span> {
        let (min, max) = (self.count(site, min)?, self.count(site, max)?);
        Ok(Span { min: min.unwrap_or(0), max: max.unwrap_or(u64::MAX) })
    }

    pub fn subschema(&mut self, site: &Site<'a>) -> SchemaResult<Subschema> {
        let SchemaPlace { value: schema, draft, .. } = site.place;
        let mut compiled = Subschema::default();
        if draft.ignores_siblings_in(schema) {
            compiled.applicators.extend(self.reference(site, "$ref")?);
            return Ok(compiled);
        }
        if let Some(types) = site.assertion("type") {
            compiled.types = self.expect(site, types, KeywordForm::Types, Types::named)?;
            compiled.integers_are_literal = draft == Draft::Draft4;
            if schema["nullable"] == true {
                compiled.types = compiled.types.or_null();
            }
        }
        compiled.native = self.native(site)?;
        compiled.repair = match schema[REPAIR].as_str() {
            Some("preprocess") => Some(Repair::Preprocess),
            Some("catch") => Some(Repair::Catch),
            _ => None,
        };
        compiled.constant =
            site.assertion("const").map(|value| Choices::new(vec![value.clone()]).into());
        if let Some(values) = site.assertion("enum") {
            let values = self.expect(site, values, KeywordForm::List, Value::as_array)?;
            compiled.choices = Some(Choices::new(values.clone()).into());
        }
        // Most subschemas have one or two keywords, so only the groups that they touch are read.
        let mut is_read = [false; KeywordGroup::Applicators as usize + 1];
        for group in keywords::entries(schema).filter_map(|(keyword, _)| KeywordGroup::of(keyword))
        {
            match group {
                _ if std::mem::replace(&mut is_read[group as usize], true) => {}
                KeywordGroup::Number => compiled.number = Some(self.number(site)?.into()),
                KeywordGroup::String => compiled.string = self.string(site)?.map(Box::new),
                KeywordGroup::Array => compiled.array = Some(self.array(site)?.into()),
                KeywordGroup::Object => compiled.object = Some(self.object(site)?.into()),
                KeywordGroup::Applicators => compiled.applicators = self.applicators(site)?,
            }
        }
        // To find what has been evaluated, an `unevaluated*` keyword runs the other subschemas
        // again, including any nested `unevaluated*`. Marking the subschema as shared lets its
        // verdicts be remembered.
        compiled.is_shared = compiled.applicators.iter().any(|applicator| {
            matches!(
                applicator,
                Applicator::UnevaluatedItems(_) | Applicator::UnevaluatedProperties(_)
            )
        });
        Ok(compiled)
    }

    fn native(&mut self, site: &Site<'a>) -> SchemaResult<Option<Native>> {
        let keyword = &site.place.value[native::KEYWORD];
        let Some(native_type) = NativeType::offered_by(keyword) else {
            let demanded = NativeType::demanded_by(keyword);
            return Ok(demanded.map(|native_type| Native { native_type, form: None }));
        };
        let form = Some(self.regex(site, keyword, native_type.pattern())?);
        Ok(Some(Native { native_type, form }))
    }

    #[inline(never)]
    fn number(&self, site: &Site<'a>) -> SchemaResult<NumberRules> {
        let is_draft_4 = site.place.draft == Draft::Draft4;
        let is_set = |flag: &str| is_draft_4 && site.place.value[flag] == true;
        let mut rules =
            NumberRules { bounds: Vec::new(), range: (f64::MIN, f64::MAX), divisor: None };
        for (keyword, bound) in [
            (
                "minimum",
                if is_set("exclusiveMinimum") {
                    NumberBound::ExclusiveMinimum
                } else {
                    NumberBound::Minimum
                },
            ),
            (
                "maximum",
                if is_set("exclusiveMaximum") {
                    NumberBound::ExclusiveMaximum
                } else {
                    NumberBound::Maximum
                },
            ),
            ("exclusiveMinimum", NumberBound::ExclusiveMinimum),
            ("exclusiveMaximum", NumberBound::ExclusiveMaximum),
        ] {
            let is_flag = is_draft_4 && keyword.starts_with("exclusive");
            let Some(limit) = site.assertion(keyword).filter(|_| !is_flag) else { continue };
            let limit = self.expect(site, limit, KeywordForm::Number, Value::as_number)?;
            let (lowest, highest) = bound.range(limit);
            rules.range = (rules.range.0.max(lowest), rules.range.1.min(highest));
            rules.bounds.push((bound, limit.clone()));
        }
        if let Some(divisor) = site.assertion("multipleOf") {
            let divisor = self.expect(site, divisor, KeywordForm::PositiveNumber, Value::as_f64)?;
            rules.divisor = Some(Divisor::new(divisor));
        }
        Ok(rules)
    }

    #[inline(never)]
    fn string(&mut self, site: &Site<'a>) -> SchemaResult<Option<StringRules>> {
        let SchemaPlace { value: schema, draft, .. } = site.place;
        let text = |value| self.expect(site, value, KeywordForm::Text, Value::as_str);
        let format = schema.get("format").map(text).transpose()?;
        let source = site.assertion("pattern").map(text).transpose()?;
        let is_illegible = source.is_some_and(|source| source.len() > LEGIBLE_PATTERN);
        let native_type = NativeType::demanded_by(&schema[native::KEYWORD]);
        let format_of_native = (native_type == Some(NativeType::Date)).then_some("date-time");
        let asserts_formats = self.formats == Formats::Assert;
        let rules = StringRules {
            characters: self.span(site, "minLength", "maxLength")?,
            counts_utf16: schema[LENGTH_UNIT] == "utf16",
            is_native: native_type.is_some(),
            pattern: source
                .map(|source| self.regex(site, &schema["pattern"], source))
                .transpose()?,
            pattern_stands_for: format
                .or(format_of_native)
                .filter(|_| is_illegible)
                .map(String::from),
            format: format
                .filter(|_| asserts_formats)
                .and_then(|name| StringFormat::named(name, draft)),
            content: ContentRule::of(schema).filter(|_| asserts_formats && draft == Draft::Draft7),
        };
        Ok((rules.reads_text() || rules.characters != Span::default()).then_some(rules))
    }

    fn regex(&mut self, site: &Site, holder: &Value, source: &'a str) -> SchemaResult<Arc<Regex>> {
        if let Some(known) = self.regexes.get(source) {
            return Ok(known.clone());
        }
        let pattern = Pattern::compile(source).map_err(|error| {
            self.mistake(site, holder, &format!("{source:?} is not a regular expression: {error}"))
        })?;
        let regex = Arc::new(Regex { slot: self.regexes.len(), source: source.into(), pattern });
        self.regexes.insert(source, regex.clone());
        Ok(regex)
    }

    #[inline(never)]
    fn array(&mut self, site: &Site<'a>) -> SchemaResult<ArrayRules> {
        let items = site.applicator("items").filter(|items| items.is_array() || is_schema(items));
        let old_tuple = items.filter(|items| items.is_array());
        let prefix = old_tuple.or(site.applicator("prefixItems"));
        let rest = if old_tuple.is_some() { site.applicator("additionalItems") } else { items };
        let contains = match self.part_at(site, "contains", Applies::Inside)? {
            Some(schema) => Some(Contains {
                schema,
                min: self.count(site, "minContains")?,
                max: self.count(site, "maxContains")?.unwrap_or(u64::MAX),
                evaluates: site.place.draft >= Draft::Draft202012,
            }),
            None => None,
        };
        Ok(ArrayRules {
            count: self.span(site, "minItems", "maxItems")?,
            unique: site.assertion("uniqueItems").is_some_and(|unique| unique == true),
            prefix: prefix
                .map_or(Ok(Vec::new()), |list| self.parts(site, list, Applies::Inside))?,
            rest: rest.map(|rest| self.part(site, rest, Applies::Inside)).transpose()?,
            is_old_tuple: old_tuple.is_some(),
            contains,
        })
    }

    #[inline(never)]
    fn object(&mut self, site: &Site<'a>) -> SchemaResult<ObjectRules> {
        let required = site.assertion("required").map(|names| self.names(site, names));
        let required = required.transpose()?.unwrap_or_default();
        let properties: Vec<_> = self.by_name(site, site.applicator("properties"))?.collect();
        let declared = properties.iter().map(|(name, _)| name.as_str());
        let names = Names::new(&Vec::from_iter(declared.chain(required.iter().copied())));
        let position = |name: &str| names.position_of(name).expect("it is one of the names");
        let mut rules = ObjectRules {
            count: self.span(site, "minProperties", "maxProperties")?,
            fields: vec![PropertyRule::default(); names.keys().len()],
            additional: self.part_at(site, "additionalProperties", Applies::Inside)?,
            property_names: self.part_at(site, "propertyNames", Applies::Inside)?,
            undeclared: match site.place.value[UNDECLARED].as_str() {
                Some("keep") => UNDECLARED_MEMBERS,
                Some("strip") => UNDECLARED_MEMBERS | STRIPPED_MEMBERS,
                _ => 0,
            },
            slot: self.objects,
            ..ObjectRules::default()
        };
        self.objects += 1;
        for (name, schema) in properties {
            rules.fields[position(name)].schema = Some(self.part(site, schema, Applies::Inside)?);
        }
        for at in required.into_iter().map(position) {
            if !std::mem::replace(&mut rules.fields[at].required, true) {
                rules.required.push(at);
            }
        }
        for (source, schema) in self.by_name(site, site.applicator("patternProperties"))? {
            let regex = self.regex(site, schema, source)?;
            rules.patterns.push((regex, self.part(site, schema, Applies::Inside)?));
        }
        for (field, names) in self.by_name(site, site.assertion("dependentRequired"))? {
            rules.dependent_required.push((Key::new(field), self.keys(site, names)?));
        }
        Ok(ObjectRules { names, ..rules })
    }

    fn names(&self, site: &Site, names: &'a Value) -> SchemaResult<Vec<&'a str>> {
        self.expect(site, names, KeywordForm::Names, keywords::names)
    }

    fn keys(&self, site: &Site, names: &'a Value) -> SchemaResult<Vec<Key>> {
        Ok(self.names(site, names)?.into_iter().map(Key::new).collect())
    }

    #[inline(never)]
    fn applicators(&mut self, site: &Site<'a>) -> SchemaResult<Vec<Applicator>> {
        use Applies::{InPlace, Inside};
        let mut all = Vec::new();
        for keyword in ["dependencies", "dependentSchemas"] {
            for (field, value) in self.by_name(site, site.applicator(keyword))? {
                let field = Box::new(Key::new(field));
                all.push(if value.is_array() && keyword == "dependencies" {
                    Applicator::DependentNames { field, names: self.keys(site, value)? }
                } else {
                    let schema = self.part(site, value, InPlace)?;
                    Applicator::Dependent {
                        field,
                        schema,
                        evaluates: keyword == "dependentSchemas",
                    }
                });
            }
        }
        if let Some(list) = site.applicator("allOf") {
            all.extend(self.parts(site, list, InPlace)?.into_iter().map(Applicator::Also));
        }
        for (keyword, exclusive) in [("anyOf", false), ("oneOf", true)] {
            if let Some(list) = site.applicator(keyword) {
                let branches = self.parts(site, list, InPlace)?;
                all.push(Applicator::Union(Union { exclusive, branches, jump: None }.into()));
            }
        }
        all.extend(self.part_at(site, "not", InPlace)?.map(Applicator::Not));
        if let Some(condition) = self.part_at(site, "if", InPlace)? {
            let then = self.part_at(site, "then", InPlace)?.unwrap_or(TRUE);
            let otherwise = self.part_at(site, "else", InPlace)?.unwrap_or(TRUE);
            all.push(Applicator::Conditional { condition, then, otherwise });
        }
        let unevaluated = |keyword| site.get(keyword, site.place.vocabularies.unevaluated);
        if let Some(schema) = unevaluated("unevaluatedProperties") {
            all.push(Applicator::UnevaluatedProperties(self.part(site, schema, Inside)?));
        }
        if let Some(schema) = unevaluated("unevaluatedItems") {
            all.push(Applicator::UnevaluatedItems(self.part(site, schema, Inside)?));
        }
        all.extend(self.reference(site, "$ref")?);
        let is_2019 = site.place.draft == Draft::Draft201909;
        all.extend(self.reference(site, if is_2019 { "$recursiveRef" } else { "$dynamicRef" })?);
        Ok(all)
    }
}

/// Keywords that are compiled together.
#[derive(Clone, Copy)]
enum KeywordGroup {
    Number,
    String,
    Array,
    Object,
    Applicators,
}

impl KeywordGroup {
    fn of(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                Self::Number
            }
            "minLength" | "maxLength" | "pattern" | "format" => Self::String,
            "contentEncoding" | "contentMediaType" => Self::String,
            "minItems" | "maxItems" | "uniqueItems" | "items" | "prefixItems" | "contains" => {
                Self::Array
            }
            UNDECLARED => Self::Object,
            "minProperties" | "maxProperties" | "required" | "dependentRequired" => Self::Object,
            "properties" | "patternProperties" | "additionalProperties" | "propertyNames" => {
                Self::Object
            }
            "$ref"
            | "$dynamicRef"
            | "$recursiveRef"
            | "allOf"
            | "anyOf"
            | "oneOf"
            | "not"
            | "if"
            | "dependencies"
            | "dependentSchemas"
            | "unevaluatedItems"
            | "unevaluatedProperties" => Self::Applicators,
            _ => return None,
        })
    }
}
