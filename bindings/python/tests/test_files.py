import json
import pickle

import pytest
from queue_contract import (
    Catalog,
    Contract,
    ContractDefinitionError,
    InvalidMessage,
    decode_for_consume,
    encode_for_publish,
)

FILE = {"name": "café", "schema": {"type": "integer"}}
REFINED = {
    "name": "invoice",
    "schema": {"x-queue-contract-library": "zod", "x-queue-contract-unexported": ["/iban", ""]},
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(tmp_path, encoding):
    text = json.dumps(FILE, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "c.json").write_bytes(text.encode(encoding))
    assert Contract.load(tmp_path / "c.json").name == "café"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (json.dumps(FILE, ensure_ascii=False).encode("latin-1"), "not valid UTF-8"),
        (b'{"name": "a",}', "trailing comma at line 1"),
        (b'{"name": "a", "schema": {"requierd": []}}', 'write "required"'),
        (b'{"name": "a", "contracts": {}}', "a catalog's file"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, content, named):
    (tmp_path / "c.json").write_bytes(content)
    with pytest.raises(ContractDefinitionError, match=f"c.json: .*{named}"):
        Contract.load(tmp_path / "c.json")


def test_rules_that_are_a_librarys_code_must_be_accepted():
    catalog = {"name": "billing", "contracts": {"invoice": REFINED}}
    for load, file in [(Contract, REFINED), (Catalog, catalog)]:
        with pytest.raises(ContractDefinitionError, match=r"/iban \(by zod\).*allow_unchecked"):
            load(file)
        assert load(file, allow_unchecked=True).name == file["name"]


def test_a_catalog_has_a_contract_for_each_type():
    catalog = Catalog({"name": "jobs", "contracts": {"count": FILE}})
    assert list(catalog) == ["count"]
    assert encode_for_publish(1, catalog["count"]) == b"1"
    with pytest.raises(InvalidMessage) as caught:
        catalog.contract_for("ada@example.com")
    assert caught.value.code == "UNKNOWN_TYPE"
    assert "ada" not in repr(vars(caught.value))


def test_contracts_and_errors_can_go_to_another_process():
    contract = pickle.loads(pickle.dumps(Contract(FILE)))
    with pytest.raises(InvalidMessage) as caught:
        decode_for_consume(b"1.5", contract)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), vars(copy)) == (str(caught.value), vars(caught.value))
