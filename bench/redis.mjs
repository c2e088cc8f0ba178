// The Redis store beside a bare loop of as many plain writes, and an operator's calls over many dead
// letters. It starts its own Redis, which syncs every write to disk.
//
//   node bench/redis.mjs [--letters 100000] [--rounds 9] [--fsync everysec] [--against FOLDER]
//
// `--against` names the folder of another release, which then takes its turns too.
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { skipWithoutRedis, startRedis } from '../js-tests/support/redis.mjs';
import { CLIENTS, closeClient } from '../js-tests/support/redis-clients.mjs';
import { consumerJob, digestWith, inLanes, inTurns, median, ratio } from './lanes.mjs';
import { api, entry, loadFrom } from './subject.mjs';
import { printTable } from './table.mjs';

const { createConsumer, TerminalError } = await import(new URL('entries/consumer.js', entry));
const { redisStore } = await import(new URL('entries/redis.js', entry));

const { values: flags } = parseArgs({
  options: {
    letters: { type: 'string', default: '100000' },
    rounds: { type: 'string', default: '9' },
    against: { type: 'string' },
    fsync: { type: 'string', default: 'always' },
  },
});
/** These also warm up the JavaScript of both sides. */
const WEIGHED_JOBS = 4000;
const HANDLERS = [
  { name: 'Plain', writes: 2, handler: () => 'sent' },
  {
    name: 'One `ctx.once`',
    writes: 4,
    handler: (_, ctx) => ctx.once('send', () => 'sent', { ifUncertain: 'review' }),
  },
];

if (skipWithoutRedis) throw new Error(skipWithoutRedis);
// A rewrite of the file would fall into one side's turn.
const server = await startRedis({
  appendonly: 'yes',
  appendfsync: flags.fsync,
  'auto-aof-rewrite-percentage': 0,
});
const clients = {
  ioredis: await CLIENTS.ioredis(server.port),
  'node-redis': await CLIENTS['node-redis'](server.port),
};
const admin = clients.ioredis;
const info = async (name) => new RegExp(`^${name}:(.*)`, 'm').exec(await admin.info())[1];
try {
  const setting = `Redis ${await info('redis_version')}, appendfsync ${flags.fsync}`;
  printTable(`${setting}. Medians of ${flags.rounds} rounds.`, await throughput());
  printTable(`Over ${flags.letters} failed jobs and their dead letters`, await upkeep());
} finally {
  Object.values(clients).forEach(closeClient);
  await server.stop();
}

async function throughput() {
  const rows = [];
  for (const { name, writes, handler } of HANDLERS) {
    for (const [clientName, client] of Object.entries(clients)) {
      await admin.flushall();
      const job = consumerJob(createConsumer, api.weeklyDigest, redisStore(client), handler);
      const jobs = [bareJob(client, writes), job];
      if (flags.against) jobs.push(await jobOfRelease(client, handler));
      const bytes = [];
      for (const each of jobs) bytes.push(await bytesPerJob(each));
      const row = { 'Job on Redis': `${name}, ${clientName}`, Bytes: bytes[1] };
      for (const lanes of [1, 8, 64]) {
        const [bare, ours, other] = await inTurns(lanes, jobs, Number(flags.rounds));
        row[`${lanes} in flight`] = ratio(ours, bare);
        if (other) row[`${lanes}, to ${basename(flags.against)}`] = ratio(ours, other);
        if (lanes === 64) row['Jobs/s at 64'] = Math.round(median(ours));
      }
      rows.push(row);
    }
  }
  return rows;
}

async function jobOfRelease(client, handler) {
  const load = loadFrom(flags.against);
  const [{ weeklyDigest }, consumer, redis] = await Promise.all(
    ['.', './consumer', './redis'].map(load),
  );
  return consumerJob(
    consumer.createConsumer,
    weeklyDigest,
    redis.redisStore(client, { prefix: 'other' }),
    handler,
  );
}

/** The least that such a job could be: take a key, and overwrite it. */
function bareJob(client, writes) {
  return async () => {
    for (let written = 0; written < writes; written += 2) {
      const key = randomUUID();
      await client[client === admin ? 'setnx' : 'setNX'](key, 'running');
      await client.set(key, 'completed');
    }
  };
}

/** Each job has a subject of its own, which is the dearest case. */
async function bytesPerJob(job) {
  const used = async () => (await info('used_memory')) - (await info('mem_not_counted_for_evict'));
  await job();
  const before = await used();
  await inLanes(64, job, (started) => started < WEIGHED_JOBS);
  return Math.round(((await used()) - before) / WEIGHED_JOBS / 10) * 10;
}

async function upkeep() {
  await admin.flushall();
  const store = redisStore(admin);
  const handler = () => Promise.reject(new TerminalError('GONE'));
  const consumer = createConsumer({ name: 'bench', contract: api.weeklyDigest, store, handler });
  let sent = 0;
  function fail() {
    const n = sent++;
    const job = { ...JSON.parse(digestWith(`job-${n}`)), customer_id: `cus_${n % 4}` };
    return consumer.processValue(job, { type: `type-${n % 10}` });
  }
  await inLanes(64, fail, (started) => started < Number(flags.letters));

  const letters = store.deadLetters;
  const rows = [];
  for (const [name, call] of Object.entries({
    summary: () => letters.summary(),
    health: () => store.health(),
    'list of one type': () => letters.list({ type: 'type-7', order: 'newest' }),
    'summary that reads all': () => letters.summary({ uncertain: false }),
    'discard of a tenth': () => letters.discard({ type: 'type-1' }),
    'erase of a quarter': () => store.erase('cus_0'),
    'prune of all': () => store.prune({ jobsMs: 0, deadLettersMs: 0, openDeadLettersMs: 0 }),
  })) {
    await admin.config('SET', 'latency-monitor-threshold', 1);
    await admin.latency('RESET');
    const start = performance.now();
    await call();
    const ms = performance.now() - start;
    const [, , , longest = '<1'] =
      (await admin.latency('LATEST')).find(([event]) => event === 'command') ?? [];
    rows.push({ 'Call on Redis': name, 'Whole, ms': ms, 'Longest script, ms': longest });
  }
  return rows;
}
