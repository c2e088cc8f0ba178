// What a release left in a database must open whole, and its jobs must carry on from there.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { Redis } from 'ioredis';
import { redisStore } from 'queue-contract/redis';
import {
  invoicer,
  JOBS,
  PAYLOAD,
  REFUSED,
  REPEATABLE,
  readRecords,
} from '../../fixtures/releases/0.1.0/records.mjs';
import {
  BY_MESSAGE_ID,
  LABEL,
  readShipments,
  SHIPMENTS,
  shipper,
  TICK,
} from '../../fixtures/releases/0.2.0/records.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { DURABLE, skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { until } from '../support/until.mjs';
import * as api from './entry-points.mjs';
import { assertStillHas, fixture, fixtureText, restoreRedis } from './fixtures.mjs';

const postgres = skipWithoutPostgres ? undefined : await startPostgres();
const redis = skipWithoutRedis ? undefined : await startRedis(DURABLE);
const clients = [];
after(() => {
  for (const client of clients) client.disconnect();
  return Promise.all([postgres?.stop(), redis?.stop()]);
});

let databases = 0;
async function restoredPostgres(release) {
  const name = `database_${databases++}`;
  await postgres.pool({ max: 1 }).query(`create database ${name}`);
  const pool = () => postgres.pool({ connectionString: new URL(name, postgres.url).href, max: 3 });
  // The dump empties its connection's search path, so the store gets another pool.
  await pool().query(fixtureText(`${release}/database.sql`));
  const store = api.postgresStore(pool());
  await store.migrate();
  return store;
}

async function restoredRedis() {
  const client = new Redis({ ...redis.connection, db: clients.length });
  clients.push(client);
  await restoreRedis(client, fixture('0.2.0/redis-dump.json'), 'latin1');
  const store = redisStore(client);
  await store.migrate();
  return store;
}

const neverRuns = () => assert.fail('It must not run.');
const body = (name, changes) => JSON.stringify({ ...JOBS[name], ...changes });
const keyOf = (name) => ({
  consumer: 'invoicer',
  key: [JOBS[name].customer_id, JOBS[name].invoice_no],
});

/** A deferral only means that a lease or a backoff has not ended yet. */
const deliver = (consumer, text, delivery) =>
  until(async () => {
    const outcome = await consumer.process(text, delivery);
    return outcome.status !== 'deferred' && outcome;
  }, 30_000);

