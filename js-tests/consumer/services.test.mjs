// What a service with many kinds of job needs of a consumer, on any broker.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineCatalog, defineContract } from 'queue-contract';
import {
  createConsumer,
  createRouter,
  RateLimitedError,
  SnoozeError,
  TerminalError,
} from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { memoryStore, memoryTransport, memoryWorker } from 'queue-contract/testing';
import { z } from 'zod';
import { createConsumerOn, stateOf } from '../../pkg/esm/internals.js';
import { assertHas, DAY_MS, onServer, REVIEW, virtualClock } from '../store/setup.mjs';
import { until } from '../support/until.mjs';
import { warningsOf } from '../support/warnings.mjs';

const contract = defineContract({ name: 'job', schema: { type: 'object' } });
const consumerOf = (handler, options, clock = virtualClock()) =>
  createConsumerOn(clock, { name: 'jobs', contract, store: memoryStore(), handler, ...options });

test('a message with no key and no id runs each time, within the bounds of its retries', async () => {
  const attempts = [];
  const consumer = consumerOf(
    ({ fails }, { attempt }) => {
      attempts.push(attempt);
      if (fails) throw new Error('busy');
    },
    { retry: { maxAttempts: 3, baseMs: 0 } },
  );
  const statuses = [];
  for (const body of ['{}', '{}', ...Array(3).fill('{"fails":true}')]) {
    statuses.push((await consumer.process(body)).status);
  }
  assert.deepEqual(statuses, ['completed', 'completed', 'retry', 'retry', 'dead-lettered']);
  assert.deepEqual(attempts, [1, 1, 1, 2, 3]);
});

test('ctx.once refuses such a message and says why, until a redrive gives it a key', async () => {
  const store = memoryStore();
  let sent = 0;
  const consumer = consumerOf((_, ctx) => ctx.once('send', () => sent++, REVIEW).catch(() => {}), {
    store,
  });
  const { reason, deadLetterId } = await consumer.process('{}');
  const { errorMessage } = await store.deadLetters.show(deadLetterId, { body: true });
  assert.deepEqual([reason, sent], ['NO_JOB_IDENTITY', 0]);
  assert.match(errorMessage, /has no key and no id/);
  const to = memoryTransport();
  await store.deadLetters.redrive({ ids: [deadLetterId] }, { to });
  assertHas(await to.deliver('m1', consumer), { status: 'completed' });
  assert.equal(sent, 1);
});

test("an event that is delivered twice is one job by its envelope's id, and two senders' are two", async () => {
  const consumer = consumerOf(() => {}, { envelope: 'cloudevents' });
  const event = { specversion: '1.0', id: '1', source: '/', type: 't', data: { a: 1 } };
  const statuses = [];
  for (const [n, change] of [{}, {}, { data: { a: 2 } }, { source: '/other' }].entries()) {
    const body = JSON.stringify({ ...event, ...change });
    statuses.push((await consumer.process(body, { messageId: `m${n}` })).status);
  }
  assert.deepEqual(statuses, ['completed', 'duplicate', 'completed', 'completed']);
});

test("an event's correction runs nothing in another service that has completed the event", async () => {
  const [store, runs] = [memoryStore(), []];
  const options = { store, envelope: 'cloudevents' };
  const other = consumerOf((job) => void runs.push(job), { ...options, name: 'other' });
  const own = consumerOf(({ a }) => a || Promise.reject(new TerminalError('NO_A')), options);
  const event = (data) =>
    JSON.stringify({ specversion: '1.0', id: '1', source: '/', type: 't', data });
  await other.process(event({}));
  const { deadLetterId } = await own.process(event({}));
  const to = memoryTransport();
  await store.deadLetters.correct(deadLetterId, { body: event({ a: 1 }), consumer: own, to });
  const [{ id }] = to.messages;
  assertHas(await to.deliver(id, own), { status: 'completed' });
  assertHas(await to.deliver(id, other), { reason: 'KEY_CONFLICT' });
  assert.deepEqual(runs, [{}]);
});

