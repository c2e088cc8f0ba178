"""Encoding refuses a model that would come back changed, and no model that would not."""

import dataclasses
import enum
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Annotated, Any
from uuid import UUID

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    HttpUrl,
    Json,
    JsonValue,
    PlainSerializer,
    PlainValidator,
    SecretStr,
    SerializeAsAny,
    create_model,
    model_serializer,
)
from queue_contract import Contract, decode_for_consume, encode_for_publish
from test_model_values import MARKER, NOON, Data, job_of, refusal


class Event(BaseModel, frozen=True):
    order_id: int = Field(1, alias="orderId")


class Paid(Event, frozen=True):
    cents: int | None = None
    cache: int = Field(0, exclude=True)


class Cancelled(BaseModel):
    order_id: int = Field(1, alias="orderId")


class Renamed(Event, frozen=True):
    pass


@dataclasses.dataclass
class MoreData(Data):
    y: int = 1


class Open(BaseModel, extra="allow"):
    pass


class Login(Open):
    password: SecretStr


class Counted(Open):
    line_count: int = Field(alias="lineCount")


class Wrapped(BaseModel):
    events: list[Event] = []
    token: str = ""

    @model_serializer(mode="wrap")
    def write(self, handler):
        return handler(self)


class Entity(BaseModel):
    event: Event

    def __eq__(self, other):
        return True


class Sparse(BaseModel):
    tries: int = Field(5, exclude_if=lambda it: it == 0)


class Opaque:
    def __init__(self, text):
        self.text = getattr(text, "text", text)


class Ambiguous(tzinfo):
    """Python calls a time in a repeated hour unequal to every time in another zone."""

    def utcoffset(self, moment):
        return timedelta(hours=2 - moment.fold)


Permission = enum.IntFlag("Permission", "READ WRITE")
Option = enum.Flag("Option", "FAST SAFE")
Text = Annotated[datetime, PlainSerializer(datetime.isoformat, return_type=str)]
Unique = Annotated[list[int], AfterValidator(lambda it: list(set(it)))]


