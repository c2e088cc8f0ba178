//! Compiles a definition's schemas, and finds the mistakes in them while the service is starting.

mod fields;
mod instance;
mod lint;
mod refs;
mod shortcut;
mod version;

use std::collections::BTreeSet;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, Retrieve, ValidationError, ValidationOptions};
use serde_json::Value;

pub use fields::TopLevel;
use instance::OnTape;
pub use refs::Refs;
pub use version::{Schema, Version};

use crate::definition::{Definition, DefinitionError, Formats, UnknownFields};

/// Steps for one match of a pattern with look-around or back-references. Others take linear time.
const BACKTRACK_LIMIT: usize = 100_000;

pub type Validator = jsonschema::Validator<OnTape>;

/// Every key that a contract names, at any depth. Other keys are payload, and are masked in logs.
pub type DeclaredKeys = BTreeSet<String>;

pub struct Compiled {
    pub versions: Vec<Version>,
    pub declared_keys: DeclaredKeys,
    pub warnings: Vec<String>,
}

pub fn compile(definition: &Definition) -> Result<Compiled, DefinitionError> {
    let refs = Refs::new(&definition.refs)?;
    let options = options(definition.formats).with_retriever(refs.clone());
    let knows_format = |draft: Draft, name: &str| {
        definition.formats == Formats::Ignore || options.is_known_format(draft, name)
    };
    let mut lint = lint::Lint::new(&knows_format);
    let mut versions = Vec::new();
    let mut top_level_names = BTreeSet::new();

    for (&number, schema) in &definition.schemas {
        let place = number.map_or("schema".into(), |number| format!("version {number}"));
        let mistake = |what: String| DefinitionError(format!("{place}: {what}"));
        let build = |schema: &Value| {
            let built = options.build(schema).map_err(|error| mistake(explain(&error, schema)));
            built.map(|validator| Schema::new(validator, schema, definition.formats))
        };
        let compiled = build(schema)?;
        let fields = TopLevel::of(schema, &refs).map_err(|error| mistake(error.to_string()))?;
        fields.check(definition, number).map_err(mistake)?;
        let declared_only = (definition.unknown_fields == UnknownFields::RejectOnPublish)
            .then(|| build(&fields.closed_schema(number.map(|_| &*definition.version_field))))
            .transpose()?;
        lint.document(&place, schema);
        top_level_names.extend(fields.names);
        versions.push(Version {
            number,
            publishable: definition.may_publish(number),
            schema: compiled,
            declared_only,
        });
    }
    for (uri, document) in refs.used() {
        lint.document(&format!("refs[{uri:?}]"), document);
    }

    let (mut declared_keys, mut warnings) = lint.finish();
    let logged = definition.subject.iter().map(|field| ("subject", field));
    for (option, field) in
        logged.chain(definition.audit_fields.iter().map(|field| ("auditFields", field)))
    {
        if !top_level_names.contains(field) {
            warnings.push(format!(
                "{option} names {field:?}, which no schema declares at the top level"
            ));
        }
        declared_keys.insert(field.clone());
    }
    declared_keys.insert(definition.version_field.clone());
    Ok(Compiled { versions, declared_keys, warnings })
}

fn options(formats: Formats) -> ValidationOptions<'static, Arc<dyn Retrieve>, OnTape> {
    jsonschema::options_for::<OnTape>()
        .should_validate_formats(formats == Formats::Assert)
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
}

/// These errors are about the user's schema and not about a message, so they may quote it.
fn explain(error: &ValidationError, schema: &Value) -> String {
    let ValidationErrorKind::Referencing(cause) = error.kind() else {
        return format!("at #{}: {error}", error.instance_path());
    };
    let (target, what) = match cause {
        referencing::Error::Unretrievable { uri, .. } => {
            let uri = uri.trim_start_matches(refs::BASE_URI);
            (uri, format!("$ref names {uri:?}, which is not in refs, and nothing is ever fetched"))
        }
        referencing::Error::PointerToNowhere { pointer } => {
            (pointer.as_str(), format!("$ref names #{pointer}, which does not exist"))
        }
        referencing::Error::NoSuchAnchor { anchor } => {
            (anchor.as_str(), format!("$ref names the anchor #{anchor}, which does not exist"))
        }
        referencing::Error::UnknownSpecification { specification } => {
            return format!(
                "at #/$schema: {specification:?} is not a draft from 4 to 2020-12, and is not in refs"
            );
        }
        other => return other.to_string(),
    };
    match lint::find_reference(schema, target) {
        Some(pointer) => format!("at #{pointer}/$ref: {what}"),
        None => what,
    }
}
