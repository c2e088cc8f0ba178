"""Takes the reminders that the Node webhook has queued, and prints each."""

import asyncio
import json
import os
import signal
from pathlib import Path

from bullmq import Job, UnrecoverableError, Worker
from queue_contract import Contract, InvalidMessage, decode_for_consume

USER_REMINDER = Contract.load(Path(__file__).parent / "contracts/userReminder.json")


async def remind(job: Job, _token: str) -> None:
    try:
        # BullMQ has parsed the job already, so its text is written again.
        reminder = decode_for_consume(json.dumps(job.data), USER_REMINDER)
    except InvalidMessage as error:
        # No retry will mend it. The job stays among BullMQ's failed ones, with this reason.
        raise UnrecoverableError(f"{error.code}: {error}") from None
    print(f"Reminding {reminder['user_id']} of {reminder['template_id']}", flush=True)


async def work() -> None:
    stopped = asyncio.Event()
    for name in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(name, stopped.set)
    worker = Worker("reminders", remind, {"connection": os.environ["REDIS_URL"]})
    await stopped.wait()
    await worker.close()


asyncio.run(work())
