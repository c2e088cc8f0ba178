//! Parses a pattern's source into a tree. The parser does not recurse, because `format: "regex"`
//! gives it untrusted text from messages.

mod class;
mod escape;
mod group;

use group::{Flags, GroupKind, OpenGroup};

use super::tree::{
    Assertion, AssertionId, END, Edge, GroupName, PatternNode, Quantifier, START, SetId, Tree,
    UNBOUNDED,
};
use super::{CharSet, unicode};
use crate::hashed;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}, at character {position}")]
pub struct PatternError {
    reason: &'static str,
    position: usize,
}

type PatternResult<T> = Result<T, PatternError>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum RegexDialect {
    /// ECMAScript 2025, with the `u` flag.
    JavaScript,
    /// For checking `format: "regex"`. It is JavaScript's syntax, but allows any escaped
    /// punctuation and any name of a property. No tree is built.
    Format,
    /// The syntax of Rust's regex crates, which contracts from the first release may use. Here `\b`
    /// is Unicode-aware.
    Rust,
    /// The variant of Rust's syntax for a pattern that has a look-around or a back-reference. Here
    /// `\d`, `\s` and `\w` are Unicode-aware too, and there are more escapes.
    FancyRust,
}

pub fn parse(source: &str) -> PatternResult<Tree> {
    let read = |dialect| PatternParser::new(source, dialect).parse();
    let refusal = match read(RegexDialect::JavaScript) {
        Ok((tree, _)) => return Ok(tree),
        Err(refusal) => refusal,
    };
    let other = match read(RegexDialect::FancyRust) {
        Ok((tree, true)) if !is_well_formed(source) => Ok(tree),
        _ => read(RegexDialect::Rust).map(|(tree, _)| tree),
    };
    other.map_err(|error| if error.position > refusal.position { error } else { refusal })
}

pub fn is_well_formed(source: &str) -> bool {
    PatternParser::new(source, RegexDialect::Format).parse().is_ok()
}

struct PatternParser<'a> {
    source: &'a str,
    rest: &'a str,
    dialect: RegexDialect,
    flags: Flags,
    /// The innermost group that is open. The pattern itself counts as one.
    group: OpenGroup,
    outer_groups: Vec<OpenGroup>,
    tree: Tree,
    set_ids: hashed::Map<CharSet, SetId>,
    /// Back-references and their offsets, checked at the end because they may point ahead.
    references: Vec<(GroupName, usize)>,
    has_look_around: bool,
}

impl<'a> PatternParser<'a> {
    fn new(source: &'a str, dialect: RegexDialect) -> Self {
        let tree = Tree {
            root: PatternNode::EMPTY,
            sets: Vec::new(),
            assertions: vec![Assertion::Start, Assertion::End],
            groups: 0,
            names: hashed::Map::default(),
            must_backtrack: false,
        };
        Self {
            source,
            rest: source,
            dialect,
            flags: Flags::default(),
            group: OpenGroup::new(GroupKind::Plain, Flags::default(), 1),
            outer_groups: Vec::new(),
            tree,
            set_ids: hashed::Map::default(),
            references: Vec::new(),
            has_look_around: false,
        }
    }

    /// Returns the tree, and whether the pattern has a look-around or a back-reference.
    ///
    /// The functions that this loop calls are not inlined. V8 charges each iteration with the size
    /// of the whole loop when it decides what to optimize. It would spend 4 MB on optimizing a
    /// large loop here while a service starts.
    fn parse(mut self) -> PatternResult<(Tree, bool)> {
        loop {
            self.skip_comments();
            let Some(character) = self.next() else { break };
            let mut first_group = self.tree.groups + 1;
            let mut is_assertion = matches!(character, '^' | '$');
            let atom = match character {
                '|' => {
                    self.group.next_branch(first_group);
                    continue;
                }
                '(' if self.is_fancy() && self.eat("?P=") => self.named_reference(")")?,
                '(' => {
                    self.open_group()?;
                    continue;
                }
                ')' => {
                    first_group = self.group.first_group;
                    is_assertion = matches!(self.group.kind, GroupKind::Look { .. });
                    self.close_group()?
                }
                '^' | '$' => self.anchor(character == '^'),
                '.' => self.dot(),
                '[' => self.class()?,
                '\\' => {
                    is_assertion = self.rest.starts_with(['b', 'B']);
                    self.escape()?
                }
                '*' | '+' | '?' => return Err(self.error("there is nothing to repeat")),
                '{' if !self.is_plain_brace() => return Err(self.error("a { must be escaped")),
                '}' | ']' if !self.is_rust() => return Err(self.error("a bracket must be escaped")),
                literal => self.literal(literal.into()),
            };
            let may_repeat = !is_assertion || self.is_rust();
            let term = if may_repeat { self.quantified(atom, first_group)? } else { atom };
            if self.builds() {
                self.group.terms.push(term);
            }
        }
        self.finish()
    }

    #[inline(never)]
    fn finish(mut self) -> PatternResult<(Tree, bool)> {
        if !self.outer_groups.is_empty() {
            return Err(self.error("a group is not closed"));
        }
        let missing = self.references.iter().find(|(group, _)| match group {
            GroupName::Number(number) => !(1..=self.tree.groups).contains(number),
            GroupName::Name(name) => !self.tree.names.contains_key(name),
        });
        if let Some(&(_, offset)) = missing {
            self.rest = &self.source[offset..];
            return Err(self.error("a back-reference names no group"));
        }
        self.tree.sets.resize(self.set_ids.len(), CharSet::default());
        for (set, id) in self.set_ids {
            self.tree.sets[id as usize] = set;
        }
        self.tree.root = self.group.into_node();
        Ok((self.tree, self.has_look_around || !self.references.is_empty()))
    }

