// How long after its commit a command is in a BullMQ queue, behind an idle relay, and how fast a
// backlog drains beside publishing directly. It starts its own PostgreSQL, with fsync on, and Redis.
//
//   node bench/outbox.mjs
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import { weeklyDigest } from 'queue-contract';
import { bullmqTransport } from 'queue-contract/bullmq';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { startPostgres } from '../js-tests/support/postgres.mjs';
import { startRedis } from '../js-tests/support/redis.mjs';

const COMMITS = 100;
const BACKLOG = 3000;
const command = (n, customer = n) => ({
  schema_version: 1,
  job_id: `j${n}`,
  customer_id: `c${customer}`,
  digest_ref: 'r',
});

const [postgres, redis] = await Promise.all([startPostgres({ fsync: 'on' }), startRedis()]);
const queue = new Queue('bench', { connection: { host: '127.0.0.1', port: redis.port } });
const pool = postgres.pool();
const store = postgresStore(pool);
const broker = bullmqTransport(queue);
let confirm;
const counted = (count) => (answer) => {
  confirm(count);
  return answer;
};
const transport = {
  send: (message) => broker.send(message).then(counted(1)),
  sendBatch: (messages) => broker.sendBatch(messages).then(counted(messages.length)),
};
const outbox = store.outbox({ name: 'bench', transport });
const producer = createProducer({ contract: weeklyDigest, transport: outbox });

try {
  await store.migrate();
  await latency();
  await drain('a group each', (n) => command(n));
  await drain('one group', (n) => command(n, 0));
} finally {
  await queue.close();
  await Promise.all([postgres.stop(), redis.stop()]);
}

function confirmed(wanted) {
  let left = wanted;
  return new Promise((resolve) => {
    confirm = (count) => {
      left -= count;
      if (left === 0) resolve(performance.now());
    };
  });
}

async function latency() {
  const relay = await outbox.relay();
  const transaction = await pool.connect();
  const times = [];
  for (let n = 0; n < COMMITS; n++) {
    // Commits fall evenly over the relay's wait.
    await sleep(10 + (n % 50));
    const arrival = confirmed(1);
    await transaction.query('begin');
    await producer.publish(command(n), { transaction });
    await transaction.query('commit');
    const committedAt = performance.now();
    times.push((await arrival) - committedAt);
  }
  transaction.release();
  await relay.stop();
  times.sort((a, b) => a - b);
  const at = (share) => times[Math.ceil(share * COMMITS) - 1].toFixed(0);
  console.log(
    `Commit to confirmation: median ${at(0.5)} ms, 95% ${at(0.95)} ms, worst ${at(1)} ms`,
  );
}

async function drain(label, commandOf) {
  const commands = Array.from({ length: BACKLOG }, (_, n) => commandOf(n));
  const directFrom = performance.now();
  await createProducer({ contract: weeklyDigest, transport: broker }).publishAll(commands);
  const directMs = performance.now() - directFrom;
  await producer.publishAll(commands);
  const [arrival, from] = [confirmed(BACKLOG), performance.now()];
  const relay = await outbox.relay();
  const ms = (await arrival) - from;
  await relay.stop();
  const rate = Math.round((BACKLOG / ms) * 1000);
  console.log(
    `A backlog, ${label}: ${rate} a second, ${(directMs / ms).toFixed(2)} of publishAll's`,
  );
}
