//! The text by which two copies of one job are compared: the message without the fields of
//! `conflictIgnores`, and with `defaultVersion` filled in.

use super::Contract;
use super::field::array_index;
use crate::json::{Canonical, Kind, Node, Tape, scan};

/// The rest of a path, and the version to write at its end. Without one, what is there is left out.
type Edit<'a> = (&'a [&'a str], Option<u32>);

impl Contract {
    /// For a message that was accepted. Stores keep hashes of this text, so it must never change.
    pub fn comparable(&self, message: &[u8]) -> Vec<u8> {
        let (tape, out) = (&mut Tape::default(), &mut Canonical::default());
        tape.load(message);
        scan(tape).expect("the message was accepted");
        let root = tape.root();
        let is_implied = self.version_field.find(root).is_none();
        let implied = self.default_version.filter(|_| is_implied);
        let paths: Vec<_> = (self.conflict_ignores.iter().map(|field| (field.path_in(root), None)))
            .chain(implied.map(|version| (self.version_field.path_in(root), Some(version))))
            .collect();
        let edits: Vec<_> = paths.iter().map(|(path, version)| (&path[..], *version)).collect();
        let text = edited(Some(root), &edits, out).unwrap_or_else(|| b"{}".into());
        tape.load(&text);
        scan(tape).expect("the edits leave it well-formed, and no deeper than a message may be");
        out.write(tape.root()).into()
    }
}

/// None if nothing is left. An object that holds only ignored fields equals one that is absent.
fn edited(node: Option<Node>, edits: &[Edit], scratch: &mut Canonical) -> Option<Vec<u8>> {
    if let Some((_, version)) = edits.iter().find(|(path, _)| path.is_empty()) {
        return version.map(|version| version.to_string().into());
    }
    let below = |is_next: &dyn Fn(&str) -> bool| -> Vec<Edit> {
        let passing = edits.iter().filter(|(path, _)| is_next(path[0]));
        passing.map(|(path, version)| (&path[1..], *version)).collect()
    };
    let list = |open, items: Vec<Vec<u8>>, close| [open, &items.join(&b',')[..], close].concat();
    match node {
        Some(node) if edits.is_empty() || node.kind() < Kind::Array => {
            Some(scratch.write(node).into())
        }
        Some(array) if array.kind() == Kind::Array => {
            let elements = array.elements().enumerate().map(|(index, element)| {
                let edits = below(&|segment| array_index(segment) == Some(index));
                edited(Some(element), &edits, scratch).unwrap_or_else(|| b"null".into())
            });
            Some(list(&b"["[..], elements.collect(), b"]"))
        }
        object => {
            let present = object.into_iter().flat_map(Node::members);
            let mut members: Vec<_> =
                present.map(|(key, value)| (key.text(), Some(value))).collect();
            for (path, _) in edits.iter().filter(|(_, version)| version.is_some()) {
                if members.iter().all(|(name, _)| *name != path[0]) {
                    members.push((path[0], None));
                }
            }
            let written = members.into_iter().filter_map(|(name, value)| {
                let value = edited(value, &below(&|segment| segment == name), scratch)?;
                Some([serde_json::Value::from(name).to_string().into(), value].join(&b':'))
            });
            let written: Vec<_> = written.collect();
            (!written.is_empty()).then(|| list(&b"{"[..], written, b"}"))
        }
    }
}
