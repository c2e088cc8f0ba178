"""A model's contract file refuses all that the model does, or says where it cannot."""

import dataclasses
import enum
import json
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import (
    UUID4,
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    HttpUrl,
    Json,
    PastDate,
    Secret,
    SecretBytes,
    StringConstraints,
    Tag,
    WithJsonSchema,
    create_model,
    model_validator,
)
from pydantic.alias_generators import to_camel
from queue_contract import (
    Contract,
    ContractDefinitionError,
    InvalidMessage,
    decode_for_consume,
    encode_for_publish,
)
from typing_extensions import TypedDict


def contract_of(annotation, default=...):
    return Contract.from_model(create_model("Job", v=(annotation, default)), name="job")


def unchecked(contract):
    return json.loads(contract._file)["schema"].get("x-queue-contract-unexported", [])


def accepts(contract, value):
    try:
        decode_for_consume(json.dumps({"v": value}), contract)
    except InvalidMessage:
        return False
    return True


class Validated(BaseModel):
    @model_validator(mode="after")
    def check(self):
        return self


class Tree(BaseModel):
    name: Annotated[str, AfterValidator(str)]
    left: "Tree | None" = None


class Chain(Validated):
    next: "Chain | None" = None


class WithPostInit(BaseModel):
    def model_post_init(self, context):
        pass


class PrivateHeir(WithPostInit):
    _cache: int = 0


class WithInit(BaseModel):
    def __init__(self, **fields):
        super().__init__(**fields)


@dataclasses.dataclass
class DataWithPostInit:
    n: int

    def __post_init__(self):
        pass


class Private(BaseModel):
    _cache: int = 0


class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int


class Dog(BaseModel):
    kind: Literal["dog"] = "dog"
    tricks: int


Colour = enum.Enum("Colour", {"RED": "red"})
Level = enum.IntEnum("Level", "LOW")


def test_a_validator_is_marked_wherever_its_model_is_used():
    twice = create_model("Job", a=(Validated, ...), b=(list[Validated], ...), c=(int, ...))
    assert unchecked(Contract.from_model(twice, name="job")) == ["/a", "/b"]
    assert unchecked(Contract.from_model(Tree, name="job")) == ["/left", "/name"]
    assert unchecked(Contract.from_model(Chain, name="job")) == ["", "/next"]


def test_a_model_that_is_used_again_is_marked_as_a_whole():
    model = Tree
    for depth in range(10):
        model = create_model(f"Level{depth}", a=(model, ...), b=(model, ...))
    places = unchecked(Contract.from_model(model, name="job"))
    assert len(places) == 12
    assert {"/a" * 10 + "/name", "/b"} <= set(places)


@pytest.mark.parametrize(
    "annotation",
    [
        enum.Flag("WithGap", {"A": 1, "C": 4}),
        Annotated[Decimal, Field(gt=0)],
        Annotated[Decimal, Field(decimal_places=2)],
        Annotated[date, Field(ge=date(2020, 1, 1))],
        Annotated[time, Field(lt=time(12))],
        Annotated[timedelta, Field(gt=timedelta(0))],
        Annotated[bytes, Field(max_length=3)],
        Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)],
        Annotated[str, Field(pattern=re.compile("^a$", re.IGNORECASE))],
        Annotated[int, WithJsonSchema({})],
        PastDate,
        HttpUrl,
        Json[int],
        dict[Annotated[int, Field(gt=0)], str],
        dict[float, str],
        dict[Level, str],
        WithPostInit,
        PrivateHeir,
        WithInit,
        DataWithPostInit,
    ],
)
def test_a_rule_that_the_file_lacks_is_marked(annotation):
    assert unchecked(contract_of(annotation)) == ["/v"]