test('a publish that our producer sent twice is one job inside an envelope too', async () => {
  const envelopes = {
    sns: (MessageId, Value) => ({
      ...{ Type: 'Notification', MessageId, Message: '{}' },
      MessageAttributes: { 'queue-contract-id': { Type: 'String', Value } },
    }),
    pubsub: (messageId, id) => ({
      message: { messageId, data: btoa('{}'), attributes: { 'queue-contract-id': id } },
    }),
  };
  for (const [envelope, wrap] of Object.entries(envelopes)) {
    const consumer = consumerOf(() => {}, { envelope });
    const statuses = [];
    for (const [n, id] of ['first', 'first', 'second'].entries()) {
      statuses.push((await consumer.process(JSON.stringify(wrap(`m${n}`, id)))).status);
    }
    assert.deepEqual(statuses, ['completed', 'duplicate', 'completed'], envelope);
  }
});

test("a fault in the service's own schema defers the message, and says what it is", async () => {
  const catalog = defineCatalog({
    name: 'media',
    contracts: { slow: z.object({}).refine(async () => true), misspelled: { requierd: ['id'] } },
  });
  for (const [type, said] of [
    ['slow', /synchronous/],
    ['misspelled', /requierd/],
  ]) {
    const handlers = { slow() {}, misspelled() {} };
    const router = createRouter({ name: 'media', catalog, store: memoryStore(), handlers });
    const warnings = await warningsOf(async () =>
      assertHas(await router.process('{}', { type }), { status: 'deferred', reason: 'WRONG_CALL' }),
    );
    assert.match(warnings.join(), said);
  }
});

test("a route is named by its router and type, and its own name keeps a consumer's records", async () => {
  const store = memoryStore();
  const invoice = defineContract({
    name: 'invoice',
    schema: z.object({ id: z.string() }),
    idempotencyKey: ['id'],
  });
  const catalog = defineCatalog({ name: 'billing', contracts: { bill: invoice, other: {} } });
  const handler = () => {};
  await createConsumer({ name: 'biller', contract: invoice, store, handler }).process('{"id":"1"}');
  const statusUnder = async (name, bill) =>
    (
      await createRouter({ name, catalog, store, types: ['bill'], handlers: { bill } }).process(
        '{"id":"1"}',
        { type: 'bill' },
      )
    ).status;
  assert.deepEqual(
    [
      await statusUnder('a', { handler, name: 'biller' }),
      await statusUnder('a', handler),
      await statusUnder('b', handler),
    ],
    ['duplicate', 'completed', 'completed'],
  );
  assert.deepEqual(
    (await store.status()).map(({ consumer }) => consumer),
    ['a/bill', 'b/bill', 'biller'],
  );
});

test('a job without a key is corrected by its catalog, and keeps its steps', async () => {
  const [store, queue] = [memoryStore(), memoryTransport()];
  const catalog = defineCatalog({
    name: 'media',
    contracts: { mail: z.object({ to: z.string() }) },
  });
  let reserved = 0;
  async function mail({ to }, ctx) {
    await ctx.once('reserve', () => reserved++, REVIEW);
    if (to === 'nobody') throw new TerminalError('GONE');
  }
  const router = createRouter({ name: 'media', catalog, store, handlers: { mail } });
  await createProducer({ catalog, transport: queue }).publish('mail', { to: 'nobody' });
  const { deadLetterId } = await queue.deliver('m1', router);
  await store.deadLetters.correct(deadLetterId, { catalog, to: queue, body: '{"to":"somebody"}' });
  assert.deepEqual([(await queue.deliver('m2', router)).status, reserved], ['completed', 1]);
});

test('a stop that runs out of time does not wait for a store that hangs', async () => {
  const [store, transport] = [memoryStore(), memoryTransport()];
  let isRunning = false;
  function handler() {
    isRunning = true;
    store['~records'].defer = () => new Promise(() => {});
    return new Promise(() => {});
  }
  const consumer = createConsumer({ name: 'jobs', contract, store, handler, leaseMs: 12_000 });
  await createProducer({ contract, transport }).publish({});
  const worker = await memoryWorker(transport, { consumer });
  await until(() => isRunning);
  await worker.stop({ timeoutMs: 10 });
  assert.ok(stateOf(consumer).link.isUp, 'It has waited until the write was given up.');
});

test('with timeoutMs: Infinity a handler has as long as it takes', async () => {
  const clock = virtualClock();
  const wait = () => new Promise((done) => clock.setTimer(30 * DAY_MS, done));
  const consumer = consumerOf(wait, { timeoutMs: Infinity, leaseMs: DAY_MS }, clock);
  assertHas(await clock.run(consumer.process('{}')), { status: 'completed' });
});

