"""Turns a model into the plain values that a contract encodes.

pydantic's serializer does the work, with changes where it would alter a value without notice, or
write equal values in different ways.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextvars import ContextVar
from datetime import datetime
from decimal import Decimal
from functools import lru_cache, partial
from secrets import token_hex
from typing import Any, cast

from pydantic import BaseModel, Secret, SecretBytes, SecretStr
from pydantic_core import SchemaSerializer

from .._contracts import Contract
from .._core import decode_for_consume, encode_for_publish
from .._errors import InvalidMessage
from .nodes import (
    MAPPINGS,
    OBJECTS,
    Node,
    definitions_of,
    fields_of,
    innermost,
    own_serializer,
    rewritten,
)

Handler = Callable[[Any], Any]

SECRETS = (Secret, SecretStr, SecretBytes)
_ANY: Contract[Any] = Contract({"name": "any", "schema": {}})
_DATE: Contract[Any] = Contract({"name": "date", "schema": {"x-queue-contract-type": "date"}})
_SCALARS = frozenset((str, int, float, bool, type(None)))
_MAY_TAKE_NONE = ("nullable", "none", "any", "union", "custom-error", "function-plain")

# pydantic converts whatever a serializer returns. A value that must reach the contract as it is
# therefore waits here, under the random text that stands for it in the dump.
_held_back: ContextVar[dict[str, object]] = ContextVar("held_back")


def dump(value: BaseModel, serializer: SchemaSerializer, computes: bool) -> object:
    held: dict[str, object] = {}
    token = _held_back.set(held)
    try:
        dumped = _written(value, serializer, computes)
    finally:
        _held_back.reset(token)
    return _restored(dumped, held) if held else dumped


def serializer_of(model: type[BaseModel]) -> SchemaSerializer:
    """Build a serializer for the model itself, which leaves out what a subclass has added."""
    root = cast(Node, model.__pydantic_core_schema__)
    schema = rewritten(root, partial(_with_defaults, definitions_of(root)), {})
    schema = rewritten(schema, _changed, {})
    return SchemaSerializer(cast(Any, schema), cast(Any, _config({})), _use_prebuilt=False)


_serializer_of_subclass = lru_cache(maxsize=256)(serializer_of)


def _written(value: BaseModel, serializer: SchemaSerializer, computes: bool = True) -> object:
    # A warning would quote a value of the wrong type, which the contract is about to refuse.
    return serializer.to_python(
        value, mode="json", by_alias=True, exclude_computed_fields=not computes, warnings=False
    )


def _config(own: Node) -> Node:
    """By default pydantic writes null for a NaN. Times must have the one form that is exported."""
    forms = {"ser_json_temporal": "iso8601", "ser_json_timedelta": "iso8601"}
    return {**own, **forms, "ser_json_inf_nan": "constants"}


def _with_defaults(definitions: dict[str, Node], node: Node, _config: Node) -> Node:
    """pydantic does not validate a default, so one may lack its field's type."""
    for field in fields_of(node).values() if node["type"] in OBJECTS else ():
        schema = field["schema"]
        if schema.get("default", ...) is None and not _may_take_none(schema, definitions):
            # The contract would refuse a null, and a consumer fills in the same None.
            field.setdefault("serialization_exclude_if", lambda it: it is None)
    if type(node.get("default")) in (int, float) and innermost(node)["type"] == "decimal":
        node["schema"] = rewritten(node["schema"], _for_numbers, {})
    return node


def _may_take_none(node: Node, definitions: dict[str, Node]) -> bool:
    if "schema_ref" in node:
        return _may_take_none(definitions[node["schema_ref"]], definitions)
    if node["type"] in ("default", "function-before", "function-after", "function-wrap"):
        return _may_take_none(node["schema"], definitions)
    if node["type"] == "json-or-python":
        return _may_take_none(node["json_schema"], definitions)
    return node["type"] in _MAY_TAKE_NONE or None in node.get("expected", ())


def _for_numbers(node: Node, _config: Node) -> Node:
    if node["type"] == "decimal":
        node.setdefault("serialization", _wrapping(_decimal))
    return node


