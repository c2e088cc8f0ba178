// How a relay moves an outbox's messages to their broker.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { SQSClient } from '@aws-sdk/client-sqs';
import { defineContract } from 'queue-contract';
import { kafkaTransport } from 'queue-contract/kafka';
import { createProducer, TransportError } from 'queue-contract/producer';
import { pubsubTransport } from 'queue-contract/pubsub';
import { sqsTransport } from 'queue-contract/sqs';
import { until } from '../support/until.mjs';
import { withOutbox } from './outbox-setup.mjs';
import { assertHas, gate, onEachDatabase, onServer } from './setup.mjs';

onEachDatabase((open) => {
  test('a refusal pauses the relay, and its group waits under the same id', async (t) => {
    const setup = await open();
    const { publish, relay, drained, ids, broker, errors, sent } = withOutbox(t, setup);
    const tried = [];
    broker.check = ({ deduplicationId }) => {
      if (tried.push(deduplicationId) < 3) throw new TransportError('BROKER_REJECTED', 'Password.');
    };
    for (const id of ['j1', 'j2']) await publish(id);
    await relay();
    await drained();
    assert.deepEqual(
      [ids(), errors],
      [
        ['j1', 'j2'],
        ['BROKER_REJECTED', 'BROKER_REJECTED'],
      ],
    );
    assert.deepEqual(tried.slice(0, 3), Array(3).fill(sent[0].deduplicationId));
    assert.deepEqual(await setup.store.deadLetters.list(), []);
  });

  test('a message with a fault of its own is a dead letter, and blocks nothing', async (t) => {
    const setup = await open();
    const { deadLetters } = setup.store;
    const { publish, relay, drained, ids } = withOutbox(t, setup, { maxBytes: 100 });
    await publish('x'.repeat(60));
    await publish('fine');
    await relay();
    await drained();
    const letters = await deadLetters.list({ consumer: 'digests', subject: 'c1' });
    const reasons = ['TOO_LARGE_FOR_BROKER'];
    assert.deepEqual([ids(), letters.map(({ reason }) => reason)], [['fine'], reasons]);
    const again = [];
    await deadLetters.redrive({ reason: reasons[0] }, { to: { send: (one) => again.push(one) } });
    assertHas(again[0], {
      type: 'digest',
      body: (await deadLetters.show(letters[0].id, { body: true })).body,
    });
  });

  test("a relay reads the broker's limit again before it blames a message", async (t) => {
    const setup = await open();
    const { publish, relay, drained, ids, broker } = withOutbox(t, setup, { maxBytes: 200 });
    await publish('small');
    await relay();
    await drained();
    broker.limits = () => ({ maxBytes: 1000 });
    await publish('large', {}, { digest_ref: 'x'.repeat(120) });
    await drained();
    assert.deepEqual(ids(), ['small', 'large']);
  });

  for (const blamesMessage of [true, undefined]) {
    test(`a message that the broker refuses is a dead letter, and its group goes on: blamesMessage ${blamesMessage}`, async (t) => {
      const setup = await open();
      const { publish, relay, drained, ids, broker } = withOutbox(t, setup);
      broker.check = ({ body }) => {
        if (body.includes('bad'))
          throw new TransportError('BROKER_REJECTED', 'No.', { blamesMessage });
      };
      for (const id of ['j1', 'bad 1', 'bad 2', 'j2', 'j3']) await publish(id);
      await relay();
      await drained();
      const reasons = (await setup.store.deadLetters.list()).map(({ reason }) => reason);
      assert.deepEqual(
        [ids(), reasons],
        [
          ['j1', 'j2', 'j3'],
          ['BROKER_REJECTED', 'BROKER_REJECTED'],
        ],
      );
    });
  }

  test("a delay beyond the broker's limit is held until it fits, and holds up nothing", async (t) => {
    const setup = await open();
    const { publish, relay, drained, ids, sent } = withOutbox(t, setup, { maxDelayMs: 900_000 });
    await publish('late', { delayMs: 3_600_000 });
    await publish('now');
    await relay();
    await until(async () => (await setup.store.status())[0].outbox.backlog === 1);
    await setup.age(2_600_000);
    assertHas((await setup.store.status())[0].outbox, { backlog: 1, isOverdue: false });
    await setup.age(200_000);
    await drained();
    assert.deepEqual(ids(), ['now', 'late']);
    assert.ok(sent[1].delayMs > 700_000 && sent[1].delayMs <= 800_000);
    assert.ok(sent[1].publishedAt < Date.now() - 2_790_000);
  });

  test('no send starts after stop', async (t) => {
    const setup = await open();
    const { publish, relay, broker } = withOutbox(t, setup, { maxBatchCount: 1 });
    const sending = gate();
    broker.check = t.mock.fn(() => sending.pass().then(assert.fail));
    for (const id of ['c1', 'c2', 'c3']) await publish(id, {}, { customer_id: id });
    const { stop } = await relay();
    await sending.reached;
    const stopped = stop();
    sending.open();
    await stopped;
    assert.equal(broker.check.mock.callCount(), 1);
  });

  test('messages without a subject go together, unless the broker keeps their order', async () => {
    const contract = defineContract({ name: 'note', schema: {} });
    const kafka = kafkaTransport({ producer() {}, consumer() {} }, { topic: 'notes' });
    const pubsub = pubsubTransport({ getClientConfig() {} }, { topic: 'notes' });
    const sqs = (name) => sqsTransport(new SQSClient(), { queueUrl: `http://127.0.0.1/1/${name}` });
    for (const [broker, native, expected] of [
      [{}, undefined, [1, 1, 1]],
      [kafka, undefined, [3]],
      [kafka, { key: Buffer.from('k') }, [1, 1, 1]],
      [pubsub, undefined, [3]],
      [pubsub, { orderingKey: 'k' }, [1, 1, 1]],
      [sqs('notes'), undefined, [3]],
      [sqs('notes.fifo'), undefined, [1, 1, 1]],
    ]) {
      const { store } = await open();
      const sizes = [];
      const sendBatch = async (messages) => sizes.push(messages.length) && messages.map(() => ({}));
      const transport = {
        ...broker,
        limits: undefined,
        sendBatch,
        send: (one) => sendBatch([one]),
      };
      const outbox = store.outbox({ name: 'notes', transport });
      await createProducer({ contract, transport: outbox }).publishAll([1, 2, 3], { native });
      const relay = await outbox.relay();
      await until(async () => !(await store.status())[0]?.outbox).finally(relay.stop);
      assert.deepEqual(sizes, expected);
    }
  });

  test('a delayed message waits in the outbox, where it would hold back its group on Pub/Sub', async () => {
    const { store } = await open();
    const sent = [];
    const transport = {
      ...pubsubTransport({ getClientConfig() {} }, { topic: 'notes' }),
      limits: () => ({ maxDelayMs: 3_600_000 }),
      send: ({ body, delayMs }) => void sent.push([String(body), delayMs]),
    };
    const outbox = store.outbox({ name: 'notes', transport });
    const contract = defineContract({ name: 'note', schema: {} });
    const producer = createProducer({ contract, transport: outbox, groupId: () => 'g' });
    await producer.publish(1, { delayMs: 2_000 });
    await producer.publish(2);
    const relay = await outbox.relay();
    await until(() => sent.length === 2).finally(relay.stop);
    assert.deepEqual(sent, [
      ['2', undefined],
      ['1', undefined],
    ]);
  });

  test("the redrive of a refused message goes to that message's group", async (t) => {
    const { store } = await open();
    const { broker, sent, publish, relay, drained } = withOutbox(t, { store });
    const refused = [];
    broker.check = (message) => {
      if (refused.push(message) === 1) throw new TransportError('TOO_LARGE_FOR_BROKER', 'No.');
    };
    await publish('a');
    const running = await relay();
    await drained().finally(running.stop);
    await store.deadLetters.redrive({ consumer: 'digests' }, { to: broker });
    assertHas(sent[0], { groupId: refused[0].groupId, hasDefaultGroup: true });
  });
});