onServer((open) => {
  test('a long job can end in a transaction', async () => {
    const { store } = await open();
    const handler = (_, ctx) =>
      ctx.transaction(async (tx) => (await tx.query('select 1 as n')).rows[0].n);
    const consumer = createConsumer({
      name: 'jobs',
      contract,
      store,
      handler,
      timeoutMs: Infinity,
    });
    assert.deepEqual(await consumer.process('{}'), { status: 'completed', result: 1 });
  });
});

test('two workers whose different handlers go by one name are warned of', async () => {
  const store = memoryStore();
  const catalog = defineCatalog({ name: 'events', contracts: { signup: { type: 'object' } } });
  const kinds = {
    consumer: (handler) => createConsumer({ name: 'shop', contract, store, handler }),
    router: (signup) => createRouter({ name: 'site', catalog, store, handlers: { signup } }),
  };
  for (const make of Object.values(kinds)) {
    const start = (handler) => memoryWorker(memoryTransport(), { consumer: make(handler) });
    const sideBySide = (...handlers) =>
      warningsOf(async () => {
        for (const worker of await Promise.all(handlers.map(start))) await worker.stop();
      });
    const [mail, sms] = [() => 'mail', () => 'sms'];
    assert.deepEqual(await sideBySide(mail, mail), []);
    assert.deepEqual(await sideBySide(sms), []);
    assert.match(String(await sideBySide(mail, sms)), /a name of its own/);
  }
  const refunds = defineContract({ name: 'refund', schema: {} });
  const ofTwoContracts = await warningsOf(async () => {
    const consumers = [
      kinds.consumer(() => 'charge'),
      createConsumer({ name: 'shop', contract: refunds, store, handler: () => 'refund' }),
    ];
    const workers = consumers.map((consumer) => memoryWorker(memoryTransport(), { consumer }));
    for (const worker of await Promise.all(workers)) await worker.stop();
  });
  assert.deepEqual(ofTwoContracts, []);
});

test('a conflict of a job without a key says where its id came from', async () => {
  const store = memoryStore();
  const consumer = consumerOf(() => {}, { store });
  for (const body of ['{"line":1}', '{"line":2}']) await consumer.process(body, { publishId: 'p' });
  const [{ reason, hint }] = await store.deadLetters.list();
  assert.equal(reason, 'KEY_CONFLICT');
  assert.match(hint, /copies headers/);
});

test("snoozes do not lengthen a later rate limit's wait", async () => {
  const clock = virtualClock();
  let calls = 0;
  const handler = () =>
    Promise.reject(calls++ < 10 ? new SnoozeError({ delayMs: 1 }) : new RateLimitedError());
  const consumer = consumerOf(handler, {}, clock);
  let outcome;
  for (let n = 0; n < 50 && calls < 11; n++)
    outcome = await sleep(2).then(() => consumer.process('{}', { messageId: '1' }));
  assert.equal(outcome.reason, 'RATE_LIMITED');
  assert.ok(outcome.delayMs <= 5_000, `${outcome.delayMs}`);
});

test('a step that comes after its handler has returned is warned of, even if that is caught', async () => {
  const late = (_, ctx) =>
    void sleep(10).then(() => ctx.once('a', assert.fail, REVIEW).catch(String));
  const lateAndFailing = (job, ctx) => Promise.reject(new Error(late(job, ctx)));
  const warningsFor = (handler) =>
    warningsOf(() =>
      consumerOf(handler)
        .process('{}', { messageId: '1' })
        .then(() => sleep(50)),
    );
  assert.match(String(await warningsFor(late)), /^CALL_AFTER_RETURN: .*ctx\.once/);
  assert.deepEqual(await warningsFor(lateAndFailing), []);
});

test('a handler that outlasts its timeout by a lease is warned of', async () => {
  for (const [runMs, expected] of [
    [20_000, /^$/],
    [60_000, /^HANDLER_HANGS: /],
  ]) {
    const clock = virtualClock();
    const handler = () => new Promise((done) => clock.setTimer(runMs, done));
    const consumer = consumerOf(handler, { timeoutMs: 1_000 }, clock);
    const run = () => clock.run(consumer.process('{}')).then(() => clock.advance(70_000));
    assert.match(String(await warningsOf(run)), expected);
  }
});
