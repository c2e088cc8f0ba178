//! Parses the syntax that stands for a set of characters: `[a-z]`, `.`, `\d` and `\p{…}`.

use super::super::set::CodePointRange;
use super::super::tree::PatternNode;
use super::{CharSet, PatternParser, PatternResult, RegexDialect, unicode};

pub const LINE_BREAKS: [(char, char); 3] = [('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
const DIGITS: [(char, char); 1] = [('0', '9')];
const HEX_DIGITS: [(char, char); 3] = [('0', '9'), ('A', 'F'), ('a', 'f')];
pub const WORD: [(char, char); 4] = [('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const SPACES: [(char, char); 10] = [
    ('\t', '\r'),
    (' ', ' '),
    ('\u{A0}', '\u{A0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200A}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202F}', '\u{202F}'),
    ('\u{205F}', '\u{205F}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{FEFF}', '\u{FEFF}'),
];

impl PatternParser<'_> {
    #[inline(never)]
    pub(super) fn dot(&mut self) -> PatternNode {
        let excluded: &[_] = match self.dialect {
            RegexDialect::Format => return PatternNode::EMPTY,
            _ if self.flags.dot_all => &[],
            RegexDialect::FancyRust => &LINE_BREAKS[..1 + usize::from(self.flags.crlf)],
            _ => &LINE_BREAKS,
        };
        self.one_of(CharSet::of(excluded).complement())
    }

    /// Parses a character class, after its `[`.
    #[inline(never)]
    pub(super) fn class(&mut self) -> PatternResult<PatternNode> {
        let is_negated = self.eat("^");
        let mut ranges = Vec::new();
        // Rust's dialects have no empty class, so in them a leading `]` is a member.
        while self.is_rust() && ranges.is_empty() || !self.eat("]") {
            let first = self.class_member(&mut ranges)?;
            if first.is_none() && self.is_rust() && self.eat("--") {
                ranges.push(('-'.into(), '-'.into()));
            } else if self.rest.starts_with("-]") || !self.eat("-") {
                ranges.extend(first.map(|only| (only, only)));
            } else {
                match first.zip(self.class_member(&mut ranges)?) {
                    Some((first, last)) if first <= last => ranges.push((first, last)),
                    Some(_) => return Err(self.error("a range is out of order")),
                    None => {
                        return Err(self.error("a - beside a class such as \\w must be escaped"));
                    }
                }
            }
        }
        if !self.builds() {
            return Ok(PatternNode::EMPTY);
        }
        let set = self.folded(CharSet::new(ranges));
        Ok(self.one_of(if is_negated { set.complement() } else { set }))
    }

    /// Parses one member of a class. A single character is returned. A set such as `\d` is added to
    /// `ranges`, and the result is None.
    fn class_member(&mut self, ranges: &mut Vec<CodePointRange>) -> PatternResult<Option<u32>> {
        match self.next() {
            None => Err(self.error("a [ is not closed")),
            Some('\\') if self.eat("b") => Ok(Some(8)),
            Some('\\') if self.eat("-") => Ok(Some('-'.into())),
            Some('\\') => match self.set_escape()? {
                Some(set) => {
                    ranges.extend(set.ranges());
                    Ok(None)
                }
                None => self.character_escape().map(Some),
            },
            Some(character) => Ok(Some(character.into())),
        }
    }

    /// Parses an escape that stands for a set, after its `\`. For any other escape, consumes
    /// nothing and returns None.
    pub(super) fn set_escape(&mut self) -> PatternResult<Option<CharSet>> {
        let Some(&letter) = self.rest.as_bytes().first() else { return Ok(None) };
        let (ranges, unicode_name): (&[_], _) = match letter.to_ascii_lowercase() {
            b'd' => (&DIGITS, "Nd"),
            b's' => (&SPACES, "White_Space"),
            b'w' => (&WORD, ""),
            b'h' if self.is_fancy() => (&HEX_DIGITS, "ASCII_Hex_Digit"),
            b'p' => (&[], ""),
            _ => return Ok(None),
        };
        self.next();
        let mut is_negated = letter.is_ascii_uppercase();
        let set = match self.dialect {
            _ if ranges.is_empty() => self.property(&mut is_negated)?,
            RegexDialect::Format => CharSet::default(),
            RegexDialect::FancyRust if ranges == WORD => unicode::word_characters(),
            RegexDialect::FancyRust => {
                unicode::loose_property(unicode_name).expect("it is in the table")
            }
            _ => CharSet::of(ranges),
        };
        Ok(Some(match (is_negated && self.builds(), self.dialect) {
            (false, _) => self.folded(set),
            (true, RegexDialect::JavaScript) if ranges.is_empty() => self.folded(set.complement()),
            (true, _) => self.folded(set).complement(),
        }))
    }

    /// Parses the name of a Unicode property, after `\p` or `\P`.
    fn property(&mut self, is_negated: &mut bool) -> PatternResult<CharSet> {
        let name = if self.eat("{") {
            let name = self.take_while(|character| character != '}');
            self.eat("}").then_some(name)
        } else {
            let letter = self.rest.get(..1).filter(|_| self.is_rust());
            self.next();
            letter
        };
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
        };
        let set = name.and_then(|name| match self.dialect {
            RegexDialect::JavaScript => unicode::property(name),
            RegexDialect::Format => name.splitn(2, '=').all(is_word).then(CharSet::default),
            RegexDialect::Rust | RegexDialect::FancyRust => {
                *is_negated ^= name.starts_with('^') || name.contains("!=");
                unicode::loose_property(&name.replace(['^', '!'], ""))
            }
        });
        set.ok_or_else(|| self.error("this Unicode property is unknown"))
    }
}