@pytest.mark.parametrize(
    ("annotation", "good", "bad"),
    [
        (Decimal, ["19.90", "-1E+3", 2.5], ["abc", "", "NaN"]),
        (dict[int, str], [{"-1": "a"}], [{"x": "a"}]),
        (dict[Colour, int], [{"red": 1}], [{"blue": 1}]),
        (dict[Annotated[str, Field(pattern="^a")], int], [{"ab": 1}], [{"b": 1}, {"a": "x"}]),
        (UUID4, ["0b7e3b1c-5d0a-4c56-9f00-000000000000"], ["0b7e3b1c-5d0a-1c56-9f00-" + "0" * 12]),
        (time, ["12:00:00", "23:59:59.5+01:00"], ["24:00:00", "noon"]),
        (timedelta, ["PT1H5S", "-P1Y2DT0.5S", "P2W"], ["P", "PT", "soon"]),
        (datetime, ["2030-01-31T12:00:00Z"], ["2030-01-31"]),
        (date | datetime, ["2030-01-31", "2030-01-31T12:00:00Z"], ["soon"]),
        (enum.Flag("Option", "A B"), [0, 3], [4, "A"]),
        (enum.IntFlag("Permission", "A B"), [0, 3, 4], ["A"]),
        (Private, [{}], [1]),
        (Annotated[Cat | Dog, Field(discriminator="kind")], [{"kind": "cat", "lives": 9}], []),
        (Annotated[Cat | Dog, Field(discriminator="kind")], [], [{"lives": 9}]),
    ],
)
def test_an_unmarked_file_agrees_with_its_model(annotation, good, bad):
    of_model = contract_of(annotation)
    of_file = Contract(of_model._file)
    assert of_file.warnings == []
    for value in good + bad:
        assert accepts(of_file, value) == accepts(of_model, value) == (value in good), value


@pytest.mark.parametrize("engine", [str, re.compile])
@pytest.mark.parametrize(
    "pattern",
    [
        *(r"^\w+$", r"^\W$", r"^[\w.-]+$", r"^[^\W_]+$", r"^[\W\d]+$", r"^\d+$", r"^\D$"),
        *(r"^\S+\s?$", r"\bö", r"r\B", "^.$", r"^\\w$", r"^[\w\-]+\.\w$", "^[]a]$"),
    ],
)
def test_a_pattern_means_what_it_does_in_pydantic(pattern, engine):
    model = create_model("Job", v=(str, Field(pattern=engine(pattern))))
    of_file = Contract(Contract.from_model(model, name="job")._file)
    for text in ["größe", "ö", "a_b", "a-b.é", "٣", "3", "-", "a\x85", "\r", "日本", "\\w", "]"]:
        try:
            is_valid = bool(model(v=text))
        except ValueError:
            is_valid = False
        assert accepts(of_file, text) == is_valid, text


@dataclasses.dataclass
class Renamed:
    n: Annotated[int, Field(serialization_alias="other")] = 0


class RenamedKeys(TypedDict, total=False):
    n: Annotated[int, Field(serialization_alias="other")]


@pytest.mark.parametrize(
    ("annotation", "named"),
    [
        (Secret[str], "at /v as asterisks"),
        (list[SecretBytes | None], "at /v as asterisks"),
        (Renamed, "one alias"),
        (RenamedKeys, "one alias"),
    ],
)
def test_a_field_that_would_lose_its_value_is_refused(annotation, named):
    with pytest.raises(ContractDefinitionError, match=named):
        contract_of(annotation)


def test_a_default_that_json_lacks_is_left_out():
    assert decode_for_consume(b"{}", contract_of(float, float("inf"))).v == float("inf")


def test_a_default_may_look_like_a_reference():
    assert decode_for_consume(b"{}", contract_of(dict, {"$ref": "x"})).v == {"$ref": "x"}


def test_a_function_may_pick_among_branches_that_overlap():
    first, second = (create_model(name, n=(int, ...)) for name in "AB")
    union = Annotated[first, Tag("a")] | Annotated[second, Tag("b")]
    contract = contract_of(Annotated[union, Discriminator(lambda _: "b")])
    assert encode_for_publish({"v": {"n": 1}}, contract) == b'{"v":{"n":1}}'
    assert unchecked(contract) == ["/v"]


def test_the_version_field_goes_by_its_alias():
    class Job(BaseModel):
        model_config = ConfigDict(alias_generator=to_camel)
        schema_version: Literal[2] = 2

    contract = Contract.from_model(Job, name="job", version=2)
    assert encode_for_publish(Job(), contract) == b'{"schemaVersion":2}'
    with pytest.raises(ContractDefinitionError, match="Cat needs a field schema_version"):
        Contract.from_model(Cat, name="job", version=2)
