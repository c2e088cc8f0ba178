//! Compiles JSON Schema, and finds the mistakes in it while the service is starting.

mod budget;
mod compiled;
mod draft;
mod fields;
#[allow(dead_code)]
mod format;
mod instance;
mod lint;
#[allow(dead_code, unused_imports)]
mod pattern;
mod refs;
mod shortcut;

use std::collections::BTreeSet;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, Retrieve, ValidationError, ValidationOptions};
use serde::Deserialize;
use serde_json::Value;

pub use budget::{Budget, MAX_ISSUES};
pub use compiled::Schema;
pub use draft::Draft;
pub use fields::TopLevel;
use instance::OnTape;
pub use lint::Lint;
pub use refs::Refs;

/// Steps for one match of a pattern with look-around or back-references. Others take linear time.
const BACKTRACK_LIMIT: usize = 100_000;

pub type Validator = jsonschema::Validator<OnTape>;

/// Every key that a contract names, at any depth. Other keys are payload, and are masked in logs.
pub type DeclaredKeys = BTreeSet<String>;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Formats {
    #[default]
    Assert,
    Ignore,
}

pub fn compile(source: &Value, refs: &Refs, formats: Formats) -> Result<Schema, String> {
    let built = options(formats).with_retriever(refs.clone()).build(source);
    Ok(Schema::new(built.map_err(|error| explain(&error, source))?, source, formats))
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
