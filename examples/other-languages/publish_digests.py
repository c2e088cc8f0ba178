"""Publishes a week's digests for the Node mailer: python publish_digests.py 2026-08-10

After a crash, run it again. A week and a customer always give the same job id, so the mailer
recognises the duplicates.
"""

import asyncio
import json
import os
import sys
from datetime import date
from pathlib import Path

import psycopg
from bullmq import Queue
from queue_contract import Contract, encode_for_publish

WEEKLY_DIGEST = Contract.load(Path(__file__).parent / "contracts/weeklyDigest.json")


async def publish(week: date) -> None:
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        customers = db.execute("SELECT id FROM customers WHERE active ORDER BY id").fetchall()
    queue = Queue("digests", {"connection": os.environ["REDIS_URL"]})
    try:
        for (customer_id,) in customers:
            command = {
                "schema_version": 1,
                "job_id": f"digest-{week}-{customer_id}",
                "customer_id": customer_id,
                "digest_ref": f"activity:{week}",
            }
            body = encode_for_publish(command, WEEKLY_DIGEST)
            # BullMQ takes a value, and writes the JSON itself.
            await queue.add("digests", json.loads(body))
    finally:
        await queue.close()


week = date.fromisoformat(sys.argv[1])
if week.weekday() != 0:
    sys.exit("A week is named by its Monday, as in 2026-08-10.")
asyncio.run(publish(week))
