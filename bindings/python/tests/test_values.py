"""Each of Python's own values is carried as it is, or refused by name."""

import enum
import json
from collections import OrderedDict, namedtuple
from datetime import date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from uuid import UUID

import pytest
from queue_contract import Contract, InvalidMessage, decode_for_consume, encode_for_publish

DATE = {"x-queue-contract-type": "date"}
BIGINT = {"x-queue-contract-type": "bigint"}


def contract_of(schema):
    return Contract({"name": "case", "schema": {"properties": {"v": schema}}})


ANY = contract_of({})


def refusal(value, contract=ANY):
    with pytest.raises(InvalidMessage) as caught:
        encode_for_publish({"v": value}, contract)
    return caught.value


class Colour(enum.Enum):
    RED = 1


@pytest.mark.parametrize(
    ("value", "named"),
    [
        (Decimal("19.99"), "Decimal"),
        (b"%PDF", "bytes"),
        (bytearray(1), "bytearray"),
        ({1}, "set"),
        (date(2030, 1, 31), "date"),
        (timedelta(1), "timedelta"),
        (UUID(int=1), "UUID"),
        (Colour.RED, "Colour"),
        (range(3), "range"),
        (datetime(2030, 1, 31), "a naive datetime"),
        (datetime(2030, 1, 31, tzinfo=timezone.utc), "is a date, and the schema has none"),
        (float("nan"), "NaN"),
        (float("-inf"), "infinite"),
        ({"a": 1, 2: "b"}, "a key of type int"),
        ({None: 1}, "a key of type NoneType"),
    ],
)
def test_is_refused_by_name(value, named):
    error = refusal([0, value])
    assert (error.code, error.issues[0].path) == ("UNSUPPORTED_VALUE", "/v/1")
    assert named in str(error)
    assert error.hint


def test_subclasses_and_tuples_are_their_values():
    value = OrderedDict(
        z=(1, (2,)),
        point=namedtuple("Point", "x y")(1.5, -0.0),
        level=enum.IntEnum("Level", "LOW").LOW,
        name=enum.Enum("Name", {"A": "a"}, type=str).A,
    )
    assert encode_for_publish(value, ANY) == b'{"level":1,"name":"a","point":[1.5,0],"z":[1,[2]]}'


def test_a_subclass_of_a_container_is_read_through_its_own_methods():
    class LastOfEach(dict):
        def items(self):
            return [(key, values[-1]) for key, values in super().items()]

    class Reversed(list):
        def __iter__(self):
            return reversed(self)

    value = LastOfEach(a=[1, Reversed([2, 3])])
    assert encode_for_publish(value, ANY) == b'{"a":[3,2]}'
    assert refusal(LastOfEach(a=[b""])).issues[0].path == "/v/a"


def test_a_type_is_named_with_its_module():
    error = refusal(type("bool", (), {"__module__": "numpy"})())
    assert "is of type numpy.bool," in str(error)
    assert "tolist()" in error.hint


def test_a_bool_is_no_integer():
    assert refusal(True, contract_of({"type": "integer"})).issues[0].keyword == "type"
    assert refusal(1, contract_of({"const": True})).issues[0].keyword == "const"


def test_a_whole_number_is_an_int_however_it_is_spelled():
    assert (
        repr(decode_for_consume(b"[1.0, 1e2, -0.0, 1.5, 1e21]", ANY)) == "[1, 100, 0, 1.5, 1e+21]"
    )


@pytest.mark.parametrize("number", [2**53, -(2**53), 2**64, 10**400, 1e16])
def test_a_number_that_javascript_would_round_is_refused(number):
    assert (refusal(number).code, refusal(number).issues[0].path) == ("UNSAFE_NUMBER", "/v")


@pytest.mark.parametrize("number", [0, -7, 2**53, -(10**40)])
def test_an_int_is_a_big_integer_where_the_schema_has_one(number):
    item = {"properties": {"id": {"anyOf": [BIGINT, {"type": "null"}]}, "n": {"type": "integer"}}}
    contract = contract_of({"prefixItems": [{}, BIGINT], "items": item})
    value = {"v": [1, number, {"id": number, "n": 2}, {"id": None}]}
    body = encode_for_publish(value, contract)
    assert json.loads(body)["v"] == [1, str(number), {"id": str(number), "n": 2}, {"id": None}]
    assert decode_for_consume(body, contract) == value


def test_with_big_integers_an_int_is_exact_and_a_float_is_still_refused():
    contract = Contract({"name": "case", "schema": {}, "bigIntegers": True})
    assert decode_for_consume(encode_for_publish([2**64 + 1], contract), contract) == [2**64 + 1]
    assert refusal(1e18, contract).code == "UNSAFE_NUMBER"


def test_a_field_is_a_big_integer_in_one_version_and_a_number_in_another():
    versions = {1: {"properties": {"n": {"type": "integer"}}}, 2: {"properties": {"n": BIGINT}}}
    contract = Contract({"name": "case", "versions": versions})
    bodies = [encode_for_publish({"schema_version": it, "n": 5}, contract) for it in versions]
    assert [json.loads(body)["n"] for body in bodies] == [5, "5"]


