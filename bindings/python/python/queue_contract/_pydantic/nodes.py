"""Walks a core schema, which is pydantic's own description of how a model is read and written."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

Node = dict[str, Any]

OBJECTS = ("model-fields", "typed-dict", "dataclass-args")
CLASSES = ("model", "dataclass")
MAPPINGS = ("dict", "ordered-dict", "frozendict", "counter")

# The keys under which a node holds others. Reading JSON goes through the first two groups only.
_FOR_SAME_VALUE = ("schema", "choices", "steps", "lax_schema", "json_schema")
_FOR_ITS_PARTS = (
    *("fields", "items_schema", "keys_schema", "values_schema"),
    *("extras_schema", "extras_keys_schema", "arguments_schema"),
)
_OTHERS = (
    *("definitions", "strict_schema", "python_schema", "serialization"),
    *("computed_fields", "return_schema"),
)
HOLDERS = frozenset((*_FOR_SAME_VALUE, *_FOR_ITS_PARTS, *_OTHERS))


def rewritten(node: Node, change: Callable[[Node, Node], Node], config: Node) -> Node:
    """Copy a schema, passing each node's copy and the config that applies to it through change."""
    config = node.get("config", config)

    def copy(held: Any) -> Any:
        if isinstance(held, list | tuple):
            return type(held)(map(copy, held))
        return rewritten(held, change, config) if isinstance(held, dict) else held

    result = dict(node)
    for key in HOLDERS & node.keys():
        if key in ("fields", "choices") and isinstance(node[key], dict):
            result[key] = {name: copy(held) for name, held in node[key].items()}
        elif key == "serialization":
            # A serializer is no node, but it may hold one.
            result[key] = {
                name: copy(it) if name == "schema" else it for name, it in node[key].items()
            }
        else:
            result[key] = copy(node[key])
    return change(result, config)


def nodes_of(root: Node) -> list[Node]:
    found: list[Node] = []

    def note(node: Node, _config: Node) -> Node:
        found.append(node)
        return node

    rewritten(root, note, {})
    return found


def definitions_of(root: Node) -> dict[str, Node]:
    return {it["ref"]: it for it in root.get("definitions", ())}


def before(function: Callable[[object], object], node: Node) -> Node:
    """Return a node that validates what the function returns, and takes over the node's ref."""
    ref = {"ref": node.pop("ref")} if "ref" in node else {}
    call = {"type": "no-info", "function": function}
    return {"type": "function-before", "function": call, "schema": node, **ref}


def _held(node: Node, keys: tuple[str, ...]) -> Iterator[Node]:
    for key in keys:
        held = node.get(key, [])
        if isinstance(held, dict):
            held = held.values() if key in ("fields", "choices") else [held]
        for one in held:
            # A union's choice may come with a label, and a dataclass lists its fields' names.
            if not isinstance(one, str):
                yield one[0] if isinstance(one, tuple) else one


def fields_of(node: Node) -> dict[str, Node]:
    """Return the fields of a node whose type is one of OBJECTS, by their names in Python."""
    fields = node["fields"]
    return fields if isinstance(fields, dict) else {field["name"]: field for field in fields}


def object_of(node: Node) -> Node | None:
    """Return the node that has the fields of one of CLASSES. A RootModel has none."""
    while node["type"] not in OBJECTS:
        if node.get("root_model") or "schema" not in node:
            return None
        node = node["schema"]
    return node


def own_serializer(node: Node) -> Node | None:
    """Return the node's serializer if it is a function of the user's, and not of pydantic's."""
    serializer: Node = node.get("serialization", {})
    module = getattr(serializer.get("function"), "__module__", None) or ""
    return serializer if "function" in serializer and not module.startswith("pydantic.") else None


def is_serialized(node: Node, definitions: dict[str, Node]) -> bool:
    """Whether the user's code decides how a value is written, not counting a class's fields."""
    pending, seen = [node], set()
    while pending:
        node = pending.pop()
        if own_serializer(node) or node.get("serialization_exclude"):
            return True
        if (ref := node.get("schema_ref")) is not None and ref not in seen:
            seen.add(ref)
            pending.append(definitions[ref])
        if node["type"] not in CLASSES:
            pending += _held(node, _FOR_SAME_VALUE + _FOR_ITS_PARTS)
    return False


def places(root: Node, is_wanted: Callable[[Node, Node], bool]) -> list[str]:
    """Return the JSON Pointers of the wanted nodes. is_wanted gets a node and its config.

    A pointer goes through fields only. It ends early at an array, a mapping, or a definition that
    an earlier pointer has entered. Linked models would otherwise have exponentially many pointers.
    """
    definitions = definitions_of(root)
    entered: set[str] = set()

    def reaches(node: Node, config: Node, seen: set[str]) -> bool:
        if (ref := node.get("schema_ref")) is not None:
            is_new = ref not in seen
            seen.add(ref)
            return is_wanted(node, config) or (is_new and reaches(definitions[ref], config, seen))
        config = node.get("config", config)
        held = _held(node, _FOR_SAME_VALUE + _FOR_ITS_PARTS)
        return is_wanted(node, config) or any(reaches(it, config, seen) for it in held)

    def find(node: Node, config: Node, path: str) -> Iterator[str]:
        config = node.get("config", config)
        if is_wanted(node, config):
            yield path
        if (ref := node.get("schema_ref")) is not None and reaches(node, config, set()):
            is_new = ref not in entered
            entered.add(ref)
            yield from find(definitions[ref], config, path) if is_new else [path]
        for same in _held(node, _FOR_SAME_VALUE):
            yield from find(same, config, path)
        parts: tuple[str, ...] = _FOR_ITS_PARTS
        if node["type"] in OBJECTS:
            parts = tuple(key for key in parts if key != "fields")
            for name, field in fields_of(node).items():
                step = field.get("serialization_alias", name).replace("~", "~0").replace("/", "~1")
                yield from find(field, config, f"{path}/{step}")
        if any(reaches(part, config, set()) for part in _held(node, parts)):
            yield path

    return sorted(set(find(root, {}, "")))


def innermost(node: Node) -> Node:
    """Look through a default, a None and validators."""
    while node["type"] in ("default", "nullable") or (
        node["type"].startswith("function-") and "schema" in node
    ):
        node = node["schema"]
    return node


def other_written_form(node: Node) -> Node | None:
    """Return the schema of what the user's serializer writes, if that is of another type."""
    written: Node | None = (own_serializer(node) or {}).get("return_schema")
    return None if written is None or "ref" in node or _is_alike(written, node) else written


def _is_alike(written: Node, node: Node) -> bool:
    written, node = innermost(written), innermost(node)
    parts = ("items_schema", "values_schema")
    pairs = zip(_held(written, parts), _held(node, parts), strict=False)
    return written["type"] in ("any", node["type"]) and all(_is_alike(*pair) for pair in pairs)
