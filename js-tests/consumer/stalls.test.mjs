// A process that stands still, as under a blocking call or in a paused machine.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract } from 'queue-contract';
import { memoryStore } from 'queue-contract/testing';
import { createConsumerOn } from '../../pkg/esm/internals.js';
import { assertHas, virtualClock } from '../store/setup.mjs';
import { warningsOf } from '../support/warnings.mjs';

const contract = defineContract({ name: 'job', schema: {} });

function setup(handler) {
  const clock = virtualClock();
  const store = memoryStore({ now: clock.now });
  const retry = { baseMs: 0 };
  const consumer = createConsumerOn(clock, { name: 'jobs', contract, store, handler, retry });
  return { clock, store, process: () => consumer.process('1', { publishId: 'p' }) };
}

for (const [stallMs, calls, status] of [
  [9_000, 2, 'retry'],
  [10_000, 1, 'dead-lettered'],
]) {
  test(`a stall of ${stallMs} ms before a repeated call counts toward retryWithinMs`, async (t) => {
    const charge = t.mock.fn(() => assert.fail('No answer.'));
    const ifUncertain = { retryWithinMs: 10_000 };
    const { clock, store, process } = setup((_, ctx) => ctx.once('pay', charge, { ifUncertain }));
    assertHas(await process(), { status: 'retry' });
    const records = store['~records'];
    const { beginStep } = records;
    t.mock.method(records, 'beginStep', (...args) =>
      beginStep.apply(records, args).finally(() => clock.jump(stallMs)),
    );
    assertHas(await process(), { status });
    assert.equal(charge.mock.callCount(), calls);
  });
}

test('a handler that blocks its process for longer than the lease is warned of', async () => {
  async function warningsAfter(ms) {
    const { clock, process } = setup(() => clock.jump(ms));
    return warningsOf(process);
  }
  assert.deepEqual(await warningsAfter(29_000), []);
  assert.match(String(await warningsAfter(95_000)), /^PROCESS_STALLED: .* leaseMs/);
});
