//! Hints. Each names the usual cause of a refusal and its cure, and is chosen by what the message
//! looks like.

use crate::json::{BOM, FaultKind, Key, ScanFault, TapeNode, TokenKind};
use crate::schema::DeclaredKeys;

pub const EMPTY: &str =
    "A null or empty body is usually a tombstone or a keep-alive. Skip those before decoding.";
pub const TOO_LARGE: &str = "Keep bulky data out of the queue: store it and send a reference.";
pub const UNKNOWN_VERSION: &str = "If the producer was deployed first, deploy a consumer that has \
                                   this version, then redrive the message.";
pub const UNPUBLISHABLE_VERSION: &str =
    "Add the version to publishVersions once every consumer accepts it.";
pub const UNPUBLISHABLE_DEFAULT: &str = "The message has no version field, so it counts as the \
    defaultVersion. Give it the field, with a version that may be published.";
pub const NO_VERSION: &str =
    "If messages were published before the contract had versions, set its defaultVersion.";
pub const UNDECLARED: &str = "Consumers would not expect it, and it may be private. Leave it out, or \
    declare it. An object that invites other fields, such as z.looseObject, lets it through.";
pub const TYPE_MISMATCH: &str = "The contract accepts this message. Make the Rust type take all that the \
    schema does: a field that the schema does not require must be an Option or have a default.";
const BASE64: &str = "The body looks like base64. Read it with the envelope 'base64', or turn off the client's encoding.";

pub fn for_fault(message: &[u8], fault: ScanFault) -> Option<&'static str> {
    let text = message.strip_prefix(BOM).unwrap_or(message).trim_ascii();
    let rest = &message[fault.offset.min(message.len())..];
    wrong_encoding(text).or_else(|| wrong_json(fault.kind, text, rest))
}

/// `rest` is the text from the fault on.
fn wrong_json(kind: FaultKind, text: &[u8], rest: &[u8]) -> Option<&'static str> {
    use FaultKind::*;
    Some(match (kind, rest) {
        (LoneSurrogate, _) | (InvalidUtf8, [0xED, 0xA0..=0xBF, ..]) => {
            "A string was probably cut in the middle of an emoji. \
             Cut at a character's end, or call toWellFormed()."
        }
        (InvalidUtf8, _) => {
            "The producer may write Latin-1 or binary data, or cut a text by bytes. Send UTF-8."
        }
        (UnsafeInteger | NumberOverflow, _) => {
            "JavaScript would change this number. \
             Send 64-bit ids and other large numbers as a string. \
             With bigIntegers: true, a contract reads an integer of up to 39 digits exactly."
        }
        (DuplicateKey, _) => {
            "Parsers disagree on which of the two counts. \
             Build the message from an object, not by joining text."
        }
        (TooDeep, _) => "Flatten the data, or store it and send a reference.",
        (UnexpectedEnd, _) if !text.is_empty() => {
            "The message was probably cut off by a size limit or a partial write."
        }
        (ExpectedValue | InvalidNumber, _)
            if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") =>
        {
            "Python's json.dumps writes NaN and Infinity, which are not JSON. \
             Pass allow_nan=False, and send null."
        }
        (ExpectedValue, _) if text.starts_with(b"[object ") => {
            "An object was turned into text with String() or a template. \
             Send the bytes from encodeForPublish."
        }
        (ExpectedKey | ExpectedValue, [b'\'', ..]) => {
            "JSON strings take double quotes. Python's str() writes single ones: use json.dumps."
        }
        (ExpectedKey, [b'}', ..]) | (ExpectedValue, [b']', ..]) => "JSON allows no trailing comma.",
        (TrailingText, [b'{' | b'[', ..]) => {
            "The body holds several JSON values. Send one for each message."
        }
        _ => return None,
    })
}

