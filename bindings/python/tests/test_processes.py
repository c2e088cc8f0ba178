"""Threads, forks, huge messages and long runs."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, tzinfo

import pytest
from queue_contract import Contract, InvalidMessage, decode_for_consume, encode_for_publish

SCHEMA = {"properties": {"at": {"x-queue-contract-type": "date"}, "n": {"minimum": 0}}}
JOB = Contract({"name": "job", "schema": SCHEMA})


class Zone(tzinfo):
    """Runs Python code, and so lets other threads in, in the middle of a call."""

    def __init__(self, meanwhile):
        self.meanwhile = meanwhile

    def utcoffset(self, _):
        self.meanwhile()
        return timedelta(0)


def round_trip(number, meanwhile=lambda: None):
    value = {f"key_{number}": [number], "at": datetime(2030, 1, 1, tzinfo=Zone(meanwhile)), "n": 1}
    return decode_for_consume(encode_for_publish(value, JOB), JOB) == value


def test_threads_that_are_in_a_call_together_get_their_own_messages():
    together = threading.Barrier(4, timeout=60)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda number: round_trip(number, together.wait), range(400)))


def test_a_call_can_be_made_from_inside_another():
    assert round_trip(1, lambda: round_trip(2))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_in_the_middle_of_another_threads_call_works():
    entered, forked = threading.Event(), threading.Event()
    thread = threading.Thread(target=round_trip, args=(1, lambda: (entered.set(), forked.wait())))
    thread.start()
    entered.wait()
    try:
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert all(pool.map_async(round_trip, range(100)).get(60))
    finally:
        forked.set()
        thread.join()


def test_a_panic_or_a_huge_message_spoils_no_later_call():
    growing = {"n": 1}
    growing["at"] = datetime(2030, 1, 1, tzinfo=Zone(lambda: growing.update({len(growing): 0})))
    with pytest.raises(BaseException, match="changed size"):
        encode_for_publish(growing, JOB)
    assert round_trip(1)
    for call, huge in [(decode_for_consume, b" " * 200_000_000), (encode_for_publish, [0] * 10**7)]:
        with pytest.raises(InvalidMessage, match="over the limit"):
            call(huge, JOB)
        assert round_trip(2)


LONG_RUN = """
import resource
from queue_contract import Contract, InvalidMessage, decode_for_consume, encode_for_publish
contract = Contract({"name": "job", "schema": {"properties": {"n": {"minimum": 1}}}})
for fifth in range(5):
    for n in range(1_000_000):
        body = b'{"n":%d,"key_%d_%d":["text",1.5]}' % (n % 100, fifth, n)
        try:
            encode_for_publish(decode_for_consume(body, contract), contract)
        except InvalidMessage:
            pass
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def test_memory_is_flat_over_five_million_messages():
    first, *_, last = map(int, subprocess.check_output([sys.executable, "-c", LONG_RUN]).split())
    assert last < first * 1.1
