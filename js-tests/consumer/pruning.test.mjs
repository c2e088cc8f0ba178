// The option `prune`, by which workers remove their own old records.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineCatalog, defineContract } from 'queue-contract';
import { createConsumer, createRouter } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { storeOffload } from 'queue-contract/store';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { stateOf } from '../../pkg/esm/internals.js';
import { withOutbox } from '../store/outbox-setup.mjs';
import { DAY_MS, inMemory, onServer } from '../store/setup.mjs';
import { until } from '../support/until.mjs';

const contract = defineContract({
  name: 'job',
  schema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
  idempotencyKey: ['id'],
  subject: 'id',
});
const catalog = defineCatalog({ name: 'media', contracts: { resize: contract, bill: contract } });
const BODY = '{"id":"a"}';
const A_DAY = { jobsMs: DAY_MS, deadLettersMs: DAY_MS };
const handler = () => {};
const consumerOf = (name, store, options) =>
  createConsumer({ name, contract, store, handler, ...options });

/** Resolves once any pruning that is due has ended. */
const upkeepOf = (consumer) => consumer['~upkeep'](new AbortController().signal);

async function consumersWithJobs(store) {
  const all = await store.status();
  return all.filter(({ jobs }) => jobs.completed > 0).map(({ consumer }) => consumer);
}

