//! A Celery task, whose keyword arguments are the message.
//!
//! On RabbitMQ the body is the task. On Redis, Kombu puts it into JSON beside its headers, and on
//! SQS it sends that JSON as base64.

use super::wrapping::{find, label, missing, parse};
use super::{Fault, Opened, unpack};
use crate::contract::Field;

pub fn open(bytes: &[u8]) -> Result<Opened<'_>, Fault> {
    if bytes.starts_with(b"ey") {
        return Opened::bare(unpack::base64(bytes)?.into()).then(open_frame);
    }
    open_frame(bytes)
}

fn open_frame(bytes: &[u8]) -> Result<Opened<'_>, Fault> {
    let top = parse(bytes)?;
    let text = |pointer| label(&top, Some(&Field::new(pointer)));
    let Some(body) = text("/body")? else { return open_task(bytes) };
    let body = match text("/properties/body_encoding")?.as_deref() {
        Some("base64") => unpack::base64(body.as_bytes())?,
        _ => body.into_owned().into(),
    };
    let (message_type, id) = (text("/headers/task")?, text("/headers/id")?);
    Opened { body: body.into(), message_type, id }.then(open_task)
}

/// Protocol 2 has a list of arguments, keyword arguments and options. Protocol 1 has an object.
fn open_task(bytes: &[u8]) -> Result<Opened<'_>, Fault> {
    let top = parse(bytes)?;
    let is_list = bytes.trim_ascii_start().starts_with(b"[");
    let [args, kwargs] = if is_list { ["/0", "/1"] } else { ["/args", "/kwargs"] }.map(Field::new);
    let body = find(&top, &kwargs)?.ok_or_else(|| missing(&kwargs))?.as_bytes().into();
    let is_empty = |list: &str| list.bytes().filter(|it| !it.is_ascii_whitespace()).eq(*b"[]");
    if !find(&top, &args)?.is_none_or(is_empty) {
        let what = "holds positional arguments, which would be lost. Send keyword arguments";
        return Err(Fault::at(args.name(), what));
    }
    let text = |pointer| label(&top, Some(&Field::new(pointer)));
    Ok(Opened { body, message_type: text("/task")?, id: text("/id")? })
}
