//! Parses parentheses: groups, their names, look-arounds and flags.

use super::super::tree::{Assertion, Direction, Look, PatternNode};
use super::{PatternParser, PatternResult, RegexDialect};

/// Limits the nesting of groups, because the code that walks the tree is recursive.
const MAX_DEPTH: usize = 250;

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub ignores_case: bool,
    pub multiline: bool,
    pub dot_all: bool,
    // The next three are Rust's flags `x`, `U` and `R`.
    pub verbose: bool,
    pub swaps_greed: bool,
    pub crlf: bool,
}

pub enum GroupKind {
    Plain,
    Capture,
    Atomic,
    Look { direction: Direction, negated: bool },
}

pub struct OpenGroup {
    pub kind: GroupKind,
    flags_outside: Flags,
    /// The number of the first capturing group at or after this group's `(`. The next field is the
    /// same for the group's latest `|`.
    pub first_group: u32,
    first_group_of_branch: u32,
    branches: Vec<PatternNode>,
    pub terms: Vec<PatternNode>,
}

impl OpenGroup {
    pub fn new(kind: GroupKind, flags_outside: Flags, first_group: u32) -> Self {
        let (branches, terms) = (Vec::new(), Vec::new());
        Self {
            kind,
            flags_outside,
            first_group,
            first_group_of_branch: first_group,
            branches,
            terms,
        }
    }

    pub fn next_branch(&mut self, first_group: u32) {
        self.first_group_of_branch = first_group;
        self.branches.push(joined(std::mem::take(&mut self.terms), PatternNode::Sequence));
    }

    pub fn into_node(mut self) -> PatternNode {
        let last = joined(self.terms, PatternNode::Sequence);
        if self.branches.is_empty() {
            return last;
        }
        self.branches.push(last);
        PatternNode::Choice(self.branches)
    }
}

fn joined(nodes: Vec<PatternNode>, join: fn(Vec<PatternNode>) -> PatternNode) -> PatternNode {
    <[PatternNode; 1]>::try_from(nodes).map_or_else(join, |[only]| only)
}

