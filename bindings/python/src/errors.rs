//! Raises the exceptions of _errors.py.

use pyo3::prelude::*;
use queue_contract::{DefinitionError, InvalidMessage};

fn raise(py: Python, maker: &str, argument: String) -> PyErr {
    let made =
        py.import("queue_contract._errors").and_then(|it| it.call_method1(maker, (argument,)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

#[cold]
pub fn invalid_message(py: Python, error: &InvalidMessage) -> PyErr {
    raise(py, "from_report", serde_json::to_string(error).expect("a report is JSON"))
}

pub fn definition_error(py: Python, error: &DefinitionError) -> PyErr {
    raise(py, "ContractDefinitionError", error.to_string())
}
