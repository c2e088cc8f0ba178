"""Exports a model as the schema of a contract file.

The schema must accept all that the model writes. Wherever it also accepts something that the model
refuses, the file says so.
"""

from __future__ import annotations

import json
from enum import Flag
from typing import Any, cast

from pydantic import BaseModel, PydanticUndefinedAnnotation, PydanticUserError
from pydantic.json_schema import GenerateJsonSchema

from .._errors import ContractDefinitionError
from .computed import declared
from .keys import as_sent, describe_other_keys, note_other_keys, require_one_name
from .nodes import (
    CLASSES,
    MAPPINGS,
    OBJECTS,
    Node,
    fields_of,
    other_written_form,
    places,
    rewritten,
)
from .patterns import pattern_of
from .unchecked import flag_mask, is_exported_key, unchecked_places
from .unions import DATE, settle_dates

Schema = dict[str, Any]

_VERSION_FIELD = "schema_version"
_UNDECLARED = "x-queue-contract-undeclared"

_INTEGER = "^(?:0|-?[1-9][0-9]*)$"
_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,9})?"
# The formats of JSON Schema allow less than pydantic writes: "time" needs a zone, and "duration"
# has neither a sign nor a fraction.
_CLOCK = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_TIME = rf"^{_CLOCK}(?::[0-5][0-9](?:\.[0-9]+)?)?(?:[Zz]|[+-]{_CLOCK})?$"
_DURATION = (
    "^-?P(?!$)(?:[0-9]{1,7}Y)?(?:[0-9]{1,7}M)?(?:[0-9]{1,8}W)?(?:[0-9]{1,9}D)?"
    r"(?:T(?!$)(?:[0-9]{1,6}H)?(?:[0-9]{1,7}M)?(?:[0-9]{1,9}(?:\.[0-9]+)?S)?)?$"
)
# pydantic's types for these take more than the standard does, such as a | in a URL.
_WIDER_FORMATS = ("uri", "email", "regex")


def core_schema_of(model: type[BaseModel]) -> Node:
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise TypeError("from_model needs a subclass of pydantic's BaseModel.")
    try:
        model.model_rebuild()
    except PydanticUndefinedAnnotation as error:
        raise ContractDefinitionError(
            f"{model.__name__} refers to {error.name}, which is not defined yet. "
            f"Define it, and then call {model.__name__}.model_rebuild()."
        ) from None
    return cast(Node, model.__pydantic_core_schema__)


def schema_of(model: type[BaseModel]) -> Schema:
    root = rewritten(core_schema_of(model), as_sent, {})
    written = rewritten(root, declared, {})
    if secrets := places(written, _is_secret):
        raise ContractDefinitionError(
            f"pydantic would publish the secret at {secrets[0] or '/'} as asterisks. "
            "Send a reference to it, or make it a str."
        )
    try:
        schema = _WireSchema().generate(cast(Any, rewritten(written, _prepared, {})))
    except PydanticUserError as error:
        raise ContractDefinitionError(
            f"{model.__name__} has a field that JSON cannot carry. {error.message}"
        ) from None
    describe_other_keys(schema)
    unchecked = unchecked_places(root)
    unexported = {"x-queue-contract-unexported": unchecked} if unchecked else {}
    return {**schema, "x-queue-contract-library": "pydantic", **unexported}


def version_field_of(model: type[BaseModel]) -> str | None:
    """Return the version field's name on the wire, if that is not the usual one."""
    names = {name: it.serialization_alias or name for name, it in model.model_fields.items()}
    may_have_others = model.__pydantic_root_model__ or model.model_config.get("extra") == "allow"
    if _VERSION_FIELD in names.values() or (may_have_others and _VERSION_FIELD not in names):
        return None
    if _VERSION_FIELD not in names:
        raise ContractDefinitionError(
            f"With a version, {model.__name__} needs a field {_VERSION_FIELD} that holds it."
        )
    return names[_VERSION_FIELD]


def _is_secret(node: Node, _config: Node) -> bool:
    function = node.get("serialization", {}).get("function")
    is_pydantics = getattr(function, "__module__", None) == "pydantic.types"
    return is_pydantics and "secret" in function.__qualname__.lower()


