// What a job record costs: statements per job, and jobs a second beside a bare loop of as many
// single-row writes on the same server. It starts its own PostgreSQL, with fsync on.
//
//   node bench/store.mjs [--old-records 1000000] [--rounds 9] [--fsync off]
import { randomBytes, randomUUID } from 'node:crypto';
import { parseArgs } from 'node:util';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { skipWithoutPostgres, startPostgres } from '../js-tests/support/postgres.mjs';

const { values: flags } = parseArgs({
  options: {
    'old-records': { type: 'string', default: '1000000' },
    rounds: { type: 'string', default: '9' },
    fsync: { type: 'string', default: 'on' },
  },
});
const OLD_RECORDS = Number(flags['old-records']);
const TURN_MS = 400;
/** Until about then, the JavaScript of either side is not yet optimized. */
const WARM_UP_JOBS = 4000;
const HANDLERS = {
  plain: () => 'sent',
  'one once': (_, ctx) => ctx.once('send', () => 'sent', { ifUncertain: 'review' }),
};

if (skipWithoutPostgres) throw new Error(skipWithoutPostgres);
const server = await startPostgres({ fsync: flags.fsync });
try {
  await compare(server.pool({ max: 10 }));
} finally {
  await server.stop();
}

async function compare(pool) {
  await pool.query('create table bare (key bytea primary key, state text not null)');
  for (const schema of ['fresh', 'aged']) await postgresStore(pool, { schema }).migrate();
  await addOldRecords(pool, 'aged');
  const [{ server_version: version }] = (await pool.query('show server_version')).rows;
  console.log(`PostgreSQL ${version}, fsync ${flags.fsync}, Node ${process.versions.node}`);
  console.log(`Medians of ${flags.rounds} rounds; in brackets, the lowest and highest ratio.`);

  const rows = [];
  for (const [name, handler] of Object.entries(HANDLERS)) {
    const statements = await countStatements(handler);
    const jobs = [
      bareJob(pool, statements),
      consumerJob(pool, 'fresh', handler),
      consumerJob(pool, 'aged', handler),
    ];
    for (const job of jobs) await inLanes(8, job, (started) => started < WARM_UP_JOBS);
    for (const lanes of [1, 8]) {
      const [bare, fresh, aged] = await inTurns(lanes, jobs);
      rows.push({
        handler: name,
        'at once': lanes,
        statements,
        'bare jobs/s': Math.round(median(bare)),
        'jobs/s': Math.round(median(fresh)),
        'to bare': ratio(fresh, bare),
        [`to bare, ${OLD_RECORDS.toLocaleString('en')} old records`]: ratio(aged, bare),
      });
    }
  }
  console.table(rows);
}

/** Finished jobs of the last 30 days, each with a step and two audit records. */
async function addOldRecords(pool, schema) {
  await pool.query(`
    insert into ${schema}.jobs (key, consumer, state, attempts, due_at, created_at, version,
      content_hash, subject_hash, identifiers, result)
    select sha256(int4send(n)), 'bench', 'completed', 1, at, at, 1, sha256(int4send(-n)),
      sha256(int4send(n % 250000)), format('{"customer_id":"%s","job_id":"%s"}', n % 250000, n), '"sent"'
    from generate_series(1, ${OLD_RECORDS}) n,
      lateral (select now() - interval '30 days' * (1 - n::float8 / ${OLD_RECORDS}) as at) age;
    insert into ${schema}.steps (job_key, name, open_calls, finished_at, result)
    select key, 'send', '{}', created_at, result from ${schema}.jobs;
    insert into ${schema}.audit (consumer, event, job_key, attempt, version, bytes)
    select consumer, event, key, 1, 1, 120
    from ${schema}.jobs, lateral unnest(array['claimed', 'completed']) event`);
  await pool.query(`vacuum analyze ${schema}.jobs, ${schema}.steps, ${schema}.audit`);
  await pool.query('checkpoint');
}

function consumerJob(pool, schema, handler) {
  const store = postgresStore(pool, { schema });
  const consumer = createConsumer({ name: 'bench', contract: weeklyDigest, store, handler });
  return async () => {
    const id = randomUUID();
    const body = JSON.stringify({
      schema_version: 1,
      job_id: id,
      customer_id: id,
      digest_ref: id,
    });
    const { status } = await consumer.process(body);
    if (status !== 'completed') throw new Error(`A job ended as ${status}.`);
  };
}

/** The least that such a job could be: prepared inserts and updates of a row with one index. */
function bareJob(pool, statements) {
  const insert = { name: 'insert', text: "insert into bare values ($1, 'running')" };
  const update = { name: 'update', text: "update bare set state = 'completed' where key = $1" };
  return async () => {
    for (let written = 0; written < statements; written += 2) {
      const values = [randomBytes(32)];
      await pool.query({ ...insert, values });
      await pool.query({ ...update, values });
    }
  };
}

/** Counts on the connection, so that no `begin` or `commit` could go unseen. */
async function countStatements(handler) {
  const jobs = 100;
  let statements = 0;
  const pool = server.pool().on('connect', (client) => {
    const query = client.query.bind(client);
    client.query = (...call) => ++statements && query(...call);
  });
  const job = consumerJob(pool, 'fresh', handler);
  // A new connection is asked about itself, once.
  await job();
  statements = 0;
  for (let i = 0; i < jobs; i++) await job();
  return statements / jobs;
}

/** Each job's rate in each round. Short turns in changing order share out the machine's noise. */
async function inTurns(lanes, jobs) {
  const rates = jobs.map(() => []);
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (let turn = 0; turn < jobs.length; turn++) {
      const i = (round + turn) % jobs.length;
      rates[i].push(await jobsPerSecond(lanes, jobs[i]));
    }
  }
  return rates;
}

async function jobsPerSecond(lanes, job) {
  const start = performance.now();
  const done = await inLanes(lanes, job, () => performance.now() - start < TURN_MS);
  return (done * 1000) / (performance.now() - start);
}

/** Repeats `job`, `lanes` at a time, and returns how often. */
async function inLanes(lanes, job, goesOn) {
  let started = 0;
  async function lane() {
    while (goesOn(started)) {
      started++;
      await job();
    }
  }
  await Promise.all(Array.from({ length: lanes }, lane));
  return started;
}

function ratio(rates, peer) {
  const ratios = rates.map((rate, round) => rate / peer[round]);
  const figures = [median(ratios), Math.min(...ratios), Math.max(...ratios)];
  const [middle, lowest, highest] = figures.map((figure) => figure.toFixed(2));
  return `${middle} (${lowest}-${highest})`;
}

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}
