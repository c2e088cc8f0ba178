// Over more records than one script may touch, the Redis store answers as the memory store does.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { TerminalError } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { systemClock, withConsumers } from '../../pkg/esm/internals.js';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { CLIENTS, closeClient } from '../support/redis-clients.mjs';
import { until } from '../support/until.mjs';
import { letStoresAge, openRedis } from './redis-setup.mjs';
import { assertHas, DAY_MS, digest, gate, REVIEW, throwing } from './setup.mjs';

const MESSAGES = 3000;
/** A script that went through all letters at once would need more, even if it only read them. */
const MOST_COMMANDS = 2500;
const HALFWAY = new Date(Date.now() + DAY_MS);

letStoresAge();

/** A third are jobs that fail, a third are refused, and a third have no key and no subject. */
function deliver(worker, n) {
  const customer_id = n % 4 ? 'cus_big' : `cus_${n}`;
  const fields = [{ customer_id }, { customer_id, digest_ref: 7 }];
  const body = n % 3 < 2 ? digest(`j${n}`, fields[n % 3]) : `{"to":"${customer_id}",${n}`;
  return worker.process(body, { type: `type-${n % 70}` });
}

function fail({ job_id }, ctx) {
  if (job_id.endsWith('7')) return ctx.once('send', throwing(new Error()), REVIEW);
  throw new TerminalError('GONE');
}

const withoutTimes = (value) =>
  JSON.parse(
    JSON.stringify(value, (name, member) =>
      /^at$|At$|^activity$/.test(name) ? undefined : member,
    ),
  );

