// Reminders as a service, on PostgreSQL and BullMQ. The rate limit holds across all its workers.
import { once } from 'node:events';
import { Queue } from 'bullmq';
import pg from 'pg';
import { bullmqTransport, bullmqWorker } from 'queue-contract/bullmq';
import { postgresStore } from 'queue-contract/postgres';
import { createTables } from './records.mjs';
import { createReminderSender, POOL } from './sender.mjs';
import { createWebhookServer } from './webhook.mjs';

const setting = (name) => process.env[name] || exit(`Set ${name}.`);
const onAudit = (record) => console.log(JSON.stringify(record));
const untilStopped = () => Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);

function exit(message) {
  console.error(message);
  process.exit(2);
}

async function withTransport(use) {
  const queue = new Queue('reminders', { connection: { url: setting('REDIS_URL') } });
  await use(bullmqTransport(queue)).finally(() => queue.close());
}

async function withDatabase(use) {
  const db = new pg.Pool({ connectionString: setting('DATABASE_URL') }).on('error', console.error);
  await use(db, postgresStore(db)).finally(() => db.end());
}

async function migrate(db, store) {
  await store.migrate();
  await createTables(db);
}

async function serve(db, outbox) {
  const server = createWebhookServer({ db, outbox, secret: setting('WEBHOOK_SECRET'), onAudit });
  await once(server.listen(process.env.PORT ?? 8080, process.env.HOST ?? '127.0.0.1'), 'listening');
  const relay = await outbox.relay();
  console.error(`Listening on port ${server.address().port}.`);
  await untilStopped();
  await once(server.close(), 'close');
  await relay.stop();
}

function withOutbox(use) {
  return withDatabase((db, store) =>
    withTransport((transport) => use(db, store.outbox({ name: 'reminders', transport }))),
  );
}

async function work(db, store) {
  const providerUrl = setting('PROVIDER_URL');
  const consumer = createReminderSender({ db, store, providerUrl, onAudit });
  const connection = { url: setting('REDIS_URL') };
  const worker = await bullmqWorker(connection, { queue: 'reminders', consumer, ...POOL });
  console.error('Waiting for reminders.');
  await untilStopped();
  await worker.stop();
}

function redrive(_db, store) {
  return withTransport(async (to) => {
    const filter = { consumer: 'reminder-sender', reason: 'TEMPLATE_GONE' };
    console.log(JSON.stringify(await store.deadLetters.redrive(filter, { to })));
  });
}

const commands = new Map([
  ['migrate', () => withDatabase(migrate)],
  ['serve', () => withOutbox(serve)],
  ['work', () => withDatabase(work)],
  ['redrive', () => withDatabase(redrive)],
]);
const command = commands.get(process.argv[2]);
await (command ? command() : exit('Usage: node main.mjs migrate | serve | work | redrive'));
