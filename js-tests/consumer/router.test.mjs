import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, weeklyDigest } from 'queue-contract';
import { createRouter, RateLimitedError } from 'queue-contract/consumer';
import {
  assertHas,
  digest,
  gate,
  hearWarnings,
  inMemory,
  overLine,
  throwing,
} from '../store/setup.mjs';

const UNKNOWN = { status: 'dead-lettered', reason: 'UNKNOWN_TYPE' };
const sns = (Message, more) =>
  JSON.stringify({ Type: 'Notification', MessageId: 'sns-1', TopicArn: 'arn', Message, ...more });
const event = (type, detail, id = 'e1') =>
  `{"id":"${id}","source":"shop","detail-type":"${type}","detail":${detail}}`;

inMemory((open) => {
  /** `routerOf({ send: handler })` has a consumer for each type, named after it. */
  async function withRouters() {
    const setup = await open();
    const routerOf = (handlers, options, routeOptions) => {
      const routes = Object.entries(handlers).map(([name, handler]) => [
        name,
        setup.consumer(handler, { name, ...routeOptions }),
      ]);
      return createRouter({
        name: 'billing',
        store: setup.store,
        routes: Object.fromEntries(routes),
        ...options,
      });
    };
    return { ...setup, routerOf };
  }

  test('jobs of two types with equal fields each run their own handler, once', async () => {
    const router = (await withRouters()).routerOf({ send: () => 'sent', void: () => 'voided' });
    const outcomes = [];
    for (const type of ['send', 'void', 'void'])
      outcomes.push(await router.process(digest(), { type }));
    assert.deepEqual(outcomes, [
      { status: 'completed', result: 'sent' },
      { status: 'completed', result: 'voided' },
      { status: 'duplicate', result: 'voided' },
    ]);
  });

  test('an unknown type is a dead letter of its own, which is redriven once it has a route', async () => {
    const { routerOf, store } = await withRouters();
    const early = routerOf({ send: assert.fail });
    const deliveries = [{ type: 'void' }, { type: 'void' }, { type: 'constructor' }, {}];
    const ticks = ['1', '2'].map((occurrence) => ({ type: 'void', occurrence }));
    for (const delivery of [...deliveries, ...ticks])
      assertHas(await early.process(digest(), delivery), UNKNOWN);
    const letters = await store.deadLetters.list({ consumer: 'billing', subject: 'c1' });
    assert.deepEqual(
      letters.map(({ type }) => type),
      ['void', 'constructor', undefined, 'void', 'void'],
    );
    assert.match(letters[2].hint, /has no type. The routes are: send/);

    const later = routerOf({ send: assert.fail, void: () => 'voided' });
    const outcomes = [];
    const send = async ({ body, type, jobKey }) =>
      outcomes.push((await later.process(body, { type, jobKey })).status);
    await store.deadLetters.redrive({}, { to: { send } });
    assert.deepEqual(outcomes, [
      'completed',
      'dead-lettered',
      'dead-lettered',
      'completed',
      'completed',
    ]);
    assertHas(await later.process(digest(), ticks[0]), { status: 'duplicate' });
  });

  test("an unknown type's subject is read by every route's contract, and erasure holds", async () => {
    const { routerOf, store, consumer, tablesHolding } = await withRouters();
    const schema = { type: 'object', required: ['id'], properties: { id: {}, account: {} } };
    const contract = defineContract({
      name: 'refund',
      schema,
      idempotencyKey: ['id'],
      subject: 'account',
    });
    const routes = { send: consumer(), refund: consumer(undefined, { name: 'refund', contract }) };
    const body = event('void', digest('j1', { customer_id: 1001, account: 4711 }));
    assertHas(
      await createRouter({ name: 'billing', store, routes, envelope: 'eventbridge' }).process(body),
      UNKNOWN,
    );
    assertHas(await store.erase(4711), { deadLetters: 1 });
    const lenient = defineContract({
      name: 'void',
      schema: { type: 'object', required: ['job_id'] },
      idempotencyKey: ['job_id'],
    });
    const later = routerOf(
      { void: assert.fail },
      { envelope: 'eventbridge' },
      { contract: lenient },
    );
    assertHas(await later.process(body), { status: 'duplicate' });
    assert.deepEqual(await tablesHolding('"account"'), []);
  });

  test('typeField reads the type from the body, by name or by pointer', async () => {
    const { routerOf } = await withRouters();
    const handlers = { send: (_, ctx) => ctx.delivery.type };
    const byName = routerOf(handlers, { typeField: 'a/b' });
    assertHas(await byName.process(digest('j1', { 'a/b': 'send' }), { type: 'other' }), {
      result: 'send',
    });
    const byPointer = routerOf(handlers, { typeField: '/meta/kind' });
    assertHas(await byPointer.processValue(JSON.parse(digest('j2', { meta: { kind: 'send' } }))), {
      result: 'send',
    });
    for (const body of [digest(), digest('j1', { meta: { kind: [] } }), '7']) {
      assertHas(await byPointer.process(body, { type: 'send' }), UNKNOWN);
    }
    assertHas(await byPointer.process('{"meta":'), { reason: 'MALFORMED_JSON' });
  });

  test('a paused route defers its deliveries, and stops no other', async () => {
    const { routerOf, clock } = await withRouters();
    const limited = throwing(new RateLimitedError({ retryAfter: 30 }));
    const router = routerOf({
      send: throwing(new Error()),
      sms: limited,
      void: (job) => job.job_id === 'j1' || limited(),
    });
    const deliver = (type, job) => router.process(digest(job), { type });
    for (let i = 0; i < 10; i++) await deliver('send', `j${i}`);
    await deliver('sms');
    assert.deepEqual(await deliver('send', 'next'), {
      status: 'deferred',
      reason: 'PAUSED',
      delayMs: 5_000,
    });
    assertHas(await deliver('sms', 'next'), { reason: 'RATE_LIMITED', delayMs: 30_000 });
    assert.deepEqual([router.isReady, (await deliver('void')).status], [true, 'completed']);
    await deliver('void', 'j2');
    assert.equal(router.isReady, false);
    await clock.run(router.ready());
    assertHas(await deliver('send', 'next'), { status: 'retry' });
  });

  test('it waits while the store is down, although only one route has found that out', async (t) => {
    hearWarnings(t);
    const { routerOf, store, clock } = await withRouters();
    const line = overLine(store).cut();
    const router = routerOf(
      { send: undefined, idle: undefined },
      { store: line.store },
      { store: line.store },
    );
    assertHas(await router.process(digest(), { type: 'send' }), { reason: 'STORE_UNAVAILABLE' });
    assert.equal(router.isReady, false);
    line.mend();
    await clock.run(router.ready());
  });

  test("a suspect job runs without any other route's jobs", async () => {
    const { routerOf, consumer, makeDue, clock } = await withRouters();
    const [dead, other] = [gate(), gate()];
    const retry = { maxAttempts: 2 };
    consumer(dead.pass, { name: 'send', retry }).process(digest());
    await dead.reached.then(makeDue);
    let hasRun = false;
    const send = () => {
      hasRun = true;
    };
    const router = routerOf({ send, void: other.pass }, {}, { retry });
    const outcomes = ['void', 'send'].map((type) => router.process(digest(), { type }));
    await clock.advance(0);
    assert.deepEqual([hasRun, router.isReady], [false, false]);
    other.open();
    for (const outcome of outcomes) assertHas(await outcome, { status: 'completed' });
  });

  test("it has the largest of its routes' limits, and refuses routes that would lose jobs", async (t) => {
    const warnings = hearWarnings(t);
    const { consumer, store } = await open();
    const routerOf = (routes, more) => createRouter({ name: 'billing', store, routes, ...more });
    const [a, b] = [
      consumer(undefined, { leaseMs: 5, retry: { maxAttempts: 20 } }),
      consumer(undefined, { name: 'b' }),
    ];
    assertHas(routerOf({ a, b }), {
      name: 'billing',
      leaseMs: 30_000,
      retry: { ...b.retry, maxAttempts: 20 },
    });
    assert.throws(() => routerOf({ a, c: consumer() }), /'a' and 'c' share the name 'mailer'/);
    assert.throws(() => routerOf({ a: () => {} }), /route 'a' must come from createConsumer/);
    const keyed = () => consumer(undefined, { key: (message) => [message.job_id] });
    assert.throws(() => routerOf({ a: keyed(), c: keyed() }), /share the name/);
    assert.throws(() => routerOf({}), /needs a catalog and handlers, or routes/);
    assert.throws(() => routerOf({ a }, { typefield: 'x' }), /no option 'typefield'/);
    assert.throws(() => routerOf({ a }, { envelope: 'sqs' }), /envelope must be/);
    routerOf({ a, alias: a });
    assert.deepEqual(warnings(), []);
  });

  test("envelopes give the type and the id, and the contract's limit is for what is inside", async () => {
    const { routerOf } = await withRouters();
    const contract = weeklyDigest.with({ maxBytes: 128 });
    const handlers = {
      send: (job, { delivery }) => [job.job_id, delivery.type, delivery.messageId],
    };
    const router = routerOf(handlers, { envelope: ['sns', 'eventbridge'] }, { contract });
    assertHas(await router.process(sns(event('send', digest()))), { result: ['j1', 'send', 'e1'] });
    assertHas(await router.process(sns(event('send', digest(), 'e2'))), { status: 'duplicate' });
    const large = digest('j2', { padding: 'x'.repeat(128) });
    assertHas(await router.process(sns(event('send', large))), { reason: 'MESSAGE_TOO_LARGE' });
  });

  test('a letter keeps the outer bytes, and its subject is read from the inner message', async () => {
    const { consumer, store } = await open();
    const body = sns(digest('j1', { digest_ref: 7 }));
    const { deadLetterId } = await consumer(undefined, { envelope: 'sns' }).process(body);
    const letter = await store.deadLetters.show(deadLetterId, { body: true });
    assertHas(letter, { reason: 'SCHEMA_VIOLATION', body: Buffer.from(body), bytes: body.length });
    assertHas(await store.erase('c1'), { deadLetters: 1 });
  });

  test('a broken or oversized envelope is a dead letter that names the cause', async () => {
    const { routerOf, consumer, store } = await withRouters();
    const cases = [
      ['{"Type":"Notif', 'MALFORMED_JSON', /./],
      [sns(undefined), 'INVALID_ENVELOPE', /sns envelope: \/Message/],
      [digest(), 'INVALID_ENVELOPE', /sns envelope/],
      [sns('x'.repeat(2 ** 24)), 'MESSAGE_TOO_LARGE', /envelope/],
    ];
    for (const worker of [
      routerOf({ send: assert.fail }, { envelope: 'sns' }),
      consumer(assert.fail, { envelope: 'sns' }),
    ]) {
      for (const [body, reason, cause] of cases) {
        const outcome = await worker.process(body, { type: 'send' });
        assertHas(outcome, { status: 'dead-lettered', reason });
        assert.match(
          (await store.deadLetters.show(outcome.deadLetterId, { body: true })).errorMessage,
          cause,
        );
      }
    }
  });

  test('where keys come from deliveries, equal bodies of an unknown type stay apart', async () => {
    const { routerOf, store } = await withRouters();
    const key = (_, { messageId }) => [messageId];
    const early = routerOf({ send: assert.fail }, {}, { key });
    for (const messageId of ['m1', 'm2', 'm1'])
      await early.process(digest(), { type: 'void', messageId });
    assert.deepEqual(
      (await store.deadLetters.list()).map(({ deliveries }) => deliveries),
      [2, 1],
    );
    await store.erase('c1');
    const later = routerOf({ void: assert.fail }, {}, { key });
    assertHas(await later.process(digest(), { type: 'void', messageId: 'm2' }), {
      status: 'duplicate',
    });
  });
});
