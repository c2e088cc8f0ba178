"""A computed field is published, but a model that reads a message computes it anew."""

from __future__ import annotations

from typing import Any

from .nodes import CLASSES, Node, before, object_of

_WITH_COMPUTED = {"model-fields": "model-field", "dataclass-args": "dataclass-field"}


def computed_fields(node: Node) -> list[Node]:
    return node.get("computed_fields", []) if node["type"] in _WITH_COMPUTED else []


def declared(node: Node, _config: Node) -> Node:
    """Make the computed fields ordinary ones. They are optional, since no model reads them."""
    for it in computed_fields(node):
        key = it.get("alias") or it["property_name"]
        optional = {"type": "default", "schema": it["return_schema"]}
        _add(node, key, {"schema": optional, "metadata": it.get("metadata", {})})
    return node


def read_past(node: Node, _config: Node) -> Node:
    """Make a validator drop the computed fields, which it would refuse or keep as extra fields."""
    if node["type"] in CLASSES and node.get("custom_init"):
        # The model's own __init__ validates with the model's own validator.
        keys = _keys(object_of(node) or node)
        return before(lambda value: _without(keys, value), node) if keys else node
    if not (keys := _keys(node)):
        return node
    # Dropping them beforehand would turn the JSON into Python values, which a strict model refuses.
    for key in keys:
        _add(node, key, {"schema": {"type": "default", "schema": {"type": "any"}, "default": None}})

    def drop(result: tuple[Any, ...]) -> tuple[Any, ...]:
        values, *rest = result
        return _without(keys, values), *(it - keys if isinstance(it, set) else it for it in rest)

    function = {"type": "no-info", "function": drop}
    return {"type": "function-after", "function": function, "schema": node}


def _keys(node: Node) -> set[str]:
    """model_dump() gives a field's name by default, and a message has its alias."""
    names = ("property_name", "alias")
    return {it[name] for it in computed_fields(node) for name in names if name in it}


def _without(keys: set[str], value: object) -> object:
    if not isinstance(value, dict):
        return value
    return {key: member for key, member in value.items() if key not in keys}


def _add(node: Node, name: str, field: Node) -> None:
    field["type"] = _WITH_COMPUTED[node["type"]]
    if isinstance(node["fields"], dict):
        node["fields"].setdefault(name, field)
    else:
        node["fields"].append({**field, "name": name, "kw_only": True})
