from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from . import _core

Layer = str | dict[str, str]


class Unwrapped(NamedTuple):
    body: bytes
    """The inner message's own bytes, not yet checked."""
    type: str | None
    id: str | None


def unwrap_envelope(
    body: bytes | bytearray | memoryview | str | None, envelope: Layer | Sequence[Layer]
) -> Unwrapped:
    """Take a message out of its envelope.

    A layer is a name such as "sns", "celery" or "gzip", or JSON Pointers as in
    {"payload": "/data", "type": "/kind"}. A list begins with the outermost.

    Raises InvalidMessage if the envelope is broken, or larger than 16 MiB.
    """
    return Unwrapped(*_core.unwrap_envelope(body, json.dumps(envelope)))
