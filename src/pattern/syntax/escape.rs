//! Parses backslash escapes, other than those that stand for a set of characters.

use super::super::tree::{
    BackReference, Direction, END, GroupName, Look, PatternNode, Quantifier, START, UNBOUNDED,
    WORD_BOUNDARY,
};
use super::{CharSet, PatternParser, PatternResult, RegexDialect, class, unicode};

/// The escapes that assert a word boundary, each with its `Edge::answers`. JavaScript has only the
/// last two.
const WORD_EDGES: [(&str, [bool; 4]); 8] = [
    ("<", [false, true, false, false]),
    (">", [false, false, true, false]),
    ("b{start}", [false, true, false, false]),
    ("b{end}", [false, false, true, false]),
    ("b{start-half}", [true, true, false, false]),
    ("b{end-half}", [true, false, true, false]),
    ("b", WORD_BOUNDARY),
    ("B", [true, false, false, true]),
];

impl PatternParser<'_> {
    /// Parses an escape outside a class, after its `\`.
    #[inline(never)]
    pub(super) fn escape(&mut self) -> PatternResult<PatternNode> {
        if let Some(set) = self.set_escape()? {
            return Ok(self.one_of(set));
        }
        let edges = &WORD_EDGES[if self.is_rust() { 0 } else { 6 }..];
        if let Some(&(_, answers)) = edges.iter().find(|(name, _)| self.eat(name)) {
            let word = match self.dialect {
                RegexDialect::Format => return Ok(PatternNode::EMPTY),
                RegexDialect::JavaScript => self.folded(CharSet::of(&class::WORD)),
                _ => unicode::word_characters(),
            };
            return Ok(self.edge(word, answers));
        }
        if self.rest.starts_with(|first| matches!(first, '1'..='9')) {
            let number = self.number().and_then(|number| number.try_into().ok());
            return Ok(self.reference(GroupName::Number(number.unwrap_or(u32::MAX))));
        }
        if self.eat("k<") {
            return self.named_reference(">");
        }
        if self.is_fancy() && self.eat("k'") {
            return self.named_reference("'");
        }
        if let Some(node) = self.rust_escape() {
            self.next();
            return Ok(node);
        }
        let code_point = self.character_escape()?;
        Ok(self.literal(code_point))
    }

    fn rust_escape(&mut self) -> Option<PatternNode> {
        let only = |character| CharSet::of(&[(character, character)]);
        Some(match self.rest.as_bytes().first().filter(|_| self.is_rust())? {
            b'A' => PatternNode::Assert(START),
            b'z' => PatternNode::Assert(END),
            _ if !self.is_fancy() => return None,
            b'G' => PatternNode::Assert(START),
            b'K' => PatternNode::EMPTY,
            b'N' => self.one_of(only('\n').complement()),
            b'O' => self.one_of(CharSet::everything()),
            b'R' => {
                let pair =
                    PatternNode::Sequence(vec![self.one_of(only('\r')), self.one_of(only('\n'))]);
                let breaks = [('\n', '\r'), ('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')];
                let single = self.one_of(CharSet::of(&breaks));
                self.atomic(PatternNode::Choice(vec![pair, single]))
            }
            b'Z' => {
                let any_number = Quantifier { min: 0, max: UNBOUNDED, greedy: true, groups: 0..0 };
                let breaks = PatternNode::Repeat(Box::new(self.one_of(only('\n'))), any_number);
                let body = PatternNode::Sequence(vec![breaks, PatternNode::Assert(END)]);
                self.look(Look { body, direction: Direction::Forward, negated: false })
            }
            _ => return None,
        })
    }

    pub(super) fn named_reference(&mut self, closer: &str) -> PatternResult<PatternNode> {
        let name = self.group_name(closer)?;
        // Only Rust's dialect allows a number as a name. There, -1 means the group that opened
        // last.
        let group = match name.parse::<i32>() {
            Ok(back @ ..0) => GroupName::Number((self.tree.groups + 1).saturating_add_signed(back)),
            Ok(number) => GroupName::Number(number.unsigned_abs()),
            Err(_) => GroupName::Name(name),
        };
        Ok(self.reference(group))
    }

    fn reference(&mut self, group: GroupName) -> PatternNode {
        self.references.push((group.clone(), self.offset()));
        self.tree.must_backtrack = true;
        let (ignores_case, needs_group) = (self.flags.ignores_case, self.is_fancy());
        PatternNode::Reference(Box::new(BackReference { group, ignores_case, needs_group }))
    }

    /// Parses an escape that stands for one character, after its `\`.
    pub(super) fn character_escape(&mut self) -> PatternResult<u32> {
        let code_point = match self.next() {
            Some('t') => Some(0x09),
            Some('n') => Some(0x0A),
            Some('v') => Some(0x0B),
            Some('f') => Some(0x0C),
            Some('r') => Some(0x0D),
            Some('a') if self.is_rust() => Some(0x07),
            Some('e') if self.is_fancy() => Some(0x1B),
            Some('0') if !self.rest.starts_with(|next: char| next.is_ascii_digit()) => Some(0),
            Some('c') => self.next().filter(char::is_ascii_alphabetic).map(|c| u32::from(c) % 32),
            Some('x' | 'U') if self.is_rust() && self.eat("{") => self.braced_hex(),
            Some('x') => self.hex(2),
            Some('U') if self.is_rust() => self.hex(8),
            Some('u') => return self.unicode_escape(),
            other => other.filter(|&character| self.may_be_escaped(character)).map(u32::from),
        };
        code_point.ok_or_else(|| self.error("this escape is unknown"))
    }

    fn may_be_escaped(&self, character: char) -> bool {
        match self.dialect {
            RegexDialect::JavaScript => "^$\\.*+?()[]{}|/".contains(character),
            RegexDialect::Format | RegexDialect::Rust => !character.is_alphanumeric(),
            RegexDialect::FancyRust => !character.is_ascii_alphanumeric(),
        }
    }

    /// Parses the digits after `\u`. Two escapes that form a surrogate pair count as one character.
    pub(super) fn unicode_escape(&mut self) -> PatternResult<u32> {
        let is_braced = self.eat("{");
        let first = if is_braced { self.braced_hex() } else { self.hex(4) };
        let first =
            first.ok_or_else(|| self.error("\\u needs four hex digits, or some in braces"))?;
        let before = self.rest;
        if !is_braced
            && (0xD800..0xDC00).contains(&first)
            && self.eat("\\u")
            && let Some(second @ 0xDC00..0xE000) = self.hex(4)
        {
            return Ok(0x1_0000 + ((first - 0xD800) << 10) + (second - 0xDC00));
        }
        self.rest = before;
        Ok(first)
    }

    fn braced_hex(&mut self) -> Option<u32> {
        let digits = self.rest.bytes().take_while(u8::is_ascii_hexdigit).count();
        self.hex(digits).filter(|_| self.eat("}"))
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        let value = u32::from_str_radix(digits, 16).ok()?;
        (!digits.starts_with('+') && value <= char::MAX.into()).then_some(value)
    }
}
