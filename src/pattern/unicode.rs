//! Unicode's properties and case folding.

use std::sync::LazyLock;

use super::CharSet;

static TABLES: LazyLock<Vec<&[u8]>> = LazyLock::new(crate::embedded::unicode);
/// Each pair of a character and one of its other cases, sorted by the first.
static CASE_PAIRS: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| {
    let (mut numbers, mut pairs, mut one) = (numbers_in(TABLES[1]), Vec::new(), 0);
    while let Some((distance, difference)) = numbers.next().zip(numbers.next()) {
        one += distance;
        pairs.push((one, one ^ difference));
    }
    pairs
});

const NO_KEY: &str = "-";

/// What `\p{name}` means in JavaScript.
pub fn property(name: &str) -> Option<CharSet> {
    let (key, value) = match name.split_once('=') {
        Some((NO_KEY, _)) => return None,
        parts => parts.unwrap_or((NO_KEY, name)),
    };
    find(key, value, true, |one, other| one == other)
}

/// What `\p{name}` means in Rust's regex crates. They match names loosely, and accept a script's
/// name without `sc=`.
pub fn loose_property(name: &str) -> Option<CharSet> {
    let find = |key, value| find(key, value, false, |one, other| loose(one).eq(loose(other)));
    match name.split_once(['=', ':']) {
        // To Rust, `Any`, `ASCII` and `Assigned` are general categories.
        Some((key, value)) => find(key, value).or_else(|| find(key, "L").and(find(NO_KEY, value))),
        None => find(NO_KEY, name).or_else(|| find("sc", name)),
    }
}

/// Normalizes a name by dropping case, separators and a leading "is" (UAX 44, rule LM3).
fn loose(name: &str) -> impl Iterator<Item = u8> {
    let has_prefix = name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("is"));
    let letters = name.bytes().skip(if has_prefix { 2 } else { 0 });
    letters.filter(|b| b.is_ascii() && !b" _-".contains(b)).map(|b| b.to_ascii_lowercase())
}

fn find(key: &str, value: &str, strict: bool, same: fn(&str, &str) -> bool) -> Option<CharSet> {
    let is_among = |names: &[u8], wanted| {
        str::from_utf8(names).is_ok_and(|names| names.split('/').any(|name| same(name, wanted)))
    };
    TABLES[2..].as_chunks().0.iter().find_map(|&[language, keys, names, members]| {
        let is_known = language == b"javascript" || !strict;
        (is_known && is_among(keys, key) && is_among(names, value)).then(|| unpacked(members))
    })
}

/// What `\w` means in Rust: the letters, marks and digits of every script.
pub fn word_characters() -> CharSet {
    unpacked(TABLES[0])
}

fn numbers_in(leb128: &[u8]) -> impl Iterator<Item = u32> {
    let numbers = leb128.split_inclusive(|&byte| byte < 0x80);
    numbers.map(|bytes| bytes.iter().rfold(0, |high, &byte| high << 7 | u32::from(byte & 0x7F)))
}

fn unpacked(members: &[u8]) -> CharSet {
    let mut ends = numbers_in(members).scan(0, |end, distance| {
        *end += distance;
        Some(*end)
    });
    CharSet::new(std::iter::from_fn(|| ends.next().zip(ends.next())).collect())
}

pub fn with_other_cases(set: &CharSet) -> CharSet {
    let others = set.ranges().iter().flat_map(|&(first, last)| other_cases(first, last));
    let added = others.filter(|&other| !set.contains(other)).map(|one| (one.into(), one.into()));
    CharSet::new(added.chain(set.ranges().iter().copied()).collect())
}

pub fn differ_only_in_case(one: char, other: char) -> bool {
    other_cases(one.into(), one.into()).any(|case| case == other)
}

fn other_cases(first: u32, last: u32) -> impl Iterator<Item = char> {
    let start = CASE_PAIRS.partition_point(|pair| pair.0 < first);
    let within = CASE_PAIRS[start..].iter().take_while(move |pair| pair.0 <= last);
    within.filter_map(|pair| char::from_u32(pair.1))
}
