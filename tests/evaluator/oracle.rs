//! The issues that follow from the `jsonschema` crate's errors, by the rules of
//! docs/reference/errors.md.

use std::collections::BTreeSet;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

/// Paths and keywords. A key that `propertyNames` refuses has no path here, since the crate gives none.
pub type Issues = BTreeSet<(String, String)>;

pub fn issues(validator: &Validator, value: &Value) -> Issues {
    let mut issues = Issues::new();
    validator.iter_errors(value).for_each(|error| add(&mut issues, &error));
    issues
}

fn add(issues: &mut Issues, error: &ValidationError) {
    let here = error.instance_path().as_str();
    let member = |name: &str| format!("{here}/{}", name.replace('~', "~0").replace('/', "~1"));
    let paths = match error.kind() {
        Kind::Required { property } => vec![member(property.as_str().unwrap())],
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unexpected.iter().map(|name| member(name)).collect()
        }
        Kind::PropertyNames { .. } => vec![String::new()],
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let meant = Vec::from_iter(context.iter().filter(|it| mismatch(it, here).is_none()));
            let tags = BTreeSet::from_iter(context.iter().filter_map(|it| mismatch(it, here)));
            match (&meant[..], tags.first()) {
                ([branch], _) => return branch.iter().for_each(|error| add(issues, error)),
                ([], Some(tag)) if tags.len() == 1 => vec![tag.to_string()],
                _ => vec![here.into()],
            }
        }
        _ => vec![here.into()],
    };
    issues.extend(paths.into_iter().map(|path| (path, error.kind().keyword().into())));
}

/// Where a union's branch has the wrong type, or the wrong constant at most one level down.
fn mismatch<'a>(branch: &'a [ValidationError<'static>], here: &str) -> Option<&'a str> {
    branch.iter().find_map(|error| {
        let place = error.instance_path().as_str();
        let depth = place.strip_prefix(here)?.matches('/').count();
        matches!((error.kind(), depth), (Kind::Type { .. }, 0) | (Kind::Constant { .. }, 0 | 1))
            .then_some(place)
    })
}
