"""Compares the model that a producer has with the one that a consumer will decode."""

from __future__ import annotations

import dataclasses
from collections import Counter, deque
from collections.abc import Hashable, Iterator, Mapping
from datetime import datetime, timezone
from enum import Enum
from typing import Any, NamedTuple

from pydantic import BaseModel, RootModel

from .dump import SECRETS
from .faults import Path, is_same
from .nodes import CLASSES, Node, definitions_of, fields_of, is_serialized, nodes_of, object_of

CHANGED = "would be changed by the model when it is decoded"
_SEQUENCES = (list, tuple, deque)
_SETS = (set, frozenset)


class Change(NamedTuple):
    path: Path
    message: str = CHANGED
    is_excusable: bool = True
    """Whether a serializer or a default may account for it. Neither does for a lost secret."""
    is_excused: bool = False
    """Whether it is the model's own doing, which is accepted unless it happens on each trip."""


class Comparer:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.definitions = definitions_of(root)
        self.fields = {it["cls"]: _fields(it) for it in nodes_of(root) if it["type"] in CLASSES}
        self.declared = set(map(_origin, self.fields))
        # Any other __eq__ may look at only some of the fields.
        self.trusts_equality = all(
            it.__eq__ in (BaseModel.__eq__, RootModel.__eq__) for it in self.fields
        )

    def changes(self, sent: object, read: object) -> list[Change]:
        if self.trusts_equality and is_same(read, sent):
            return []
        return list(self._in_field(self.root, sent, read, [], is_unset=False))

    def _in_field(
        self, field: Node, sent: object, read: object, path: Path, is_unset: bool
    ) -> Iterator[Change]:
        changes = list(self._between(sent, read, path))
        has_excuse = bool(changes) and (
            is_serialized(field, self.definitions) or _holds_default(field, sent, is_unset)
        )
        for change in changes:
            yield change._replace(is_excused=True) if has_excuse and change.is_excusable else change

    def _between(self, sent: Any, read: Any, path: Path) -> Iterator[Change]:
        declared = next((it for it in type(read).__mro__ if it in self.fields), None)
        if declared and isinstance(sent, _origin(type(read))) and not self._is_rival(sent, read):
            yield from self._in_record(self.fields[declared], sent, read, path)
        elif declared and _is_record(sent):
            yield _retyped(sent, read, path)._replace(is_excusable=False)
        elif isinstance(sent, Mapping) and isinstance(read, Mapping):
            yield from self._in_mapping(sent, read, path)
        elif _are(_SEQUENCES, sent, read) and len(sent) == len(read):
            pairs = enumerate(zip(sent, read, strict=True))
            changes = [it for at, pair in pairs for it in self._between(*pair, [*path, at])]
            # A validator such as list(set(it)) gives another order each time.
            if changes and not _is_reordered(sent, read):
                yield from changes
        elif _are(_SETS, sent, read) and len(sent) == len(read):
            others = read - sent
            if not all(any(self._matches(it, other) for other in others) for it in sent - read):
                yield Change(path, is_excusable=not _holds_secret(sent, set()))
        elif not _is_same_value(sent, read):
            yield _of_value(sent, read, path)

    def _is_rival(self, sent: object, read: object) -> bool:
        """Whether the model declares sent's own class too, so that the class has a meaning."""
        own = _origin(type(sent))
        return own in self.declared and own is not _origin(type(read))

    def _matches(self, sent: object, read: object) -> bool:
        return all(it.is_excused for it in self._between(sent, read, []))

    def _in_record(
        self, fields: dict[str, Node], sent: Any, read: Any, path: Path
    ) -> Iterator[Change]:
        ours, theirs = _values(sent), _values(read)
        given = getattr(sent, "__pydantic_fields_set__", ())
        for name, field in fields.items():
            if not field.get("serialization_exclude"):
                key = field.get("serialization_alias", name)
                place = path if isinstance(sent, RootModel) else [*path, key]
                pair = ours.get(name), theirs.get(name)
                yield from self._in_field(field["schema"], *pair, place, name not in given)
        extras, read_extras = _extras(sent), _extras(read)
        for name, key in _published_keys(sent).items():
            if name in fields or ours.get(name) is None:
                continue
            if name in theirs or key in read_extras:
                found = theirs[name] if name in theirs else read_extras[key]
                yield from self._between(ours[name], found, [*path, key])
            else:
                message = f"is a field of {type(sent).__name__} that {type(read).__name__} lacks"
                yield Change([*path, key], message, is_excusable=False)
        if type(sent) is not type(read):
            read_extras = {key: it for key, it in read_extras.items() if key in extras}
        yield from self._in_mapping(extras, read_extras, path)

    def _in_mapping(
        self, sent: Mapping[Any, Any], read: Mapping[Any, Any], path: Path
    ) -> Iterator[Change]:
        for key, value in sent.items():
            if key in read:
                yield from self._between(value, read[key], [*path, str(key)])
            elif isinstance(key, str):
                yield Change([*path, key])
            else:
                message = f"has a key of type {type(key).__name__} that would not come back"
                # Two keys that are written alike leave one entry.
                yield Change(path, message, is_excusable=len(sent) == len(read))
        if len(read) > len(sent):
            yield Change(path)


