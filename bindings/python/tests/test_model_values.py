"""A model comes back as it was published, or is refused with a path and without its values."""

import dataclasses
import json
import traceback
from collections.abc import Hashable, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    JsonValue,
    PlainSerializer,
    Secret,
    SecretStr,
    SerializeAsAny,
    create_model,
    field_serializer,
)
from queue_contract import Contract, InvalidMessage, decode_for_consume, encode_for_publish
from typing_extensions import TypedDict

MARKER = "zq7marker"
NOON = datetime(2030, 1, 31, 12, tzinfo=timezone.utc)


def job_of(annotation, **config):
    model = create_model("Job", v=(annotation, ...), __config__=ConfigDict(**config))
    return model, Contract.from_model(model, name="job")


def refusal(call, given, contract):
    with pytest.raises(InvalidMessage) as caught:
        call(given, contract)
    assert MARKER not in "".join(traceback.format_exception(caught.value, limit=0))
    assert MARKER not in repr(vars(caught.value))
    return caught.value


class Loose(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)
    held: Any = None


class Point(BaseModel, frozen=True):
    x: int = 0


@dataclasses.dataclass
class Data:
    x: int = 0


class Keys(TypedDict, total=False):
    x: int


class WithInit(Point, frozen=True):
    def __init__(self, **fields):
        super().__init__(**fields)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (timedelta, timedelta(hours=1, seconds=5)),
        (timedelta, timedelta(days=-400, microseconds=1)),
        (timedelta, timedelta(0)),
        (timedelta, timedelta.max),
        (time, time(12, 30)),
        (time, time(12, 30, 0, 5, timezone(timedelta(hours=-5)))),
        (HttpUrl, "https://example.com/a|b?ids[]=1&größe=^"),
        (Annotated[str, Field(pattern=r"^\w+$")], "größe"),
        (Decimal, Decimal("1E-30")),
        (PurePosixPath, PurePosixPath("/a")),
        (dict[datetime, date], {NOON: NOON.date()}),
        (dict[int, bytes], {1: b"a"}),
        (datetime | int | set[int], 5),
        (list[int] | frozenset[Point], frozenset({Point(x=1), Point(x=2)})),
        (Sequence[datetime | None], [NOON, None]),
        (JsonValue, {"a": [1.5, None]}),
        (Any, ["x" * 200_000, {"a": 1}]),
        (Loose, Loose(held={"a": [1]}, other=[2])),
        (tuple[Data, Keys, WithInit], ({"x": 1}, {"x": 2}, {"x": 3})),
    ],
    ids=lambda it: str(it)[:30],
)
@pytest.mark.parametrize("config", [{}, {"ser_json_temporal": "seconds"}])
def test_a_value_comes_back(annotation, value, config):
    model, contract = job_of(annotation, **config)
    body = encode_for_publish(model(v=value), contract)
    assert decode_for_consume(body, contract) == model(v=value)
    assert encode_for_publish({"v": value}, contract) == body


def test_equal_models_have_equal_bytes():
    model, contract = job_of(tuple[set[int], frozenset[str], datetime])
    elsewhere = NOON.astimezone(timezone(timedelta(hours=2)))
    for value in [([8, 0, 16], list("dcba"), elsewhere), ([16, 8, 0], list("abcd"), NOON)]:
        body = encode_for_publish(model(v=value), contract)
        assert body == b'{"v":[[0,8,16],["a","b","c","d"],"2030-01-31T12:00:00.000Z"]}'


@pytest.mark.parametrize(
    ("value", "named"),
    [
        (SecretStr(MARKER), "SecretStr"),
        (Secret[str](MARKER), "Secret"),
        (float("nan"), "NaN"),
        (Decimal(1), "Decimal"),
        (b"a", "bytes"),
        ({1: 2}, "a key of type int"),
        (NOON, "a date"),
    ],
)
def test_a_value_of_no_declared_type_is_not_converted(value, named):
    for annotation, given, path in [
        (Any, value, "/v"),
        (dict[str, Any], {"a": [value]}, "/v/a/0"),
        (list[Loose], [Loose(held=value)], "/v/0/held"),
        (Loose, Loose(other=value), "/v/other"),
        (SerializeAsAny[Loose], Loose(held=value), "/v/held"),
    ]:
        model, contract = job_of(annotation)
        error = refusal(encode_for_publish, model(v=given), contract)
        assert (error.code, error.issues[0].path) == ("UNSUPPORTED_VALUE", path)
        assert named in str(error)


