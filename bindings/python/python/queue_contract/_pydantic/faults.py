"""Says where and why a model has refused a message, without quoting any value from it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails, core_schema

Path = list[int | str]
Fault = tuple[Path, str]

_OWN_RULES = "is refused by the model's own rules"
# A type that is not pydantic's own is the user's text, which may hold a value.
_MESSAGES = {
    **{it: f"is refused by the model ({it})" for it in get_args(core_schema.ErrorType)},
    **dict.fromkeys(("value_error", "assertion_error"), _OWN_RULES),
    **dict.fromkeys(("missing", "missing_argument"), "is required"),
    **dict.fromkeys(("extra_forbidden", "unexpected_keyword_argument"), "is not in the model"),
}
# These bound the work for a message that has very many faults, or a deep and repetitive one.
_MAX_ERRORS = 100
_MAX_READINGS = 200


def faults_in(error: ValidationError, message: object) -> list[Fault]:
    errors = error.errors(include_url=False, include_context=False)[:_MAX_ERRORS]
    return [(_path_of(it, message), _MESSAGES.get(it["type"], _OWN_RULES)) for it in errors]


def _path_of(error: ErrorDetails, message: object) -> Path:
    """pydantic's location also has steps that name a union's branch, and these are left out.

    A branch may have the name of a field, so the path that leads to the refused value is preferred.
    """
    steps = list(error["loc"])
    missing = [steps.pop()] if steps and error["type"] in ("missing", "missing_argument") else []
    readings = list(islice(_readings(steps, message), _MAX_READINGS))
    refused = error["input"]
    matches = (path for path, found in readings if is_same(found, refused))
    return next(matches, readings[0][0]) + missing


def is_same(one: object, other: object) -> bool:
    """Compare two values, of which one may be the user's and raise, as a numpy array does."""
    try:
        return one is other or bool(one == other)
    except Exception:
        return False


def _readings(steps: Path, value: Any) -> Iterator[tuple[Path, object]]:
    """Yield each path within value that some of the steps make, and what it leads to."""
    for at, step in enumerate(steps):
        is_index = isinstance(value, list | tuple) and step in range(len(value))
        if is_index or (isinstance(value, Mapping) and step in value):
            key = step if is_index else str(step)
            for path, found in _readings(steps[at + 1 :], value[step]):
                yield [key, *path], found
    yield [], value


def first_difference(one: Any, other: Any) -> Path | None:
    """Return the path at which two JSON values begin to differ in more than an array's order."""
    steps: list[Any]
    if isinstance(one, dict) and isinstance(other, dict):
        steps = list({**one, **other})
        if alone := [key for key in steps if key not in one or key not in other]:
            return alone[:1]
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        is_reordered = sorted(map(json.dumps, one)) == sorted(map(json.dumps, other))
        steps = [] if is_reordered else list(range(len(one)))
    else:
        return None if one == other else []
    for step in steps:
        if (rest := first_difference(one[step], other[step])) is not None:
            return [step, *rest]
    return None
