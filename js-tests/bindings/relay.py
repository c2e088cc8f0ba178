"""Answers each line of cases as js-tests/bindings/hosts.test.mjs describes."""

import base64
import json
import sys

from queue_contract import Contract, InvalidMessage, decode_for_consume, encode_for_publish


def outcome(call, *args):
    try:
        return call(*args)
    except InvalidMessage as error:
        issues = sorted(f"{issue.path} {issue.keyword}".encode() for issue in error.issues)
        return " ".join([error.code, *(issue.decode() for issue in issues)])


def consume(body, contract):
    return publish(decode_for_consume(body, contract), contract)


def publish(value, contract):
    return encode_for_publish(value, contract).decode()


for line in sys.stdin.buffer:
    case = json.loads(line)
    contract = Contract(case["file"])
    consumed = [outcome(consume, base64.b64decode(it), contract) for it in case["bodies"]]
    published = [outcome(publish, json.loads(it), contract) for it in case["values"]]
    print(json.dumps(consumed + published))
