from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _core
from ._errors import ContractDefinitionError

if TYPE_CHECKING:
    from pydantic import BaseModel

Value = TypeVar("Value")
Model = TypeVar("Model", bound="BaseModel")
Definition = Mapping[str, Any] | str | bytes


def _file_of(definition: Definition) -> bytes:
    if isinstance(definition, bytes):
        return definition
    text = definition if isinstance(definition, str) else json.dumps(dict(definition))
    return text.encode()


class Contract(_core.Contract, Generic[Value]):
    """What the producers and the consumers of one kind of message agree on.

    It never changes, so threads can share it. It can be pickled for another process.
    """

    _file: bytes

    def __new__(cls, definition: Definition, *, allow_unchecked: bool = False) -> Contract[Any]:
        """Compile a contract file, given as its JSON or as a dict.

        A file whose rules are partly a library's code, such as zod's refine, is refused. With
        allow_unchecked, those rules are skipped.
        """
        return _compile(_file_of(definition), allow_unchecked, None)

    @staticmethod
    def load(path: str | PathLike[str], *, allow_unchecked: bool = False) -> Contract[Any]:
        """Read and compile a contract file, as `queue-contract export` writes one."""
        try:
            return Contract(Path(path).read_bytes(), allow_unchecked=allow_unchecked)
        except ContractDefinitionError as error:
            raise ContractDefinitionError(f"{path}: {error}") from None

    @staticmethod
    def from_model(
        model: type[Model],
        *,
        name: str,
        version: int | None = None,
        idempotency_key: Sequence[str] | None = None,
        subject: str | None = None,
        max_bytes: int | None = None,
    ) -> Contract[Model]:
        """Make a contract of a pydantic model. Decoding then returns the model.

        With a version, the model needs a field schema_version. The key and the subject name
        fields as they are on the wire, and matter to a consumer in Node. The limit is 256 KiB
        by default.
        """
        from ._pydantic.codec import ModelCodec
        from ._pydantic.export import schema_of, version_field_of

        schema = schema_of(model)
        definition = {
            "name": name,
            **({"schema": schema} if version is None else {"versions": {version: schema}}),
            "versionField": None if version is None else version_field_of(model),
            "idempotencyKey": idempotency_key,
            "subject": subject,
            "maxBytes": max_bytes,
            "formats": "assert",
        }
        given = {option: value for option, value in definition.items() if value is not None}
        return _compile(json.dumps(given, indent=2).encode(), True, ModelCodec(model))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the contract file, which Node and Go can load."""
        Path(path).write_bytes(self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        return _compile, (self._file, True, self._model)

    def __repr__(self) -> str:
        return f"<Contract {self.name!r}>"


def _compile(file: bytes, allow_unchecked: bool, model: object) -> Contract[Any]:
    contract: Contract[Any] = _core.Contract.__new__(Contract, file, allow_unchecked, model)
    contract._file = file
    return contract


class Catalog(Mapping[str, Contract[Any]]):
    """A contract for each type of job."""

    def __init__(self, definition: Definition, *, allow_unchecked: bool = False) -> None:
        self.name, files = _core.read_catalog(_file_of(definition))
        self._contracts: dict[str, Contract[Any]] = {
            job_type: Contract(file, allow_unchecked=allow_unchecked) for job_type, file in files
        }

    @staticmethod
    def load(path: str | PathLike[str], *, allow_unchecked: bool = False) -> Catalog:
        """Read a catalog's file, and compile its contracts."""
        try:
            return Catalog(Path(path).read_bytes(), allow_unchecked=allow_unchecked)
        except ContractDefinitionError as error:
            raise ContractDefinitionError(f"{path}: {error}") from None

    def contract_for(self, job_type: str | None) -> Contract[Any]:
        """Look up the type that came with a message. An unknown one raises InvalidMessage."""
        if job_type is None or job_type not in self._contracts:
            raise _core.unknown_type(self.name)
        return self._contracts[job_type]

    def __getitem__(self, job_type: str) -> Contract[Any]:
        return self._contracts[job_type]

    def __iter__(self) -> Iterator[str]:
        return iter(self._contracts)

    def __len__(self) -> int:
        return len(self._contracts)