impl PatternParser<'_> {
    /// Opens a group, after its `(`.
    #[inline(never)]
    pub(super) fn open_group(&mut self) -> PatternResult<()> {
        let (flags_outside, first_group) = (self.flags, self.tree.groups + 1);
        let look = |direction, negated| GroupKind::Look { direction, negated };
        let kind = if !self.eat("?") {
            GroupKind::Capture
        } else if self.eat(":") {
            GroupKind::Plain
        } else if self.eat("=") {
            look(Direction::Forward, false)
        } else if self.eat("!") {
            look(Direction::Forward, true)
        } else if self.eat("<=") {
            look(Direction::Backward, false)
        } else if self.eat("<!") {
            look(Direction::Backward, true)
        } else if self.eat("<") || self.is_rust() && self.eat("P<") {
            self.declare_name(">")?
        } else if self.is_fancy() && self.eat("'") {
            self.declare_name("'")?
        } else if self.is_fancy() && self.eat(">") {
            GroupKind::Atomic
        } else if self.change_flags()? {
            GroupKind::Plain
        } else {
            return Ok(());
        };
        if self.outer_groups.len() == MAX_DEPTH && self.builds() {
            return Err(self.error("groups are nested more than 250 deep"));
        }
        self.tree.groups += u32::from(matches!(kind, GroupKind::Capture));
        let inner = OpenGroup::new(kind, flags_outside, first_group);
        self.outer_groups.push(std::mem::replace(&mut self.group, inner));
        Ok(())
    }

    /// Closes the innermost group, after its `)`.
    #[inline(never)]
    pub(super) fn close_group(&mut self) -> PatternResult<PatternNode> {
        let outer = self.outer_groups.pop().ok_or_else(|| self.error("a ) closes no group"))?;
        let mut group = std::mem::replace(&mut self.group, outer);
        self.flags = group.flags_outside;
        if !self.builds() {
            return Ok(PatternNode::EMPTY);
        }
        let (kind, number) =
            (std::mem::replace(&mut group.kind, GroupKind::Plain), group.first_group);
        let body = group.into_node();
        Ok(match kind {
            GroupKind::Plain => body,
            GroupKind::Capture => PatternNode::Capture(Box::new(body), number),
            GroupKind::Atomic => self.atomic(body),
            GroupKind::Look { direction, negated } => {
                self.has_look_around = true;
                self.look(Look { body, direction, negated })
            }
        })
    }

    pub(super) fn look(&mut self, look: Look) -> PatternNode {
        self.assert(Assertion::Look(look))
    }

    /// Parses the flags after `(?`. Returns true for `(?i:`, which opens a group, and false for
    /// `(?i)`.
    fn change_flags(&mut self) -> PatternResult<bool> {
        let (mut seen, mut turns_on, is_rust) = (String::new(), true, self.is_rust());
        loop {
            let letter = self.next().filter(|&letter| !seen.contains(letter));
            let has_flag = !matches!(&*seen, "" | "-");
            match letter {
                Some('i') => self.flags.ignores_case = turns_on,
                Some('m') => self.flags.multiline = turns_on,
                Some('s') => self.flags.dot_all = turns_on,
                Some('x') if is_rust => self.flags.verbose = turns_on,
                Some('U') if is_rust => self.flags.swaps_greed = turns_on,
                Some('R') if is_rust => self.flags.crlf = turns_on,
                Some('u') if is_rust && turns_on => {}
                Some('-') => turns_on = false,
                Some(':') if has_flag => return Ok(true),
                Some(')') if has_flag && is_rust => return Ok(false),
                _ => return Err(self.error("this kind of group is unknown")),
            }
            seen.extend(letter);
        }
    }

    fn declare_name(&mut self, closer: &str) -> PatternResult<GroupKind> {
        let name = self.group_name(closer)?;
        let namesake = self.tree.names.get(&name).and_then(|groups| groups.last());
        if !self.is_fancy() && namesake.is_some_and(|&group| self.can_match_beside(group)) {
            return Err(self.error("two groups have the same name"));
        }
        self.tree.names.entry(name).or_default().push(self.tree.groups + 1);
        Ok(GroupKind::Capture)
    }

    /// Whether the group `earlier` can take part in the same match as a group that opens here. It
    /// cannot if a `|` separates the two.
    fn can_match_beside(&self, earlier: u32) -> bool {
        let around = if self.group.first_group <= earlier {
            &self.group
        } else {
            let inside = self.outer_groups.partition_point(|group| group.first_group <= earlier);
            &self.outer_groups[inside - 1]
        };
        earlier >= around.first_group_of_branch
    }

    pub(super) fn group_name(&mut self, closer: &str) -> PatternResult<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(closer) {
            let character =
                if self.eat("\\u") { char::from_u32(self.unicode_escape()?) } else { self.next() };
            match character.filter(|&character| self.fits_name(character, name.is_empty())) {
                Some(character) => name.push(character),
                None => return Err(self.error("a group's name must be an identifier")),
            }
        }
        Ok(name)
    }

    fn fits_name(&self, character: char, is_first: bool) -> bool {
        match character {
            '$' | '_' => true,
            '\u{200C}' | '\u{200D}' => !is_first,
            '.' | '[' | ']' | '-' => {
                self.is_fancy() || self.is_rust() && !is_first && character != '-'
            }
            _ if character.is_alphabetic() => true,
            _ if character.is_numeric() => !is_first || self.is_fancy(),
            _ if character.is_ascii() || self.dialect != RegexDialect::JavaScript => false,
            _ => {
                let property = if is_first { "ID_Start" } else { "ID_Continue" };
                super::unicode::property(property).is_some_and(|set| set.contains(character))
            }
        }
    }
}
