//! Which fields take up a message's bytes: the largest for a message over the limit, and all of
//! them for the `size` command.

use serde_json::{Map, Value, json};

use super::path::Pointers;
use super::{Code, FieldSize, InvalidMessage, Issue, Report, Reporter, hint, path};
use crate::json::{Canonical, Kind, Node, Tape};

const MAX_LARGEST_FIELDS: usize = 5;

/// Where writing a value was given up, and how many bytes were about to be written there.
type Cut<'a> = Option<(Node<'a>, u64)>;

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

/// The largest of the top-level fields, and of the fields of any object that takes more than half
/// of the message. So an envelope does not hide the culprit.
fn largest_fields<'a>(root: Node<'a>, total: u64, cut: Cut) -> Vec<(Node<'a>, u64)> {
    let mut canonical = Canonical::default();
    let mut measure = |node: Node<'a>| {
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
            Kind::Object => parent.members().map(|(_, value)| measure(value)).collect(),
            Kind::Array if largest.is_empty() => parent.elements().map(&mut measure).collect(),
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

/// Fields of one size keep their order.
fn largest_first<'a>(fields: &[(Node<'a>, u64)]) -> Vec<(Node<'a>, u64)> {
    let ranks = (0..).zip(fields).map(|(at, field)| u64::from(!(field.1 as u32)) << 32 | at);
    let mut ranks = Vec::from_iter(ranks);
    crate::json::sort::integers(&mut ranks);
    ranks.into_iter().map(|rank| fields[rank as u32 as usize]).collect()
}

/// Each field as `{ path, bytes, fields }`, to `depth` levels. `bytes` has the name and the colon.
/// A field is added up over an array's items, under `*`: what one can shrink is seldom one item.
pub fn field_sizes(root: Node, depth: usize) -> Value {
    fields_within(&[root], "", depth, &mut Canonical::default()).into()
}

fn fields_within(values: &[Node], path: &str, depth: usize, out: &mut Canonical) -> Vec<Value> {
    if depth == 0 || values.is_empty() {
        return Vec::new();
    }
    let (mut items, mut members, mut places) = (Vec::new(), Vec::new(), Map::new());
    for &value in values {
        match value.kind() {
            Kind::Array => items.extend(value.elements()),
            Kind::Object => {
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
