// Queues that live in PostgreSQL, for scale. They hand jobs out, which the store leaves to a broker,
// and keep no audit trail. Each returns a measure: it adds jobs, and then times their draining alone.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, run, runMigrations } from 'graphile-worker';
import PgBoss from 'pg-boss';
import { digestWith } from './lanes.mjs';

const JOBS = 10_000;
const BATCH = 500;

const payloads = () => Array.from({ length: JOBS }, () => JSON.parse(digestWith(randomUUID())));
const rateSince = (start) => (JOBS * 1000) / (performance.now() - start);

/** With the settings of https://worker.graphile.org/docs/performance. */
export async function graphileWorker(server) {
  const pgPool = server.pool({ max: 25 }).on('connect', (client) => client.on('error', () => {}));
  const options = { pgPool, logger: new Logger(() => () => {}), noHandleSignals: true };
  const worker = {
    concurrentJobs: 24,
    localQueue: { size: BATCH },
    completeJobBatchDelay: 0,
    failJobBatchDelay: 0,
  };
  await runMigrations(options);
  const jobs = 'graphile_worker._private_jobs';
  return async () => {
    await pgPool.query(
      `select from graphile_worker.add_jobs(array(
        select json_populate_record(null::graphile_worker.job_spec, spec) from json_array_elements($1) spec))`,
      [JSON.stringify(payloads().map((payload) => ({ identifier: 'digest', payload })))],
    );
    await pgPool.query(`vacuum analyze ${jobs}`);
    let start;
    let done = 0;
    function digest() {
      start ??= performance.now();
      done++;
    }
    const runner = await run({ ...options, preset: { worker }, taskList: { digest } });
    while (done < JOBS || (await pgPool.query(`select from ${jobs} limit 1`)).rowCount > 0) {
      await sleep(2);
    }
    const rate = rateSince(start);
    await runner.stop();
    return rate;
  };
}

/** By `fetch` and `complete` in batches, since `work` rests between polls. Two loops fill two cores. */
export async function pgBoss(server) {
  const pool = server.pool();
  const db = { executeSql: (text, values) => pool.query(text, values) };
  const boss = new PgBoss({ db, supervise: false, schedule: false });
  await boss.start();
  await boss.createQueue('digest');
  async function drain() {
    for (let done = 0; ; ) {
      const jobs = await boss.fetch('digest', { batchSize: BATCH, priority: false });
      if (jobs.length === 0) return done;
      const ids = jobs.map(({ id }) => id);
      await boss.complete('digest', ids);
      done += jobs.length;
    }
  }
  async function measure() {
    await boss.clearStorage();
    await boss.insert(payloads().map((data) => ({ name: 'digest', data })));
    await pool.query('vacuum analyze pgboss.job');
    const start = performance.now();
    const [some, others] = await Promise.all([drain(), drain()]);
    if (some + others !== JOBS) throw new Error(`pg-boss gave out ${some + others} jobs.`);
    return rateSince(start);
  }
  return Object.assign(measure, { stop: () => boss.stop({ graceful: false }) });
}
