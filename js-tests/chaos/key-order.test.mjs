import assert from 'node:assert/strict';
import { test } from 'node:test';
import { skipChaos } from './chaos.mjs';
import { failuresIn, runKeyOrder } from './key-order.mjs';

test('on Kafka each key stays in order, through kills, rebalances and a restart', {
  skip: await skipChaos('kafka'),
}, async () => {
  const { failures } = await runKeyOrder('kafka', { jobs: 1_500, rounds: 3 });
  assert.deepEqual(failures, { lost: 0, doubled: 0, 'out of order': 0 });
});

test('it would notice each kind of failure', () => {
  const effects = [2, 0, 3, 3].map((n) => ({ key: 'a', n }));
  assert.deepEqual(failuresIn(effects, 4), { lost: 1, doubled: 1, 'out of order': 1 });
});
