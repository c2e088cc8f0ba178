//! What the prover knows about each format. A format's real check is Rust code, which the prover
//! cannot reason about.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::schema::parts::{Pattern, StringFormat};

pub struct Knowledge {
    pub name: &'static str,
    pub samples: &'static [&'static str],
    /// A pattern for typical values, of any length that the format allows. It only guides the
    /// search for examples.
    pub usual: &'static str,
    /// A pattern that matches every valid value, and possibly invalid ones too. Proofs rely on
    /// that, and on `within`.
    pub outline: &'static str,
    /// The most characters that a valid value can have. Putting this limit into `outline` would
    /// take many automaton states.
    pub longest: usize,
    /// The formats that accept every valid value of this format.
    pub within: &'static [&'static str],
}

const DOMAIN: &str = r"^[a-z]{1,20}(\.[a-z]{1,20})*$";
const URL: &str = r"^[a-z]+:(//[a-z]+(\.[a-z]+)*)?(/[a-z0-9._-]*)*$";
const PATH: &str = r"^[a-z0-9/._-]*$";
const SCHEME: &str = r"^[A-Za-z][A-Za-z0-9+.-]*:";

const fn known(
    name: &'static str,
    samples: &'static [&'static str],
    usual: &'static str,
) -> Knowledge {
    Knowledge { name, samples, usual, outline: "", longest: usize::MAX, within: &[] }
}

impl Knowledge {
    const fn outline(self, outline: &'static str) -> Self {
        Self { outline, ..self }
    }

    const fn longest(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    const fn within(self, within: &'static [&'static str]) -> Self {
        Self { within, ..self }
    }
}

pub static FORMATS: [Knowledge; 17] = [
    known(
        "email",
        &["user@example.com", "\"a b\"@example.com"],
        r"^[a-z0-9]{1,60}@[a-z]{1,20}(\.[a-z]{1,20})*$",
    )
    .outline(r"[^]@[^]")
    // The local part, the at sign and a host's name.
    .longest(64 + 1 + 253),
    known("uuid", &["00000000-0000-4000-8000-000000000000"], "")
        .outline(r"^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$"),
    known(
        "date-time",
        &["2030-01-31T12:00:00Z", "2030-01-31T12:00:00+01:00"],
        r"^\d{4}-(0[1-9]|1[0-2])-[01][1-9]T[01]\d:[0-5]\d:[0-5]\d[.Z+]",
    )
    .outline(r"^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$"),
    known("date", &["2030-01-31"], r"-(0[1-9]|1[0-2])-[01][1-9]$").outline(r"^\d{4}-\d\d-\d\d$"),
    known("time", &["12:00:00Z", "12:00:00+01:00"], r"^[01]\d:[0-5]\d:[0-5]\d")
        .outline(r"^\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$"),
    known("duration", &["P1D", "PT1H"], r"^P(\d+[YMWD]|T\d+[HMS])$").outline(r"^P[\dYMWDTHS]{2,}$"),
    known("hostname", &["example.com"], DOMAIN).outline(r"^[A-Za-z0-9.-]{1,253}$"),
    known("ipv4", &["192.0.2.1"], r"^(\d|[1-9]\d|1\d\d)(\.(\d|[1-9]\d|1\d\d)){3}$")
        .outline(r"^\d{1,3}(\.\d{1,3}){3}$"),
    known("ipv6", &["2001:db8::1"], r"^[0-9a-f]{1,4}(:[0-9a-f]{1,4}){7}$")
        .outline(r"^(?=.*:.*:)[0-9A-Fa-f:.]{2,45}$"),
    known("uri", &["https://example.com/", "urn:example:a"], URL).outline(SCHEME).within(&[
        "uri-reference",
        "iri",
        "iri-reference",
        "uri-template",
    ]),
    known("uri-reference", &["x", "https://example.com/"], PATH)
        .within(&["iri-reference", "uri-template"]),
    known("iri", &["https://example.com/", "https://example.com/é"], URL)
        .outline(SCHEME)
        .within(&["iri-reference"]),
    known("iri-reference", &["x", "é"], PATH),
    known("uri-template", &["https://example.com/{id}"], PATH),
    known("json-pointer", &["/x", ""], r"^(/[a-z0-9]*)*$").outline("^(/|$)"),
    known("relative-json-pointer", &["0", "0/x"], r"^\d(/[a-z0-9]*)*$").outline(r"^\d"),
    known("regex", &["x", "^x{2}$"], "^[a-z]*$"),
];

pub fn knowledge(format: StringFormat) -> Option<&'static Knowledge> {
    FORMATS.iter().find(|known| known.name == format.name())
}

/// The patterns above, each compiled when it is first needed.
#[derive(Default)]
pub struct FormatPatterns(BTreeMap<&'static str, Rc<Pattern>>);

impl FormatPatterns {
    pub fn pattern(&mut self, source: &'static str) -> Rc<Pattern> {
        let compile = || Rc::new(Pattern::compile(source).expect("a test compiles each"));
        self.0.entry(source).or_insert_with(compile).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Draft;
    use crate::schema::parts::MatchBudget;

    /// Each valid sample of any format, and each text that is one edit away from one.
    fn texts() -> Vec<String> {
        let samples: BTreeMap<String, Vec<String>> =
            serde_json::from_str(include_str!("../../schema/format/samples.json")).unwrap();
        let mut texts = Vec::new();
        for sample in samples.values().flatten() {
            for (at, old) in sample.char_indices() {
                let (before, after) = (&sample[..at], &sample[at + old.len_utf8()..]);
                texts.extend([before.into(), format!("{before}{after}")]);
                for new in "09aFZzTt:.-+/@%{}[]#?~_'\" \né".chars() {
                    texts.extend([
                        format!("{before}{new}{after}"),
                        format!("{before}{old}{new}{after}"),
                    ]);
                }
            }
        }
        texts.extend(samples.into_values().flatten());
        texts
    }

    #[test]
    fn what_is_known_of_a_format_is_true_of_its_check() {
        let (texts, mut compiled) = (texts(), FormatPatterns::default());
        for (known, draft) in
            FORMATS.iter().flat_map(|it| [(it, Draft::Draft4), (it, Draft::Draft202012)])
        {
            let Some(format) = StringFormat::named(known.name, draft) else { continue };
            assert!(known.samples.iter().all(|sample| format.accepts(sample)), "{}", known.name);
            let (_, outline) = (compiled.pattern(known.usual), compiled.pattern(known.outline));
            let cache = crate::pattern::PatternCache::default();
            for text in texts.iter().filter(|text| format.accepts(text)) {
                let matches = outline.is_match(text, &cache, &mut MatchBudget::for_message(0));
                assert_eq!(matches, Ok(true), "{text:?} is outside the outline of {}", known.name);
                for wider in known.within {
                    let accepts =
                        StringFormat::named(wider, Draft::Draft202012).unwrap().accepts(text);
                    assert!(accepts, "{text:?} is a {} but no {wider}", known.name);
                }
            }
        }
    }

    #[test]
    fn the_longest_email_is_as_long_as_is_known() {
        let email = StringFormat::named("email", Draft::Draft202012).unwrap();
        let (local, label) = ("a".repeat(64), "b".repeat(63));
        let longest = format!("{local}@{label}.{label}.{label}.{}", &label[2..]);
        assert!(email.accepts(&longest));
        assert_eq!(longest.len(), knowledge(email).unwrap().longest);
        for longer in [format!("a{longest}"), format!("{longest}b"), format!("{longest}.")] {
            assert!(!email.accepts(&longer));
        }
    }
}
