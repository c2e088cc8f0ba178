//! A Celery task, whose keyword arguments are the message.
//!
//! On RabbitMQ the body is the task. On Redis, Kombu puts it into JSON beside its headers, and on
//! SQS it sends that JSON as base64.

use super::wrapping::{find, label, missing, parse};
use super::{EnvelopeFault, Opened, unpack};
use crate::contract::FieldPath;

pub fn open(bytes: &[u8]) -> Result<Opened<'_>, EnvelopeFault> {
    if bytes.starts_with(b"ey") {
        return Opened::bare(unpack::base64(bytes)?.into()).then(open_frame);
    }
    open_frame(bytes)
}

fn open_frame(bytes: &[u8]) -> Result<Opened<'_>, EnvelopeFault> {
    let top = parse(bytes)?;
    let text = |pointer| label(&top, Some(&FieldPath::new(pointer)));
    let Some(body) = text("/body")? else { return open_task(bytes) };
    let body = match text("/properties/body_encoding")?.as_deref() {
        Some("base64") => unpack::base64(body.as_bytes())?,
        _ => body.into_owned().into(),
    };
    let (message_type, id) = (text("/headers/task")?, text("/headers/id")?);
    Opened { body: body.into(), message_type, id, source: None }.then(open_task)
}

/// Extracts the keyword arguments. In Celery's protocol 2, a task is the list
/// `[args, kwargs, options]`. In protocol 1 it is an object.
fn open_task(bytes: &[u8]) -> Result<Opened<'_>, EnvelopeFault> {
    let top = parse(bytes)?;
    let is_list = bytes.trim_ascii_start().starts_with(b"[");
    let [args, kwargs] =
        if is_list { ["/0", "/1"] } else { ["/args", "/kwargs"] }.map(FieldPath::new);
    let body = find(&top, &kwargs)?.ok_or_else(|| missing(&kwargs))?.as_bytes().into();
    let is_empty = |list: &str| list.bytes().filter(|it| !it.is_ascii_whitespace()).eq(*b"[]");
    // A client in Go or Java writes a list that was never set as null.
    if !find(&top, &args)?.is_none_or(|list| list == "null" || is_empty(list)) {
        let what = "holds positional arguments, which would be lost. Send keyword arguments";
        return Err(EnvelopeFault::at(args.name(), what));
    }
    let text = |pointer| label(&top, Some(&FieldPath::new(pointer)));
    Ok(Opened { body, message_type: text("/task")?, id: text("/id")?, source: None })
}
