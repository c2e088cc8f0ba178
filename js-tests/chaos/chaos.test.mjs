import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BROKERS } from '../brokers/drivers/index.mjs';
import { runChaos, skipChaos } from './chaos.mjs';

const SHORT_RUN = { seed: 1, jobs: 150, kills: 3, limitMs: 300_000 };

for (const name of BROKERS) {
  test(`a short chaos run on ${name}`, { skip: await skipChaos(name) }, async (t) => {
    const { happened, failures } = await runChaos(name, SHORT_RUN);
    t.diagnostic(JSON.stringify(happened));
    assert.deepEqual(
      Object.entries(failures).filter(([, count]) => count !== 0),
      [],
    );
    // A run in which some fault never came would prove less than it seems to.
    for (const [what, count] of Object.entries(happened)) assert.ok(count > 0, `No ${what}`);
  });
}
