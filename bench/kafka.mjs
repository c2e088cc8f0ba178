// Draining a topic with a handler that takes 5 ms, beside kafkajs's own `eachMessage` with zod.
// That runs one record of a partition at a time, so it is given all its partitions at once.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import * as driver from '../js-tests/brokers/drivers/kafka.mjs';
import { startPostgres } from '../js-tests/support/postgres.mjs';
import { alternate, ratio } from './lanes.mjs';
import { load } from './subject.mjs';
import { printTable } from './table.mjs';

const { defineContract } = await load('.');
const { createConsumer } = await load('./consumer');
const { kafkaTransport, kafkaWorker } = await load('./kafka');
const { postgresStore } = await load('./postgres');
const { createProducer } = await load('./producer');

const [HANDLER_MS, IN_FLIGHT, ROUNDS] = [5, 64, 3];
const schema = z.object({ id: z.string(), account: z.string(), cents: z.number().int() });
const contract = defineContract({
  name: 'payment',
  schema,
  idempotencyKey: ['id'],
  subject: 'account',
});

if (driver.skip) throw new Error(driver.skip);
const [server, postgres] = [await driver.startServer(), await startPostgres({ fsync: 'on' })];
const broker = await driver.connect(server.port);
const { kafka } = broker;
const store = postgresStore(postgres.pool());

/** Each start reads the topic from its beginning, and resolves to the function that stops it. */
async function ours(topic, handler) {
  const consumer = createConsumer({ name: randomUUID(), contract, store, handler });
  return (await kafkaWorker(kafka, { topic, consumer, concurrency: IN_FLIGHT })).stop;
}

async function plain(topic, handler) {
  const consumer = kafka.consumer({ groupId: randomUUID(), maxWaitTimeInMs: 250 });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    partitionsConsumedConcurrently: IN_FLIGHT,
    eachMessage: ({ message }) => handler(schema.parse(JSON.parse(message.value))),
  });
  return () => consumer.disconnect();
}

/** From the first job's start to the last one's end. */
const draining = (start, topic, count) => async () => {
  let [handled, startedAt, started] = [0];
  const rate = await new Promise((resolve) => {
    started = start(topic, async () => {
      startedAt ??= performance.now();
      await sleep(HANDLER_MS);
      if (++handled === count) resolve((count * 1000) / (performance.now() - startedAt));
    });
  });
  await (await started)();
  return rate;
};

try {
  await store.migrate();
  const rows = [];
  for (const numPartitions of [1, 6, 12, 64]) {
    const topic = await broker.createQueue({ numPartitions });
    const count = numPartitions === 1 ? 2_000 : 8_000;
    const transport = kafkaTransport(kafka, { topic });
    const payment = (_, n) => ({ id: `p${n}`, account: `a${n % 1_000}`, cents: n });
    await createProducer({ contract, transport }).publishAll(
      Array.from({ length: count }, payment),
    );
    await transport.close();
    const sides = [ours, plain].map((start) => draining(start, topic, count));
    await sides[0]();
    rows.push({
      Partitions: `${numPartitions}`,
      'To `eachMessage`': ratio(...(await alternate(sides, ROUNDS))),
    });
  }
  printTable('Our throughput on Kafka, with the PostgreSQL store, as a multiple', rows);
} finally {
  await broker.close();
  await Promise.all([server.stop(), postgres.stop()]);
}
