import assert from 'node:assert/strict';
import { RateLimitedError } from '../errors.js';
import type { Store } from '../store/store.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS, digest, throwing } from './handlers.js';
import type { DefineTest, TestConsumer } from './setup.js';

const refusal = Object.assign(new Error('Try later, ada@example.com'), { status: 503 });

/**
 * Writes a pulse, as a worker does when it starts (1), while it runs (0) and when it stops (-1).
 */
const beat = (worker: TestConsumer, change = 0) => worker['~beat'](change);

async function activityIn(store: Store) {
  const [[health], [status]] = [await store.health(), await store.status()];
  assertSame(status.activity, health.activity);
  return health.activity ?? assert.fail('The health has no activity.');
}

async function deliver(worker: TestConsumer, ...jobs: string[]) {
  for (const job of jobs) await worker.process(digest(job));
  await beat(worker);
}

export function activity(test: DefineTest): void {
  test('failing attempts show by error before any job has ended, until one completes', async ({
    consumer,
    store,
    recordsHolding,
  }) => {
    const worker = consumer(({ job_id }) => job_id === 'good' || throwing(refusal)());
    await deliver(worker, 'j1', 'j2');
    assert.equal((await activityIn(store)).condition, 'working');
    await deliver(worker, 'j3');
    const { condition, failingSince, failures } = await activityIn(store);
    assert.equal(condition, 'failing');
    assertHas(failures[0], { count: 3, error: { name: 'Error', httpStatus: 503 } });
    assertSame(failingSince, failures[0].since);
    assertSame(await recordsHolding('ada@example.com'), []);
    await deliver(worker, 'good');
    assertHas(await activityIn(store), { condition: 'working', failingSince: undefined });
  });

  test('one worker that fails does not hide that another completes jobs', async ({
    consumer,
    store,
    age,
  }) => {
    await deliver(consumer(throwing(refusal)), 'j1', 'j2', 'j3');
    await age(1_000);
    await deliver(consumer(), 'j4');
    assertHas(await activityIn(store), { condition: 'working', failingSince: undefined });
    assert.equal((await activityIn(store)).workers.alive, 2);
  });

  test('an open breaker and a rate limit are told apart', async ({ consumer, store }) => {
    const broken = consumer(throwing(refusal));
    for (let n = 0; broken.isReady && n < 100; n++) await deliver(broken, `job ${n}`);
    assertHas(await activityIn(store), { condition: 'paused' });
    await beat(broken, 1);
    await beat(broken, -1);
    await deliver(consumer(throwing(new RateLimitedError({ retryAfter: 60 }))), 'j4');
    const { condition, workers } = await activityIn(store);
    assert.equal(condition, 'rate-limited');
    assertHas(workers, { alive: 1, paused: 0, rateLimited: 1 });
  });

  test('a worker that has stopped or fallen silent is absent', async ({ consumer, store, age }) => {
    const worker = consumer();
    await beat(worker, 1);
    assertHas(await activityIn(store), { condition: 'working' });
    await age(60_000);
    assertHas(await activityIn(store), { condition: 'absent' });
    await beat(worker);
    assertHas(await activityIn(store), { condition: 'working' });
    await beat(worker, -1);
    assertHas(await activityIn(store), { condition: 'absent' });
  });

  test('a consumer that no worker drives is not absent for being idle', async ({
    consumer,
    store,
    age,
  }) => {
    await deliver(consumer(), 'j1');
    await age(60_000);
    assertHas(await activityIn(store), { condition: 'working' });
  });

  test('pruning forgets a consumer whose workers are long gone', async ({
    consumer,
    store,
    age,
  }) => {
    await beat(consumer(), 1);
    await store.prune();
    assert.equal((await store.health()).length, 1);
    await age(400 * DAY_MS);
    await store.prune();
    assertSame(await store.health(), []);
  });
}