fn wrong_encoding(text: &[u8]) -> Option<&'static str> {
    Some(match text {
        [0x1F, 0x8B, ..] => {
            "The body is compressed with gzip. Read it with the envelope 'gzip', or turn compression off."
        }
        [0x28, 0xB5, 0x2F, 0xFD, ..] => {
            "The body is compressed with zstd. Decompress it first, or turn compression off."
        }
        [0x78, 0x01 | 0x9C | 0xDA, ..] => {
            "The body is compressed with zlib. Decompress it first, or turn compression off."
        }
        // Confluent's prefix is a zero byte and a four-byte schema id.
        [0, 0, _, _, _, b'{' | b'[', ..] => {
            "The body begins with the five-byte prefix of Confluent's Schema Registry. \
             Decode body.subarray(5)."
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=0x7F, 0, _, 0, ..] | [0, 1..=0x7F, 0, ..] => {
            "The body looks like UTF-16. Send UTF-8."
        }
        _ if is_base64(text) => BASE64,
        _ => return None,
    })
}

/// Whether the text looks like base64 of a message: of JSON that begins with `{` or `[`, or of gzip
/// data.
fn is_base64(text: &[u8]) -> bool {
    let starts: [&[u8]; 6] = [b"ey", b"ew", b"e30", b"W3", b"Wy", b"H4sI"];
    starts.iter().any(|start| text.starts_with(start))
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(byte))
}

/// Returns a hint if well-formed JSON looks like an envelope or an encoding around the real
/// message.
pub fn for_wrapping(root: TapeNode, declared: &DeclaredKeys) -> Option<&'static str> {
    let field = |name: &str| root.get(&Key::new(name));
    let says = |name: &str, text: &str| field(name).and_then(TapeNode::as_str) == Some(text);
    // If the contract declares the envelope's first field, it expects the whole envelope, so no
    // hint is given.
    let wraps = |names: &[&str]| {
        !declared.contains(names[0]) && names.iter().all(|name| field(name).is_some())
    };
    Some(match root.as_str() {
        Some(text) if text.trim_start().starts_with(['{', '[']) => {
            "The JSON was encoded twice: this is a string that holds JSON. \
             Remove one JSON.stringify."
        }
        Some(text) if is_base64(text.as_bytes()) => BASE64,
        None if says("Type", "Notification") && field("Message").is_some() => {
            "This is an SNS envelope. Turn on raw message delivery for the subscription, \
             or take the message out with an SQS worker's option unwrapSns, the consumer option \
             envelope: 'sns' or unwrapEnvelope."
        }
        None if wraps(&["detail-type", "detail"]) => {
            "This is an EventBridge event. Take the message out of it with the consumer option \
             envelope: 'eventbridge' or unwrapEnvelope."
        }
        None if wraps(&["specversion", "type", "source"]) => {
            "This is a CloudEvents envelope. Take the message out of it with the consumer option \
             envelope: 'cloudevents' or unwrapEnvelope."
        }
        None if wraps(&["pattern", "data"]) => {
            "This is a NestJS microservice packet. Take the message out of it with the consumer \
             option envelope: 'nestjs' or unwrapEnvelope."
        }
        None if wraps(&["message", "subscription"]) => {
            "This is a Pub/Sub push request. Take the message out of it with the consumer option \
             envelope: 'pubsub' or unwrapEnvelope."
        }
        None if wraps(&["content-encoding", "headers", "body"]) => {
            "This is a Celery task. Take its keyword arguments out of it with the consumer option \
             envelope: 'celery' or unwrapEnvelope."
        }
        None if is_pointer(root) => {
            "This is a pointer to an offloaded message. Give the consumer the producer's option \
             offload. If the pointer comes in an SNS envelope, open that with unwrapSns."
        }
        None if says("type", "Buffer") && field("data").is_some() => {
            "This is a stringified Buffer: the queue ran JSON.stringify on the bytes. \
             Give it the text or the object."
        }
        _ => return None,
    })
}

/// A pointer is an array that starts with the name of its class: one of AWS's, or our store's.
fn is_pointer(root: TapeNode) -> bool {
    let class = (root.kind() == TokenKind::Array).then(|| root.elements().next()?.as_str());
    class.flatten().is_some_and(|it| it.ends_with("S3Pointer") || it.ends_with(".StoredMessage"))
}
