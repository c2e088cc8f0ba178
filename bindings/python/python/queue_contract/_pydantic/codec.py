"""Encodes and decodes a model, by running pydantic before and after the contract's own checks."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import SchemaValidator

from .. import _core
from .._errors import InvalidMessage
from .changes import CHANGED, Comparer
from .computed import computed_fields, read_past
from .dump import dump, serializer_of
from .export import core_schema_of
from .faults import Fault, Path, faults_in, first_difference
from .nodes import OBJECTS, Node, before, nodes_of, own_serializer, places, rewritten

_SERIALIZER_HINT = (
    "A serializer of the model writes this value. Annotate the type that it returns, so that the "
    "contract allows that too, and make sure that the model can read it."
)
_CHANGE_HINT = (
    "Encoding reads the message back, and the model then held something else. A validator must "
    "leave its own result alone, and undo what a serializer has done. A value must have its "
    "field's type, and a subclass's fields must be declared or have exclude=True. A union's "
    'branches must differ on the wire, as by a Literal field, or be in union_mode="left_to_right".'
)


class ModelCodec:
    def __init__(self, model: type[BaseModel]) -> None:
        root = core_schema_of(model)
        self.model = model
        self.serializer = serializer_of(model)
        self.comparer = Comparer(root)
        reader = rewritten(root, read_past, {})
        self.validate_json: Callable[[bytes], Any] = model.model_validate_json
        if any(map(computed_fields, nodes_of(root))):
            validator = SchemaValidator(cast(Any, reader), _use_prebuilt=False)
            self.validate_json = validator.validate_json
        closed = cast(Any, rewritten(reader, _closed, {}))
        self.closed_validator = SchemaValidator(closed, _use_prebuilt=False)
        self.serialized_places = places(root, lambda node, _: own_serializer(node) is not None)

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelCodec, (self.model,)

    def encode(self, value: Any, contract: _core.Contract) -> bytes:
        if not isinstance(value, self.model):
            value = _guarded(self.closed_validator.validate_python, value, contract)
        body = self._write(value, contract)
        # An instance may never have been validated, or may have been changed since. Only reading
        # the body shows what a consumer will get.
        read = self._read(body, contract)
        changes = _guarded(lambda it: self.comparer.changes(it, read), value, contract)
        if not changes:
            return body
        faults = [(it.path, it.message) for it in changes if not it.is_excused]
        if not faults:
            path = self._find_drift(read, contract)
            if path is None:
                return body
            faults = [(path, CHANGED)]
        error = contract._refusal(faults)
        error.hint = _CHANGE_HINT
        raise error

    def _find_drift(self, read: BaseModel, contract: _core.Contract) -> Path | None:
        """Find a value that a second trip changes again, as a serializer that multiplies does."""
        # A computed field may differ each time, and nothing reads it.
        body = self._write(read, contract, computes=False)
        again = self._write(self._read(body, contract), contract, computes=False)
        return None if again == body else first_difference(json.loads(body), json.loads(again))

    def decode(self, body: Any, contract: _core.Contract) -> object:
        return self._read(contract._decode_as_json(body), contract)

    def _read(self, text: bytes, contract: _core.Contract) -> Any:
        return _guarded(self.validate_json, text, contract, json.loads)

    def _write(self, value: BaseModel, contract: _core.Contract, computes: bool = True) -> bytes:
        dumped = _guarded(lambda it: dump(it, self.serializer, computes), value, contract)
        try:
            return contract._encode(dumped)
        except InvalidMessage as error:
            paths = [f"{issue.path}/" for issue in error.issues if error.code == "SCHEMA_VIOLATION"]
            if any(path.startswith(f"{it}/") for path in paths for it in self.serialized_places):
                error.hint = _SERIALIZER_HINT
            raise


def _closed(node: Node, config: Node) -> Node:
    """Make an object refuse the keys that it would drop, since a producer has misspelled them."""
    behaviour = node.get("extra_behavior") or config.get("extra_fields_behavior")
    if node["type"] in OBJECTS and behaviour != "allow":
        node["extra_behavior"] = "forbid"
    if node.get("custom_init"):
        # The model's own __init__ would validate with the model's own, open validator.
        return before(_key_check(node["cls"]), node)
    return node


def _key_check(model: type[BaseModel]) -> Callable[[object], object]:
    known = set(model.__init__.__code__.co_varnames)
    for name, field in model.model_fields.items():
        by_name = model.model_config.get("validate_by_name") or not field.serialization_alias
        known |= {field.serialization_alias or name, *([name] if by_name else [])}

    def check(value: object) -> object:
        if isinstance(value, dict) and model.model_config.get("extra") != "allow":
            unknown: list[Any] = [
                {"type": "extra_forbidden", "loc": (str(key),), "input": member}
                for key, member in value.items()
                if key not in known
            ]
            if unknown:
                raise ValidationError.from_exception_data(model.__name__, unknown)
        return value

    return check


def _guarded(
    call: Callable[[Any], Any],
    given: Any,
    contract: _core.Contract,
    message_of: Callable[[Any], object] = lambda given: given,
) -> Any:
    """Run the model's code. Whatever that raises may quote the message, so it is hidden."""
    faults: list[Fault]
    try:
        return call(given)
    except MemoryError:
        raise
    except Exception as cause:
        faults = faults_in(cause, message_of(given)) if isinstance(cause, ValidationError) else []
        # pydantic wraps what a serializer raises.
        name = type(cause.__cause__ or cause).__name__
        error = contract._refusal(faults or [([], f"made the model's code raise {name}")])
        error._hidden_cause = cause
    # Raised inside the handler, it would carry the cause into every traceback.
    raise error
