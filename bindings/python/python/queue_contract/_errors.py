from __future__ import annotations

import json
from typing import NamedTuple


class ContractDefinitionError(ValueError):
    """A contract's file or model cannot be used."""

    __module__ = "queue_contract"


class Issue(NamedTuple):
    """One thing that is wrong with a message."""

    path: str
    """A JSON Pointer to the field itself, also if it is missing."""
    keyword: str
    """The schema keyword or the wire rule that failed."""
    message: str


class FieldSize(NamedTuple):
    path: str
    bytes: int


class InvalidMessage(ValueError):
    """A message breaks its contract. It quotes no value from the message, so it is safe to log."""

    __module__ = "queue_contract"
    # Outside __dict__, it reaches neither a pickle nor a logger that prints attributes.
    __slots__ = ("_hidden_cause",)
    _hidden_cause: Exception

    code: str
    """Such as "SCHEMA_VIOLATION" or "MESSAGE_TOO_LARGE"."""
    issues: tuple[Issue, ...]
    hint: str | None
    """The usual cause and its cure, if there is one."""
    offset: int | None
    """Where a text stops being acceptable JSON, in bytes."""
    bytes: int | None
    limit: int | None
    largest_fields: tuple[FieldSize, ...]

    def reveal_cause(self) -> Exception | None:
        """Return what the model raised, if it has refused the message. That may quote it."""
        return getattr(self, "_hidden_cause", None)


def from_report(text: str) -> InvalidMessage:
    report = json.loads(text)
    error = InvalidMessage(report["message"])
    error.code = report["code"]
    error.issues = tuple(Issue(it["path"], it["keyword"], it["message"]) for it in report["issues"])
    error.largest_fields = tuple(FieldSize(**it) for it in report.get("largestFields", ()))
    for name in ("hint", "offset", "bytes", "limit"):
        setattr(error, name, report.get(name))
    return error