def _fields(node: Node) -> dict[str, Node]:
    if node.get("root_model"):
        return {"root": {"schema": node["schema"]}}
    return fields_of(object_of(node) or {"fields": {}})


def _origin(cls: type) -> type:
    """Return a generic model's class without its arguments."""
    return getattr(cls, "__pydantic_generic_metadata__", {}).get("origin") or cls


def _is_record(value: object) -> bool:
    return isinstance(value, BaseModel) or dataclasses.is_dataclass(type(value))


def _values(record: Any) -> dict[str, Any]:
    if isinstance(record, BaseModel):
        # getattr would warn of a deprecated field.
        return vars(record)
    return {it.name: getattr(record, it.name, None) for it in dataclasses.fields(record)}


def _extras(record: object) -> dict[str, Any]:
    return getattr(record, "__pydantic_extra__", None) or {}


def _published_keys(record: object) -> dict[str, str]:
    """Return the key of each field of the record's own class, unless the field is excluded."""
    fields = getattr(type(record), "__pydantic_fields__", None)
    if fields is None:
        return {name: name for name in _values(record)}
    return {name: it.serialization_alias or name for name, it in fields.items() if not it.exclude}


def _holds_default(field: Node, value: object, is_unset: bool) -> bool:
    """pydantic does not validate a default, so it gets its field's type only when decoded."""
    if "default" in field:
        return is_same(value, field["default"])
    if "default_factory" not in field or not is_unset:
        return False
    # A list or a dict may have been added to since the factory made it.
    return isinstance(value, Hashable) or (
        not field.get("default_factory_takes_data") and is_same(value, field["default_factory"]())
    )


def _are(kinds: tuple[type, ...], sent: object, read: object) -> bool:
    return isinstance(sent, kinds) and isinstance(read, kinds)


def _is_reordered(sent: Any, read: Any) -> bool:
    try:
        return not is_same(list(sent), list(read)) and Counter(sent) == Counter(read)
    except TypeError:
        return False


def _is_same_value(sent: Any, read: Any) -> bool:
    if is_same(sent, read):
        return True
    if _are((datetime,), sent, read) and sent.tzinfo and read.tzinfo:
        # Python calls a time in a repeated hour unequal to every time in another zone.
        return bool(sent.astimezone(timezone.utc) == read.astimezone(timezone.utc))
    # use_enum_values keeps a member's value. An iterator is used up, and a NaN equals nothing.
    return (
        (isinstance(sent, Enum) and is_same(sent.value, read))
        or _are((Iterator,), sent, read)
        or (type(sent) is type(read) and str(sent).lower() == str(read).lower() == "nan")
    )


def _of_value(sent: Any, read: Any, path: Path) -> Change:
    if _are((datetime,), sent, read) and sent.tzinfo and not read.tzinfo:
        return Change(path, "would lose its time zone", is_excusable=False)
    if type(sent) is not type(read):
        return _retyped(sent, read, path)._replace(is_excusable=not _holds_secret(sent, set()))
    # Without an __eq__, only writing both can tell whether they differ.
    cls: Any = type(sent)
    has_no_equality = cls.__eq__ is object.__eq__ and not isinstance(sent, Enum)
    return Change(path, is_excusable=not isinstance(sent, SECRETS), is_excused=has_no_equality)


def _retyped(sent: object, read: object, path: Path) -> Change:
    names = type(sent).__name__, type(read).__name__
    return Change(path, "is of type {}, and would be decoded as {}".format(*names))


def _holds_secret(value: Any, seen: set[int]) -> bool:
    if isinstance(value, SECRETS) or id(value) in seen:
        return isinstance(value, SECRETS)
    seen.add(id(value))
    if _is_record(value):
        value = [*map(_values(value).get, _published_keys(value)), *_extras(value).values()]
    elif isinstance(value, Mapping):
        value = list(value.values())
    return isinstance(value, _SEQUENCES + _SETS) and any(_holds_secret(it, seen) for it in value)
