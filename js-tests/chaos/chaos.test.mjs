import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { BROKERS } from '../brokers/drivers/index.mjs';
import { FEWEST_JOBS, runChaos, skipChaos } from './chaos.mjs';

const RUNS = [...BROKERS.map((broker) => [broker, 'postgres']), ['bullmq', 'redis']];
const skips = await Promise.all(RUNS.map((run) => skipChaos(...run)));

// Side by side, since a run mostly waits for leases and deadlines.
describe('a short chaos run', { concurrency: true }, () => {
  for (const [index, [broker, store]] of RUNS.entries()) {
    test(`on ${broker} and ${store}`, { skip: skips[index] }, async (t) => {
      const { happened, measured, failures } = await runChaos(broker, {
        store,
        seed: 1,
        jobs: FEWEST_JOBS,
      });
      t.diagnostic(JSON.stringify({ ...happened, ...measured }));
      assert.deepEqual(failures, {});
      // Every scene is played, but these faults wait for their jobs.
      for (const what of ['kills', '429s', 'unanswered requests']) assert.ok(happened[what], what);
    });
  }
});
