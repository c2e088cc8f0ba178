// Each broker carries a pointer to a message that is in the store.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { defineContract } from 'queue-contract';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { storeOffload } from 'queue-contract/store';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';

export const report = defineContract({
  name: 'report',
  schema: {
    type: 'object',
    properties: { owner: { type: 'string' }, text: { type: 'string' } },
    required: ['owner', 'text'],
  },
  subject: 'owner',
  maxBytes: 12_000_000,
});

export function offloadSuite(setup) {
  it('an offloaded message is one job, through a retry and a redrive', async (t) => {
    const { transport, start, assertSettled } = await setup(t);
    const store = memoryStore();
    // It is over the limit of each broker that has one below the contract's.
    const text = 'x'.repeat(11_000_000);
    const { maxBytes = Infinity } = await transport.limits();
    const offload = storeOffload(store, maxBytes > text.length ? { thresholdBytes: 1_000 } : {});
    await createProducer({ contract: report, transport, offload }).publish({ owner: 'a', text });
    const [seen, steps] = [[], []];
    async function handler(job, ctx) {
      await ctx.once('mail', () => steps.push('mail'), { ifUncertain: 'review' });
      seen.push(job.text === text);
      if (seen.length < 3) throw seen.length === 1 ? new Error('Busy.') : new TerminalError('GONE');
    }
    const retry = { baseMs: 50 };
    await start(
      createConsumer({ name: 'reports', contract: report, store, offload, retry, handler }),
    );
    const letter = await until(async () => (await store.deadLetters.list())[0]);
    assert.ok(letter.bytes < 1_000);
    await store.deadLetters.redrive({ ids: [letter.id] }, { to: transport });
    await until(() => seen.length === 3);
    await assertSettled();
    assert.deepEqual([seen, steps], [[true, true, true], ['mail']]);
  });
}