@pytest.mark.parametrize(
    ("annotation", "value", "words"),
    [
        (list[Event], [Paid(cents=5)], "/v/0/cents is a field of Paid"),
        (frozenset[Event], {Paid(cents=5)}, "/v would be changed"),
        (Data, MoreData(), "/v/y is a field of MoreData"),
        (Wrapped, Wrapped(events=[Paid(cents=5)]), "/v/events/0/cents"),
        (Entity, Entity(event=Paid(cents=5)), "/v/event/cents"),
        (Event | Cancelled, Cancelled(), "/v is of type Cancelled, and would be decoded as Event"),
        (Event | Renamed, Renamed(), "/v is of type Renamed"),
        (str | bytes, b"a", "/v is of type bytes, and would be decoded as str"),
        (dict[int | str, str], {1: "a", "1": "b"}, "/v has a key of type int"),
        (SerializeAsAny[Open], Login(password=MARKER), "/v/password is of type SecretStr"),
        (Wrapped, Wrapped.model_construct(token=SecretStr(MARKER)), "/v/token is of type Secret"),
        (Sparse, Sparse(tries=0), "/v/tries would be changed"),
        (
            Annotated[datetime, PlainSerializer(lambda it: f"{it:%F %T}", return_type=str)],
            NOON,
            "/v would lose its time zone",
        ),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_loss_that_is_the_same_each_time_is_refused(annotation, value, words):
    model, contract = job_of(annotation)
    assert words in str(refusal(encode_for_publish, model(v=value), contract))


@pytest.mark.parametrize("value", [SecretStr(MARKER), datetime(2030, 1, 1), MARKER.encode()])
def test_a_value_of_another_type_than_its_field_is_not_converted(value):
    model = create_model("Job", v=(str, ""))
    changed = model().model_copy(update={"v": value})
    error = refusal(encode_for_publish, changed, Contract.from_model(model, name="job"))
    assert f"/v is of type {type(value).__name__}" in str(error)


@pytest.mark.parametrize(
    ("annotation", "value", "written"),
    [
        (Event, Paid(cache=1), '{"orderId":1}'),
        (SerializeAsAny[Open], Counted(lineCount=2), '{"lineCount":2}'),
        (Annotated[UUID | str, Field(union_mode="left_to_right")], UUID(int=0), f'"{UUID(int=0)}"'),
        (Sequence[int], (1, 2), "[1,2]"),
        (Iterable[int], [1, 2], "[1,2]"),
        (Json[dict[str, list[str]]], '{"a": ["é"]}', r'"{\"a\":[\"é\"]}"'),
        (Annotated[Decimal, Field(allow_inf_nan=True)], Decimal("NaN"), '"NaN"'),
        (datetime, NOON.replace(tzinfo=Ambiguous()), '"2030-01-31T10:00:00.000Z"'),
        (Annotated[Any, PlainValidator(Opaque), PlainSerializer(lambda it: it.text)], "a", '"a"'),
        (Text, NOON, '"2030-01-31T12:00:00+00:00"'),
        (
            Annotated[datetime, PlainSerializer(lambda it: int(it.timestamp()), return_type=int)],
            datetime.fromtimestamp(1.5, timezone.utc),
            "1",
        ),
        (
            Annotated[
                list[datetime] | None,
                PlainSerializer(lambda it: [str(it[0])], return_type=list[str] | None),
            ],
            [NOON],
            '["2030-01-31 12:00:00+00:00"]',
        ),
        (date | datetime, NOON, '"2030-01-31T12:00:00.000Z"'),
        (date | datetime | None, NOON.date(), '"2030-01-31"'),
        (Permission, Permission.READ | Permission.WRITE, "3"),
        (Option, Option(0), "0"),
        (Option, Option.FAST | Option.SAFE, "3"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_valid_value_is_published(annotation, value, written):
    model, contract = job_of(annotation)
    assert encode_for_publish(model(v=value), contract).decode() == f'{{"v":{written}}}'


def test_a_validator_may_reorder_a_list():
    model = create_model("Job", v=(Unique, ...), url=(HttpUrl, "https://a.example"))
    contract = Contract.from_model(model, name="job")
    # These two take each other's slot in a set, so each validation swaps them.
    assert model(v=[7, 15]).v == [15, 7]
    for given in (model(v=[7, 15]), model(v=[7, 15], url="https://b.example")):
        assert set(decode_for_consume(encode_for_publish(given, contract), contract).v) == {7, 15}


@pytest.mark.parametrize(
    ("annotation", "default", "body"),
    [
        (HttpUrl, "https://a.example", b'{"v":"https://a.example"}'),
        (list[HttpUrl], ["https://a.example"], b'{"v":["https://a.example"]}'),
        (Decimal, 0, b'{"v":"0"}'),
        (Decimal | None, 0.1, b'{"v":"0.1"}'),
        (set[int], Field(default_factory=list), b'{"v":[]}'),
        (
            str,
            Field(default_factory=lambda: UUID(int=0)),
            b'{"v":"%s"}' % str(UUID(int=0)).encode(),
        ),
        (str, None, b"{}"),
        (JsonValue, None, b'{"v":null}'),
        (str | None, None, b'{"v":null}'),
    ],
)
def test_a_default_need_not_have_its_fields_type(annotation, default, body):
    model = create_model("Job", v=(annotation, default))
    contract = Contract.from_model(model, name="job")
    assert encode_for_publish(model(), contract) == encode_for_publish({}, contract) == body


def test_a_default_excuses_no_secret_and_nothing_that_was_added_to_it():
    secret = create_model("Job", v=(str, Field(default_factory=lambda: SecretStr(MARKER))))
    error = refusal(encode_for_publish, secret(), Contract.from_model(secret, name="job"))
    assert "/v is of type SecretStr" in str(error)
    model = create_model("Job", v=(list[str], []))
    grown = model()
    grown.v.append(NOON)
    error = refusal(encode_for_publish, grown, Contract.from_model(model, name="job"))
    assert "/v/0 is of type datetime" in str(error)
