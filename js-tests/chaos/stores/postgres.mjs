import pg from 'pg';
import { postgresStore } from 'queue-contract/postgres';
import { startPostgres } from '../../support/postgres.mjs';
import { DEADLINE_MS, POOL_SIZE } from '../settings.mjs';

export { skipWithoutPostgres as skip } from '../../support/postgres.mjs';

export async function start(atEnd) {
  const server = await startPostgres();
  atEnd(server.stop);
  const pool = server.pool();
  const sql = async (text) => (await pool.query(text)).rows;
  const idsOf = async (text) => new Set((await sql(text)).map(({ id }) => id));
  // The service's own table. It has no unique index, which would hide a second write.
  await sql('create table digests (job_id text, receipt text)');
  return {
    server,
    addStandby: server.addStandby,
    store: postgresStore(pool),
    connectionsPerWorker: POOL_SIZE,
    connections: async () =>
      (await sql("select from pg_stat_activity where application_name = 'worker'")).length,
    findings: async () => ({
      completed: await idsOf(`select identifiers::json ->> 'job_id' as id
        from queue_contract.jobs where state = 'completed'`),
      named: await idsOf(`select distinct (regexp_matches(text, 'job-\\d+', 'g'))[1] as id from (
        select job::text from queue_contract.jobs job
        union all select entry::text from queue_contract.audit entry
        union all select concat(letter, encode(body, 'escape')) from queue_contract.dead_letters letter
      ) as everything (text)`),
      rows: await sql('select * from digests'),
    }),
  };
}

export function connect({ port }) {
  const address = { host: '127.0.0.1', port, user: 'postgres' };
  const pool = new pg.Pool({ ...address, application_name: 'worker', max: POOL_SIZE });
  return {
    store: postgresStore(pool, { timeoutMs: DEADLINE_MS }),
    writeRow: (ctx, { job_id, receipt }, beforeCommit) =>
      ctx.transaction(async (transaction) => {
        await transaction.query('insert into digests values ($1, $2)', [job_id, receipt]);
        await beforeCommit();
      }),
  };
}
