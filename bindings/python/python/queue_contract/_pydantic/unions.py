"""Exports a datetime that shares its place with other strings, as in date | datetime."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]

_NATIVE_TYPE = "x-queue-contract-type"
DATE = {_NATIVE_TYPE: "date"}


def settle_dates(branches: list[Schema]) -> None:
    """Make each date that cannot be told from another branch's string a string of its format.

    A contract refuses such a union, since it could not know which of the two to decode. Here the
    model decides that.
    """
    branches = list(_flattened(branches))
    if len(branches) < 2:
        return
    if any(map(_is_other_text, branches)):
        for branch in branches:
            if branch.get(_NATIVE_TYPE) == "date":
                del branch[_NATIVE_TYPE]
                branch["format"] = "date-time"
    for part in ("items", "additionalProperties"):
        settle_dates([it[part] for it in branches if isinstance(it.get(part), dict)])


def _flattened(branches: list[Schema]) -> Iterator[Schema]:
    for branch in branches:
        yield from _flattened(branch["anyOf"]) if "anyOf" in branch else [branch]


def _is_other_text(branch: Schema) -> bool:
    return branch.get("type") == "string" and not branch.keys() & {_NATIVE_TYPE, "const", "enum"}
