import json
import pickle
import traceback
from datetime import datetime, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

import pytest
from pydantic import BaseModel, Field, NaiveDatetime, SecretStr, create_model, field_validator
from queue_contract import (
    Contract,
    ContractDefinitionError,
    InvalidMessage,
    decode_for_consume,
    encode_for_publish,
)


class Line(BaseModel):
    sku: str
    price: Decimal

    @field_validator("sku")
    @classmethod
    def is_known(cls, sku):
        if not sku.startswith("sku_"):
            raise ValueError(f"{sku} is not a product")
        return sku


class Invoice(BaseModel):
    invoice_id: UUID = Field(alias="invoiceId")
    due: datetime
    lines: list[Line]
    rate: float = 1
    extra: Any = None


INVOICE = Contract.from_model(Invoice, name="invoice", idempotency_key=["invoiceId"])
FIELDS = {
    "invoiceId": UUID(int=7),
    "due": datetime(2030, 1, 31, 12, 0, 0, 123456, timezone.utc),
    "lines": [{"sku": "sku_1", "price": Decimal("19.90")}],
}


def test_decoding_returns_the_model():
    body = encode_for_publish(Invoice(**FIELDS), INVOICE)
    assert json.loads(body)["lines"] == [{"price": "19.90", "sku": "sku_1"}]
    assert encode_for_publish(FIELDS, INVOICE) == body
    assert decode_for_consume(body, pickle.loads(pickle.dumps(INVOICE))) == Invoice(**FIELDS)


def test_a_newer_producers_field_is_read_past_and_a_subclasss_is_refused():
    class WithSecret(Invoice):
        password_hash: str = "x"

    with pytest.raises(InvalidMessage, match="/password_hash is a field of WithSecret"):
        encode_for_publish(WithSecret(**FIELDS), INVOICE)
    body = encode_for_publish(FIELDS, INVOICE)
    assert decode_for_consume(b'{"new":1,' + body[1:], INVOICE) == Invoice(**FIELDS)


@pytest.mark.parametrize(
    "changes",
    [{"due": datetime(2030, 1, 31)}, {"rate": float("nan")}, {"extra": [float("inf")]}],
)
def test_what_the_model_allows_and_the_wire_does_not_is_refused(changes):
    with pytest.raises(InvalidMessage, match=f"/{next(iter(changes))}"):
        encode_for_publish(Invoice(**FIELDS | changes), INVOICE)


def test_a_validators_refusal_quotes_no_value():
    secret = "zq7marker"
    body = encode_for_publish(FIELDS, INVOICE).replace(b"sku_1", secret.encode())
    with pytest.raises(InvalidMessage) as caught:
        decode_for_consume(body, INVOICE)
    error = caught.value
    assert error.issues[0][:2] == ("/lines/0/sku", "parse")
    assert secret not in "".join(traceback.format_exception(error)) + repr(vars(error))
    assert secret.encode() not in pickle.dumps(error)
    assert secret in str(error.reveal_cause())


def test_the_file_says_where_the_model_checks_more(tmp_path):
    INVOICE.save(tmp_path / "invoice.json")
    with pytest.raises(ContractDefinitionError, match=r"check /lines \(by pydantic\)\."):
        Contract.load(tmp_path / "invoice.json")


@pytest.mark.parametrize(
    ("field", "named"),
    [
        ((SecretStr, ...), "asterisks"),
        ((NaiveDatetime, ...), "NaiveDatetime"),
        ((int, Field(serialization_alias="other")), "one alias"),
    ],
)
def test_a_model_that_would_not_come_back_is_refused(field, named):
    with pytest.raises(ContractDefinitionError, match=named):
        Contract.from_model(create_model("Job", value=field), name="job")