def _changed(node: Node, config: Node) -> Node:
    kind = node["type"]
    if "config" in node:
        node["config"] = _config(node["config"])
    if kind in OBJECTS and "allow" in (
        node.get("extra_behavior"),
        config.get("extra_fields_behavior"),
    ):
        node.setdefault("extras_schema", _changed({"type": "any"}, config))
    if kind in MAPPINGS and node.get("keys_schema", {}).get("type") == "any":
        node["keys_schema"] = {"type": "any", "serialization": _wrapping(_untyped_key)}
    if users := own_serializer(node):
        users["return_schema"] = rewritten(users.get("return_schema", {"type": "any"}), _result, {})
    own = node.get("serialization")
    if own == {"type": "any"}:
        node["serialization"] = _wrapping(_as_its_own_class)
    elif kind in _WRITERS and own is None:
        node["serialization"] = _wrapping(_WRITERS[kind])
    elif kind in _WRITERS and own and own["type"] == "function-wrap" and "schema" not in own:
        inner = {key: value for key, value in node.items() if key != "ref"}
        own["schema"] = {**inner, "serialization": _wrapping(_WRITERS[kind])}
    return node


def _result(node: Node, _config: Node) -> Node:
    """What a serializer returns is the user's choice of a form, so pydantic may convert it."""
    if node["type"] == "any":
        node.setdefault("serialization", _wrapping(_inferred))
    return node


def _wrapping(function: Callable[[Any, Handler], object]) -> Node:
    return {"type": "function-wrap", "function": function}


def _untyped(value: object, _handler: Handler) -> object:
    """No type says how to read such a value back, so it gets the rules of a plain contract."""
    if type(value) in _SCALARS:
        return value
    try:
        return decode_for_consume(encode_for_publish(value, _ANY), _ANY)
    except InvalidMessage:
        return _hold_back(value)


def _untyped_key(key: object, _handler: Handler) -> object:
    return key if isinstance(key, str) else _hold_back(key)


def _inferred(value: object, handler: Handler) -> object:
    return handler(_without_secrets(value))


def _without_secrets(value: object) -> object:
    if isinstance(value, SECRETS):
        return _hold_back(value)
    if isinstance(value, dict):
        return {key: _without_secrets(member) for key, member in value.items()}
    return list(map(_without_secrets, value)) if isinstance(value, list | tuple) else value


def _bytes(value: object, handler: Handler) -> object:
    try:
        return handler(value)
    except UnicodeDecodeError:
        return _hold_back(value)


def _decimal(value: object, handler: Handler) -> object:
    return handler(Decimal(repr(value)) if type(value) in (int, float) else value)


def _json_text(value: object, handler: Handler) -> object:
    """pydantic's round_trip would do this, but it also leaves out the computed fields."""
    return json.dumps(handler(value), ensure_ascii=False, separators=(",", ":"))


def _moment(value: object, handler: Handler) -> object:
    if not isinstance(value, datetime):
        return handler(value)
    try:
        return encode_for_publish(value, _DATE)[1:-1].decode()
    except InvalidMessage:
        return _hold_back(value)


def _sorted_set(value: object, handler: Handler) -> object:
    items = handler(value)
    return sorted(items, key=_rank) if isinstance(value, set | frozenset) else items


def _rank(item: object) -> tuple[int, Any]:
    if isinstance(item, str):
        return 1, item
    return (0, item) if type(item) in (int, float) else (2, json.dumps(item, sort_keys=True))


def _as_its_own_class(value: object, handler: Handler) -> object:
    """This is what SerializeAsAny asks for."""
    if isinstance(value, BaseModel):
        return _written(value, _serializer_of_subclass(type(value)))
    return handler(value)


_WRITERS: dict[str, Callable[[Any, Handler], object]] = {
    "any": _untyped,
    "bytes": _bytes,
    "datetime": _moment,
    "json": _json_text,
    **dict.fromkeys(("set", "frozenset"), _sorted_set),
    **dict.fromkeys(("is-instance", "function-plain"), _inferred),
}


def _hold_back(value: object) -> str:
    stand_in = token_hex(16)
    _held_back.get()[stand_in] = value
    return stand_in


def _restored(dumped: object, held: dict[str, object]) -> object:
    if isinstance(dumped, dict):
        return {held.get(key, key): _restored(value, held) for key, value in dumped.items()}
    if isinstance(dumped, list):
        return [_restored(item, held) for item in dumped]
    return held.get(dumped, dumped) if isinstance(dumped, str) else dumped
