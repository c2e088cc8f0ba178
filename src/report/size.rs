//! Measures the fields of a message. An error for an oversized value lists the largest fields, and
//! the `size` command lists all of them.

use serde_json::{Map, Value, json};

use super::path::Pointers;
use super::{Code, FieldSize, InvalidMessage, Issue, Report, Reporter, hint, path};
use crate::json::{Canonical, Tape, TapeNode, TokenKind};

const MAX_LARGEST_FIELDS: usize = 5;

/// The value at which writing was abandoned, and how many bytes were about to be written there.
type Cut<'a> = Option<(TapeNode<'a>, u64)>;

impl Reporter<'_> {
    pub fn oversized_body(self, bytes: u64) -> InvalidMessage {
        self.too_large(bytes, "").into()
    }

    pub fn oversized_value(self, tape: &Tape, bytes: u64, cut: Cut) -> InvalidMessage {
        let fields: Vec<_> = largest_fields(tape.root(), bytes, cut)
            .into_iter()
            .map(|(node, bytes)| FieldSize {
                path: path::pointers(node, None, &self.contract.declared_keys).0,
                bytes,
            })
            .collect();
        let mut report = self.too_large(bytes, if cut.is_some() { "at least " } else { "" });
        if let Some(FieldSize { path, bytes }) = fields.first() {
            report.message += &format!("; {} takes {bytes}", path::printable(path));
        }
        Report { largest_fields: Some(fields), ..report }.into()
    }

    pub fn too_large(self, bytes: u64, bound: &str) -> Report {
        let limit = self.contract.max_bytes;
        let issue = Issue::of_message(
            "maxBytes",
            format!("is {bound}{bytes} bytes, over the limit of {limit}"),
        );
        let report = self.report(Code::MessageTooLarge, vec![issue], Some(hint::TOO_LARGE));
        Report { bytes: Some(bytes), limit: Some(limit), ..report }
    }
}

/// Returns the largest fields. It considers the top-level fields, and the fields of any object that
/// takes more than half of the message. That way a wrapper object does not hide the field that is
/// really large.
fn largest_fields<'a>(root: TapeNode<'a>, total: u64, cut: Cut) -> Vec<(TapeNode<'a>, u64)> {
    let mut canonical = Canonical::default();
    let mut measure = |node: TapeNode<'a>| {
        let written = canonical.write(node).len() as u64;
        (
            node,
            match cut {
                Some((place, unwritten)) if node.contains(place) => {
                    written.min(total - unwritten) + unwritten
                }
                _ => written,
            },
        )
    };
    let mut largest = Vec::new();
    let mut parent = root;
    for _ in 0..MAX_LARGEST_FIELDS {
        let mut fields: Vec<_> = match parent.kind() {
            TokenKind::Object => parent.members().map(|(_, value)| measure(value)).collect(),
            TokenKind::Array if largest.is_empty() => parent.elements().map(&mut measure).collect(),
            _ => break,
        };
        fields = largest_first(&fields);
        largest.extend(fields.iter().take(MAX_LARGEST_FIELDS));
        match fields.first() {
            Some(&(field, bytes)) if bytes > total / 2 => parent = field,
            _ => break,
        }
    }
    largest = largest_first(&largest);
    largest.truncate(MAX_LARGEST_FIELDS);
    largest
}

/// Sorts fields by descending size. Fields of equal size keep their order.
fn largest_first<'a>(fields: &[(TapeNode<'a>, u64)]) -> Vec<(TapeNode<'a>, u64)> {
    let ranks = (0..).zip(fields).map(|(at, field)| u64::from(!(field.1 as u32)) << 32 | at);
    let mut ranks = Vec::from_iter(ranks);
    crate::json::sort::integers(&mut ranks);
    ranks.into_iter().map(|rank| fields[rank as u32 as usize]).collect()
}

/// Returns each field as `{ path, bytes, fields }`, down to `depth` levels. `bytes` includes the
/// key and the colon. The fields of an array's items are summed under the segment `*`, because a
/// user would shrink a field in all items and not in one.
pub fn field_sizes(root: TapeNode, depth: usize) -> Value {
    fields_within(&[root], "", depth, &mut Canonical::default()).into()
}

fn fields_within(values: &[TapeNode], path: &str, depth: usize, out: &mut Canonical) -> Vec<Value> {
    if depth == 0 || values.is_empty() {
        return Vec::new();
    }
    let (mut items, mut members, mut places) = (Vec::new(), Vec::new(), Map::new());
    for &value in values {
        match value.kind() {
            TokenKind::Array => items.extend(value.elements()),
            TokenKind::Object => {
                for (key, member) in value.members() {
                    let place = places.entry(key.text()).or_insert_with(|| {
                        members.push((key, Vec::new()));
                        (members.len() - 1).into()
                    });
                    members[place.as_u64().expect("it is an index") as usize].1.push(member);
                }
            }
            _ => {}
        }
    }
    let mut fields = Vec::new();
    for (key, nodes) in members {
        let mut pointers = Pointers { path: path.into(), ..Pointers::default() };
        pointers.push(key.text(), true);
        let name = out.write(key).len() + ":".len();
        let bytes: usize = nodes.iter().map(|&node| name + out.write(node).len()).sum();
        let inner = fields_within(&nodes, &pointers.path, depth - 1, out);
        fields
            .push(json!({ "path": pointers.path, "bytes": bytes, "fields": Value::Array(inner) }));
    }
    fields.extend(fields_within(&items, &format!("{path}/*"), depth, out));
    fields
}