function pruning(open) {
  test('workers that are told to prune do it once between them, and again an hour later', async () => {
    const { store, age } = await open();
    const prune = { jobsMs: 30_000 };
    async function leaveOldJob() {
      await consumerOf('jobs', store).process(BODY);
      await age(60_000);
    }
    async function runWorkers(until) {
      const start = () =>
        memoryWorker(memoryTransport(), { consumer: consumerOf('jobs', store, { prune }) });
      const workers = await Promise.all([1, 2, 3].map(start));
      await until().finally(() => Promise.all(workers.map((worker) => worker.stop())));
    }
    const untilPruned = () =>
      until(async () => (await consumersWithJobs(store)).length === 0, 20_000);
    await leaveOldJob();
    await runWorkers(untilPruned);
    await leaveOldJob();
    await runWorkers(() => new Promise((done) => setTimeout(done, 300)));
    assert.deepEqual(await consumersWithJobs(store), ['jobs']);
    await age(3_600_000);
    // Under BullMQ's own Worker there is no timer, and a delivery starts it.
    await consumerOf('jobs', store, { prune }).process('no job');
    await untilPruned();
  });

  test("a consumer prunes none of another's jobs or dead letters, and each has its own turn", async () => {
    const { store, age } = await open();
    for (const name of ['mail', 'mailer', 'thumbnails']) {
      await consumerOf(name, store).process(BODY);
      await consumerOf(name, store).process('no job');
    }
    await store.deadLetters.discard({ until: new Date(Date.now() + DAY_MS) });
    await age(40 * DAY_MS);
    await upkeepOf(consumerOf('mail', store, { prune: true }));
    await upkeepOf(consumerOf('thumbnails', store, { prune: true }));
    assert.equal((await consumerOf('mailer', store).process(BODY)).status, 'duplicate');
    assert.deepEqual(await consumersWithJobs(store), ['mailer']);
    const letters = await store.deadLetters.list({ state: 'discarded' });
    assert.deepEqual(
      letters.map(({ consumer }) => consumer),
      ['mailer'],
    );
  });

  test('a router prunes its routes, whatever their names, and the types that it no longer has', async () => {
    const { store, age } = await open();
    for (const name of ['media/resize', 'media/retired', 'billing', 'other/resize']) {
      await consumerOf(name, store).process(BODY);
    }
    await age(2 * DAY_MS);
    const handlers = { resize: handler, bill: { name: 'billing', handler } };
    await upkeepOf(createRouter({ name: 'media', catalog, handlers, store, prune: A_DAY }));
    assert.deepEqual(await consumersWithJobs(store), ['other/resize']);
  });

  test('a router leaves a consumer that is named like a route, and is none', async () => {
    const { store, age } = await open();
    const stranger = consumerOf('media/export', store);
    await stranger.process(BODY);
    await stateOf(stranger).heart.beat();
    await age(2 * DAY_MS);
    const handlers = { resize: handler, bill: handler };
    await upkeepOf(createRouter({ name: 'media', catalog, handlers, store, prune: A_DAY }));
    assert.deepEqual(await consumersWithJobs(store), ['media/export']);
  });

  test("a route's own retention holds behind a router, be it longer or shorter", async () => {
    const { store, age } = await open();
    const routes = () => ({
      brief: consumerOf('brief', store, { prune: A_DAY }),
      usual: consumerOf('usual', store),
      long: consumerOf('queue/long', store, { prune: { jobsMs: 365 * DAY_MS } }),
    });
    const router = () => createRouter({ name: 'queue', store, routes: routes(), prune: true });
    for (const name of ['brief', 'usual', 'queue/long'])
      await consumerOf(name, store).process(BODY);
    await age(2 * DAY_MS);
    await upkeepOf(router());
    assert.deepEqual(await consumersWithJobs(store), ['queue/long', 'usual']);
    await age(40 * DAY_MS);
    await upkeepOf(router());
    assert.deepEqual(await consumersWithJobs(store), ['queue/long']);
  });

  for (const [days, prune] of [
    [20, false],
    [80, { jobsMs: 90 * DAY_MS }],
  ]) {
    test(`erasures and offloaded messages last ${days} days if another consumer needs that`, async () => {
      const { store, age } = await open();
      const offload = storeOffload(store, { thresholdBytes: 0 });
      const sent = [];
      const transport = { send: async (message) => void sent.push(message) };
      await createProducer({ contract, transport, offload }).publish({ id: 'b' });
      await stateOf(consumerOf('mailer', store, { prune })).heart.beat();
      await store.erase('a');
      await age(days * DAY_MS);
      await upkeepOf(consumerOf('thumbnails', store, { prune: A_DAY }));

      const mailer = consumerOf('mailer', store, { offload });
      assert.equal((await mailer.process(sent[0].body)).status, 'completed');
      assert.equal((await mailer.process(BODY, { enqueuedAt: 1 })).status, 'duplicate');
    });
  }

  test("a route reports its router's retention, since under Lambda the router reports nothing", async () => {
    const { store, age } = await open();
    const route = consumerOf('mailer', store);
    createRouter({ name: 'mail', store, routes: { route }, prune: { jobsMs: 90 * DAY_MS } });
    await stateOf(route).heart.beat();
    await store.erase('a');
    await age(80 * DAY_MS);
    await upkeepOf(consumerOf('thumbnails', store, { prune: true }));
    assert.equal((await route.process(BODY, { enqueuedAt: 1 })).status, 'duplicate');
  });

  test("where no other consumer shares the store, offloaded messages go with the consumer's jobs", async () => {
    const { store, age } = await open();
    const offload = storeOffload(store, { thresholdBytes: 0 });
    await createProducer({ contract, transport: memoryTransport(), offload }).publish({ id: 'b' });
    await stateOf(consumerOf('mailer', store)).heart.beat();
    await age(2 * DAY_MS);
    await upkeepOf(consumerOf('mailer', store, { prune: A_DAY }));
    assert.equal(await store['~adapter'].offloads.isEmpty(), true);
  });
}
inMemory(pruning);
onServer(pruning);

onServer((open) => {
  test('an outbox has no worker, so any consumer prunes its closed dead letters', async (t) => {
    const setup = await open();
    const { store, age } = setup;
    const { publish, relay, drained } = withOutbox(t, setup, { maxBytes: 1 });
    for (const id of ['closed', 'open']) await publish(id);
    const running = await relay();
    await drained().finally(running.stop);
    await store.deadLetters.discard({ ids: ['1'] });
    await age(40 * DAY_MS);
    await upkeepOf(consumerOf('mailer', store, { prune: { openDeadLettersMs: 0 } }));
    const left = await store.deadLetters.list({ state: 'any' });
    assert.deepEqual(
      left.map(({ state }) => state),
      ['open'],
    );
  });
});
