//! The crate's build script. It packs the Unicode tables of `regex-syntax`, which would add 450 KB
//! to the module if it were linked, into the `tables.rs` that `mod.rs` includes.

use std::path::Path;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

fn main() -> std::io::Result<()> {
    // Cargo runs a script again when it is rebuilt. This stops other files from causing a run.
    println!("cargo::rerun-if-changed=src/pattern/unicode");
    let properties: String =
        include_str!("names.txt").split("\n\n").skip(1).map(properties).collect();
    let pairs = case_pairs();
    let tables = format!(
        "static PROPERTIES: &[Property] = &[{properties}];
        static WORD: &[u8] = {};
        static CASE_PAIRS: &[(char, char)] = &{pairs:?};",
        packed(r"\w"),
    );
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("tables.rs"), tables)
}

fn properties(paragraph: &str) -> String {
    let (heading, values) = paragraph.split_once('\n').unwrap();
    let (language, all_keys) = heading.split_once(' ').unwrap();
    let in_javascript = language == "javascript";
    let property = |keys: &str| {
        let key =
            keys.split('/').find(|&key| key != "-").map_or(String::new(), |k| format!("{k}="));
        let with_members = |names| match str::split(names, '/').next().unwrap() {
            // No text holds half of a surrogate pair, so the tables leave them out.
            "Surrogate" => format!("({names:?}, &[]),"),
            name => format!("({names:?}, {}),", packed(&format!(r"\p{{{key}{name}}}"))),
        };
        let values: String = values.split_whitespace().map(with_members).collect();
        format!(
            "Property {{ keys: {keys:?}, in_javascript: {in_javascript}, values: &[{values}] }},"
        )
    };
    all_keys.split(' ').map(property).collect()
}

/// The distances from each end of a range to the next, in LEB128: most take one byte.
fn packed(class: &str) -> String {
    let ends: Vec<char> = match regex_syntax::parse(class).unwrap().kind() {
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().flat_map(|range| [range.start(), range.end()]).collect()
        }
        // A class of one character comes back as that character.
        HirKind::Literal(only) => str::from_utf8(&only.0).unwrap().repeat(2).chars().collect(),
        other => panic!("{class} is {other:?}"),
    };
    let (mut bytes, mut previous) = (Vec::new(), 0);
    for end in ends.into_iter().map(u32::from) {
        let mut distance = end - std::mem::replace(&mut previous, end);
        while distance >= 0x80 {
            bytes.push(distance as u8 | 0x80);
            distance >>= 7;
        }
        bytes.push(distance as u8);
    }
    format!("&{bytes:?}")
}

/// Every character with each of its other cases, in order.
fn case_pairs() -> Vec<(char, char)> {
    let mut pairs = Vec::new();
    for one in '\0'..='\u{1FFFF}' {
        let mut cases = ClassUnicode::new([ClassUnicodeRange::new(one, one)]);
        cases.case_fold_simple();
        let all = cases.iter().flat_map(|range| range.start()..=range.end());
        pairs.extend(all.filter(|&other| other != one).map(|other| (one, other)));
    }
    pairs
}
