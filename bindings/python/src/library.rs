//! The parts of Python's standard library that the binding calls. They are imported because the
//! stable ABI has no functions for dates.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

pub const SECONDS_IN_A_DAY: i64 = 86_400;

pub struct Library {
    pub datetime: Py<PyType>,
    pub timedelta: Py<PyAny>,
    /// The start of 1970, in UTC.
    pub epoch: Py<PyAny>,
    pub enumeration: Py<PyAny>,
}

pub fn library(py: Python<'_>) -> PyResult<&Library> {
    static LIBRARY: PyOnceLock<Library> = PyOnceLock::new();
    LIBRARY.get_or_try_init(py, || {
        let module = py.import("datetime")?;
        let datetime = module.getattr("datetime")?.cast_into::<PyType>()?;
        let utc = module.getattr("timezone")?.getattr("utc")?;
        Ok(Library {
            epoch: datetime.call1((1970, 1, 1, 0, 0, 0, 0, utc))?.unbind(),
            datetime: datetime.unbind(),
            timedelta: module.getattr("timedelta")?.unbind(),
            enumeration: py.import("enum")?.getattr("Enum")?.unbind(),
        })
    })
}
