// A worker for the proofs. Its parent plays the broker: a reply to a delivery is the acknowledgement.
import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { createConsumer, RateLimitedError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { postMail } from '../support/mail-server.mjs';

const { url, folder, schema, mailUrl, ifUncertain, dieAt, options } = JSON.parse(process.argv[2]);
const client = folder
  ? new (await import('@electric-sql/pglite')).PGlite(folder)
  : new (await import('pg')).default.Pool({ connectionString: url, max: 4 });
const store = postgresStore(client, { schema });
await store.migrate();

function reach(point) {
  if (point === dieAt) process.kill(process.pid, 'SIGKILL');
}

async function sendMail(job, key) {
  reach('the decision');
  const response = await postMail(mailUrl, { to: job.job_id }, { key });
  if (response.status === 429) {
    throw new RateLimitedError({ retryAfter: response.headers.get('retry-after') });
  }
  const { id } = await response.json();
  reach('the mail call');
  return id;
}

/** A command's `effect` chooses how it is carried out. */
const effects = {
  kill: () => sleep(200).then(() => process.kill(process.pid, 'SIGKILL')),
  slow: () => sleep(400),
  plain: (job) => sendMail(job),
  once: (job, ctx) => ctx.once('send', (key) => sendMail(job, key), { ifUncertain }),
  transaction: (job, ctx) =>
    ctx.transaction(async (tx) => {
      await tx.query(`insert into ${schema}.ledger values ($1)`, [job.job_id]);
      reach('the SQL');
    }),
};

const consumer = createConsumer({
  name: 'mailer',
  contract: weeklyDigest,
  store,
  ...options,
  async handler(job, ctx) {
    reach('the claim');
    const result = await effects[job.effect ?? 'once'](job, ctx);
    reach('the result');
    return result;
  },
});

process.on('message', async ({ id, body }) => {
  const outcome = await consumer.process(body);
  if (outcome.status === 'completed') reach('completion');
  process.send({ id, outcome });
});
process.on('disconnect', () => process.exit());
process.send('ready');
