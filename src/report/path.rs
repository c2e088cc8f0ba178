//! JSON Pointers to places on the tape.

use super::PathStep;
use crate::json::{TapeNode, TokenKind, escape_segment};
use crate::schema::DeclaredKeys;

/// Keys in a path are cut to this length, because a key can be as long as the message and errors
/// end up in logs.
const MAX_KEY_CHARACTERS: usize = 64;

#[derive(Default)]
pub struct Pointers {
    pub path: String,
    /// The same path, with `*` for each segment that is not safe to log.
    pub masked: String,
}

impl Pointers {
    pub fn push(&mut self, segment: &str, public: bool) {
        let segment = escape_segment(cut(segment, MAX_KEY_CHARACTERS));
        self.path.extend(["/", &segment]);
        self.masked.extend(["/", if public { &segment } else { "*" }]);
    }
}

/// Returns the JSON Pointer to `target`, or to its `missing` member, in two forms: in full, and
/// with undeclared keys masked.
pub fn pointers(
    target: TapeNode,
    missing: Option<&str>,
    declared: &DeclaredKeys,
) -> (String, String) {
    let mut pointers = Pointers::default();
    let mut push = |segment: &str, public| pointers.push(segment, public);
    let mut node = target.tape.root();
    while node.index() != target.index() {
        node = if node.kind() == TokenKind::Array {
            let found = node.elements().enumerate().find(|(_, element)| element.contains(target));
            let Some((position, element)) = found else { break };
            push(&position.to_string(), true);
            element
        } else {
            let Some((key, value)) = node.members().find(|(_, value)| value.contains(target))
            else {
                break;
            };
            push(key.text(), declared.contains(key.text()));
            value
        };
    }
    if let Some(key) = missing {
        push(key, true);
    }
    (pointers.path, pointers.masked)
}

/// Returns the path to each scalar that begins at one of `offsets`, in a single walk. The offsets
/// must be in ascending order.
pub fn steps_to_each(root: TapeNode, mut offsets: &[usize]) -> Vec<Vec<PathStep>> {
    fn walk(
        node: TapeNode,
        path: &mut Vec<PathStep>,
        offsets: &mut &[usize],
        found: &mut Vec<Vec<PathStep>>,
    ) {
        let mut enter = |step, child| {
            path.push(step);
            walk(child, path, offsets, found);
            path.pop();
        };
        match node.kind() {
            TokenKind::Array => {
                node.elements().enumerate().for_each(|(at, it)| enter(PathStep::Index(at), it))
            }
            TokenKind::Object => {
                node.members().for_each(|(key, it)| enter(PathStep::Key(key.text().into()), it))
            }
            _ if offsets.first() == Some(&node.offset()) => {
                *offsets = &offsets[1..];
                found.push(path.clone());
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    walk(root, &mut Vec::new(), &mut offsets, &mut found);
    found
}

/// Returns the array or the object that directly contains `node`.
pub fn holder(node: TapeNode) -> Option<TapeNode> {
    (0..node.index()).rev().map(|at| node.tape.node(at)).find(|earlier| earlier.contains(node))
}

pub fn cut(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

/// Escapes control characters, so that a key cannot start a new line in a log or send commands to a
/// terminal.
pub fn printable(path: &str) -> String {
    let mut text = String::new();
    for character in path.chars() {
        if character.is_control()
            || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
        {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}
