"""Times the Python package and its peers on the kinds that bench/bindings.mjs has written."""

import json
import statistics
import sys
import time
import types
import warnings
from pathlib import Path

import fastjsonschema
import jsonschema_rs
import msgspec
import orjson
from datamodel_code_generator import DataModelType, InputFileType, generate
from pydantic import TypeAdapter
from queue_contract import Contract, decode_for_consume, encode_for_publish

ROUNDS = 9
ROUND_SECONDS = 0.01
VALIDATOR = "orjson + the faster validator"


def generated_type(schema, kind):
    """The class that a user of that library would have for this schema."""
    source = generate(
        json.dumps(schema),
        input_file_type=InputFileType.JsonSchema,
        output_model_type=kind,
        class_name="Message",
        use_annotated=True,
        field_constraints=True,
        collapse_root_models=True,
        formatters=[],
    )
    module = sys.modules["generated"] = types.ModuleType("generated")
    exec(source, vars(module))
    return module.Message


def with_validator(validate):
    def decode(body):
        value = orjson.loads(body)
        validate(value)
        return value

    def encode(value):
        validate(value)
        return orjson.dumps(value)

    return decode, encode


def with_pydantic(schema):
    adapter = TypeAdapter(generated_type(schema, DataModelType.PydanticV2BaseModel))
    validator, serializer = adapter.validator, adapter.serializer
    return (
        lambda body: validator.validate_json(body),
        lambda value: serializer.to_json(validator.validate_python(value)),
    )


def with_msgspec(schema):
    struct = generated_type(schema, DataModelType.MsgspecStruct)
    decoder, encoder = msgspec.json.Decoder(struct), msgspec.json.Encoder()
    return (
        lambda body: decoder.decode(body),
        lambda value: encoder.encode(msgspec.convert(value, struct)),
    )


PEERS = {
    "jsonschema-rs": lambda it: with_validator(jsonschema_rs.validator_for(it).validate),
    "fastjsonschema": lambda it: with_validator(fastjsonschema.compile(it, use_formats=False)),
    "pydantic": with_pydantic,
    "msgspec": with_msgspec,
}


def seconds_for(call, inputs):
    count, start = 0, time.process_time()
    while (spent := time.process_time() - start) < ROUND_SECONDS:
        for one in inputs:
            call(one)
        count += 1
    return spent / count


def ratios(ours, peers, inputs):
    rounds = []
    for _ in range(ROUNDS):
        own = seconds_for(ours, inputs)
        rounds.append({name: seconds_for(call, inputs) / own for name, call in peers.items()})
    found = {name: statistics.median(it[name] for it in rounds) for name in peers}
    validators = [found.pop(name) for name in ("jsonschema-rs", "fastjsonschema") if name in found]
    return {VALIDATOR: min(validators), **found}


def race(kind):
    contract = Contract(kind["file"], allow_unchecked=True)
    bodies = [body.encode() for body in kind["bodies"]]
    values = [json.loads(body) for body in bodies]
    peers = {}
    for name, make in PEERS.items():
        try:
            decode, encode = make(kind["schema"])
            for body, value in zip(bodies, values, strict=True):
                decode(body), encode(value)
            peers[name] = decode, encode
        except Exception as error:
            print(f"{name} cannot take {kind['name']}: {str(error)[:120]!r}", file=sys.stderr)
    for at, (side, ours, inputs) in enumerate(
        [
            ("decode", lambda body: decode_for_consume(body, contract), bodies),
            ("encode", lambda value: encode_for_publish(value, contract), values),
        ]
    ):
        found = ratios(ours, {name: calls[at] for name, calls in peers.items()}, inputs)
        print(json.dumps({"table": f"Python, {side}", "name": kind["name"], "ratios": found}))


warnings.simplefilter("ignore")
for kind in json.loads(Path(sys.argv[1]).read_bytes()):
    race(kind)
