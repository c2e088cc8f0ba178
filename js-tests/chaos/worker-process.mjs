// One worker of a chaos run. It works until it is killed, or its parent disconnects.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { weeklyDigest } from 'queue-contract';
import { createConsumer, RateLimitedError, TerminalError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { loadDriver } from '../brokers/drivers/index.mjs';
import { postMail } from '../support/mail-server.mjs';

const LEASE_MS = 2000;
const MAIL_TIMEOUT_MS = 1500;
const IF_UNCERTAIN = { plain: 'review', deduplicating: { retryWithinMs: 86_400_000 } };

const { brokerName, port, queue, databaseUrl, mailUrl } = JSON.parse(process.argv[2]);

async function send(job, key) {
  const response = await postMail(
    mailUrl,
    { to: job.customer_id },
    {
      key: job.provider === 'deduplicating' ? key : undefined,
      signal: AbortSignal.timeout(MAIL_TIMEOUT_MS),
    },
  );
  if (response.status !== 429) return response.json();
  throw new RateLimitedError({ retryAfter: response.headers.get('retry-after') });
}

const consumer = createConsumer({
  name: 'chaos',
  contract: weeklyDigest,
  store: postgresStore(new pg.Pool({ connectionString: databaseUrl }).on('error', () => {})),
  retry: { maxAttempts: 4, baseMs: 200, maxMs: 1000 },
  leaseMs: LEASE_MS,
  async handler(job, ctx) {
    if (job.digest_ref === 'gone') throw new TerminalError('TEMPLATE_GONE');
    if (job.digest_ref === 'kills-its-worker') process.kill(process.pid, 'SIGKILL');
    // The waits leave room to be killed before the mail, and between the mail and the completion.
    await sleep(10);
    const ifUncertain = IF_UNCERTAIN[job.provider];
    const receipt = await ctx.once('send', (key) => send(job, key), { ifUncertain });
    return sleep(10, receipt);
  },
});

const driver = await loadDriver(brokerName);
const broker = await driver.connect(port, { redeliverAfterMs: LEASE_MS });
const worker = await broker.worker(queue, { consumer, concurrency: 4 });
if (process.connected) await once(process, 'disconnect');
await worker.stop();
process.exit();
