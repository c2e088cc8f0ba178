// What an outbox stores, and what erasure and the reports find there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { defineContract, weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer, TransportError } from 'queue-contract/producer';
import { storeOffload } from 'queue-contract/store';
import { z } from 'zod';
import { project } from '../support/command-line.mjs';
import { until } from '../support/until.mjs';
import { withOutbox } from './outbox-setup.mjs';
import { assertHas, digest, gate, onEachDatabase, onServer } from './setup.mjs';

test("PGlite's one session is no transaction, since a relay sees what it has not committed", async (t) => {
  const db = new PGlite();
  t.after(() => db.close());
  const store = postgresStore(db);
  await store.migrate();
  const { publish } = withOutbox(t, { store });
  await db.query('begin');
  await assert.rejects(publish('j1', { transaction: db }), /db.transaction/);
});

onEachDatabase((open) => {
  test('ctx.transaction waits for a publish that nothing awaits', async (t) => {
    const setup = await open();
    const { publish, relay, drained, ids } = withOutbox(t, setup);
    const handler = (_, ctx) => ctx.transaction((tx) => void publish('next', { transaction: tx }));
    assertHas(await setup.consumer(handler).process(digest()), { status: 'completed' });
    await relay();
    await drained();
    assert.deepEqual(ids(), ['next']);
  });

  test('a message keeps its type, its options and what is left of its delay', async (t) => {
    const setup = await open();
    const { publish, relay, drained, sent } = withOutbox(t, setup);
    await publish('j1', { delayMs: 3_600_000, native: { priority: 2, at: new Date(5) } });
    await setup.age(600_000);
    await relay();
    await drained();
    assertHas(sent[0], {
      type: 'digest',
      native: { priority: 2, at: new Date(5) },
      subject: undefined,
    });
    assert.ok(sent[0].delayMs <= 3_000_000 && sent[0].delayMs > 2_800_000);
  });

  test("a handler's next job commits with its completion, or not at all", async (t) => {
    const setup = await open();
    const { publish, relay, drained, ids } = withOutbox(t, setup);
    const consumer = setup.consumer((job, ctx) =>
      ctx.transaction(async (transaction) => {
        await publish(`after-${job.job_id}`, { transaction });
        if (job.job_id === 'bad') throw new Error('no');
      }),
    );
    for (const id of ['bad', 'good']) await consumer.process(digest(id));
    await relay();
    await drained();
    assert.deepEqual(ids(), ['after-good']);
  });

  test('status shows the backlog and its age', async (t) => {
    const setup = await open();
    const { publish } = withOutbox(t, setup);
    await publish('j1');
    assertHas((await setup.store.status())[0].outbox, { backlog: 1, isOverdue: false });
    await setup.age(600_000);
    await publish('j2');
    const [{ consumer, outbox }] = await setup.store.status();
    assertHas({ consumer, ...outbox }, { consumer: 'digests', backlog: 2, isOverdue: true });
    assert.ok(outbox.oldestAt < Date.now() - 599_000);
    assert.deepEqual(await setup.store.status({ consumer: 'other' }), []);
  });

  test('erasure removes what waits, and what a relay holds leaves no dead letter', async (t) => {
    const setup = await open();
    const { publish, relay, drained, ids, broker } = withOutbox(t, setup);
    const sending = gate();
    broker.check = async ({ body }) => {
      if (!body.includes('private')) return;
      await sending.pass();
      throw new TransportError('TOO_LARGE_FOR_BROKER', 'No.');
    };
    await publish('private', {}, { customer_id: 'gone' });
    await relay();
    await sending.reached;
    await publish('waiting', {}, { customer_id: 'gone' });
    await publish('other');
    assert.equal((await setup.store.erase('gone')).outbox, 2);
    sending.open();
    await drained();
    assert.deepEqual([ids(), await setup.tablesHolding('private')], [['other'], []]);
  });

  for (const subject of ['Ann@Example.com', 'ann@example.com']) {
    test(`erasure finds what a producer has stored, by the subject ${subject}`, async () => {
      const { store } = await open();
      const schema = z.object({ to: z.string().toLowerCase() });
      const contract = defineContract({ name: 'mail', schema, subject: 'to' });
      const [offload, transport] = [storeOffload(store, { thresholdBytes: 0 }), { send() {} }];
      const outbox = store.outbox({ name: 'mails', transport, offload });
      const publish = (options) =>
        createProducer({ contract, ...options }).publish({ to: 'Ann@Example.com' });
      await publish({ transport: outbox });
      const relay = await outbox.relay();
      await until(async () => !(await store.status())[0]?.outbox).finally(relay.stop);
      await publish({ transport: outbox });
      await publish({ transport, offload });
      assertHas(await store.erase(subject), { outbox: 1, payloads: 2 });
    });
  }

  test('a job without a key that its broker refused can be corrected', async () => {
    const { store } = await open();
    const contract = defineContract({ name: 'note', schema: { type: 'string' } });
    const sent = [];
    const to = { limits: () => ({ maxBytes: 10 }), send: (message) => void sent.push(message) };
    const outbox = store.outbox({ name: 'notes', transport: to });
    const consumer = createConsumer({ name: 'reader', contract, store, handler: (text) => text });
    for (const [at, reader] of [{ contract }, { consumer }].entries()) {
      const { id } = await createProducer({ contract, transport: outbox }).publish('x'.repeat(20));
      const relay = await outbox.relay({ onError() {} });
      const [letter] = await until(async () => {
        const open = await store.deadLetters.list();
        return open.length > 0 && open;
      }).finally(relay.stop);
      await store.deadLetters.correct(letter.id, { body: '"short"', to, ...reader });
      assert.equal(sent[at].publishId, id);
      assertHas(await consumer.process(sent[at].body, sent[at]), { result: 'short' });
    }
  });

  test('erasure finds a redriven message, and leaves a mere mention', async () => {
    const { store, consumer } = await open();
    const outbox = store.outbox({ name: 'digests', transport: { send: assert.fail } });
    await consumer().process(digest('j1', { customer_id: 'gone', digest_ref: 7 }));
    await consumer().process('{"customer_id":"gone",');
    await store.deadLetters.redrive({}, { to: outbox });
    await outbox.send({ body: Buffer.from('{"note":"gone"}'), deduplicationId: 'a' });
    for (const dryRun of [true, false]) {
      assert.equal((await store.erase('gone', { dryRun })).outbox, 2);
    }
    assert.equal((await store.status({ consumer: 'digests' }))[0].outbox.backlog, 1);
  });

  test('a transaction is refused where the transport is no outbox', async () => {
    const producer = createProducer({ contract: weeklyDigest, transport: { send: assert.fail } });
    const { client: transaction } = await open();
    await assert.rejects(
      producer.publish(JSON.parse(digest()), { transaction }),
      /needs an outbox/,
    );
  });
});

onServer((open) => {
  for (const isolation of ['read committed', 'serializable']) {
    test(`the order is that of the commits, and no publisher waits: ${isolation}`, async (t) => {
      const setup = await open();
      const { publish, relay, drained, ids } = withOutbox(t, setup);
      const clients = await Promise.all([0, 1, 2].map(() => setup.client.connect()));
      t.after(() => clients.map((client) => client.release()));
      for (const [n, transaction] of clients.entries()) {
        await transaction.query(`begin isolation level ${isolation}`);
        for (const part of 'ab') await publish(`${n}${part}`, { transaction });
      }
      for (const n of [2, 0, 1]) await clients[n].query('commit');
      await relay();
      await drained();
      assert.deepEqual(ids(), ['2a', '2b', '0a', '0b', '1a', '1b']);
    });
  }

  test('the command shows an overdue outbox, and exits with 1', async (t) => {
    const setup = await open();
    await withOutbox(t, setup).publish('j1');
    await setup.age(600_000);
    const { status, stdout } = project(t).run(
      `status -d ${setup.server.url} --schema ${setup.schema}`,
    );
    assert.match(stdout, /outbox +1 waiting, the oldest since 2/);
    assert.equal(status, 1);
  });
});
