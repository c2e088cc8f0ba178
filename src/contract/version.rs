//! Compiles each version of a definition, and finds its mistakes at start-up, before any message
//! arrives.

use std::collections::BTreeSet;

use serde_json::Value;

use super::definition::UNEXPORTED;
use super::outline::{SchemaOutline, set_of};
use super::{
    ContractDefinition, DefinitionError, FieldPath, UnknownFields, native, unknown_fields,
};
use crate::schema::{self, CompiledSchema, DeclaredKeys, Lint, NATIVE_VALUES, Refs};

pub struct CompiledVersion {
    pub number: Option<u32>,
    pub publishable: bool,
    pub schema: CompiledSchema,
    /// Refuses what the two `reject-on-publish` settings of `unknownFields` refuse.
    pub declared_only: Option<CompiledSchema>,
    pub key: Vec<FieldPath>,
    pub subject: Option<FieldPath>,
    #[cfg(feature = "compat")]
    pub fields: VersionFields,
}

/// What a version's schema says about its fields.
#[derive(Clone)]
pub struct VersionFields {
    /// The path to each field of the idempotency key.
    #[cfg_attr(not(feature = "compat"), allow(dead_code))]
    pub key: Vec<Vec<String>>,
    /// The source of [`CompiledVersion::declared_only`].
    pub declared_only: Option<Value>,
    /// A schema that accepts at least every message in which no schema library's object has an
    /// undeclared field.
    #[cfg(feature = "compat")]
    pub declared_by_library: Option<Value>,
    /// The top-level fields.
    #[cfg(feature = "compat")]
    pub names: BTreeSet<String>,
    /// The subject and the audit fields that this version's schema declares.
    logged: BTreeSet<String>,
}

pub struct CompiledVersions {
    pub versions: Vec<CompiledVersion>,
    pub declared_keys: DeclaredKeys,
    pub warnings: Vec<String>,
}

pub fn compile(definition: &ContractDefinition) -> Result<CompiledVersions, DefinitionError> {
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
        let outline = SchemaOutline { targets: &schema::targets(schema, &refs).map_err(mistake)? };
        let fields = read_fields(outline, schema, definition, number).map_err(mistake)?;
        if compiled.mark_kinds() & NATIVE_VALUES != 0 {
            native::refuse_ambiguous_unions(outline, schema).map_err(mistake)?;
        }
        lint.document(&place, schema, formats);
        logged.extend(fields.logged.iter().cloned());
        let subject = definition.subject.get(&number).filter(|it| !fields.logged.contains(*it));
        without_subject.extend(subject.map(|subject| (place.clone(), subject)));
        versions.push(CompiledVersion {
            number,
            publishable: definition.may_publish(number),
            schema: compiled.with_version_field(number.map(|_| &*definition.version_field)),
            declared_only: fields.declared_only.as_ref().map(build).transpose()?,
            key: FieldPath::list(definition.idempotency_key.get(&number).into_iter().flatten()),
            subject: definition.subject.get(&number).map(|name| FieldPath::new(name)),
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
        let field = FieldPath::new(name);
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
    declared_keys.extend(FieldPath::new(&definition.version_field).path);
    declared_keys.insert(definition.version_field.clone());
    Ok(CompiledVersions { versions, declared_keys, warnings })
}

fn read_fields<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
    definition: &ContractDefinition,
    number: Option<u32>,
) -> Result<VersionFields, String> {
    let readings = |name: &String| [vec![name.clone()], FieldPath::new(name).path].into_iter();
    let key = definition.idempotency_key.get(&number).into_iter().flatten().map(|name| {
        let path = FieldPath::new(name).path;
        let required = readings(name).find(|path| outline.requires(schema, path));
        required.or(is_left_to_library(outline, schema, &path).then_some(path)).ok_or_else(|| {
            format!("idempotencyKey has {name:?}, so the schema must require that field")
        })
    });
    let key = key.collect::<Result<_, _>>()?;
    let version_field = number.map(|_| FieldPath::new(&definition.version_field));
    if let Some((field, number)) = version_field.as_ref().zip(number) {
        check_version(outline, schema, field, number, definition.default_version == Some(number))?;
    }
    let version_field = version_field.as_ref();
    let logged = (definition.subject.get(&number).into_iter().chain(&definition.audit_fields))
        .filter(|name| readings(name).any(|path| outline.declares(&[schema], &path)));
    Ok(VersionFields {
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

/// Whether only a schema library's code knows if the field at `path` is required. Such a field may
/// be part of the idempotency key. Consumers then refuse a message that lacks the field, because it
/// has no key.
fn is_left_to_library<'a>(outline: SchemaOutline<'a>, schema: &'a Value, path: &[String]) -> bool {
    let mut parts = vec![schema];
    let is_untyped = |part: &&'a Value| {
        ["type", "anyOf", "allOf", "$ref"].iter().all(|name| outline.keyword(part, name).is_null())
    };
    for segment in path {
        let all = outline.parts(&parts);
        let child = |part: &&'a Value| outline.keyword(part, "properties").get(segment);
        let children = Vec::from_iter(all.iter().filter_map(child));
        if children.is_empty() {
            // If an object lists its fields and this is not one of them, the name is a misspelling,
            // even when a library checks the object.
            parts.retain(|part| outline.names(&outline.parts(&[part])).is_empty());
            break;
        }
        parts = children;
    }
    schema.get(UNEXPORTED).is_some() && parts.iter().any(is_untyped)
}

/// Refuses a schema that no message of its version could pass, because it forbids the version field
/// or fixes it to another number.
fn check_version<'a>(
    outline: SchemaOutline<'a>,
    schema: &'a Value,
    field: &FieldPath,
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
