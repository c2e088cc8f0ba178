// Times are exact to the millisecond. A time that is cut to the second would let a message that was
// published just before an erasure pass for one from after it.
import assert from 'node:assert/strict';
import { sha256 } from '../sha256.js';
import type { DefineTest } from './setup.js';

/** Of three times this far apart, at most one is near a whole second. */
const STEP_MS = 130;
const ROUNDS = 3;
/** A database with a finer clock may round a time either way. */
const ROUNDING_MS = 1;

function assertBetween(what: string, time: number | undefined, from: number, to: number): void {
  const isBetween = time !== undefined && time >= from - ROUNDING_MS && time <= to + ROUNDING_MS;
  assert.ok(isBetween, `${what} is ${time}, and should be from ${from} to ${to}.`);
}

export function times(test: DefineTest): void {
  test("the store's clock counts milliseconds", async ({ direct, age }) => {
    for (let round = 0; round < ROUNDS; round++) {
      const { key } = await direct.addJob(`j${round}`);
      await age(STEP_MS);
      const { now, job } = await direct.read({ key });
      assertBetween("The job's age", now - Number(job?.createdAt), STEP_MS, Infinity);
    }
  });

  test('a job and its event have the time of their writing', async ({ adapter, direct, age }) => {
    for (let round = 0; round < ROUNDS; round++, await age(STEP_MS)) {
      const { now: from } = await direct.read({});
      const job = await direct.addJob(`j${round}`, { dueAt: { afterMs: 5000 } });
      const { now: to } = await direct.read({});
      for (const name of ['createdAt', 'openedAt', 'updatedAt'] as const) {
        assertBetween(name, job[name], from, to);
      }
      assertBetween('dueAt', job.dueAt, from + 5000, to + 5000);
      const [{ at }] = await adapter.readTrail({ jobKey: job.key });
      assertBetween("The event's time", at.getTime(), from, to);
    }
  });

  test('a tombstone has the time of the latest erasure', async ({ adapter, direct, age }) => {
    const [first, second, never] = ['c1', 'c2', 'c3'].map((subject) => sha256(subject));
    for (const hash of [first, second, first, second]) {
      const { now: from } = await direct.read({});
      await adapter.leaveTombstone(hash);
      const { now: to, erasedAt } = await direct.read({ tombstones: [never, first, second] });
      assertBetween('erasedAt', erasedAt, from, to);
      await age(STEP_MS);
    }
  });
}