onServer((open) => {
  test('relays side by side send each message once, and take over from a stuck one', async (t) => {
    const setup = await open();
    const { publish, relay, drained, ids, broker } = withOutbox(t, setup);
    const all = Array.from({ length: 30 }, (_, n) => `j${n}`);
    for (const id of all) await publish(id);
    await Promise.all([1, 2, 3].map(() => relay({ leaseMs: 600_000 })));
    await drained();
    assert.deepEqual(ids(), all);

    const stuck = gate();
    broker.check = stuck.pass;
    await publish('last');
    await stuck.reached;
    broker.check = () => {};
    await setup.age(600_000);
    await drained();
    assert.deepEqual(ids(), [...all, 'last']);
    stuck.open();
  });

  test('with a snapshot open, an idle relay does not read the entries of all that it has sent', async (t) => {
    const setup = await open({ max: 1 });
    const { sql, schema, server } = setup;
    const snapshot = await server.pool().connect();
    t.after(() => snapshot.release(true));
    await snapshot.query('begin isolation level repeatable read; select');
    const { publish, relay, drained, ids } = withOutbox(t, setup);
    await publish('j1');
    await sql(`insert into @outbox (name, delay_ms, envelope, body)
      select name, 0, envelope, body from @outbox, generate_series(1, 3000)`);
    await relay();
    await drained();
    const entriesRead = async () => {
      await sql('select pg_stat_force_next_flush()');
      const [row] = await sql(`select idx_scan::integer as polls, idx_tup_read::integer as entries
        from pg_stat_user_indexes where indexrelid = '${schema}.outbox_in_line'::regclass`);
      return row;
    };
    await until(async () => {
      const before = await entriesRead();
      await sleep(100);
      const after = await entriesRead();
      return (
        after.polls > before.polls &&
        after.entries - before.entries <= 2 * (after.polls - before.polls)
      );
    });
    await publish('last');
    await until(() => ids().at(-1) === 'last');
  });

  test('a message whose commit is slow is not passed over', async (t) => {
    const setup = await open();
    const { publish, relay, ids } = withOutbox(t, setup);
    const transaction = await setup.client.connect();
    t.after(() => transaction.release());
    await transaction.query('begin; set constraints all immediate');
    await publish('slow', { transaction });
    await relay({ pollMs: 1 });
    for (let n = 0; n < 10; n++) {
      await publish(`j${n}`);
      await until(() => ids().length > n);
    }
    await transaction.query('commit');
    await until(() => ids().includes('slow'));
  });
});
