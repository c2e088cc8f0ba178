//! Compiles a definition's versions, and finds the mistakes in them while the service is starting.

use std::collections::BTreeSet;

use serde_json::Value;

use super::definition::UNEXPORTED;
use super::outline::{Outline, set_of};
use super::{Definition, DefinitionError, Field, UnknownFields, native, unknown_fields};
use crate::schema::{self, DeclaredKeys, Lint, NATIVE_VALUES, Refs, Schema};

pub struct Version {
    pub number: Option<u32>,
    pub publishable: bool,
    pub schema: Schema,
    /// Refuses what the two `reject-on-publish` settings of `unknownFields` refuse.
    pub declared_only: Option<Schema>,
    pub key: Vec<Field>,
    pub subject: Option<Field>,
    #[cfg(feature = "compat")]
    pub fields: Fields,
}

/// What a version's schema says about its fields.
#[derive(Clone)]
pub struct Fields {
    /// The path to each field of the idempotency key.
    #[cfg_attr(not(feature = "compat"), allow(dead_code))]
    pub key: Vec<Vec<String>>,
    /// The source of [`Version::declared_only`].
    pub declared_only: Option<Value>,
    /// A schema that takes at least the messages in which no library's object has an undeclared field.
    #[cfg(feature = "compat")]
    pub declared_by_library: Option<Value>,
    /// The top-level fields.
    #[cfg(feature = "compat")]
    pub names: BTreeSet<String>,
    /// Which of the subject and the audit fields it declares.
    logged: BTreeSet<String>,
}

pub struct Compiled {
    pub versions: Vec<Version>,
    pub declared_keys: DeclaredKeys,
    pub warnings: Vec<String>,
}

pub fn compile(definition: &Definition) -> Result<Compiled, DefinitionError> {
    let refs = Refs::new(&definition.refs).map_err(DefinitionError::Mistake)?;
    let mut lint = Lint::new(&refs);
    let mut versions = Vec::new();
    let mut logged = BTreeSet::new();
    let mut without_subject = Vec::new();

    for (&number, schema) in &definition.schemas {
        let place = number.map_or("schema".into(), |number| format!("version {number}"));
        let mistake = |what: String| DefinitionError::Mistake(format!("{place}: {what}"));
        let formats = definition.formats_of(schema);
        let build = |schema: &Value| schema::compile(schema, &refs, formats).map_err(mistake);
        let compiled = build(schema)?;
        let outline = Outline { targets: &schema::targets(schema, &refs).map_err(mistake)? };
        let fields = read_fields(outline, schema, definition, number).map_err(mistake)?;
        if compiled.findings() & NATIVE_VALUES != 0 {
            native::refuse_ambiguous_unions(outline, schema).map_err(mistake)?;
        }
        lint.document(&place, schema, formats);
        logged.extend(fields.logged.iter().cloned());
        let subject = definition.subject.get(&number).filter(|it| !fields.logged.contains(*it));
        without_subject.extend(subject.map(|subject| (place.clone(), subject)));
        versions.push(Version {
            number,
            publishable: definition.may_publish(number),
            schema: compiled.with_version_field(number.map(|_| &*definition.version_field)),
            declared_only: fields.declared_only.as_ref().map(build).transpose()?,
            key: Field::list(definition.idempotency_key.get(&number).into_iter().flatten()),
            subject: definition.subject.get(&number).map(|name| Field::new(name)),
            #[cfg(feature = "compat")]
            fields,
        });
    }
    for (uri, document) in refs.used() {
        lint.document(&format!("refs[{uri:?}]"), document, definition.formats_of(document));
    }

    if let Some(misspelling) = lint.misspelling().filter(|_| definition.strict) {
        return Err(DefinitionError::Mistake(format!(
            "{misspelling}. If it is an annotation of your own, begin its name with \"x-\", or set strict: false"
        )));
    }
    let (mut declared_keys, mut warnings) = lint.finish();
    let subjects = set_of(definition.subject.values().cloned());
    let audited = definition.audit_fields.iter().map(|name| ("auditFields", name));
    for (option, name) in subjects.iter().map(|name| ("subject", name)).chain(audited) {
        let field = Field::new(name);
        if !logged.contains(name) {
            let level = if field.is_pointer() { "" } else { " at the top level" };
            warnings.push(format!("{option} names {name:?}, which no schema declares{level}"));
        }
        declared_keys.extend(field.path.into_iter().chain([name.clone()]));
    }
    for (place, subject) in without_subject.into_iter().filter(|(_, it)| logged.contains(*it)) {
        warnings.push(format!(
            "{place}: the subject {subject:?} is not declared, so erasure would miss these jobs. \
             If it has another name here, give subject for each version"
        ));
    }
    declared_keys.extend(Field::new(&definition.version_field).path);
    declared_keys.insert(definition.version_field.clone());
    Ok(Compiled { versions, declared_keys, warnings })
}

