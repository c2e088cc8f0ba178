"""One wire contract for the producers and consumers of a job queue."""

from ._contracts import Catalog, Contract
from ._core import decode_for_consume, encode_for_publish
from ._envelopes import Unwrapped, unwrap_envelope
from ._errors import ContractDefinitionError, FieldSize, InvalidMessage, Issue

__all__ = [
    "Catalog",
    "Contract",
    "ContractDefinitionError",
    "FieldSize",
    "InvalidMessage",
    "Issue",
    "Unwrapped",
    "decode_for_consume",
    "encode_for_publish",
    "unwrap_envelope",
]
