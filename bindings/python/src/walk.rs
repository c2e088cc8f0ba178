//! Tells the crate's writer what is in a Python value.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use queue_contract::host::{Date, WriteResult, Writer};

use crate::library::{SECONDS_IN_A_DAY, library};

/// `raised` receives an exception from the value's own code, such as a time zone's.
#[inline(always)]
pub fn walk(value: &Bound<PyAny>, writer: &mut Writer, raised: &mut Option<PyErr>) -> WriteResult {
    if let Ok(text) = value.cast_exact::<PyString>() {
        string(text, writer)
    } else if let Ok(integer) = value.cast_exact::<PyInt>()
        && let Ok(integer) = integer.extract()
    {
        writer.integer(integer)
    } else if let Ok(float) = value.cast_exact::<PyFloat>() {
        writer.float(float.value())
    } else if let Ok(boolean) = value.cast_exact::<PyBool>() {
        writer.boolean(boolean.is_true())
    } else if value.is_none() {
        writer.null()
    } else {
        container(value, writer, raised)
    }
}

#[inline(always)]
fn string(text: &Bound<PyString>, writer: &mut Writer) -> WriteResult {
    match text.to_str() {
        Ok(text) => writer.string(text),
        Err(_) => writer.lone_surrogate(),
    }
}

fn container(value: &Bound<PyAny>, writer: &mut Writer, raised: &mut Option<PyErr>) -> WriteResult {
    let identity = value.as_ptr().addr() as u64;
    if let Ok(dict) = value.cast_exact::<PyDict>() {
        writer.open_object(identity)?;
        for (key, value) in dict {
            member(&key, &value, writer, raised)?;
        }
    } else if let Ok(list) = value.cast_exact::<PyList>() {
        writer.open_array(identity)?;
        for item in list {
            walk(&item, writer, raised)?;
        }
    } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
        writer.open_array(identity)?;
        tuple.iter().try_for_each(|item| walk(&item, writer, raised))?;
    } else {
        return subclass(value, identity, writer, raised).unwrap_or_else(|error| {
            *raised = Some(error);
            writer.unsupported("a value that cannot be read", "")
        });
    }
    writer.close()
}

#[inline(always)]
fn member(
    key: &Bound<PyAny>,
    value: &Bound<PyAny>,
    writer: &mut Writer,
    raised: &mut Option<PyErr>,
) -> WriteResult {
    match key.cast::<PyString>().map(|key| key.to_str()) {
        Ok(Ok(key)) => writer.key(key)?,
        Ok(Err(_)) => writer.lone_surrogate()?,
        Err(_) => {
            let what = format!("a dict with a key of type {}", type_name(key));
            writer.unsupported_container(&what, "Make each key a str.")?;
        }
    }
    walk(value, writer, raised)
}

/// A subclass of a container may store something else than it shows, so it is read through its own
/// methods, as `json.dumps` reads it.
#[inline(never)]
fn subclass(
    value: &Bound<PyAny>,
    identity: u64,
    writer: &mut Writer,
    raised: &mut Option<PyErr>,
) -> PyResult<WriteResult> {
    let is_dict = value.is_instance_of::<PyDict>();
    let (mut parts, mut written) = if is_dict {
        let items = value.call_method0(intern!(value.py(), "items"))?;
        (items.try_iter()?, writer.open_object(identity))
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        (value.try_iter()?, writer.open_array(identity))
    } else {
        return other(value, writer);
    };
    while written.is_ok()
        && let Some(part) = parts.next().transpose()?
    {
        written = if is_dict {
            let (key, value): (Bound<PyAny>, Bound<PyAny>) = part.extract()?;
            member(&key, &value, writer, raised)
        } else {
            walk(&part, writer, raised)
        };
    }
    Ok(written.and_then(|()| writer.close()))
}

/// Subclasses of the scalars count as their values. That covers `IntEnum` and `StrEnum`.
#[inline(never)]
fn other(value: &Bound<PyAny>, writer: &mut Writer) -> PyResult<WriteResult> {
    let py = value.py();
    let library = library(py)?;
    Ok(if let Ok(text) = value.cast::<PyString>() {
        string(text, writer)
    } else if let Ok(float) = value.cast::<PyFloat>() {
        writer.float(float.value())
    } else if value.is_instance_of::<PyInt>() {
        match py.get_type::<PyInt>().call_method1("__repr__", (value,)) {
            Ok(digits) => writer.digits(digits.extract()?),
            Err(_) => writer.unsupported("an int too long for Python to print", "Send it as text."),
        }
    } else if !value.is_instance(library.datetime.bind(py))? {
        let name = type_name(value);
        let is_member = value.is_instance(library.enumeration.bind(py))?;
        let hint = if is_member { "Send its value." } else { hint_for(&name) };
        writer.unsupported(&format!("of type {name}"), hint)
    } else if value.call_method0(intern!(py, "utcoffset"))?.is_none() {
        let hint = "Give it a time zone, as datetime.now(timezone.utc) does.";
        writer.unsupported("a naive datetime", hint)
    } else {
        let since = value.sub(&library.epoch)?;
        let part = |name| since.getattr(name)?.extract::<i64>();
        writer.date(Date {
            seconds: part(intern!(py, "days"))? * SECONDS_IN_A_DAY + part(intern!(py, "seconds"))?,
            nanoseconds: 1000 * part(intern!(py, "microseconds"))? as u32,
        })
    })
}

/// The name includes the module, because `numpy.bool` is not the `bool` that JSON can carry.
fn type_name(value: &Bound<PyAny>) -> String {
    value.get_type().fully_qualified_name().map(|name| name.to_string()).unwrap_or_default()
}

fn hint_for(type_name: &str) -> &'static str {
    match type_name {
        "bytes" | "bytearray" | "memoryview" => {
            "Store it and send a reference, or send a few bytes as base64."
        }
        "decimal.Decimal" => "A float would round it. Send str(value), or a whole number of cents.",
        "set" | "frozenset" => "Send a list: sorted(value).",
        "datetime.date" | "datetime.time" => "Send value.isoformat().",
        "datetime.timedelta" => "Send value.total_seconds().",
        "uuid.UUID" => "Send str(value).",
        _ if type_name.starts_with("numpy.") => {
            "Send value.tolist(), which gives Python's own types."
        }
        _ => {
            "Copy what the consumer needs into a dict, or declare its type for Contract.from_model."
        }
    }
}