fn read_fields<'a>(
    outline: Outline<'a>,
    schema: &'a Value,
    definition: &Definition,
    number: Option<u32>,
) -> Result<Fields, String> {
    let readings = |name: &String| [vec![name.clone()], Field::new(name).path].into_iter();
    let key = definition.idempotency_key.get(&number).into_iter().flatten().map(|name| {
        let path = Field::new(name).path;
        let required = readings(name).find(|path| outline.requires(schema, path));
        required.or(is_left_to_library(outline, schema, &path).then_some(path)).ok_or_else(|| {
            format!("idempotencyKey has {name:?}, so the schema must require that field")
        })
    });
    let key = key.collect::<Result<_, _>>()?;
    let version_field = number.map(|_| Field::new(&definition.version_field));
    if let Some((field, number)) = version_field.as_ref().zip(number) {
        check_version(outline, schema, field, number, definition.default_version == Some(number))?;
    }
    let version_field = version_field.as_ref();
    let logged = (definition.subject.get(&number).into_iter().chain(&definition.audit_fields))
        .filter(|name| readings(name).any(|path| outline.declares(&[schema], &path)));
    Ok(Fields {
        key,
        declared_only: match definition.unknown_fields {
            UnknownFields::Auto | UnknownFields::Schema => None,
            UnknownFields::RejectOnPublish => {
                Some(unknown_fields::top_level(outline, schema, version_field))
            }
            UnknownFields::RejectOnPublishDeep => {
                Some(unknown_fields::deep(outline, schema, version_field)?)
            }
        },
        #[cfg(feature = "compat")]
        declared_by_library: (definition.unknown_fields != UnknownFields::Schema)
            .then(|| unknown_fields::by_library(outline, schema, version_field))
            .flatten(),
        #[cfg(feature = "compat")]
        names: outline.names(&outline.parts(&[schema])).into_iter().map(String::from).collect(),
        logged: set_of(logged.cloned()),
    })
}

/// Whether only a schema library knows if a message must have the field. Consumers then refuse a
/// message that lacks it, for want of a key.
fn is_left_to_library<'a>(outline: Outline<'a>, schema: &'a Value, path: &[String]) -> bool {
    let mut parts = vec![schema];
    let is_untyped = |part: &&'a Value| {
        ["type", "anyOf", "allOf", "$ref"].iter().all(|name| outline.keyword(part, name).is_null())
    };
    for segment in path {
        let all = outline.parts(&parts);
        let child = |part: &&'a Value| outline.keyword(part, "properties").get(segment);
        let children = Vec::from_iter(all.iter().filter_map(child));
        if children.is_empty() {
            // A field that an object does not list is a misspelling, whoever checks the object.
            parts.retain(|part| outline.names(&outline.parts(&[part])).is_empty());
            break;
        }
        parts = children;
    }
    schema.get(UNEXPORTED).is_some() && parts.iter().any(is_untyped)
}

/// Finds what would make every message of a version fail.
fn check_version<'a>(
    outline: Outline<'a>,
    schema: &'a Value,
    field: &Field,
    number: u32,
    is_default: bool,
) -> Result<(), String> {
    let name = field.name();
    let literal = [name.to_owned()];
    let path = if outline.declares(&[schema], &literal) { &literal[..] } else { &field.path };
    let mut schemas = vec![schema];
    for segment in path {
        let parts = outline.parts(&schemas);
        let certain: Vec<_> =
            schemas.iter().flat_map(|schema| outline.unconditional_parts(schema)).collect();
        let is_closed = certain.iter().any(|part| {
            let others = ["additionalProperties", "unevaluatedProperties"];
            others.iter().any(|keyword| *outline.keyword(part, keyword) == false)
        });
        let is_declared = outline.names(&parts).contains(segment.as_str())
            || !outline.patterns(&parts).is_empty();
        if is_closed && !is_declared && !is_default {
            return Err(format!(
                "the schema refuses unknown fields, so it must declare the version field {name:?}"
            ));
        }
        let declared = |part: &&'a Value| outline.keyword(part, "properties").get(segment);
        schemas = certain.iter().filter_map(declared).collect();
    }
    let mut constants = schemas.iter().filter_map(|schema| schema.get("const"));
    match constants.find(|constant| constant.as_f64() != Some(number.into())) {
        Some(other) => {
            Err(format!("the schema says that {name:?} is {other}, so no message can pass"))
        }
        None => Ok(()),
    }
}
