//! Recognises a misspelling of a keyword or of a format.

/// The keywords that a message can violate. `if` and `not` are left out, because too many words are
/// one edit away from them.
const ASSERTING: [&str; 38] = [
    "$ref",
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "const",
    "contains",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "enum",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "items",
    "maxContains",
    "maximum",
    "maxItems",
    "maxLength",
    "maxProperties",
    "minContains",
    "minimum",
    "minItems",
    "minLength",
    "minProperties",
    "multipleOf",
    "nullable",
    "oneOf",
    "pattern",
    "patternProperties",
    "prefixItems",
    "properties",
    "propertyNames",
    "required",
    "type",
    "unevaluatedItems",
    "unevaluatedProperties",
    "uniqueItems",
];
/// A known word of at least this length may be misspelled by two edits. A shorter word allows one.
const LONG_WORD: usize = 9;

/// Returns the asserting keyword that the unknown keyword `written` is a misspelling of, if any.
pub fn keyword(written: &str) -> Option<&'static str> {
    // These are not misspellings: a tool's prefixed keyword, such as `tsAdditionalProperties`, and
    // a link's `href`.
    let has_prefix = |word: &&str| written.len() == word.len() + 2 && written.ends_with(&word[1..]);
    nearest(written, ASSERTING.into_iter()).filter(|word| !has_prefix(word) && written != "href")
}

/// Returns the known word that is closest to `written`, if one is close enough. Case, hyphens,
/// underscores and spaces are ignored.
pub fn nearest(written: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let plain = |word: &str| word.replace(['-', '_', ' '], "").to_ascii_lowercase();
    let written = plain(written);
    let near = known.filter(|word| word.len().abs_diff(written.len()) <= 3).filter_map(|word| {
        let edits = strsim::osa_distance(&written, &plain(word));
        (edits <= if word.len() < LONG_WORD { 1 } else { 2 }).then_some((edits, word))
    });
    near.min().map(|(_, word)| word)
}