/** These run in order, on one store. */
function invoicesCarryOn(open, recorded) {
  const { payloadRefs } = recorded;
  let store;
  before(async () => {
    store = await open();
    assert.deepEqual(await store.migrate(), []);
  });
  // No lease is taken over until the server has been up for as long as a lease.
  const consumer = (handler = neverRuns) => invoicer(api, store, handler, 5000);
  const letterOf = async (name) => (await store.history(keyOf(name))).deadLetterId;

  test('an operator sees all that the release showed', async () => {
    const { histories, deadLetters, counts, status = [counts] } = recorded;
    assertStillHas(await readRecords(store), { histories, deadLetters });
    assertStillHas(await store.status(), status);
  });

  test('a completed job is a duplicate with its result, however it is spelled', async () => {
    for (const name of ['completed', 'completedWithoutVersion']) {
      const reversed = Object.fromEntries(Object.entries(JOBS[name]).reverse());
      for (const text of [body(name), JSON.stringify(reversed, null, 2)]) {
        const result = { invoiced: JOBS[name].invoice_no };
        assertStillHas(await consumer().process(text), { status: 'duplicate', result });
      }
    }
  });

  test('other content under a completed key is a conflict', async () => {
    const outcome = await consumer().process(body('completed', { cents: 1 }));
    assert.equal(outcome.reason, 'KEY_CONFLICT');
  });

  for (const name of ['waiting', 'running']) {
    test(`a ${name} job keeps its finished step, and repeats the other under its key`, async () => {
      const worker = consumer(async (_job, ctx) => [
        ctx.attempt,
        await ctx.once('charge', neverRuns, { ifUncertain: 'review' }),
        await ctx.once('mail', (key) => key, { ifUncertain: { retryWithinMs: 3e12 } }),
      ]);
      const { key } = recorded.histories[name].steps.find((step) => step.name === 'mail');
      const result = [2, { charged: JOBS[name].cents }, key];
      assertStillHas(await deliver(worker, body(name)), { status: 'completed', result });
    });
  }

  test('an uncertain step waits for its review, and then the job finishes', async () => {
    const id = await letterOf('uncertain');
    const worker = consumer((_job, ctx) => ctx.once('mail', neverRuns, { ifUncertain: 'review' }));
    const to = api.memoryTransport();
    assert.equal((await worker.process(body('uncertain'))).reason, 'OUTCOME_UNKNOWN');
    const { skipped } = await store.deadLetters.redrive({ ids: [id] }, { to });
    assertStillHas(skipped, [{ id, reason: 'UNCERTAIN_STEP' }]);

    await store.deadLetters.resolve(id, { as: 'sent', result: 'mail_1' });
    await store.deadLetters.redrive({ ids: [id] }, { to });
    const outcome = await deliver(worker, to.messages[0].body);
    assertStillHas(outcome, { status: 'completed', result: 'mail_1' });
  });

  test('a dead-lettered or discarded job does not run, and a redriven one does', async () => {
    for (const name of ['terminal', 'discarded']) {
      const expected = { status: 'dead-lettered', deadLetterId: await letterOf(name) };
      assertStillHas(await consumer().process(body(name)), expected);
    }
    const worker = consumer(() => 'again');
    assertStillHas(await deliver(worker, body('redriven')), { result: 'again' });
  });

  test('a refused message keeps its bytes, and another copy joins the same dead letter', async () => {
    for (const [reason, bytes] of Object.entries(REFUSED)) {
      const [{ id }] = await store.deadLetters.list({ consumer: 'invoicer', reason });
      assert.equal((await consumer().process(bytes)).deadLetterId, id);
      const letter = await store.deadLetters.show(id, { body: true });
      assert.deepEqual([letter.body, letter.deliveries], [bytes, 2]);
    }
  });

  test('a payload opens, and its key still gives its reference', async () => {
    const { subject, data } = PAYLOAD;
    assert.deepEqual(await store.payloads.get(payloadRefs.kept, { subject }), data);
    assert.equal((await store.payloads.put(PAYLOAD)).ref, recorded.payloadRefs.kept);
  });

  test('the erased subject stays erased', async () => {
    let calls = 0;
    const worker = consumer(() => calls++);
    for (const name of ['erased', 'erasedDeadLetter']) {
      assert.match((await worker.process(body(name))).status, /duplicate|dead-lettered/);
      assertStillHas(await store.history(keyOf(name)), { state: 'erased' });
    }
    assert.equal(calls, 0);
    await assert.rejects(
      store.payloads.get(payloadRefs.erased, { subject: JOBS.erased.customer_id }),
      { reason: 'PAYLOAD_ERASED' },
    );
    const shown = JSON.stringify(await readRecords(store));
    assert.ok(!shown.includes(JOBS.erased.customer_id));
  });

  test("erase finds a subject's jobs, dead letters and payloads", async () => {
    const { subject } = PAYLOAD;
    // The two refused messages that name the subject have a history, but never became jobs.
    assert.equal((await store.subjectHistory(subject)).length, 10);
    assertStillHas(await store.erase(subject), { jobs: 8, payloads: 1 });
    assert.ok(!JSON.stringify(await readRecords(store)).includes(subject));
    assertStillHas(await store.deadLetters.list({ reason: 'SCHEMA_VIOLATION' }), []);
  });

  test('prune removes what is past its retention', async () => {
    await until(async () => {
      await store.prune({ jobsMs: 1, deadLettersMs: 1, openDeadLettersMs: 1 });
      const letters = await store.deadLetters.list({ state: 'any' });
      return letters.length === 0 && !(await store.history(keyOf('completed')));
    }, 10_000);
  });
}

/** Sends a consumer's one dead letter again, and returns the body and the delivery that arrive. */
async function redriven(store, filter) {
  const sent = [];
  const to = { send: async (message) => sent.push(message) && {} };
  const [{ id }] = await store.deadLetters.list(filter);
  await store.deadLetters.redrive({ ids: [id] }, { to });
  const [{ body, type, jobKey }] = sent;
  return [body, { type, jobKey }];
}

