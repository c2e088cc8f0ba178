//! The text by which two copies of one job are compared: the message without the fields of
//! `conflictIgnores`, and with `defaultVersion` filled in.

use super::Contract;
use super::field::array_index;
use crate::json::sort::order_of;
use crate::json::{Canonical, TapeNode, TokenKind};

/// A change to the message: the remaining segments of a path, and the version to write at its end.
/// If the version is None, the value at the path is removed instead.
type Edit<'a> = (&'a [&'a str], Option<u32>);

impl Contract {
    /// Whether the comparable text of this accepted message may differ from its canonical text.
    pub(super) fn edits(&self, root: TapeNode) -> bool {
        !self.conflict_ignores.is_empty() || self.implied_version(root).is_some()
    }

    /// Appends the comparable text. Stores keep hashes of this text, so its form must never change.
    pub(super) fn append_comparable(&self, root: TapeNode, out: &mut Canonical) {
        let implied = self.implied_version(root);
        let paths: Vec<_> = (self.conflict_ignores.iter().map(|field| (field.path_in(root), None)))
            .chain(implied.map(|version| (self.version_field.path_in(root), Some(version))))
            .collect();
        let edits: Vec<_> = paths.iter().map(|(path, version)| (&path[..], *version)).collect();
        if !append_edited(Some(root), &edits, out) {
            out.append_raw("{}");
        }
    }

    fn implied_version(&self, root: TapeNode) -> Option<u32> {
        self.default_version.filter(|_| self.version_field.find(root).is_none())
    }
}

/// Appends `node` with the edits applied. Returns false if nothing is left of it, so that an object
/// with only ignored fields compares equal to an absent one.
fn append_edited(node: Option<TapeNode>, edits: &[Edit], out: &mut Canonical) -> bool {
    if let Some((_, version)) = edits.iter().find(|(path, _)| path.is_empty()) {
        return version.inspect(|version| out.append_raw(&version.to_string())).is_some();
    }
    match node {
        Some(node) if edits.is_empty() || node.kind() < TokenKind::Array => out.append(node),
        Some(array) if array.kind() == TokenKind::Array => append_array(array, edits, out),
        object => return append_object(object, edits, out),
    }
    true
}

fn below<'a>(edits: &[Edit<'a>], is_next: &dyn Fn(&str) -> bool) -> Vec<Edit<'a>> {
    let passing = edits.iter().filter(|(path, _)| is_next(path[0]));
    passing.map(|(path, version)| (&path[1..], *version)).collect()
}

fn append_array(array: TapeNode, edits: &[Edit], out: &mut Canonical) {
    out.append_raw("[");
    for (index, element) in array.elements().enumerate() {
        out.append_raw(if index == 0 { "" } else { "," });
        let edits = below(edits, &|segment| array_index(segment) == Some(index));
        if !append_edited(Some(element), &edits, out) {
            out.append_raw("null");
        }
    }
    out.append_raw("]");
}

fn append_object(object: Option<TapeNode>, edits: &[Edit], out: &mut Canonical) -> bool {
    let present = object.into_iter().flat_map(TapeNode::members);
    let mut members: Vec<_> = present.map(|(key, value)| (key.text(), Some(value))).collect();
    for (path, _) in edits.iter().filter(|(_, version)| version.is_some()) {
        if members.iter().all(|(name, _)| *name != path[0]) {
            members.push((path[0], None));
        }
    }
    let names = Vec::from_iter(members.iter().map(|member| member.0));
    let start = out.len();
    for (name, value) in order_of(&names).map(|at| members[at]) {
        let before = out.len();
        out.append_raw(if before == start { "{" } else { "," });
        out.append_string(name);
        out.append_raw(":");
        if !append_edited(value, &below(edits, &|segment| segment == name), out) {
            out.truncate(before);
        }
    }
    let has_members = out.len() > start;
    out.append_raw(if has_members { "}" } else { "" });
    has_members
}
