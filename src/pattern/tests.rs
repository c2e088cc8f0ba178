//! Tests of what a comparison with JavaScript's `RegExp` cannot show. js-tests/fuzz makes that
//! comparison.

use super::{BudgetSpent, MatchBudget, Pattern, PatternCache};

const LIMIT: usize = 256 * 1024;

/// A pattern with its cache.
struct Matcher(Pattern, PatternCache);

impl Matcher {
    fn new(source: &str) -> Self {
        Self(Pattern::compile(source).unwrap(), PatternCache::default())
    }

    fn is_match(&self, text: &str, budget: &mut MatchBudget) -> Result<bool, BudgetSpent> {
        self.0.is_match(text, &self.1, budget)
    }
}

fn verdict(source: &str, text: &str) -> Result<bool, BudgetSpent> {
    Matcher::new(source).is_match(text, &mut MatchBudget::for_message(text.len()))
}

/// Pseudo-random letters, which keep an automaton building new states.
fn noise(letters: &[u8], length: usize) -> String {
    let mut state = 1_u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(letters[(state >> 33) as usize % letters.len()])
    };
    (0..length).map(|_| next()).collect()
}

#[test]
fn syntax_beyond_node_20s_has_its_meaning() {
    for (source, matches, differs) in [
        // ECMAScript 2025.
        (r"^(?i:k)b$", "\u{212A}b", "kB"),
        (r"^(?s:.).$", "\na", "a\n"),
        (r"(?m:^b$)", "a\u{2028}b\rc", "ab\n"),
        (r"^(?:(?<n>a)|(?<n>b))\k<n>$", "bb", "ba"),
        (r"^(?i:(é)\1)$", "éÉ", "ée"),
        // The syntax of Rust's regex crates, which contracts from the first release may use.
        (r"^a\-\_\@$", "a-_@", "a"),
        (r"(?i)^straße$", "STRAẞE", "STRASSE"),
        (r"\Aa\z", "a", "a\n"),
        (r"(?m)^b$", "a\nb", "a\rb"),
        (r"(?x) ^ a b $ # a comment", "ab", "a b"),
        (r"^\pL\p{greek}\p{Is_Lu}\x{e9}$", "aαAé", "aaAé"),
        (r"^\p{age:3.0}\p{sc!=Latin}\p{wb=ALetter}$", "aαa", "😀αa"),
        (r"^[]a]\-$", "]-", "b-"),
        (r"^(?P<n>a)(?P=n)$", "aa", "ab"),
        (r"^(?=a)(?>a|ab)c", "ac", "abc"),
        (r"a\b\-?", "a b", "aé"),
        (r"^\d\-$", "1-", "٣-"),
        (r"^{a}(?!b)\d$", "{a}٣", "{a}b"),
    ] {
        assert_eq!(verdict(source, matches), Ok(true), "{source} on {matches:?}");
        assert_eq!(verdict(source, differs), Ok(false), "{source} on {differs:?}");
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (source, message) in [
        ("é(a", "a group is not closed, at character 3"),
        (r"[\w-.]", r"a - beside a class such as \w must be escaped, at character 5"),
        ("[z-a]", "a range is out of order, at character 4"),
        (r"(a)\2", "a back-reference names no group, at character 5"),
        (r"\p{Klingon}", "this Unicode property is unknown, at character 11"),
        (&"(".repeat(100_000), "groups are nested more than 250 deep, at character 251"),
    ] {
        assert_eq!(Pattern::compile(source).err().unwrap().to_string(), message);
    }
}

#[test]
fn a_text_at_the_default_limit_gets_its_verdict() {
    let letters = "a".repeat(LIMIT);
    let words = noise(b"abcdefghijklmnopqrstuvwxyz", 3000 * 8);
    let words: Vec<_> = (0..3000).map(|index| &words[8 * index..][..8]).collect();
    for (source, text, expected) in [
        (r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{8,}", &letters, false),
        (r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{8,}", &format!("{letters}\naaaaaA1aa"), true),
        (r"(?<!b.*)c", &format!("{letters}c"), true),
        (r"^(a+)+$", &format!("{letters}b"), false),
        (r"^(?:(?!<script).)*$", &letters, true),
        (r"^.{1,300000}$", &letters, true),
        (r"^a.{1,300000}$", &letters, true),
        (r"[a-z]{1,9000}@", &format!("{letters}@"), true),
        (r#"^(["']).*?\1$"#, &format!("'{letters}'"), true),
        (r"^(?:\S+\s*){1,500}$", &"two words ".repeat(300), false),
        (&words.join("|"), &noise(b"zyxwvutsrqponmlkjihgfedcba", LIMIT), false),
    ] {
        assert_eq!(verdict(source, text), Ok(expected), "{source:.60}");
    }
}

#[test]
fn dozens_of_searches_for_a_word_fit_in_one_budget() {
    let (text, mut budget) = ("some text ".repeat(LIMIT / 10), MatchBudget::for_message(LIMIT));
    let pattern = Matcher::new(r"\b(?:drop|delete)\b");
    assert!((0..40).all(|_| pattern.is_match(&text, &mut budget) == Ok(false)));
}

#[test]
fn one_budget_covers_all_the_strings_of_a_message() {
    let (pattern, text) = (Matcher::new(r"^(a+)+\1$"), "a".repeat(12) + "b");
    let mut budget = MatchBudget::for_message(LIMIT);
    let answered = (0..1000).take_while(|_| pattern.is_match(&text, &mut budget) == Ok(false));
    assert!((2..1000).contains(&answered.count()));
    assert_eq!(pattern.is_match("aa", &mut budget), Err(BudgetSpent));
}

#[test]
fn an_automaton_with_too_many_states_spends_the_budget() {
    assert_eq!(verdict("a[ab]{200}c", &noise(b"ab", LIMIT)), Err(BudgetSpent));
}

#[test]
fn a_verdict_survives_the_dropping_of_states() {
    let pattern = Matcher::new("^(?![ab]*a[ab]{16}c)");
    for (ending, expected) in [("a", false), ("b", true)] {
        for length in [30, 40_000] {
            let text = noise(b"ab", length) + ending + &"b".repeat(16) + "c";
            assert_eq!(pattern.is_match(&text, &mut MatchBudget::for_message(LIMIT)), Ok(expected));
        }
    }
}

#[test]
fn every_string_of_a_long_list_gets_its_verdict() {
    let text = noise(b"aab", 12_000);
    // At a distance of 20, the DFA drops its states while the memo is learning.
    for distance in [2, 20] {
        let pattern = Matcher::new(&format!("a[ab]{{{distance}}}$"));
        let mut budget = MatchBudget::for_message(8 * LIMIT);
        for start in 0..10_000 {
            let part = &text[start..][..21 + start % 20];
            let expected = part.as_bytes()[part.len() - distance - 1] == b'a';
            assert_eq!(pattern.is_match(part, &mut budget), Ok(expected), "{part}");
        }
    }
}

#[test]
fn a_message_costs_the_same_whatever_came_before_it() {
    let text = noise(b"ab", 20_000);
    for source in ["a[ab]{14}c", r"^(?!c)(?:a|bb?)*$", r"(?<=a[ab]{5})\bc"] {
        let pattern = Matcher::new(source);
        let left_after_message = || {
            let mut budget = MatchBudget::for_message(LIMIT);
            for part in [&text[..40], &text[9..30], &text, &text[5..70]] {
                pattern.is_match(part, &mut budget).unwrap();
            }
            for start in 0..3000 {
                pattern.is_match(&text[start..][..start % 50], &mut budget).unwrap();
            }
            budget.steps
        };
        assert_eq!(left_after_message(), left_after_message(), "{source}");
    }
}
