"""Contracts of pydantic models. Only Contract.from_model imports this, and with it pydantic."""

from pydantic import VERSION

# Earlier releases reuse a nested model's own serializer, and so ignore the changes made to it here.
if tuple(int(part) for part in VERSION.split(".")[:2]) < (2, 13):
    raise ImportError(f"Contract.from_model needs pydantic 2.13 or later, and this is {VERSION}.")
