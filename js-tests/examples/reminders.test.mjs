import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { startProvider } from '../../examples/reminders/demo/local-provider.mjs';
import {
  addRecords,
  addTemplate,
  event,
  postWebhook,
} from '../../examples/reminders/demo/sample-data.mjs';
import { createTables } from '../../examples/reminders/records.mjs';
import { createReminderSender, POOL } from '../../examples/reminders/sender.mjs';
import { createWebhookServer } from '../../examples/reminders/webhook.mjs';
import { until } from '../support/until.mjs';
import { emptyDatabase } from './empty-database.mjs';

async function setUp(t, statusOf = () => 200) {
  const { db, store } = await emptyDatabase();
  await createTables(db);
  await addRecords(db);
  const provider = await startProvider(statusOf);
  t.after(provider.stop);

  const audit = [];
  const transport = memoryTransport();
  const onAudit = (record) => audit.push(record);
  const outbox = store.outbox({ name: 'reminders', transport });
  const server = createWebhookServer({ db, outbox, secret: 'secret', onAudit });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;

  const quick = { retry: { baseMs: 10 }, leaseMs: 3000 };
  const consumer = createReminderSender({ db, store, providerUrl: provider.url, ...quick });
  return {
    db,
    store,
    transport,
    provider,
    audit,
    async post(body, secret = 'secret') {
      const status = await postWebhook(url, secret, body);
      const relay = await outbox.relay();
      await until(async () => (await store.status()).every((one) => !one.outbox)).finally(
        relay.stop,
      );
      return status;
    },
    mails: () => [...provider.mails.values()],
    deliveries: async () => (await db.query('SELECT * FROM deliveries ORDER BY event_id')).rows,
    deliverFirst: () => transport.deliver(transport.messages[0].id, consumer),
    async work() {
      const worker = await memoryWorker(transport, { consumer, ...POOL });
      await transport.drained().finally(worker.stop);
    },
  };
}

test('an event is audited, and is one mail and one delivery however often it comes', async (t) => {
  const { audit, post, work, mails, deliveries } = await setUp(t);
  const body = event('event_1', { attachments: ['file_1', 'file_1'], note: 'private' });
  assert.deepEqual([await post(body), await post(body)], [202, 202]);
  await work();
  assert.deepEqual(mails(), [
    {
      id: 'mail_1',
      to: 'north@example.com',
      subject: 'Your renewal (v2)',
      text: 'Hello North Bakery, your renewal is due.',
      attachments: [{ filename: 'invoice.txt', content: btoa('Total: 12') }],
    },
  ]);
  assert.deepEqual(await deliveries(), [
    { event_id: 'event_1', user_id: 'user_7', template_version: 2, provider_id: 'mail_1' },
  ]);
  assert.equal(audit.map((record) => record.event).join(), 'accepted,published,accepted,published');
});

test('a refused webhook is audited, and is not published', async (t) => {
  const { transport, audit, post } = await setUp(t);
  assert.equal(await post(event('event_1'), 'wrong'), 401);
  assert.equal(await post('{}'), 422);
  assert.equal(await post(event('event_1', { attachments: ['x'.repeat(300_000)] })), 413);
  const reasons = audit.map(({ reason }) => reason);
  assert.deepEqual(reasons, ['BAD_SIGNATURE', 'UNEXPECTED_PAYLOAD', 'BODY_TOO_LARGE']);
  assert.deepEqual(transport.messages, []);
});

test('an event is recorded with its command, or not acknowledged', async (t) => {
  const { db, post } = await setUp(t);
  t.mock.method(console, 'error', () => {});
  await db.query('ALTER TABLE queue_contract.outbox ADD CONSTRAINT broken CHECK (false)');
  assert.equal(await post(event('event_1')), 503);
  await db.query('ALTER TABLE queue_contract.outbox DROP CONSTRAINT broken');
  assert.equal(await post(event('event_2')), 202);
  assert.deepEqual((await db.query('SELECT id FROM events')).rows, [{ id: 'event_2' }]);
});

test('the version that the command names is used, not the latest', async (t) => {
  const { post, work, mails } = await setUp(t);
  await post(event('event_1', { template_version: 1 }));
  await work();
  assert.equal(mails()[0].subject, 'Your renewal (v1)');
});

test('a 429 delays a reminder, and spends no attempt', async (t) => {
  const { store, provider, post, work, deliveries } = await setUp(t, (n) => (n < 3 ? 429 : 200));
  await post(event('event_1'));
  await work();
  assert.deepEqual([provider.statuses, (await deliveries()).length], [[429, 429, 200], 1]);
  const history = await store.history({ consumer: 'reminder-sender', key: ['event_1'] });
  assert.equal(history.attempts, 1);
});

test('after a lost answer the same mail is tried, though a newer template exists', async (t) => {
  const app = await setUp(t, (number) => (number === 1 ? 504 : 200));
  await app.post(event('event_1'));
  assert.equal((await app.deliverFirst()).status, 'retry');
  await addTemplate(app.db, 'renewal', 3);
  await app.work();
  assert.deepEqual([app.provider.statuses, app.mails().length], [[504, 200], 1]);
  assert.equal((await app.deliveries())[0].template_version, 2);
});

test('a job is not complete without its delivery row, and its retry sends nothing', async (t) => {
  const { db, provider, post, work, deliveries, deliverFirst } = await setUp(t);
  await db.query('ALTER TABLE deliveries ADD CONSTRAINT broken CHECK (false)');
  await post(event('event_1'));
  assert.equal((await deliverFirst()).status, 'retry');
  await db.query('ALTER TABLE deliveries DROP CONSTRAINT broken');
  await work();
  assert.deepEqual([provider.statuses, (await deliveries()).length], [[200], 1]);
});

test('a deleted template waits for review, and is redriven once restored', async (t) => {
  const { db, store, transport, post, work, mails } = await setUp(t);
  await post(event('event_1'));
  await post(event('event_2', { template_version: 2 }));
  await db.query('DELETE FROM templates');
  await work();
  const [{ reason, count }] = await store.deadLetters.summary();
  assert.deepEqual([reason, count, mails()], ['TEMPLATE_GONE', 2, []]);

  await addTemplate(db, 'renewal', 2);
  await store.deadLetters.redrive({ reason }, { to: transport });
  await work();
  assert.deepEqual([mails().length, await store.deadLetters.summary()], [2, []]);
});

test("nothing is sent to an unknown user, or with another user's file", async (t) => {
  const { transport, post, work, mails } = await setUp(t);
  await post(event('event_1', { user: 'user_9' }));
  await post(event('event_2', { user: 'user_8', attachments: ['file_1'] }));
  await work();
  const [[unknown], [other]] = transport.messages.map(({ outcomes }) => outcomes);
  assert.deepEqual([unknown.result, other.reason], [{ skipped: 'NO_USER' }, 'ATTACHMENT_GONE']);
  assert.deepEqual(mails(), []);
});
