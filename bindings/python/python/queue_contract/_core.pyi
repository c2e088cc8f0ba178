from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

from typing_extensions import Self

from . import _contracts
from ._errors import InvalidMessage

_Value = TypeVar("_Value")
_Body: TypeAlias = bytes | bytearray | memoryview | str | None

class Contract:
    def __new__(cls, file: bytes, allow_unchecked: bool, model: object) -> Self: ...
    @property
    def name(self) -> str:
        """The name that its errors begin with."""

    @property
    def warnings(self) -> list[str]:
        """What the schemas say that will not be enforced."""

    @property
    def _model(self) -> object: ...
    def _encode(self, value: object) -> bytes: ...
    def _decode_as_json(self, body: _Body) -> bytes: ...
    def _refusal(self, faults: Sequence[tuple[Sequence[int | str], str]]) -> InvalidMessage: ...

def encode_for_publish(value: object, contract: _contracts.Contract[Any]) -> bytes:
    """Check a value against a contract, and return its canonical JSON.

    Raises InvalidMessage if a consumer would refuse the message, or JSON cannot carry the value.
    """

def decode_for_consume(body: _Body, contract: _contracts.Contract[_Value]) -> _Value:
    """Check a received body against a contract, and return its value.

    Raises InvalidMessage if the body breaks the contract. No retry will change that.
    """

def unwrap_envelope(body: _Body, description: str) -> tuple[bytes, str | None, str | None]: ...
def read_catalog(file: bytes) -> tuple[str, list[tuple[str, str]]]: ...
def unknown_type(catalog: str) -> InvalidMessage: ...
