//! The crate's build script. It packs what `mod.rs` includes: the Unicode tables of `regex-syntax`,
//! which would add 450 KB to the module if it were linked, and the metaschemas of `referencing`.

use std::path::Path;

use referencing::meta;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

fn main() -> std::io::Result<()> {
    // Without this line, Cargo would run the script again after a change to any file in the
    // package.
    println!("cargo::rerun-if-changed=src/embedded");
    let properties = include_str!("unicode-names.txt").split("\n\n").skip(1).flat_map(properties);
    write("unicode", [members(r"\w"), case_pairs()].into_iter().chain(properties))?;
    let metaschemas = [
        &meta::DRAFT4,
        &meta::DRAFT6,
        &meta::DRAFT7,
        &meta::DRAFT201909,
        &meta::DRAFT201909_APPLICATOR,
        &meta::DRAFT201909_CONTENT,
        &meta::DRAFT201909_CORE,
        &meta::DRAFT201909_FORMAT,
        &meta::DRAFT201909_META_DATA,
        &meta::DRAFT201909_VALIDATION,
        &meta::DRAFT202012,
        &meta::DRAFT202012_APPLICATOR,
        &meta::DRAFT202012_CONTENT,
        &meta::DRAFT202012_CORE,
        &meta::DRAFT202012_FORMAT_ANNOTATION,
        &meta::DRAFT202012_FORMAT_ASSERTION,
        &meta::DRAFT202012_META_DATA,
        &meta::DRAFT202012_UNEVALUATED,
        &meta::DRAFT202012_VALIDATION,
    ];
    write("metaschemas", metaschemas.map(|schema| schema.to_string().into_bytes()))
}

fn write(name: &str, fields: impl IntoIterator<Item = Vec<u8>>) -> std::io::Result<()> {
    let mut bytes = Vec::new();
    for field in fields {
        bytes.extend(u16::try_from(field.len()).unwrap().to_le_bytes());
        bytes.extend(field);
    }
    let path = Path::new(&std::env::var_os("OUT_DIR").unwrap()).join(name);
    std::fs::write(path, miniz_oxide::deflate::compress_to_vec(&bytes, 10))
}

fn properties(paragraph: &str) -> Vec<Vec<u8>> {
    let (heading, values) = paragraph.split_once('\n').unwrap();
    let (language, all_keys) = heading.split_once(' ').unwrap();
    let mut fields = Vec::new();
    // A script has nearly the same characters under `Script` and `Script_Extensions`. Written next
    // to each other, the two sets compress to little more than one.
    for names in values.split_whitespace() {
        for keys in all_keys.split(' ') {
            let key = keys.split('/').find(|&key| key != "-");
            let key = key.map_or(String::new(), |key| format!("{key}="));
            let members = match names.split('/').next().unwrap() {
                // No text holds half of a surrogate pair, so the tables leave them out.
                "Surrogate" => Vec::new(),
                name => members(&format!(r"\p{{{key}{name}}}")),
            };
            fields.extend([language.into(), keys.into(), names.into(), members]);
        }
    }
    fields
}

/// Encodes the characters of a regex class as ranges. Each end of a range is written as its
/// distance from the previous end.
fn members(class: &str) -> Vec<u8> {
    let ends: Vec<char> = match regex_syntax::parse(class).unwrap().kind() {
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().flat_map(|range| [range.start(), range.end()]).collect()
        }
        // The parser turns a class of one character into a literal.
        HirKind::Literal(only) => str::from_utf8(&only.0).unwrap().repeat(2).chars().collect(),
        other => panic!("{class} is {other:?}"),
    };
    let mut previous = 0;
    leb128(ends.into_iter().map(u32::from).map(|end| end - std::mem::replace(&mut previous, end)))
}

/// Encodes each pair of a character and one of its other cases, in order of code point. A pair is
/// two numbers: the distance from the previous pair's character, and the XOR of the two cases.
fn case_pairs() -> Vec<u8> {
    let (mut numbers, mut previous) = (Vec::new(), 0);
    for one in '\0'..='\u{1FFFF}' {
        let mut cases = ClassUnicode::new([ClassUnicodeRange::new(one, one)]);
        cases.case_fold_simple();
        let all = cases.iter().flat_map(|range| range.start()..=range.end());
        for other in all.filter(|&other| other != one).map(u32::from) {
            let one = u32::from(one);
            numbers.extend([one - std::mem::replace(&mut previous, one), one ^ other]);
        }
    }
    leb128(numbers)
}

fn leb128(numbers: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut number in numbers {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}
