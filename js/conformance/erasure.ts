import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { defineContract, weeklyDigest } from '../index.js';
import { assertHas, assertSame, mistaken } from './assertions.js';
import { DAY_MS, digest, REVIEW, spy, throwing, unreachable } from './handlers.js';
import type { DefineTest, DigestHandler } from './setup.js';
import { assertTraces, leaveTraces } from './traces.js';

/**
 * A contract that asks only for the key's fields, and so accepts messages that `weeklyDigest`
 * refuses.
 */
function lenient({
  idempotencyKey = ['job_id'],
  versions = [1, 2],
}: {
  idempotencyKey?: readonly string[];
  versions?: number[];
} = {}) {
  const schema = { type: 'object', required: idempotencyKey, properties: { customer_id: {} } };
  return defineContract({
    name: weeklyDigest.name,
    versions: Object.fromEntries(versions.map((version) => [version, schema])),
    idempotencyKey,
    subject: 'customer_id',
  });
}

export function erasure(test: DefineTest): void {
  test('erasure leaves nothing of a subject, and a redelivery sends and stores nothing', async (setup) => {
    const redeliver = await leaveTraces(setup, 'cus_ada');
    await leaveTraces(setup, 'cus_bob');
    const others = await setup.store.subjectHistory('cus_bob');
    await assertTraces(setup, 'cus_ada');

    assertSame(await setup.store.erase('cus_ada'), { jobs: 3, deadLetters: 6, payloads: 1 });
    assertSame(await setup.recordsHolding('cus_ada'), []);
    const handler = spy();
    const outcomes = await redeliver(handler);
    assertSame(outcomes.slice(0, 4), Array(4).fill({ status: 'duplicate', result: undefined }));
    assertSame([handler.calls.length, await setup.recordsHolding('cus_ada')], [0, []]);
    assertSame(await setup.store.erase('cus_ada'), { jobs: 0, deadLetters: 0, payloads: 0 });
    assertHas(await setup.history('sent', 'cus_ada'), { state: 'erased', identifiers: {} });
    assertSame(await setup.store.subjectHistory('cus_bob'), others);
    await assertTraces(setup, 'cus_bob');
  });

  test('an attempt that is running during erasure stores nothing more', async ({
    consumer,
    store,
    recordsHolding,
    gate,
  }) => {
    const endings = [() => 'cus_ada', throwing(new TerminalError('GONE', { message: 'cus_ada' }))];
    for (const [i, end] of endings.entries()) {
      const held = gate();
      const worker = consumer((_, ctx) => ctx.once('send', held.pass, REVIEW).then(end));
      const body = digest(`j${i}`, { customer_id: 'cus_ada' });
      const outcome = worker.process(body, { messageId: 'cus_ada' });
      await held.reached;
      await store.erase('cus_ada');
      held.open('cus_ada');
      assertSame(await outcome, { status: 'deferred', reason: 'LEASE_LOST', delayMs: 0 });
      assertHas(await worker.process(body), { status: 'duplicate' });
    }
    assertSame(await recordsHolding('cus_ada'), []);
  });

  test('a subject must be named', async ({ store }) => {
    for (const subject of [undefined, '', null, {}]) {
      await assert.rejects(store.erase(mistaken(subject)), /subject must be/);
    }
  });

  test('a message from before its erasure runs nothing and stores nothing, and a later one runs', async (setup) => {
    const { consumer, store, history } = setup;
    const before = (await setup.now()) - 60_000;
    await store.erase('cus_ada');
    await setup.age(1000);
    const body = (job: string, fields?: object) =>
      digest(job, { customer_id: 'cus_ada', ...fields });
    const [messageId, after] = ['cus_ada', await setup.now()];
    const worker = consumer(unreachable);
    for (const times of [
      { enqueuedAt: new Date(before) },
      { enqueuedAt: after, publishedAt: before },
    ]) {
      const job = `queued ${Object.keys(times)}`;
      assertHas(await worker.process(body(job), { messageId, ...times }), { status: 'duplicate' });
      assertHas(await history(job, 'cus_ada'), { state: 'erased' });
      await worker.process(body(`${job}, invalid`, { digest_ref: 7 }), { messageId, ...times });
    }
    assertSame([await setup.recordsHolding('cus_ada'), await store.deadLetters.list()], [[], []]);
    assertHas(await consumer().process(body('later'), { enqueuedAt: after }), {
      status: 'completed',
    });
    assertHas(await consumer().process(body('undated')), { status: 'completed' });
  });

  test('erasure finds a body that was encoded twice, and counts what it cannot search', async (setup) => {
    const { consumer, store, recordsHolding } = setup;
    await consumer().process(JSON.stringify(digest('j1', { customer_id: 'cus_ada' })));
    await consumer().process(Buffer.of(0x1f, 0x8b, 0xff));
    assertSame(await store.erase('cus_ada'), {
      jobs: 0,
      deadLetters: 1,
      payloads: 0,
      notSearched: 1,
    });
    assertSame(await recordsHolding('cus_ada'), []);
  });

  test('erasure finds a letter that names its subject only in a header', async (setup) => {
    const { consumer, store, recordsHolding } = setup;
    const kept = [
      { rabbitmq: { headers: { customer: 'cus_ada' } } },
      { kafka: { headers: { customer: Buffer.from('cus_ada') } } },
      { kafka: { key: btoa('cus_ada') } },
      { rabbitmq: { headers: { customer: 'cus_adam' } } },
    ];
    for (const [n, redriveOptions] of kept.entries()) {
      await consumer().process(`{"cut off ${n}`, { redriveOptions });
    }
    assertHas(await store.erase('kafka'), { deadLetters: 0 });
    assertSame(await store.erase('cus_ada'), { jobs: 0, deadLetters: 3, payloads: 0 });
    assertSame(await recordsHolding('"cus_ada"'), []);
  });

  test('discarding a letter removes its identifiers', async ({
    consumer,
    store,
    recordsHolding,
  }) => {
    const { deadLetterId } = await consumer().process(
      digest('cus_ada', { customer_id: undefined }),
      { messageId: 'cus_ada' },
    );
    await store.deadLetters.discard({ ids: [deadLetterId] });
    assertSame(await recordsHolding('cus_ada'), []);
  });

  test('an erased message that was only ever refused does not run under a later contract', async ({
    consumer,
    store,
    recordsHolding,
  }) => {
    const ada = { customer_id: 'cus_ada' };
    const [early, keyless] = [
      digest('j1', { ...ada, schema_version: 2 }),
      digest(null, { ...ada, job_id: undefined, id: 7 }),
    ];
    for (const body of [early, keyless]) await consumer().process(body);
    assertHas(await store.erase('cus_ada'), { deadLetters: 2 });
    const sameKey = lenient({ idempotencyKey: weeklyDigest.idempotencyKey });
    const copies = [
      [sameKey, early],
      [sameKey, ` ${early}`],
      [lenient({ idempotencyKey: ['id'] }), keyless],
    ] as const;
    for (const [contract, body] of copies) {
      const outcome = await consumer(unreachable, { contract }).process(body, {
        messageId: 'cus_ada',
      });
      assertSame(outcome, { status: 'duplicate', result: undefined });
    }
    assertSame(await recordsHolding('cus_ada'), []);
  });

  test('an invalid or conflicting copy of an erased job stores nothing', async ({
    consumer,
    store,
    recordsHolding,
  }) => {
    const copy = (fields?: object) => digest('j1', { customer_id: 'cus_ada', ...fields });
    const keyless = copy({ job_id: undefined, padding: 'x'.repeat(200) });
    for (const body of [copy(), keyless]) await consumer().process(body);
    await store.erase('cus_ada');
    const delivery = { messageId: 'cus_ada', type: 'cus_ada' };
    for (const fields of [{ digest_ref: 7 }, { digest_ref: 'other' }, { schema_version: 9 }]) {
      await consumer(unreachable).process(copy(fields), delivery);
    }
    const strict = consumer(unreachable, { contract: weeklyDigest.with({ maxBytes: 128 }) });
    assertHas(await strict.process(keyless, delivery), { reason: 'MESSAGE_TOO_LARGE' });
    assertSame([await recordsHolding('cus_ada'), await store.deadLetters.list()], [[], []]);
  });

  for (const erased of ['cus_ada', 'cus_bob']) {
    test(`a job whose retry carries another subject is erased with ${erased}`, async ({
      consumer,
      store,
      makeDue,
      recordsHolding,
    }) => {
      const handler: DigestHandler = async ({ customer_id: who }, ctx) => {
        await ctx.once(who, () => who, REVIEW);
        throw ctx.attempt === 1 ? new Error() : new TerminalError('GONE', { message: who });
      };
      const worker = consumer(handler, { contract: lenient(), onConflict: 'duplicate' });
      for (const customer_id of ['cus_ada', 'cus_bob', 'cus_eve']) {
        await worker.process(digest('j1', { customer_id }), { messageId: customer_id });
        await makeDue();
      }
      assert.equal((await store.subjectHistory(erased)).length, 1);
      assertSame(await recordsHolding('cus_eve'), []);
      assertSame(await store.erase(erased), { jobs: 1, deadLetters: 1, payloads: 0 });
      assertSame(await recordsHolding('cus_'), []);
    });
  }

  test("another subject's message under the same key is kept, and erased on its own", async ({
    consumer,
    store,
    recordsHolding,
    age,
  }) => {
    const worker = consumer(undefined, { contract: lenient() });
    const deliver = (job: string, customer_id: string) =>
      worker.process(digest(job, { customer_id }), { messageId: customer_id });
    for (const customer of ['cus_ada', 'cus_bob']) await deliver('j1', customer);
    assertHas(await store.erase('cus_ada'), { jobs: 1, deadLetters: 0 });
    assertHas(await store.erase('cus_bob'), { jobs: 0, deadLetters: 1 });
    for (const customer of ['other', 'cus_eve']) await deliver('j2', customer);
    await age(2 * DAY_MS);
    assertHas(await store.prune({ deadLettersMs: DAY_MS, openDeadLettersMs: DAY_MS }), {
      jobs: 0,
      deadLetters: 2,
    });
    assertSame(await recordsHolding('cus_'), []);
  });

  test('a dead letter whose subject could not be read is found by its key, or by its text', async ({
    consumer,
    store,
    recordsHolding,
  }) => {
    const worker = consumer(undefined, { contract: lenient({ versions: [1] }) });
    const renamed = (job: string, account: unknown) =>
      digest(job, { schema_version: 2, customer_id: undefined, account });
    await worker.process(digest('j1', { customer_id: 4711 }));
    const bodies = [
      renamed('j1', 4711),
      renamed('j2', 4711),
      renamed('j3', 'cus_ada'),
      '{"to":"cus_ada"',
    ];
    for (const body of [...bodies, renamed('j4', 'cus_ada2')]) await worker.process(body);
    assertHas(await store.erase(4711), { jobs: 1, deadLetters: 1 });
    assertHas(await store.erase('cus_ada'), { jobs: 0, deadLetters: 2 });
    assertSame(
      [await recordsHolding('cus_ada"'), (await store.deadLetters.list()).length],
      [[], 2],
    );
  });

  test('a subject field that is renamed in version 2 is found under both names', async ({
    consumer,
    store,
    recordsHolding,
  }) => {
    const having = (subject: string) => ({ type: 'object', required: ['id', subject] });
    const contract = defineContract({
      name: 'mail',
      versions: { 1: having('customer'), 2: having('account') },
      idempotencyKey: ['id'],
      subject: { 1: 'customer', 2: 'account' },
    });
    const worker = consumer((job) => job, { contract });
    const fields = [
      { customer: 987_654_321 },
      { account: 987_654_321 },
      { customer: 1, account: 987_654_321 },
    ];
    for (const [id, field] of fields.entries())
      await worker.processValue({ schema_version: id + 1, id, ...field });
    assertHas(await store.erase(987_654_321), { jobs: 2, deadLetters: 1 });
    assertSame(await recordsHolding('987654321'), []);
  });

  test('a valid job that only mentions the subject keeps its dead letter', async ({
    consumer,
    store,
  }) => {
    const schema = { type: 'object', required: ['id'] };
    const contract = defineContract({ name: 'report', schema, idempotencyKey: ['id'] });
    await consumer(throwing(new TerminalError('GONE')), { contract }).process(
      '{"id":1,"top":"cus_ada"}',
    );
    assertHas(await store.erase('cus_ada'), { deadLetters: 0 });
  });
}
