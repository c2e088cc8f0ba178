// One worker of a chaos run. It works until it is killed, or its parent disconnects.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapCodeStatistics } from 'node:v8';
import { weeklyDigest } from 'queue-contract';
import {
  createConsumer,
  createRouter,
  RateLimitedError,
  TerminalError,
} from 'queue-contract/consumer';
import { loadDriver } from '../brokers/drivers/index.mjs';
import { postMail } from '../support/mail-server.mjs';
import * as settings from './settings.mjs';
import { loadStore } from './stores/index.mjs';

const { CONCURRENCY, COULD_NOT_START, DEADLINE_MS, LEASE_MS, RETRY } = settings;
const IF_UNCERTAIN = { plain: 'review', deduplicating: { retryWithinMs: 86_400_000 } };

const { brokerName, brokerPort, queue, storeName, storeAddress, slot, mailUrl } = JSON.parse(
  process.argv[2],
);
const releases = new EventEmitter();
const mailsInFlight = new Set();

/** Code is left out: V8 goes on optimizing a broker's client for the first 20,000 jobs or so. */
function bytesOfData() {
  // A collection frees buffers in the background, and they count until the next one has begun.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  const code = getHeapCodeStatistics();
  return heapUsed + external - code.code_and_metadata_size - code.bytecode_and_metadata_size;
}

process.on('message', ({ release, question }) => {
  if (release) return releases.emit(release);
  const sending = [...mailsInFlight].map((job) => job.job_id);
  process.send({ question, answer: question === 'memory' ? bytesOfData() : sending });
});
process.on('warning', (warning) => {
  if (warning.name === 'MaxListenersExceededWarning') throw warning;
});

/** A scene's own job waits at one place, so that the fault finds it exactly there. */
async function pass(place, job) {
  if (job.waits_at !== place) return;
  process.send({ arrived: job.job_id });
  await once(releases, job.job_id);
}

async function send(job, key) {
  mailsInFlight.add(job);
  try {
    const options = {
      key: job.provider === 'deduplicating' ? key : undefined,
      // No other job has a timeout, or a slow machine would send them to review too.
      signal: job.is_unanswered ? AbortSignal.timeout(1_000) : undefined,
    };
    const response = await postMail(mailUrl, { to: job.customer_id }, options);
    const { status, headers } = response;
    const text = await response.text();
    if (status === 429) throw new RateLimitedError({ retryAfter: headers.get('retry-after') });
    if (status !== 200) throw Object.assign(new Error(`The provider said ${status}.`), { status });
    await pass('after-sending', job);
    return JSON.parse(text).id;
  } finally {
    mailsInFlight.delete(job);
  }
}

async function handler(job, ctx) {
  if (job.digest_ref === 'gone') throw new TerminalError('TEMPLATE_GONE');
  if (job.digest_ref === 'kills-its-worker') process.kill(process.pid, 'SIGKILL');
  // The waits leave room to be killed before the mail, and between the mail and the completion.
  await sleep(5);
  await pass('before-sending', job);
  const receipt = await ctx.once('send', (key) => send(job, key), {
    ifUncertain: IF_UNCERTAIN[job.provider],
    notPerformed: ({ status }) => status === 503,
  });
  await sleep(5);
  if (!job.writes_row) return receipt;
  return writeRow(ctx, { job_id: job.job_id, receipt }, () => pass('before-commit', job));
}

const { store, writeRow } = await (await loadStore(storeName)).connect({ ...storeAddress, slot });
const common = { store, retry: RETRY, leaseMs: LEASE_MS, handler };
const routes = {
  keyed: createConsumer({ name: 'chaos', contract: weeklyDigest, ...common }),
  keyless: createConsumer({ name: 'chaos-keyless', contract: settings.keylessDigest, ...common }),
};
const router = createRouter({ name: 'chaos-router', store, routes });
// A stranger's message has no type.
const consumer = Object.assign(Object.create(router), {
  process: (body, delivery) =>
    router.process(body, { ...delivery, type: delivery.type === 'keyless' ? 'keyless' : 'keyed' }),
});

async function start() {
  const driver = await loadDriver(brokerName);
  const broker = await driver.connect(brokerPort, { redeliverAfterMs: LEASE_MS });
  // The driver's own client, which a worker does not use, would count as one of its connections.
  broker.redis?.disconnect();
  return broker.worker(queue, { consumer, concurrency: CONCURRENCY, brokerTimeoutMs: DEADLINE_MS });
}

const worker = await start().catch((error) => {
  console.error(`A worker could not start: ${error}`);
  process.exit(COULD_NOT_START);
});
if (process.connected) {
  process.send({ isUp: true });
  await once(process, 'disconnect');
}
await worker.stop();
process.exit();