def _prepared(node: Node, config: Node) -> Node:
    """Deals with what depends on the config, which the generator's methods are not given."""
    if node["type"] in OBJECTS:
        for name, field in fields_of(node).items():
            require_one_name(name, field, config)
    if node["type"] == "str" and "pattern" in node:
        node["pattern"] = pattern_of(node, config)
        if node["pattern"] is None:
            del node["pattern"]
    return node


def _is_exportable(note: object) -> bool:
    """JSON has no NaN, and pydantic would follow a $ref even inside a default."""
    try:
        return '"$ref":' not in json.dumps(note, allow_nan=False)
    except ValueError:
        return False


class _WireSchema(GenerateJsonSchema):
    """pydantic's own export, corrected where it differs from what a model reads and writes."""

    def generate_inner(self, schema: Any) -> Schema:
        generated = super().generate_inner(schema)
        kind = schema["type"]
        if kind in MAPPINGS:
            self._describe_keys(generated, schema.get("keys_schema", {"type": "any"}))
        if kind in (*OBJECTS, *CLASSES):
            described = self.resolve_ref_schema(generated) if "ref" in schema else generated
            note_other_keys(schema, described)
            if "additionalProperties" in described:
                described.pop(_UNDECLARED, None)
            elif kind in OBJECTS:
                # A consumer must be able to read a newer producer's messages.
                described[_UNDECLARED] = "keep"
        if kind.startswith(("function-", "url")) and generated.get("format") in _WIDER_FORMATS:
            del generated["format"]
        if kind == "uuid" and "format" in generated:
            generated["format"] = "uuid"
        for note in ("default", "examples"):
            if note in generated and not _is_exportable(generated[note]):
                del generated[note]
        if written := other_written_form(schema):
            generated = {"anyOf": [generated, self.generate_inner(written)]}
        settle_dates(generated.get("anyOf", []))
        return generated

    def _describe_keys(self, mapping: Schema, keys: Node) -> None:
        # pydantic's patternProperties would let every key pass that does not match.
        for pattern, values in mapping.pop("patternProperties", {}).items():
            mapping["additionalProperties"] = values
            mapping.setdefault("propertyNames", {})["pattern"] = pattern
        if keys["type"] == "int":
            mapping["propertyNames"] = {"pattern": _INTEGER}
        elif keys["type"] != "str" and not is_exported_key(keys):
            mapping.pop("propertyNames", None)

    def datetime_schema(self, schema: Any) -> Schema:
        if schema.get("tz_constraint") == "naive":
            raise ContractDefinitionError("A NaiveDatetime names no moment. Use datetime.")
        return {"type": "string", **DATE}

    def enum_schema(self, schema: Any) -> Schema:
        if not issubclass(schema["cls"], Flag):
            return super().enum_schema(schema)
        # Any combination of the members is a value too.
        mask = flag_mask(schema)
        return {"type": "integer", **({} if mask is None else {"minimum": 0, "maximum": mask})}

    def time_schema(self, schema: Any) -> Schema:
        return {"type": "string", "pattern": _TIME}

    def timedelta_schema(self, schema: Any) -> Schema:
        return {"type": "string", "pattern": _DURATION}

    def decimal_schema(self, schema: Any) -> Schema:
        others = "|Infinity|NaN" if schema.get("allow_inf_nan") else ""
        number, _ = super().decimal_schema(schema)["anyOf"]
        return {"anyOf": [number, {"type": "string", "pattern": f"^[+-]?(?:{_DECIMAL}{others})$"}]}

    def uuid_schema(self, schema: Any) -> Schema:
        # The version and the variant are one digit each.
        digits = f"^.{{14}}{schema.get('version')}.{{4}}[89abAB]"
        return super().uuid_schema(schema) | ({"pattern": digits} if "version" in schema else {})

    def tagged_union_schema(self, schema: Any) -> Schema:
        generated = super().tagged_union_schema(schema)
        if "discriminator" not in generated:
            # A function picks the branch, so a message may well fit several.
            return {"anyOf": generated["oneOf"]}
        # The model needs the tag even if each branch has a default for it.
        tag = generated.pop("discriminator")["propertyName"]
        return {**generated, "required": [tag]}
