// An example's main.mjs, with a PostgreSQL and a Redis of its own.
import { postgresStore } from 'queue-contract/postgres';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { runToEnd, startProgram } from './programs.mjs';

export const skip = skipWithoutPostgres || skipWithoutRedis;

export async function setUp(t, example, settings) {
  const postgres = await startPostgres();
  t.after(() => postgres.stop());
  const redis = await startRedis();
  t.after(() => redis.stop());
  const main = `examples/${example}/main.mjs`;
  const env = {
    DATABASE_URL: postgres.url,
    REDIS_URL: `redis://127.0.0.1:${redis.port}`,
    ...settings,
  };
  await runToEnd([main, 'migrate'], env);
  const db = postgres.pool();
  const store = postgresStore(db);
  return {
    db,
    store,
    env,
    run: (...args) => runToEnd([main, ...args], env),
    start: (...args) => startProgram(t, [main, ...args], env),
    completed: async () => (await store.status())[0]?.jobs.completed,
  };
}
