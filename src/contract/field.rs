//! A field that a contract's options name: a top-level name or, with a leading slash, a JSON
//! Pointer.

use crate::json::{Key, TapeNode, TokenKind};

pub struct FieldPath {
    /// The name as it was given. A top-level field with exactly this name takes precedence over the
    /// pointer.
    name: Key,
    /// The name as a JSON string.
    pub quoted_name: String,
    /// The segments of the pointer, or just the name if it is not a pointer.
    pub path: Vec<String>,
}

impl FieldPath {
    pub fn new(name: &str) -> Self {
        let unescape = |segment: &str| segment.replace("~1", "/").replace("~0", "~");
        let path = match name.strip_prefix('/') {
            Some(pointer) => pointer.split('/').map(unescape).collect(),
            None => vec![name.into()],
        };
        Self { name: Key::new(name), quoted_name: serde_json::Value::from(name).to_string(), path }
    }

    pub fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<Self> {
        names.into_iter().map(|name| Self::new(name)).collect()
    }

    pub fn name(&self) -> &str {
        self.name.name()
    }

    pub fn is_pointer(&self) -> bool {
        self.name().starts_with('/')
    }

    pub fn passes_an_index(&self) -> bool {
        self.is_pointer() && self.path.iter().any(|segment| array_index(segment).is_some())
    }

    #[inline(always)]
    pub fn find<'a>(&self, root: TapeNode<'a>) -> Option<TapeNode<'a>> {
        root.get(&self.name).or_else(|| self.is_pointer().then(|| self.follow(root).ok())?)
    }

    /// Returns the value at the end of the path. If the path breaks off, the error holds the last
    /// value reached and the segment that this value lacks.
    #[inline(never)]
    pub fn follow<'a>(&self, root: TapeNode<'a>) -> Result<TapeNode<'a>, (TapeNode<'a>, &str)> {
        self.path.iter().try_fold(root, |node, segment| {
            let next = match node.kind() {
                TokenKind::Array if self.is_pointer() => {
                    array_index(segment).and_then(|index| node.elements().nth(index))
                }
                _ => node.get(&Key::new(segment)),
            };
            next.ok_or((node, segment.as_str()))
        })
    }

    /// Returns the path that applies in this message: the literal name if the root has such a
    /// field, and otherwise `path`.
    pub fn path_in(&self, root: TapeNode) -> Vec<&str> {
        match root.get(&self.name) {
            Some(_) => vec![self.name()],
            None => self.path.iter().map(String::as_str).collect(),
        }
    }
}

/// Parses a pointer's segment as an array index. RFC 6901 allows neither a sign nor a leading zero.
pub fn array_index(segment: &str) -> Option<usize> {
    segment.parse().ok().filter(|index: &usize| index.to_string() == segment)
}