def test_each_int_takes_the_form_of_its_own_version_or_branch():
    def fields(tag, number, n):
        return {"properties": {tag: {"const": number}, "id": BIGINT, "n": n}}

    forms = {1: {"type": "integer", "maximum": 9}, 2: BIGINT}
    versions = {number: fields("schema_version", number, n) for number, n in forms.items()}
    union = {"items": {"oneOf": [fields("kind", number, n) for number, n in forms.items()]}}
    versioned = Contract({"name": "case", "versions": versions})
    body = encode_for_publish({"schema_version": 1, "id": 7, "n": 5}, versioned)
    assert body == b'{"id":"7","n":5,"schema_version":1}'
    value = {"v": [{"kind": kind, "id": 2**60, "n": 5} for kind in (1, 2, 1)]}
    body = encode_for_publish(value, contract_of(union))
    assert [item["n"] for item in json.loads(body)["v"]] == [5, "5", 5]
    assert decode_for_consume(body, contract_of(union)) == value
    with pytest.raises(InvalidMessage, match="/n must be at most 9"):
        encode_for_publish({"schema_version": 1, "id": 7, "n": 10}, versioned)


@pytest.mark.parametrize(
    ("moment", "text"),
    [
        ("2030-01-31T12:00:00+05:30", "2030-01-31T06:30:00.000Z"),
        ("2030-01-31T12:00:00.123450+00:00", "2030-01-31T12:00:00.12345Z"),
        ("1969-12-31T23:59:59.999999+00:00", "1969-12-31T23:59:59.999999Z"),
        ("0001-01-01T00:00:00+00:00", "0001-01-01T00:00:00.000Z"),
    ],
)
def test_an_aware_datetime_keeps_its_moment(moment, text):
    value = {"v": datetime.fromisoformat(moment)}
    body = encode_for_publish(value, contract_of(DATE))
    assert json.loads(body) == {"v": text}
    assert decode_for_consume(body, contract_of(DATE)) == value
    assert encode_for_publish(value, contract_of({"format": "date-time"})) == body


def test_a_date_that_python_cannot_hold_is_refused():
    with pytest.raises(InvalidMessage, match="/v/0 is outside the years"):
        decode_for_consume(b'{"v":["0000-01-01T00:00:00Z"]}', contract_of({"items": DATE}))


def test_an_exception_of_a_time_zone_is_passed_on():
    with pytest.raises(NotImplementedError):
        encode_for_publish(datetime(2030, 1, 1, tzinfo=tzinfo()), ANY)


def test_lone_surrogates_are_refused():
    assert (refusal("a\ud83d").code, refusal("a\ud83d").issues[0].path) == ("INVALID_UTF8", "/v")
    assert refusal({"\udc00": 1}).code == "INVALID_UTF8"
    with pytest.raises(InvalidMessage, match="UTF-8"):
        decode_for_consume('"\ud83d"', ANY)


def test_a_cycle_is_named_where_it_closes_and_a_shared_part_is_none():
    parent = {"children": []}
    parent["children"].append({"parent": parent})
    assert "/v/children/0/parent is a reference to one of its own" in str(refusal(parent))
    shared = [1]
    assert encode_for_publish([shared, shared], ANY) == b"[[1],[1]]"


def test_a_value_without_end_is_given_up():
    deep, doubled = [], ["x" * 100]
    for _ in range(100_000):
        deep = [deep]
    for _ in range(60):
        doubled = [doubled, doubled]
    assert (refusal(deep).code, refusal(doubled).code) == ("TOO_DEEP", "MESSAGE_TOO_LARGE")


def test_a_body_may_be_any_kind_of_bytes():
    for body in (bytearray(b"[1]"), memoryview(b" [1]x")[:4], "[1]"):
        assert decode_for_consume(body, ANY) == [1]
    with pytest.raises(InvalidMessage, match="has no bytes"):
        decode_for_consume(None, ANY)
    with pytest.raises(TypeError, match="not dict"):
        decode_for_consume({}, ANY)


def test_fields_that_a_library_strips_are_left_out():
    contract = contract_of({"properties": {"a": {}}, "x-queue-contract-undeclared": "strip"})
    for _ in range(100):
        assert decode_for_consume(b'{"v":{"x":[1],"a":2}}', contract) == {"v": {"a": 2}}


@pytest.mark.parametrize("width", [2, 9])
def test_keys_that_come_often_stay_right_through_more_lists_than_are_remembered(width):
    contract = contract_of({})
    for number in range(2_500):
        keys = [f"{number:03x}", *(f"k{at}" for at in range(width, 1, -1))]
        value = {"v": [dict.fromkeys(keys, row) for row in range(40)]}
        for _ in range(2):
            assert decode_for_consume(json.dumps(value), contract) == value
            assert json.loads(encode_for_publish(value, contract)) == value
