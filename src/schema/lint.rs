//! Walks every subschema, to warn about rules that will not be enforced and to collect the declared
//! keys.

use serde_json::Value;

use super::draft::Draft;
use super::format::StringFormat;
use super::keywords::{KeywordForm, entries, form_of, items, pointer_to};
use super::{DeclaredKeys, Formats, Refs, near_miss};
use crate::hashed;

/// Keywords that are meant to check nothing, or that only hold other schemas.
const ANNOTATIONS: [&str; 11] = [
    "$comment",
    "$defs",
    "$vocabulary",
    "default",
    "definitions",
    "deprecated",
    "description",
    "examples",
    "readOnly",
    "title",
    "writeOnly",
];
/// Distinct warnings beyond this many are counted, but not listed.
const MAX_KINDS: usize = 100;
const NULLABLE: &str =
    "\"nullable\" allows null only beside \"type\": write anyOf with { \"type\": \"null\" }";

pub struct Lint<'a> {
    /// Whether formats are asserted in the document that is being read.
    formats: Formats,
    refs: &'a Refs<'a>,
    declared_keys: DeclaredKeys,
    /// Each distinct warning, with the first place where it applies, and the number of further
    /// places.
    warnings: Vec<(String, usize)>,
    kinds: hashed::Map<String, usize>,
    /// The first warning that is about a misspelled keyword.
    misspelling: Option<String>,
}

/// The name that warnings use for a document, and the document itself.
type NamedDocument<'a> = (&'a str, &'a Value);

impl<'a> Lint<'a> {
    pub fn new(refs: &'a Refs<'a>) -> Self {
        let (declared_keys, warnings, kinds, misspelling) = Default::default();
        Self { formats: Formats::Assert, refs, declared_keys, warnings, kinds, misspelling }
    }

    /// Lints one document. Call this only after all schemas are compiled, because compiling records
    /// the targets of their references.
    pub fn document(&mut self, place: &str, document: &Value, formats: Formats) {
        self.formats = formats;
        let draft = self.refs.draft_of(document).unwrap_or_default();
        self.schema((place, document), document, draft);
    }

    pub fn misspelling(&self) -> Option<&str> {
        self.misspelling.as_deref()
    }

    pub fn finish(self) -> (DeclaredKeys, Vec<String>) {
        let counted = self.warnings.into_iter().map(|(warning, others)| match others {
            0 => warning,
            1 => format!("{warning} (and in 1 more place)"),
            _ => format!("{warning} (and in {others} more places)"),
        });
        let unlisted = (self.kinds.len() > MAX_KINDS).then(|| {
            format!("{} more keywords or formats check nothing", self.kinds.len() - MAX_KINDS)
        });
        (self.declared_keys, counted.chain(unlisted).collect())
    }

    fn schema(&mut self, source: NamedDocument, schema: &Value, draft: Draft) {
        let draft = schema["$schema"].as_str().and_then(Draft::named).unwrap_or(draft);
        let names = entries(&schema["properties"]).map(|(name, _)| name.as_str());
        let required = items(&schema["required"]).filter_map(Value::as_str);
        self.declared_keys.extend(names.chain(required).map(String::from));
        for (keyword, value) in entries(schema) {
            // An unknown keyword gets no warning if it holds the target of a reference. OpenAPI's
            // `components` does that, in place of `$defs`.
            let holds_targets = in_any_draft(keyword).is_none() && self.has_target(value);
            if let Some(what) = self.unenforced(schema, keyword, draft).filter(|_| !holds_targets) {
                if self.misspelling.is_none() && meant_keyword(schema, keyword).is_some() {
                    self.misspelling = Some(located(source, schema, &what));
                }
                self.warn(source, schema, what);
            }
        }
        for (keyword, value) in entries(schema) {
            match in_any_draft(keyword) {
                Some(_) if keyword == "contentSchema" => {}
                Some(form) => {
                    form.subschemas(value).iter().for_each(|part| self.schema(source, part, draft));
                }
                None => self.targets_in(source, value),
            }
        }
    }

    fn has_target(&self, value: &Value) -> bool {
        self.refs.draft_of(value).is_some() || parts(value).any(|part| self.has_target(part))
    }

    fn targets_in(&mut self, source: NamedDocument, value: &Value) {
        match self.refs.draft_of(value) {
            Some(draft) => self.schema(source, value, draft),
            None => parts(value).for_each(|part| self.targets_in(source, part)),
        }
    }

    fn warn(&mut self, source: NamedDocument, schema: &Value, what: String) {
        if let Some(&known) = self.kinds.get(&what) {
            self.warnings.get_mut(known).into_iter().for_each(|(_, others)| *others += 1);
            return;
        }
        if self.kinds.len() < MAX_KINDS {
            self.warnings.push((located(source, schema, &what), 0));
        }
        self.kinds.insert(what, self.kinds.len());
    }

    fn unenforced(&self, schema: &Value, keyword: &str, draft: Draft) -> Option<String> {
        if ANNOTATIONS.contains(&keyword) || keyword.starts_with("x-") {
            None
        } else if keyword == "nullable" {
            (schema[keyword] == true && schema.get("type").is_none()).then(|| NULLABLE.into())
        } else if let Some(meant) = meant_keyword(schema, keyword) {
            Some(format!("the keyword {keyword:?} is unknown, and checks nothing: write {meant:?}"))
        } else if form_of(keyword, draft).is_none() {
            let elsewhere = in_any_draft(keyword).is_some();
            let why = if elsewhere { "belongs to another draft" } else { "is unknown" };
            Some(format!("the keyword {keyword:?} {why}, and checks nothing"))
        } else if draft.ignores_siblings_in(schema) && !keyword.starts_with('$') && keyword != "id"
        {
            Some(format!("the keyword {keyword:?} stands beside $ref, where this draft ignores it"))
        } else if keyword == "format" && self.formats == Formats::Assert {
            let name = schema[keyword]
                .as_str()
                .filter(|name| StringFormat::named(name, draft).is_none())?;
            let meant = near_miss::nearest(name, StringFormat::names());
            let cure = meant.map(|meant| format!(": write {meant:?}")).unwrap_or_default();
            Some(format!("the format {name:?} is unknown, and checks nothing{cure}"))
        } else {
            None
        }
    }
}

fn located((place, document): NamedDocument, schema: &Value, what: &str) -> String {
    format!("{place}: at #{}: {what}", pointer_to(schema, document).unwrap_or_default())
}

/// Returns the keyword that `written` is a misspelling of. If the schema has that keyword too,
/// `written` is taken to be an annotation.
fn meant_keyword(schema: &Value, written: &str) -> Option<&'static str> {
    let meant = in_any_draft(written).is_none().then(|| near_miss::keyword(written))?;
    meant.filter(|meant| schema.get(meant).is_none())
}

fn in_any_draft(keyword: &str) -> Option<KeywordForm> {
    form_of(keyword, Draft::Draft4).or_else(|| form_of(keyword, Draft::Draft202012))
}

fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    items(value).chain(entries(value).map(|(_, part)| part))
}
