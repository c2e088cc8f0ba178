"""Runs the cases that fixtures/README.md describes."""

import json
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from queue_contract import (
    Contract,
    InvalidMessage,
    decode_for_consume,
    encode_for_publish,
    unwrap_envelope,
)

FIXTURES = Path(__file__).parents[3] / "fixtures"
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# Python has no second kind of integer, and its dict is JSON's object.
NATIVES = {"number": float("nan"), "bytes": b"%PDF", "Date": EPOCH, "Set": {1}}
# json.loads must get through a case of 1,000 nested arrays.
sys.setrecursionlimit(5000)


def read(path):
    return json.loads((FIXTURES / path).read_bytes())


def bytes_of(part):
    if isinstance(part, str):
        return part.encode()
    if "use" in part:
        return read("texts.json")[part["use"]].encode()
    if "hex" in part:
        return bytes.fromhex(part["hex"])
    if "repeat" in part:
        return part["repeat"].encode() * part["times"]
    return json.dumps(part).encode() if "native" in part else b""


def assemble(parts):
    pieces = [bytes_of(part) for part in parts]
    for at, part in enumerate(parts):
        if isinstance(part, dict) and "pad" in part:
            unit = part["pad"].encode()
            times, rest = divmod(part["toBytes"] - sum(map(len, pieces)), len(unit))
            pieces[at] = unit * times + b"x" * rest
    return b"".join(pieces)


def is_in_python(case):
    kinds = [it["native"] for it in case["message"] if isinstance(it, dict) and "native" in it]
    return all(kind in NATIVES for kind in kinds)


CASES = [
    pytest.param(case, side, id=f"{case['name']} ({side})")
    for file in sorted(FIXTURES.glob("cases/*.json"))
    for case in filter(is_in_python, read(file))
    for side in case["sides"]
]


def written(body):
    return {"canonical": body, "bytes": len(body)}


def outcome(definition, side, message):
    contract = Contract(definition)
    if side == "publish":
        value = json.loads(message, object_hook=lambda it: NATIVES.get(it.get("native"), it))
        return written(encode_for_publish(value, contract))
    value = decode_for_consume(message, contract)
    if isinstance(value, datetime):
        return {"decoded": {"date": (value - EPOCH) // timedelta(milliseconds=1)}}
    kept = {name: it for name, it in definition.items() if name != "publishVersions"}
    lenient = Contract({**kept, "unknownFields": "schema"})
    decoded = {"bigint": str(value)} if isinstance(value, int) else None
    return {"decoded": decoded, **written(encode_for_publish(value, lenient))}


@pytest.mark.parametrize(("case", "side"), CASES)
def test_case(case, side):
    named, expect = case["contract"], dict(case["expect"])
    definition = read(f"contracts/{named}.json") if isinstance(named, str) else named
    try:
        found = outcome(definition, side, assemble(case["message"]))
    except InvalidMessage as error:
        found = {
            **vars(error),
            "issues": [{"path": it.path, "keyword": it.keyword} for it in sorted(error.issues)],
            "issueCount": len(error.issues),
            "largestField": next((it.path for it in error.largest_fields), None),
        }
    # The version is in the value, and hints speak each language's words.
    others = ("offset", "decoded") if side == "publish" else ("largestField",)
    for name in ("version", "hint", *others):
        expect.pop(name, None)
    if "canonical" in expect:
        expect["canonical"] = assemble(expect["canonical"])
    assert found.get("code") == expect.get("code")
    assert {name: found[name] for name in expect} == expect


@pytest.mark.parametrize("case", read("envelopes.json"), ids=lambda case: case["name"])
def test_envelope(case):
    try:
        body, message_type, message_id = unwrap_envelope(case["body"], case["envelope"])
        found = {"body": body.decode(), "type": message_type, "id": message_id}
    except InvalidMessage as error:
        is_json = error.code != "MALFORMED_JSON"
        found = {"faultAt": error.issues[0].path} if is_json else {"notJson": True}
    assert {name: value for name, value in found.items() if value is not None} == case["expect"]


def test_contract_files_and_messages_of_a_release_are_read():
    files = read("releases/0.2.0/contracts.json")
    for message in read("releases/0.2.0/messages.json"):
        contract = Contract(files[message["contract"]])
        assert (
            decode_for_consume(message["body"], contract).keys()
            == json.loads(message["body"]).keys()
        )
