import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import fc from 'fast-check';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { until } from '../support/until.mjs';

const KILLS = 4;
const draw = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 14, numRuns, unbiased: true });

/** `name` is the driver's. */
export function outboxSuite(setup, name) {
  const title = 'with relays killed at random, what was committed arrives, and nothing else';
  test(title, { skip: skipWithoutPostgres }, async (t) => {
    const { transport, queue, start } = await setup(t);
    const server = await startPostgres();
    const relays = [];
    try {
      const pool = server.pool();
      const store = postgresStore(pool);
      await store.migrate();
      const outbox = store.outbox({ name: 'digests', transport });
      const producer = createProducer({ contract: weeklyDigest, transport: outbox });
      const committed = [];
      const transaction = await pool.connect();
      for (const [n, fate] of draw(fc.nat(3), 40).entries()) {
        const command = {
          schema_version: 1,
          job_id: `j${n}`,
          customer_id: `c${n % 3}`,
          digest_ref: 'r',
        };
        await transaction.query('begin');
        await producer.publish(command, { transaction });
        await transaction.query(fate === 0 ? 'rollback' : 'commit');
        if (fate !== 0) committed.push(command.job_id);
      }
      transaction.release();

      function relay(dieAt) {
        const settings = { url: server.url, name, port: setup.port(), queue, dieAt };
        const file = new URL('./relay-process.mjs', import.meta.url);
        relays.push(fork(file, [JSON.stringify(settings)]));
        return once(relays.at(-1), 'exit');
      }
      const deaths = await Promise.all(draw(fc.integer({ min: 1, max: 4 }), KILLS).map(relay));
      assert.deepEqual(deaths, Array(KILLS).fill([null, 'SIGKILL']));
      const survivor = await outbox.relay();
      await until(async () => (await store.status()).length === 0).finally(survivor.stop);

      const arrived = [];
      const handler = ({ job_id }) => void arrived.push(job_id);
      const worker = await start(
        createConsumer({ name: 'mailer', contract: weeklyDigest, store, handler }),
      );
      await until(() => committed.every((id) => arrived.includes(id))).finally(() => worker.stop());
      assert.ok(committed.length < 40);
      assert.deepEqual(arrived.sort(), committed.sort());
    } finally {
      for (const child of relays) child.kill('SIGKILL');
      await server.stop();
    }
  });
}
