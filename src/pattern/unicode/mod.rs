//! Unicode's properties and case folding. `build.rs` writes the tables.

use super::CharSet;

struct Property {
    /// As in `names.txt`.
    keys: &'static str,
    in_javascript: bool,
    /// The names of each value, and its members as `build.rs` packs them.
    values: &'static [(&'static str, &'static [u8])],
}

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

const NO_KEY: &str = "-";

/// What `\p{name}` means in JavaScript.
pub fn property(name: &str) -> Option<CharSet> {
    let (key, value) = match name.split_once('=') {
        Some((NO_KEY, _)) => return None,
        parts => parts.unwrap_or((NO_KEY, name)),
    };
    find(key, value, true, |one, other| one == other)
}

/// What `\p{name}` means in Rust, which also takes a script's name alone.
pub fn loose_property(name: &str) -> Option<CharSet> {
    let find = |key, value| find(key, value, false, |one, other| loose(one).eq(loose(other)));
    match name.split_once(['=', ':']) {
        // To Rust, `Any`, `ASCII` and `Assigned` are general categories.
        Some((key, value)) => find(key, value).or_else(|| find(key, "L").and(find(NO_KEY, value))),
        None => find(NO_KEY, name).or_else(|| find("sc", name)),
    }
}

/// Without case, separators and a leading "is" (UAX 44, rule LM3).
fn loose(name: &str) -> impl Iterator<Item = u8> {
    let has_prefix = name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("is"));
    let letters = name.bytes().skip(if has_prefix { 2 } else { 0 });
    letters.filter(|b| b.is_ascii() && !b" _-".contains(b)).map(|b| b.to_ascii_lowercase())
}

fn find(key: &str, value: &str, strict: bool, same: fn(&str, &str) -> bool) -> Option<CharSet> {
    let is_among = |names: &str, wanted| names.split('/').any(|name| same(name, wanted));
    let known = PROPERTIES.iter().filter(|property| property.in_javascript || !strict);
    let mut values = known.filter(|property| is_among(property.keys, key)).flat_map(|p| p.values);
    values.find(|(names, _)| is_among(names, value)).map(|(_, members)| unpacked(members))
}

/// What `\w` means in Rust: the letters, marks and digits of every script.
pub fn word_characters() -> CharSet {
    unpacked(WORD)
}

fn unpacked(members: &[u8]) -> CharSet {
    let mut ends = members.split_inclusive(|&byte| byte < 0x80).scan(0, |end, distance| {
        *end += distance.iter().rfold(0, |high, &byte| high << 7 | u32::from(byte & 0x7F));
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
    let start = CASE_PAIRS.partition_point(|pair| u32::from(pair.0) < first);
    CASE_PAIRS[start..].iter().take_while(move |pair| u32::from(pair.0) <= last).map(|pair| pair.1)
}
