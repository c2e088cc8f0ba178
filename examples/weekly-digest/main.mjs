// The digest as a service, on PostgreSQL and BullMQ. Run as many workers as you like.
import { once } from 'node:events';
import nodemailer from 'nodemailer';
import pg from 'pg';
import { bullmqWorker } from 'queue-contract/bullmq';
import { postgresStore } from 'queue-contract/postgres';
import { createTables, eraseCustomer } from './customers.mjs';
import { createDigestMailer } from './mailer.mjs';
import { publishWeek } from './publish-week.mjs';
import { setting } from './settings.mjs';

const onAudit = (record) => console.log(JSON.stringify(record));

const commands = {
  async migrate({ db, store }) {
    await store.migrate();
    await createTables(db);
  },

  async publish({ db, store }, week) {
    const { queue, transport } = await import('./queue.mjs');
    try {
      const results = await publishWeek({ db, store, transport, onAudit }, week);
      const failures = results.filter((result) => !result.ok);
      if (failures.length > 0) {
        throw new Error(`${failures.length} not published: ${failures[0].error.message}`);
      }
    } finally {
      await queue.close();
    }
  },

  async work({ db, store }) {
    const smtp = nodemailer.createTransport(setting('SMTP_URL'));
    const consumer = createDigestMailer({ db, store, smtp, onAudit });
    const connection = { url: setting('REDIS_URL') };
    const worker = await bullmqWorker(connection, { queue: 'digests', consumer, concurrency: 4 });
    console.error('Waiting for digests.');
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    await worker.stop();
  },

  async erase(services, customerId) {
    console.log(JSON.stringify(await eraseCustomer(services, customerId)));
  },
};

const [name, argument] = process.argv.slice(2);
if (!Object.hasOwn(commands, name)) {
  console.error('Usage: node main.mjs migrate | publish MONDAY | work | erase CUSTOMER_ID');
  process.exit(2);
}
const db = new pg.Pool({ connectionString: setting('DATABASE_URL') }).on('error', console.error);
await commands[name]({ db, store: postgresStore(db) }, argument).finally(() => db.end());
