//! Recognises a misspelling of a keyword or of a format.

/// The keywords that a message can break. Those of two or three letters are near too many words.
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
/// From this length on, a word may be two edits away.
const LONG_WORD: usize = 9;

/// The asserting keyword that an unknown one was plainly meant to be.
pub fn keyword(written: &str) -> Option<&'static str> {
    // A tool's own keyword, such as `tsAdditionalProperties`, or a link's `href`.
    let has_prefix = |word: &&str| written.len() == word.len() + 2 && written.ends_with(&word[1..]);
    nearest(written, ASSERTING.into_iter()).filter(|word| !has_prefix(word) && written != "href")
}

/// Case, hyphens, underscores and spaces make no difference.
pub fn nearest(written: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let plain = |word: &str| word.replace(['-', '_', ' '], "").to_ascii_lowercase();
    let written = plain(written);
    let near = known.filter(|word| word.len().abs_diff(written.len()) <= 3).filter_map(|word| {
        let edits = strsim::osa_distance(&written, &plain(word));
        (edits <= if word.len() < LONG_WORD { 1 } else { 2 }).then_some((edits, word))
    });
    near.min().map(|(_, word)| word)
}