/** These too run in order. They cover what 0.2.0 added. */
function shipmentsCarryOn(open, recorded) {
  let store;
  before(async () => {
    store = await open();
  });
  const text = (name, changes) => JSON.stringify({ ...SHIPMENTS[name], ...changes });
  const finish = async (_shipment, ctx) => ({
    label: await ctx.once('label', neverRuns, { ifUncertain: 'review' }),
    key: await ctx.once('book', (key) => key, { ifUncertain: REPEATABLE }),
  });

  test('each job is found by its key, as it was spelled', async () => {
    assertStillHas(await readShipments(store), recorded.shipments);
  });

  test('a completed job is a duplicate, however its date was spelled', async () => {
    for (const name of Object.keys(SHIPMENTS).filter((name) => name.startsWith('completed'))) {
      const copy = text(name, { trace: 'another' });
      const outcome = await shipper(api, store, neverRuns).process(copy, { type: 'ship' });
      assertStillHas(outcome, { status: 'duplicate', result: 'booked' });
    }
  });

  test("a waiting job gets its step's result with its types, and the same step key", async () => {
    const outcome = await deliver(shipper(api, store, finish), text('waiting'), { type: 'ship' });
    const { key } = recorded.shipments.waiting.steps.find(({ name }) => name === 'book');
    assert.deepEqual(outcome.result, { label: LABEL, key });
  });

  for (const options of [BY_MESSAGE_ID, { name: 'ticker' }]) {
    test(`the letter of ${options.name}, whose key is not in its body, is the same job again`, async () => {
      const sent = await redriven(store, { consumer: options.name });
      const outcome = await deliver(shipper(api, store, finish, options), ...sent);
      assert.deepEqual(outcome.result.label, LABEL);
    });
  }

  test("another copy of the scheduler's tick is a duplicate", async () => {
    const ticker = shipper(api, store, neverRuns, { name: 'ticker' });
    assert.equal((await ticker.process(text('completed'), TICK)).status, 'duplicate');
  });

  test('a corrected letter is redriven with its correction', async () => {
    const to = api.memoryTransport();
    const ids = [recorded.shipments.corrected.deadLetterId];
    await store.deadLetters.redrive({ ids }, { to });
    const worker = shipper(api, store, ({ grams }) => `${grams}`);
    const outcome = await deliver(worker, to.messages[0].body, { type: 'ship' });
    assertStillHas(outcome, { status: 'completed', result: '1' });
  });
}

describe('the PostgreSQL database of 0.1.0', { skip: skipWithoutPostgres }, () => {
  invoicesCarryOn(() => restoredPostgres('0.1.0'), fixture('0.1.0/database.json'));
});

describe('the PostgreSQL database of 0.2.0', { skip: skipWithoutPostgres }, () => {
  const [open, recorded] = [() => restoredPostgres('0.2.0'), fixture('0.2.0/database.json')];
  describe('invoices', () => invoicesCarryOn(open, recorded));
  describe('shipments', () => shipmentsCarryOn(open, recorded));

  test('its outbox is sent in order, and its refused message can be redriven', async (t) => {
    const store = await open();
    const sent = [];
    const transport = { send: async (message) => sent.push(message) && {} };
    const limits = () => ({ maxDelayMs: 60_000 });
    const relay = await store
      .outbox({ name: 'invoices', transport: { ...transport, limits } })
      .relay();
    t.after(() => relay.stop());
    await until(() => sent.length === 3);
    const byNumber = (number) => sent.find(({ body }) => JSON.parse(body).invoice_no === number);
    const [first, second] = [JOBS.completed, JOBS.waiting].map((job) => byNumber(job.invoice_no));
    assert.ok(sent.indexOf(first) < sent.indexOf(second));
    assert.equal(first.groupId, second.groupId);
    assert.deepEqual(second.native, { priority: 3, at: new Date('2026-03-01T10:00:05Z') });
    assert.deepEqual(JSON.parse(byNumber(JOBS.running.invoice_no).body), JOBS.running);

    const [refused, { type }] = await redriven(store, { consumer: 'invoices' });
    assert.deepEqual([JSON.parse(refused), type], [JOBS.terminal, 'invoice']);
  });
});

describe('the Redis data of 0.2.0', { skip: skipWithoutRedis }, () => {
  const recorded = fixture('0.2.0/redis.json');
  describe('invoices', () => invoicesCarryOn(restoredRedis, recorded));
  describe('shipments', () => shipmentsCarryOn(restoredRedis, recorded));
});
