// This test mocks the timers, so it has a process of its own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { defineContract } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { s3Offload } from 'queue-contract/s3';

test('a silent S3 is given up after a minute, of which a stall uses only a tenth', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  let signal;
  const silent = {
    send(_, { abortSignal }) {
      signal = abortSignal;
      return new Promise(() => {});
    },
  };
  const publishing = createProducer({
    contract: defineContract({ name: 'text', schema: { type: 'string' } }),
    transport: { limits: () => ({ maxBytes: 1000 }), send: assert.fail },
    offload: s3Offload(silent, { bucket: 'jobs' }),
    retry: { maxAttempts: 1 },
    timeoutMs: 10_000_000,
  }).publish('x'.repeat(2000));
  await nextTurn();

  t.mock.timers.tick(600_000);
  for (let step = 0; step < 8; step++) t.mock.timers.tick(6000);
  await nextTurn();
  assert.equal(signal.aborted, false);
  t.mock.timers.tick(6000);
  await assert.rejects(publishing, ({ cause }) => /S3 has not answered for 60000 ms/.test(cause));
  assert.equal(signal.aborted, true);
});
