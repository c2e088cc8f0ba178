"""Which keys a model's message has: computed fields, excluded fields, and a field's other names."""

import dataclasses
import json
from datetime import datetime
from itertools import count
from typing import Annotated, Literal

import pytest
from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    Field,
    HttpUrl,
    SecretStr,
    computed_field,
    create_model,
)
from pydantic.alias_generators import to_camel
from queue_contract import Contract, ContractDefinitionError, decode_for_consume, encode_for_publish
from test_model_values import NOON, job_of, refusal


@pytest.mark.parametrize("extra", ["ignore", "forbid", "allow"])
@pytest.mark.parametrize("has_init", [False, True])
def test_a_computed_field_is_published_and_computed_anew(extra, has_init):
    class Line(BaseModel, extra=extra, strict=not has_init):
        at: datetime

        if has_init:

            def __init__(self, at):
                super().__init__(at=at)

        @computed_field(alias="dueYear")
        def due_year(self) -> int:
            return self.at.year

    line, contract = Line(at=NOON), Contract.from_model(Line, name="job")
    body = b'{"at":"2030-01-31T12:00:00.000Z","dueYear":2030}'
    for given in (line, line.model_dump(), line.model_dump(by_alias=True)):
        assert encode_for_publish(given, contract) == body
    for given in (body, body.replace(b":2030", b":1"), body.replace(b',"dueYear":2030', b"")):
        assert decode_for_consume(given, contract) == line
    error = refusal(decode_for_consume, body.replace(b":2030", b':"x"'), contract)
    assert error.issues[0][:2] == ("/dueYear", "type")


def test_a_dataclass_may_compute_a_field_that_differs_each_time():
    serials = count()

    @dataclasses.dataclass
    class Link:
        url: HttpUrl = "https://a.example"

        @computed_field
        def serial(self) -> int:
            return next(serials)

    _, contract = job_of(Link, extra="forbid")
    body = encode_for_publish({"v": {"serial": 9}}, contract)
    assert body == b'{"v":{"serial":0,"url":"https://a.example"}}'


def test_a_computed_secret_is_refused():
    class Job(BaseModel):
        @computed_field
        def token(self) -> SecretStr:
            return SecretStr("x")

    with pytest.raises(ContractDefinitionError, match="at /token as asterisks"):
        Contract.from_model(Job, name="job")


def test_an_excluded_field_is_no_part_of_the_message():
    class Connection:
        pass

    class Job(BaseModel, arbitrary_types_allowed=True):
        token: SecretStr | None = Field(None, exclude=True)
        connection: Connection = Field(default_factory=Connection, exclude=True)

    contract = Contract.from_model(Job, name="job")
    assert encode_for_publish(Job(token="x"), contract) == b"{}"
    assert decode_for_consume(b"{}", contract).token is None
    for it in (contract, Contract(contract._file)):
        assert "/token is not allowed" in str(refusal(decode_for_consume, b'{"token":"x"}', it))


def test_an_excluded_field_needs_a_default():
    with pytest.raises(ContractDefinitionError, match="note is excluded"):
        Contract.from_model(create_model("Job", note=(str, Field(exclude=True))), name="job")


def test_the_model_reads_no_key_that_the_contract_has_not_checked():
    class Job(BaseModel, alias_generator=to_camel, populate_by_name=True):
        send_at: datetime | None = None
        n: int = Field(0, alias="n", validation_alias=AliasChoices("n", "old", AliasPath("in", 0)))

    contract = Contract.from_model(Job, name="job")
    for key, value in [("send_at", "2030-01-01T00:00:00"), ("old", "9"), ("in", ["9"])]:
        for it in (contract, Contract(contract._file)):
            error = refusal(decode_for_consume, json.dumps({key: value}), it)
            assert error.issues[0].path == f"/{key}"
    assert decode_for_consume(b'{"old":9}', contract).n == 9
    assert b'"sendAt":"2030' in encode_for_publish({"send_at": NOON}, contract)


def test_a_model_that_reads_no_alias_goes_by_its_names():
    class Job(BaseModel, validate_by_alias=False, validate_by_name=True):
        tries: int = Field(0, validation_alias="maxTries")

    contract = Contract.from_model(Job, name="job")
    assert decode_for_consume(b'{"tries":1,"maxTries":"x"}', contract).tries == 1


def test_a_tag_and_a_models_own_export_are_not_misled_by_a_refused_key():
    def drop_titles(schema):
        for field in schema["properties"].values():
            field.pop("title", None)

    class Cat(BaseModel, alias_generator=to_camel, populate_by_name=True):
        pet_kind: Literal["cat"] = "cat"

    class Dog(Cat, json_schema_extra=drop_titles):
        pet_kind: Literal["dog"] = "dog"

    model, contract = job_of(Annotated[Cat | Dog, Field(discriminator="pet_kind")])
    assert encode_for_publish(model(v=Dog()), contract) == b'{"v":{"petKind":"dog"}}'