describe('in batches on Redis', { skip: skipWithoutRedis }, () => {
  let server;
  let admin;
  let client;
  let redis;
  let memory;
  let agedMs = 0;

  before(async () => {
    server = await startRedis({ appendonly: 'yes', appendfsync: 'no' });
    [admin, client] = [await CLIENTS.ioredis(server.port), await CLIENTS.ioredis(server.port)];
    redis = openRedis(client, admin, { timeoutMs: 60_000 });
    memory = memoryStore({ now: () => Date.now() + agedMs });
    const workers = [redis.store, memory].map((store) =>
      withConsumers(store, systemClock).consumer(fail, { breaker: false }),
    );
    for (let n = 0; n < MESSAGES; n++) {
      if (n === MESSAGES / 2) {
        agedMs = 2 * DAY_MS;
        await redis.age(agedMs);
      }
      await Promise.all(workers.map((worker) => deliver(worker, n)));
    }
  });
  after(() => {
    [admin, client].forEach(closeClient);
    return server.stop();
  });

  /** Also counts the commands that each script runs, by asking Redis just before it and after. */
  async function same(t, call) {
    const counts = [];
    const total = async () =>
      Number(/total_commands_processed:(\d+)/.exec(await client.info('stats'))[1]);
    for (const method of ['evalshaBuffer', 'evalBuffer']) {
      const send = client[method].bind(client);
      t.mock.method(client, method, async (...given) => {
        const [before, reply, after] = await Promise.all([total(), send(...given), total()]);
        counts.push(after - before);
        return reply;
      });
    }
    const found = await call(redis.store);
    t.mock.restoreAll();
    assert.deepEqual(withoutTimes(found), withoutTimes(await call(memory)));
    assert.ok(Math.max(...counts) < MOST_COMMANDS, `${Math.max(...counts)} commands`);
    return found;
  }

  const someIds = Array.from({ length: 700 }, (_, n) => String(4000 - 5 * n));
  for (const [name, filter] of Object.entries({
    nothing: {},
    'a few causes': { type: 'type-7' },
    'many causes': { reason: 'GONE' },
    'a missing member': { without: ['path'], throughId: '2000' },
    'a subject': { subject: 'cus_big', reason: 'SCHEMA_VIOLATION' },
    ids: { ids: someIds },
    'uncertain steps': { uncertain: true },
    'no uncertain steps': { uncertain: false, since: HALFWAY },
    time: { until: HALFWAY },
  })) {
    test(`summary and list, filtered by ${name}`, async (t) => {
      assert.ok((await same(t, (store) => store.deadLetters.summary(filter))).length > 0);
      for (const order of ['oldest', 'newest']) {
        await same(t, (store) =>
          store.deadLetters.list({ ...filter, order, after: '1400', limit: 600 }),
        );
      }
    });
  }

  test('a filter that matches nothing', async (t) => {
    await same(t, (store) => store.deadLetters.list({ state: 'any', errorCode: 'none' }));
  });

  test('status, outcomes and the history of a subject', async (t) => {
    await same(t, (store) => store.status());
    const span = { since: new Date(0), until: new Date(1e13), stepMs: 36_000 * DAY_MS };
    await same(t, (store) => store.outcomes(span));
    const jobs = await same(t, async (store) =>
      (await store.subjectHistory('cus_big')).map(({ jobKey }) => jobKey).sort(),
    );
    assert.equal(jobs.length, MESSAGES / 2);
  });

  test('discarding', async (t) => {
    assert.equal(await same(t, (store) => store.deadLetters.discard({ throughId: '1000' })), 1000);
  });

  test('list across states, by cause', async (t) => {
    const filter = { state: 'any', type: 'type-7' };
    const letters = await same(t, (store) => store.deadLetters.list(filter));
    assert.deepEqual([letters[0].state, letters.at(-1).state], ['discarded', 'open']);
  });

  test('a step that ends after its dead letter was made is no longer counted as uncertain', async () => {
    const { consumer, store } = withConsumers(openRedis(client, admin).store, systemClock);
    const held = gate();
    await consumer((_, ctx) => ctx.once('send', held.pass, REVIEW), {
      timeoutMs: 1000,
      retry: { maxAttempts: 1 },
    }).process(digest());
    const uncertain = () => store.deadLetters.summary({ uncertain: true });
    assert.equal((await uncertain()).length, 1);
    held.open('sent');
    await until(async () => (await uncertain()).length === 0, 30_000);
  });

  test('erasure, and its dry run', async (t) => {
    for (const store of [redis.store, memory]) {
      const put = (_, n) =>
        store.payloads.put({ key: `k${n}`, subject: 'cus_big', data: n, ttlMs: DAY_MS });
      await Promise.all(Array.from({ length: 600 }, put));
    }
    const expected = await same(t, (store) => store.erase('cus_big', { dryRun: true }));
    assert.deepEqual(await same(t, (store) => store.erase('cus_big')), expected);
    assertHas(expected, { jobs: MESSAGES / 4, payloads: 600 });
    assert.doesNotMatch((await redis.dump()).join(), /cus_big/);
    await same(t, (store) => store.status());
  });

  test('pruning steps over the jobs that must stay, and in the end leaves nothing', async (t) => {
    const batchSize = 1_000_000;
    assert.ok((await same(t, (store) => store.prune({ jobsMs: 0, batchSize }))).jobs > 1000);
    agedMs += 40 * DAY_MS;
    await redis.age(40 * DAY_MS);
    assertHas(await same(t, (store) => store.prune({ batchSize, openDeadLettersMs: 0 })), {
      deadLetters: MESSAGES,
    });
    assert.deepEqual(await redis.dump(), []);
  });

  test("a job's history keeps its first and last 500 events", async () => {
    const { consumer, history } = withConsumers(openRedis(client, admin).store, systemClock);
    const worker = consumer();
    for (let n = 0; n < 1100; n++) await worker.process(digest(), { messageId: String(n) });
    const ids = (await history()).events.map(({ messageId }) => Number(messageId));
    assert.deepEqual([ids.length, ids[0], ids[499], ids[500], ids[999]], [1000, 0, 498, 600, 1099]);
  });
});
