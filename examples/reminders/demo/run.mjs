// The reminder service from webhook to mail, on PGlite and a queue in memory.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { PGlite } from '@electric-sql/pglite';
import { postgresStore } from 'queue-contract/postgres';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { createTables } from '../records.mjs';
import { createReminderSender, POOL } from '../sender.mjs';
import { createWebhookServer } from '../webhook.mjs';
import { startProvider } from './local-provider.mjs';
import { addRecords, addTemplate, event, postWebhook } from './sample-data.mjs';

const db = new PGlite();
const store = postgresStore(db);
await store.migrate();
await createTables(db);
await addRecords(db);

const secret = randomUUID();
const transport = memoryTransport();
const outbox = store.outbox({ name: 'reminders', transport });
const server = createWebhookServer({ db, outbox, secret });
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${server.address().port}`;

console.log('Webhooks');
for (const [what, body, key = secret] of [
  ['the latest template, with a file', event('event_1', { attachments: ['file_1'] })],
  ['version 1 of the template', event('event_2', { template_version: 1 })],
  ['another user', event('event_3', { user: 'user_8' })],
  ['a deleted template', event('event_4', { template: 'invoice' })],
  ['the same event again', event('event_2', { template_version: 1 })],
  ['a wrong signature', event('event_5'), 'another secret'],
  ['malformed JSON', '{"id":'],
  ['a file in place of its id', event('event_6', { attachments: ['JVBERi0x'.repeat(100)] })],
]) {
  console.log(`  ${await postWebhook(url, key, body)}  ${what}`);
}

const waiting = async () => (await store.status())[0]?.outbox?.backlog;
console.log(`\nThe relay takes ${await waiting()} commands from the outbox to the queue`);
const relay = await outbox.relay();
while (await waiting()) await sleep(10);
await relay.stop();

function onAudit({ event, identifiers, reason }) {
  if (event !== 'claimed') console.log(`  ${identifiers.event_id}  ${event} ${reason ?? ''}`);
}

console.log('\nThe pool');
const provider = await startProvider();
const providerUrl = provider.url;
const consumer = createReminderSender({ db, store, providerUrl, onAudit, leaseMs: 5_000 });
const worker = await memoryWorker(transport, { consumer, ...POOL });
await transport.drained();

console.log('\nThe template is restored, and its dead letters are redriven');
await addTemplate(db, 'invoice', 1);
await store.deadLetters.redrive({ reason: 'TEMPLATE_GONE' }, { to: transport });
await transport.drained();

console.log(`\nThe provider answered ${provider.statuses.join(', ')}. Deliveries:`);
console.table((await db.query('SELECT * FROM deliveries ORDER BY event_id')).rows);

await worker.stop();
server.close();
provider.stop();
await db.close();
