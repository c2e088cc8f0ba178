//! The native half of the Python package. It moves Python's values in and out of the crate.

mod build;
mod errors;
mod keys;
mod library;
mod walk;

use std::sync::Mutex;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};
use queue_contract::Envelope;
use queue_contract::host::{CatalogFile, HostSession, Loaded, PathStep};

use build::Builder;
use errors::{definition_error, invalid_message};
use keys::Keys;

#[pyclass(frozen, subclass, module = "queue_contract._core")]
struct Contract {
    loaded: Loaded,
    /// The `ModelCodec` of _pydantic/codec.py, if the values are pydantic's.
    #[pyo3(get, name = "_model")]
    model: Option<Py<PyAny>>,
    /// The reusable buffers. A call takes them and puts them back afterwards. A call that finds
    /// them gone makes its own, so it never waits for a lock. That holds for another thread, for a
    /// finalizer that runs during a call, and for the child of a fork.
    idle: Mutex<Option<Box<State>>>,
}

struct State {
    session: HostSession,
    keys: Keys,
}

#[pymethods]
impl Contract {
    #[new]
    fn new(
        py: Python,
        file: &[u8],
        allow_unchecked: bool,
        model: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let loaded = Loaded::new(file).map_err(|why| definition_error(py, &why))?;
        if !allow_unchecked {
            (loaded.require_checked("allow_unchecked=True"))
                .map_err(|why| definition_error(py, &why))?;
        }
        Ok(Self { loaded, model, idle: Mutex::default() })
    }

    #[getter]
    fn name(&self) -> &str {
        self.loaded.contract.name()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.loaded.contract.warnings().into()
    }

    /// Encodes a value that a model has been dumped to.
    fn _encode<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        self.encode(value)
    }

    /// Checks a body, and returns it as JSON for a model to read.
    fn _decode_as_json<'py>(&self, body: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        let py = body.py();
        with_bytes(body, |body| {
            self.with_state(|State { session, .. }| {
                let json = session.consume_as_json(&self.loaded, body);
                json.map(|json| PyBytes::new(py, json)).map_err(|why| invalid_message(py, &why))
            })
        })
    }

    /// The error for a message that the model refuses. A fault is a path and what is wrong there.
    fn _refusal(&self, py: Python, faults: Vec<(Vec<Bound<PyAny>>, String)>) -> PyErr {
        let step = |step: Bound<PyAny>| match step.extract() {
            Ok(index) => PathStep::Index(index),
            Err(_) => PathStep::Key(step.to_string()),
        };
        let steps = |path: Vec<_>| path.into_iter().map(step).collect();
        let faults = faults.into_iter().map(|(path, message)| (steps(path), message));
        let hint = "The error's reveal_cause() gives the reason, which may quote the message.";
        invalid_message(py, &self.loaded.refuse(faults, "parse", hint))
    }
}

impl Contract {
    #[inline(always)]
    fn encode<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        let py = value.py();
        self.with_state(|State { session, .. }| {
            let mut raised = None;
            match session.publish(&self.loaded, |writer| walk::walk(value, writer, &mut raised)) {
                Ok(bytes) => Ok(PyBytes::new(py, bytes)),
                Err(error) => Err(raised.unwrap_or_else(|| invalid_message(py, &error))),
            }
        })
    }

    /// After a panic the state is not put back, so no later call sees it.
    #[inline(always)]
    fn with_state<T>(&self, call: impl FnOnce(&mut State) -> T) -> T {
        let idle = self.idle.try_lock().ok().and_then(|mut idle| idle.take());
        let mut state = idle.unwrap_or_else(|| {
            Box::new(State { session: HostSession::new(&self.loaded), keys: Keys::default() })
        });
        let outcome = call(&mut state);
        if !state.session.is_bloated()
            && let Ok(mut idle) = self.idle.try_lock()
        {
            *idle = Some(state);
        }
        outcome
    }
}

/// Checks a value against a contract, and returns its canonical JSON.
#[pyfunction]
fn encode_for_publish<'py>(
    value: &Bound<'py, PyAny>,
    contract: &Bound<'py, Contract>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, this) = (value.py(), contract.get());
    match &this.model {
        Some(model) => model.bind(py).call_method1(intern!(py, "encode"), (value, contract)),
        None => this.encode(value).map(Bound::into_any),
    }
}

/// Checks a received body against a contract, and returns its value.
#[pyfunction]
fn decode_for_consume<'py>(
    body: &Bound<'py, PyAny>,
    contract: &Bound<'py, Contract>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, Contract { loaded, model, .. }) = (body.py(), contract.get());
    if let Some(model) = model {
        return model.bind(py).call_method1(intern!(py, "decode"), (body, contract));
    }
    with_bytes(body, |body| {
        contract.get().with_state(|State { session, keys }| {
            let item = session.consume(loaded, body).map_err(|why| invalid_message(py, &why))?;
            Builder { py, keys }.build(item).map_err(|failure| failure.explain(py, loaded))
        })
    })
}

type Unwrapped<'py> = (Bound<'py, PyBytes>, Option<String>, Option<String>);

#[pyfunction]
fn unwrap_envelope<'py>(body: &Bound<'py, PyAny>, description: &str) -> PyResult<Unwrapped<'py>> {
    let description = serde_json::from_str(description).unwrap_or_default();
    let envelope = Envelope::new(&description).map_err(PyValueError::new_err)?;
    with_bytes(body, |bytes| {
        let opened = envelope.open(bytes).map_err(|error| invalid_message(body.py(), &error))?;
        let inner = PyBytes::new(body.py(), &opened.body);
        Ok((inner, opened.message_type.map(Into::into), opened.id.map(Into::into)))
    })
}

/// A catalog's name, and each type with its contract file.
#[pyfunction]
fn read_catalog(py: Python, file: &[u8]) -> PyResult<(String, Vec<(String, String)>)> {
    let CatalogFile { name, contracts } =
        CatalogFile::new(file).map_err(|why| definition_error(py, &why))?;
    Ok((name, contracts.into_iter().map(|(name, file)| (name, file.get().into())).collect()))
}

#[pyfunction]
fn unknown_type(py: Python, catalog: &str) -> PyErr {
    invalid_message(py, &CatalogFile::unknown_type(catalog))
}

#[inline(always)]
fn with_bytes<T>(body: &Bound<PyAny>, call: impl FnOnce(&[u8]) -> PyResult<T>) -> PyResult<T> {
    if let Ok(bytes) = body.cast::<PyBytes>() {
        return call(bytes.as_bytes());
    }
    let copy = if let Ok(text) = body.cast::<PyString>() {
        match text.to_str() {
            Ok(text) => return call(text.as_bytes()),
            // The contract then refuses the surrogate, as it would in bytes.
            Err(_) => text.call_method1("encode", ("utf-8", "surrogatepass"))?,
        }
    } else if body.is_instance_of::<PyByteArray>() || body.is_instance_of::<PyMemoryView>() {
        body.py().get_type::<PyBytes>().call1((body,))?
    } else if body.is_none() {
        return call(b"");
    } else {
        let found = body.get_type().name()?;
        return Err(PyTypeError::new_err(format!("The body must be bytes or a str, not {found}.")));
    };
    call(copy.cast::<PyBytes>()?.as_bytes())
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        Contract, decode_for_consume, encode_for_publish, read_catalog, unknown_type,
        unwrap_envelope,
    };
}
