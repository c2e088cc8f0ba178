// One worker of key-order.mjs. One job in fifty fails at first, so that later ones could overtake it.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { loadDriver } from '../brokers/drivers/index.mjs';
import { until } from '../support/until.mjs';

const { brokerName, port, queue, url } = JSON.parse(process.argv[2]);
process.on('disconnect', () => process.exit());

const consumer = createConsumer({
  name: 'ordered',
  contract: weeklyDigest,
  store: postgresStore(new pg.Pool({ connectionString: url })),
  leaseMs: 2_000,
  retry: { baseMs: 100, maxMs: 500 },
  async handler({ job_id, customer_id }, ctx) {
    await sleep(Math.random() * 10);
    if (job_id % 51 === 7 && ctx.attempt === 1) throw new Error('The provider is busy.');
    await ctx.transaction((client) =>
      client.query('insert into effects (key, n) values ($1, $2)', [customer_id, job_id]),
    );
  },
});
const broker = await (await loadDriver(brokerName)).connect(port, { redeliverAfterMs: 2_000 });
const worker = await until(() =>
  broker.worker(queue, { consumer, concurrency: 16 }).catch(() => {}),
);
process.removeAllListeners('SIGTERM');
await once(process, 'SIGTERM');
await worker.stop();
process.exit();
