"""Finds the places where a model checks more than its contract file can say.

The table lists what the export is known to say in full. Everything else counts as unchecked, so a
rule that a later pydantic adds is never lost without notice.
"""

from __future__ import annotations

from enum import Flag
from functools import reduce
from operator import or_

from pydantic import WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from .nodes import HOLDERS, MAPPINGS, Node, other_written_form, places
from .patterns import pattern_of

_BOUNDS = ("le", "ge", "lt", "gt")
_LENGTHS = ("min_length", "max_length")
_FIELD = (
    *("name", "required", "kw_only", "init", "validation_alias", "serialization_alias"),
    *("serialization_exclude", "serialization_exclude_if"),
)
_CLASS = (
    *("cls", "cls_name", "model_name", "dataclass_name", "generic_origin", "config", "slots"),
    *("root_model", "total", "computed_fields", "extra_behavior", "revalidate_instances"),
    "post_init",
)
_ANYWHERE = HOLDERS | {
    *("type", "ref", "metadata", "strict", "fail_fast", "frozen", "from_attributes"),
    *("custom_error_type", "custom_error_message", "custom_error_context"),
}

_EXPORTED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("any", "none", "bool", "bytes", "date", "nullable", "custom-error"), ()),
    **dict.fromkeys(("definitions", "json-or-python", "missing-sentinel"), ()),
    **dict.fromkeys(("list", "set", "frozenset", "deque", "generator", *MAPPINGS), _LENGTHS),
    **dict.fromkeys(("model", "model-fields", "typed-dict", "named-tuple"), _CLASS),
    **dict.fromkeys(("dataclass", "dataclass-args"), _CLASS),
    **dict.fromkeys(("model-field", "typed-dict-field", "dataclass-field"), _FIELD),
    **dict.fromkeys(("time", "timedelta"), ("microseconds_precision",)),
    "named-tuple-field": _FIELD,
    "datetime": ("microseconds_precision", "tz_constraint"),
    "int": (*_BOUNDS, "multiple_of"),
    "float": (*_BOUNDS, "allow_inf_nan"),
    "decimal": ("allow_inf_nan",),
    "str": (
        *(*_LENGTHS, "pattern", "regex_engine", "coerce_numbers_to_str"),
        *("strip_whitespace", "to_lower", "to_upper"),
    ),
    "uuid": ("version",),
    "literal": ("expected",),
    "enum": ("cls", "members", "sub_type", "missing"),
    "tuple": (*_LENGTHS, "variadic_item_index"),
    "union": ("mode", "auto_collapse"),
    "tagged-union": ("discriminator",),
    "definition-ref": ("schema_ref",),
    "default": (
        *("default", "default_factory", "default_factory_takes_data"),
        *("on_error", "validate_default"),
    ),
}


def unchecked_places(root: Node) -> list[str]:
    return places(root, _checks_more)


def _checks_more(node: Node, config: Node) -> bool:
    kind = node["type"]
    given = {key for key, value in node.items() if value is not None and value is not False}
    if kind not in _EXPORTED or not given <= _ANYWHERE.union(_EXPORTED[kind]):
        return True
    if other_written_form(node) or _has_replaced_export(node) or "extras_keys_schema" in node:
        return True
    if kind == "str":
        return _checks_more_of_text(node, config)
    if kind in MAPPINGS:
        return not is_exported_key(node.get("keys_schema", {"type": "any"}))
    if kind == "enum" and (mask := flag_mask(node)):
        # The export has only a range, which also covers the bits that no member has.
        return mask & (mask + 1) != 0
    if kind == "model" and node.get("post_init"):
        # pydantic gives a model with private attributes a model_post_init of its own.
        owners = [it for it in node["cls"].__mro__ if "model_post_init" in vars(it)]
        return any(not it.model_post_init.__module__.startswith("pydantic.") for it in owners)
    return bool(
        node.get("post_init")
        or callable(node.get("discriminator"))
        or (kind == "bytes" and config.get("val_json_bytes", "utf8") != "utf8")
    )


def _checks_more_of_text(node: Node, config: Node) -> bool:
    if "pattern" in node and pattern_of(node, config) is None:
        return True
    # The model strips a string first, and the contract would check it with its spaces.
    strips = node.get("strip_whitespace", config.get("str_strip_whitespace"))
    has_least = node.get("min_length", config.get("str_min_length"))
    return bool(strips and (has_least or "pattern" in node))


def _has_replaced_export(node: Node) -> bool:
    functions = node.get("metadata", {}).get("pydantic_js_annotation_functions", ())
    owners = [type(getattr(function, "__self__", None)) for function in functions]
    return WithJsonSchema in owners or SkipJsonSchema in owners


def flag_mask(node: Node) -> int | None:
    """Return the bits that an enum may have, if it is a Flag. An IntFlag may have any."""
    if not issubclass(node["cls"], Flag) or issubclass(node["cls"], int):
        return None
    return reduce(or_, (member.value for member in node["members"]), 0)


def is_exported_key(keys: Node) -> bool:
    """Whether the export says which texts a mapping takes as keys."""
    if keys["type"] == "int":
        return keys.keys() <= _ANYWHERE
    if keys["type"] in ("literal", "enum"):
        choices = keys.get("expected") or [member.value for member in keys["members"]]
        return all(isinstance(choice, str) for choice in choices)
    return keys["type"] in ("any", "str", "uuid", "date")
