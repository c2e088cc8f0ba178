"""Contracts of pydantic models. Only Contract.from_model imports this, and with it pydantic."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaSerializer

from . import _core
from ._errors import ContractDefinitionError, InvalidMessage

Schema = dict[str, Any]

# Marks a subschema while it is made. The places of the marks then go into the contract file.
_HAS_CODE = "x-has-code"


class _WireSchema(GenerateJsonSchema):
    """pydantic's own export, with what a contract file can say beyond JSON Schema."""

    def generate_inner(self, schema: Any) -> Schema:
        generated = super().generate_inner(schema)
        is_code = schema["type"].startswith("function-") or schema["type"] == "chain"
        return {**generated, _HAS_CODE: True} if is_code else generated

    def datetime_schema(self, schema: Any) -> Schema:
        if schema.get("tz_constraint") == "naive":
            raise ContractDefinitionError("A NaiveDatetime names no moment. Use datetime.")
        has_bounds = any(name in schema for name in ("now_op", "le", "ge", "lt", "gt"))
        return {"type": "string", "x-queue-contract-type": "date", _HAS_CODE: has_bounds}

    def model_fields_schema(self, schema: Any) -> Schema:
        for name, field in schema["fields"].items():
            read, written = field.get("validation_alias"), field.get("serialization_alias")
            if read != written:
                raise ContractDefinitionError(
                    f"The field {name} is read under one name and written under another. "
                    "Give it one alias."
                )
        generated = super().model_fields_schema(schema)
        # A consumer must be able to read a newer producer's messages.
        return {**generated, "x-queue-contract-undeclared": "keep"}

    def model_schema(self, schema: Any) -> Schema:
        generated = super().model_schema(schema)
        if "additionalProperties" in generated:
            generated.pop("x-queue-contract-undeclared", None)
        return generated


def _subschemas(schema: Any) -> Iterator[Schema]:
    if isinstance(schema, dict):
        yield schema
    if isinstance(schema, dict | list):
        for child in schema.values() if isinstance(schema, dict) else schema:
            yield from _subschemas(child)


def _places_with_code(schema: Schema, root: Schema, path: str, seen: set[int]) -> Iterator[str]:
    """As far as the way to each goes through fields."""
    if id(schema) in seen:
        return
    seen = seen | {id(schema)}
    if schema.get(_HAS_CODE):
        yield path
    if "$ref" in schema:
        target = root["$defs"][schema["$ref"].removeprefix("#/$defs/")]
        yield from _places_with_code(target, root, path, seen)
    for name, field in schema.get("properties", {}).items():
        step = name.replace("~", "~0").replace("/", "~1")
        yield from _places_with_code(field, root, f"{path}/{step}", seen)
    for keyword in ("anyOf", "oneOf", "allOf", "items", "prefixItems", "additionalProperties"):
        parts = schema.get(keyword)
        for part in parts if isinstance(parts, list) else [parts]:
            if isinstance(part, dict):
                found = _places_with_code(part, root, path, seen)
                yield from found if keyword.endswith("Of") else (path for _ in found)


def schema_of(model: type[BaseModel]) -> Schema:
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise TypeError("from_model needs a subclass of pydantic's BaseModel.")
    schema = model.model_json_schema(schema_generator=_WireSchema)
    places = sorted(set(_places_with_code(schema, schema, "", set())))
    for part in list(_subschemas(schema)):
        part.pop(_HAS_CODE, None)
        if part.get("format") == "password" and part.get("writeOnly"):
            raise ContractDefinitionError(
                f"pydantic would publish the secret {part.get('title', '')!r} as asterisks. "
                "Send a reference to it, or make it a str."
            )
    unexported = {"x-queue-contract-unexported": places} if places else {}
    return {**schema, "x-queue-contract-library": "pydantic", **unexported}


class ModelCodec:
    """What the two calls do with a value before and after the contract has checked it."""

    def __init__(self, model: type[BaseModel]) -> None:
        self.model = model
        # By default pydantic writes null for a NaN in a field of no declared type.
        config: Any = {"ser_json_inf_nan": "constants"}
        self.serializer = SchemaSerializer(model.__pydantic_core_schema__, config)

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelCodec, (self.model,)

    def dump(self, value: object, contract: _core.Contract) -> object:
        if not isinstance(value, self.model):
            value = self._validated(self.model.model_validate, value, contract)
        # The model's own serializer leaves out what a subclass has added. A warning would quote
        # a value of the wrong type, which the contract is about to refuse.
        return self.serializer.to_python(
            value, mode="json", by_alias=True, round_trip=True, warnings=False
        )

    def load(self, text: bytes, contract: _core.Contract) -> object:
        return self._validated(self.model.model_validate_json, text, contract)

    @staticmethod
    def _validated(validate: Any, value: object, contract: _core.Contract) -> object:
        try:
            return validate(value)
        except ValidationError as cause:
            error: InvalidMessage = contract._refusal([it["loc"] for it in cause.errors()])
            error._hidden_cause = cause
        # Raised inside the handler, it would carry the cause into every traceback.
        raise error
