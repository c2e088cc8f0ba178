// On a broker with keys: every job takes effect once, and each key's jobs in their order, while
// workers are killed, join and leave, and the broker restarts.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { loadDriver } from '../brokers/drivers/index.mjs';
import { startPostgres } from '../support/postgres.mjs';
import { until } from '../support/until.mjs';

const KEYS = 100;
const PROGRAM = new URL('key-order-worker.mjs', import.meta.url);

/** Resolves to what `happened`, and to `failures`, which must all be 0. */
export async function runKeyOrder(brokerName, { jobs, rounds }) {
  const driver = await loadDriver(brokerName);
  const [server, postgres] = [await driver.startServer(), await startPostgres()];
  const broker = await driver.connect(server.port);
  const workers = [];
  try {
    const queue = await broker.createQueue(driver.withKeysInOrder);
    const pool = postgres.pool();
    await postgresStore(pool).migrate();
    await pool.query('create table effects (place serial, key text, n int)');
    const done = async () =>
      Number((await pool.query('select count(*) from effects')).rows[0].count);
    const settings = JSON.stringify({ brokerName, port: server.port, queue, url: postgres.url });
    const join = () => workers.push(fork(PROGRAM, [settings], { execArgv: ['--no-warnings'] }));
    const happened = { jobs, kills: 0, stops: 0, 'broker restarts': 0 };
    const transport = broker.transport(queue);
    const producer = createProducer({
      contract: weeklyDigest,
      transport,
      retry: { maxAttempts: 20 },
    });
    for (let n = 0; n < 3; n++) join();

    const share = Math.ceil(jobs / rounds);
    for (let round = 0, sent = 0; round < rounds; round++) {
      const before = sent;
      const commands = [];
      for (; sent < Math.min(jobs, before + share); sent++) {
        commands.push({
          schema_version: 1,
          job_id: `${sent}`,
          customer_id: `c${sent % KEYS}`,
          digest_ref: 'r',
        });
      }
      await producer.publishAll(commands);
      await until(async () => (await done()) > before + share / 5);
      const isKill = round % 3 !== 1;
      workers.at(-3).kill(isKill ? 'SIGKILL' : 'SIGTERM');
      happened[isKill ? 'kills' : 'stops']++;
      join();
      if (server.restart && round === Math.floor(rounds / 2)) {
        await server.restart();
        happened['broker restarts']++;
      }
    }
    await until(async () => (await done()) >= jobs).catch(() => {});
    // A copy would come after the last job.
    await sleep(2_000);
    const { rows } = await pool.query('select key, n from effects order by place');
    return { happened, failures: failuresIn(rows, jobs) };
  } finally {
    const alive = workers.filter((child) => child.exitCode === null && !child.signalCode);
    await Promise.all(alive.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    await broker.close();
    await Promise.all([server.stop(), postgres.stop()]);
  }
}

export function failuresIn(effects, jobs) {
  const distinct = new Set(effects.map(({ n }) => n)).size;
  const last = new Map();
  const late = effects.filter(({ key, n }) => n < last.get(key) || !last.set(key, n));
  return { lost: jobs - distinct, doubled: effects.length - distinct, 'out of order': late.length };
}
