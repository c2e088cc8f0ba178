"""Works out which keys of a message a model reads, so that the contract can check each of them."""

from __future__ import annotations

from typing import Any

from .._errors import ContractDefinitionError
from .nodes import OBJECTS, Node, fields_of

_OTHER_KEYS = "queue_contract_other_keys"


def as_sent(node: Node, config: Node) -> Node:
    """Take the excluded fields out of an object, and note what else it reads beside its fields."""
    if node["type"] not in OBJECTS:
        return node
    kept: dict[str, Node] = {}
    others: dict[str, str | None] = {}
    for name, field in fields_of(node).items():
        aliases = _aliases(name, field, config)
        by_name = [[name]] if config.get("validate_by_name") else []
        key = field.get("serialization_alias", name)
        is_optional = field["schema"]["type"] == "default" or field.get("required") is False
        if not field.get("serialization_exclude"):
            kept[name] = field
        elif not is_optional and field.get("init", True):
            raise ContractDefinitionError(
                f"The field {name} is excluded from messages, so decoding needs a default for it."
            )
        # pydantic looks no further once it has found a required field's own key.
        if is_optional or aliases[0] != [key]:
            others |= {path[0]: None for path in aliases + by_name}
            others |= {path[0]: key for path in aliases if len(path) == 1 and name in kept}
    node["fields"] = kept if isinstance(node["fields"], dict) else list(kept.values())
    node["metadata"] = {**node.get("metadata", {}), _OTHER_KEYS: others}
    return node


def note_other_keys(node: Node, generated: dict[str, Any]) -> None:
    """They wait beside the properties, where pydantic would mistake one for a union's tag."""
    if others := node.get("metadata", {}).get(_OTHER_KEYS):
        generated[_OTHER_KEYS] = list(others.items())


def describe_other_keys(schema: Any) -> None:
    """A further alias gets its field's rules. Any other key that the model would read is refused.

    Ignoring such a key would give the field its default, although the producer has sent a value.
    """
    if isinstance(schema, dict):
        for other, key in schema.pop(_OTHER_KEYS, ()):
            properties = schema.setdefault("properties", {})
            if key is None or key in properties:
                properties.setdefault(other, False if key is None else properties[key])
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        describe_other_keys(part)


def require_one_name(name: str, field: Node, config: Node) -> None:
    read = next((path[0] for path in _aliases(name, field, config) if len(path) == 1), None)
    if read != field.get("serialization_alias", name):
        raise ContractDefinitionError(
            f"The field {name} is read under one name and written under another. Give it one alias."
        )


def _aliases(name: str, field: Node, config: Node) -> list[list[Any]]:
    """Return the paths at which pydantic looks for a field, in its order."""
    read = field.get("validation_alias", name) if config.get("validate_by_alias", True) else name
    if isinstance(read, str):
        return [[read]]
    return list(read) if isinstance(read[0], list) else [read]