@pytest.mark.parametrize(
    "annotation",
    [
        Hashable,
        Annotated[Any, PlainSerializer(lambda it: [it])],
        Annotated[Any, PlainSerializer(lambda it: {"a": (it,)}, return_type=dict[str, Any])],
    ],
)
def test_a_secret_is_refused_where_pydantic_infers_a_form(annotation):
    model, contract = job_of(annotation)
    assert "SecretStr" in str(refusal(encode_for_publish, model(v=SecretStr(MARKER)), contract))


def test_a_serializer_may_return_what_pydantic_can_write():
    def write(cents):
        return {"sum": Decimal(cents), "at": Point()}

    read = BeforeValidator(lambda it: it["sum"], json_schema_input_type=dict)
    model, contract = job_of(Annotated[int, read, PlainSerializer(write)])
    assert encode_for_publish(model(v={"sum": 5}), contract) == b'{"v":{"at":{"x":0},"sum":"5"}}'


def test_bytes_that_are_no_text_are_refused_by_name():
    model, contract = job_of(bytes)
    assert "/v is of type bytes" in str(refusal(encode_for_publish, model(v=b"\xff"), contract))


def test_a_key_of_no_declared_type_is_not_converted():
    model, contract = job_of(dict)
    assert "a key of type int" in str(refusal(encode_for_publish, model(v={1: 2}), contract))


def test_what_decoding_would_refuse_is_not_published():
    model, contract = job_of(Annotated[Decimal, Field(gt=0)])
    changed = model(v=1)
    changed.v = Decimal(-1)
    for value in (changed, model.model_construct(v=Decimal(0))):
        error = refusal(encode_for_publish, value, contract)
        assert error.issues == (("/v", "parse", "is refused by the model (greater_than)"),)


@pytest.mark.parametrize(
    ("annotation", "value", "config"),
    [
        (Annotated[int, AfterValidator(lambda it: it * 100)], 1, {}),
        (Annotated[int, PlainSerializer(lambda it: it * 100)], 1, {}),
        (bytes, b"abc", {"ser_json_bytes": "base64"}),
    ],
)
def test_what_decoding_would_change_is_not_published(annotation, value, config):
    model, contract = job_of(list[annotation], **config)
    assert "/v/0 would be changed" in str(refusal(encode_for_publish, model(v=[value]), contract))


@pytest.mark.parametrize("annotation", [Point, Data, Keys, WithInit, Point | None, Point | int])
def test_a_dicts_misspelled_field_is_refused(annotation):
    _, contract = job_of(list[annotation])
    error = refusal(encode_for_publish, {"v": [{"xx": 1}], "w": 2}, contract)
    assert {"/v/0/xx", "/w"} <= {it.path for it in error.issues if "not in the model" in it.message}
    assert decode_for_consume(b'{"v":[{"xx":1}],"w":2}', contract)


def fail(value):
    raise KeyError(value)


def test_an_exception_of_the_models_code_is_hidden():
    _, validated = job_of(Annotated[str, AfterValidator(fail)])
    _, serialized = job_of(Annotated[str, PlainSerializer(fail)])
    for error in [
        refusal(decode_for_consume, json.dumps({"v": MARKER}), validated),
        refusal(encode_for_publish, {"v": MARKER}, validated),
        refusal(encode_for_publish, {"v": MARKER}, serialized),
    ]:
        assert "raise KeyError" in str(error)
        assert MARKER in str(error.reveal_cause())


def test_a_path_has_no_name_of_a_unions_branch():
    class Card(BaseModel):
        kind: Literal["card"]
        card: dict[str, int]
        cents: Annotated[int, AfterValidator(lambda it: it or int("x"))]

    class Cash(BaseModel):
        kind: Literal["cash"]

    _, contract = job_of(list[Annotated[Card | Cash, Field(discriminator="kind")]])
    value = {"v": [{"kind": "card", "card": {"cents": 1}, "cents": 0}]}
    assert refusal(decode_for_consume, json.dumps(value), contract).issues[0].path == "/v/0/cents"
    del value["v"][0]["cents"]
    assert str(refusal(encode_for_publish, value, contract)) == "job: /v/0/cents is required"


def test_a_serializer_may_write_another_type_that_the_model_reads():
    class Job(BaseModel):
        at: datetime

        @field_serializer("at")
        def in_seconds(self, at) -> int:
            return int(at.timestamp())

    contract = Contract.from_model(Job, name="job")
    assert decode_for_consume(encode_for_publish(Job(at=NOON), contract), contract).at == NOON
    _, unannotated = job_of(Annotated[datetime, PlainSerializer(lambda it: it.timestamp())])
    assert "Annotate the type" in refusal(encode_for_publish, {"v": NOON}, unannotated).hint
