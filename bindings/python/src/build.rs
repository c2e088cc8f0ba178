//! Builds the Python value of an accepted message.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use queue_contract::host::{Date, Item, Loaded, PathStep, Value};

use crate::errors::invalid_message;
use crate::keys::Keys;
use crate::library::{SECONDS_IN_A_DAY, library};

pub struct Builder<'a, 'py> {
    pub py: Python<'py>,
    pub keys: &'a mut Keys,
}

pub struct Failure(Box<Cause>);

enum Cause {
    Raised(PyErr),
    /// A description of the value that Python cannot represent, and the path to it, innermost step
    /// first.
    Unfit(&'static str, Vec<PathStep>),
}

impl<'py> Builder<'_, 'py> {
    #[inline(always)]
    pub fn build(&mut self, item: Item) -> Result<Bound<'py, PyAny>, Failure> {
        let py = self.py;
        Ok(match item.value() {
            Value::Null => py.None().into_bound(py),
            Value::Boolean(value) => PyBool::new(py, value).to_owned().into_any(),
            Value::Integer(value) => PyInt::new(py, value).into_any(),
            Value::Float(value) => PyFloat::new(py, value).into_any(),
            Value::String(text) => PyString::new(py, text).into_any(),
            Value::Date(date) => datetime(py, date)
                .map_err(|_| Failure::unfit("is outside the years 1 to 9999 of a datetime"))?,
            Value::BigInteger(digits) => (py.get_type::<PyInt>().call1((digits,)))
                .map_err(|_| Failure::unfit("has more digits than Python reads as an int"))?,
            Value::Array => self.list(item)?.into_any(),
            Value::Object => self.dict(item)?.into_any(),
        })
    }

    fn list(&mut self, array: Item) -> Result<Bound<'py, PyList>, Failure> {
        let (py, mut failure) = (self.py, None);
        let items = array.elements().enumerate().map(|(index, item)| {
            self.build(item).unwrap_or_else(|why| {
                failure.get_or_insert(why.within(PathStep::Index(index)));
                py.None().into_bound(py)
            })
        });
        let list = PyList::new(py, items)?;
        failure.map_or(Ok(list), Err)
    }

    fn dict(&mut self, object: Item) -> Result<Bound<'py, PyDict>, Failure> {
        let (py, shape) = (self.py, object.shape());
        let dict = match shape {
            Some(shape) => self.keys.start_dict(py, shape, object)?,
            None => PyDict::new(py),
        };
        for (position, (text, item)) in object.members().enumerate() {
            let value = self.build(item).map_err(|why| why.within(PathStep::Key(text.into())))?;
            match shape {
                Some(shape) => dict.set_item(self.keys.of_shape(shape, position), value)?,
                None => dict.set_item(self.keys.recent(py, text), value)?,
            }
        }
        Ok(dict)
    }
}

fn datetime(py: Python<'_>, Date { seconds, nanoseconds }: Date) -> PyResult<Bound<'_, PyAny>> {
    let library = library(py)?;
    let parts = (seconds / SECONDS_IN_A_DAY, seconds % SECONDS_IN_A_DAY, nanoseconds / 1000);
    library.epoch.bind(py).add(library.timedelta.bind(py).call1(parts)?)
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(Cause::Raised(error).into())
    }
}

impl Failure {
    fn unfit(what: &'static str) -> Self {
        Self(Cause::Unfit(what, Vec::new()).into())
    }

    #[cold]
    fn within(mut self, step: PathStep) -> Self {
        if let Cause::Unfit(_, steps) = &mut *self.0 {
            steps.push(step);
        }
        self
    }

    pub fn explain(self, py: Python, loaded: &Loaded) -> PyErr {
        match *self.0 {
            Cause::Raised(error) => error,
            Cause::Unfit(what, mut steps) => {
                steps.reverse();
                let hint =
                    "The contract accepts this message. Narrow its schema to what Python holds.";
                invalid_message(py, &loaded.refuse([(steps, what.into())], "deserialize", hint))
            }
        }
    }
}