    #[inline(never)]
    fn quantified(&mut self, atom: PatternNode, first_group: u32) -> PatternResult<PatternNode> {
        self.skip_comments();
        let before = self.rest;
        let bounds = match self.next() {
            Some('*') => Some((0, u64::MAX)),
            Some('+') => Some((1, u64::MAX)),
            Some('?') => Some((0, 1)),
            Some('{') => self.bounds(),
            _ => None,
        };
        let Some((min, max)) = bounds else {
            self.rest = before;
            return Ok(atom);
        };
        if min > max {
            return Err(self.error("the counts of a repetition are out of order"));
        }
        self.skip_comments();
        let [min, max] = [min, max].map(|count| u32::try_from(count).unwrap_or(UNBOUNDED));
        let greedy = self.eat("?") == self.flags.swaps_greed;
        if !self.builds() {
            return Ok(atom);
        }
        let groups = first_group..self.tree.groups + 1;
        let repeat = PatternNode::Repeat(Box::new(atom), Quantifier { min, max, greedy, groups });
        Ok(if self.is_rust() && self.eat("+") { self.atomic(repeat) } else { repeat })
    }

    /// Parses the counts of a repetition, after its `{`.
    fn bounds(&mut self) -> Option<(u64, u64)> {
        self.skip_comments();
        let min = self.number().or((self.is_fancy() && self.rest.starts_with(',')).then_some(0))?;
        self.skip_comments();
        let has_max = self.eat(",");
        self.skip_comments();
        let max = if has_max { self.number().unwrap_or(u64::MAX) } else { min };
        self.skip_comments();
        self.eat("}").then_some((min, max))
    }

    /// Whether the `{` just read, which does not start a repetition, is a literal character. Rust's
    /// dialects read the braces in `a{1, 2}` and `a+{2}` as plain text.
    fn is_plain_brace(&self) -> bool {
        let after = self.rest.trim_start_matches(|c: char| matches!(c, '0'..='9' | ',' | ' '));
        let has_count = self.rest.trim_start_matches(' ').starts_with(|c: char| c.is_ascii_digit());
        let follows_term = !self.group.terms.is_empty();
        self.is_fancy() || self.is_rust() && follows_term && has_count && after.starts_with('}')
    }

    #[inline(never)]
    fn anchor(&mut self, is_start: bool) -> PatternNode {
        if !self.flags.multiline {
            return PatternNode::Assert(if is_start { START } else { END });
        }
        let breaks: &[_] = match (self.is_rust(), self.flags.crlf) {
            (false, _) => &class::LINE_BREAKS,
            (true, false) => &[('\n', '\n')],
            (true, true) => &[('\n', '\n'), ('\r', '\r')],
        };
        self.edge(CharSet::of(breaks).complement(), [true, is_start, !is_start, false])
    }

    fn literal(&mut self, code_point: u32) -> PatternNode {
        if !self.builds() {
            return PatternNode::EMPTY;
        }
        self.one_of(self.folded(CharSet::new(vec![(code_point, code_point)])))
    }

    fn folded(&self, set: CharSet) -> CharSet {
        if self.flags.ignores_case && self.builds() { unicode::with_other_cases(&set) } else { set }
    }

    fn one_of(&mut self, set: CharSet) -> PatternNode {
        PatternNode::Char(self.set_id(set))
    }

    fn set_id(&mut self, set: CharSet) -> SetId {
        let next = self.set_ids.len() as SetId;
        *self.set_ids.entry(set).or_insert(next)
    }

    fn edge(&mut self, set: CharSet, answers: [bool; 4]) -> PatternNode {
        let edge = Edge { set: self.set_id(set), answers };
        let is_same = |known: &Assertion| matches!(known, Assertion::Edge(known) if *known == edge);
        match self.tree.assertions.iter().position(is_same) {
            Some(id) => PatternNode::Assert(id as AssertionId),
            None => self.assert(Assertion::Edge(edge)),
        }
    }

    fn assert(&mut self, assertion: Assertion) -> PatternNode {
        self.tree.assertions.push(assertion);
        PatternNode::Assert(self.tree.assertions.len() as AssertionId - 1)
    }

    fn atomic(&mut self, body: PatternNode) -> PatternNode {
        self.tree.must_backtrack = true;
        PatternNode::Atomic(Box::new(body))
    }

    fn builds(&self) -> bool {
        self.dialect != RegexDialect::Format
    }

    fn is_rust(&self) -> bool {
        matches!(self.dialect, RegexDialect::Rust | RegexDialect::FancyRust)
    }

    fn is_fancy(&self) -> bool {
        self.dialect == RegexDialect::FancyRust
    }

    fn skip_comments(&mut self) {
        while self.is_rust() {
            let end = match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] if self.flags.verbose => 1,
                [b'#', ..] if self.flags.verbose => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'(', b'?', b'#', ..] if self.is_fancy() => match self.rest.find(')') {
                    Some(last) => last + 1,
                    None => return,
                },
                _ => return,
            };
            self.rest = &self.rest[end..];
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, expected: &str) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn number(&mut self) -> Option<u64> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u64::MAX))
    }

    fn offset(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    fn error(&self, reason: &'static str) -> PatternError {
        PatternError { reason, position: self.source[..self.offset()].chars().count() }
    }
}
