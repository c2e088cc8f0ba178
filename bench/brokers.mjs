// A service on a real broker, beside the same service written with the broker's client and zod alone.
// It starts its own servers, which share the machine with it.
//
//   node bench/brokers.mjs [--rounds 9] [BullMQ] [RabbitMQ] [SQS]
import { parseArgs } from 'node:util';
import { skipWithoutPostgres, startPostgres } from '../js-tests/support/postgres.mjs';
import { skipWithoutRedis, startRedis } from '../js-tests/support/redis.mjs';
import { CLIENTS, closeClient } from '../js-tests/support/redis-clients.mjs';
import { BROKERS, catalog, commands } from './broker-services.mjs';
import { alternate, inLanes, ratio } from './lanes.mjs';
import { load } from './subject.mjs';
import { printTable } from './table.mjs';

const { createRouter } = await load('./consumer');
const { postgresStore } = await load('./postgres');
const { createProducer } = await load('./producer');
const { redisStore } = await load('./redis');

const { values: flags, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '9' }, only: { type: 'string', default: '' } },
  allowPositionals: true,
});
const WARM_UP_ROUNDS = 2;

async function timed(work) {
  const start = performance.now();
  await work();
  return 1 / (performance.now() - start);
}

/** Each measure is a pair of functions, ours and the peer's, that return a rate. */
function measuresOn(service, stores, count) {
  const batch = commands(count);
  const inNewQueue = (measure) => async () => {
    const queue = await service.createQueue();
    return measure(queue).finally(() => service.removeQueue(queue));
  };
  const producerOf = (queue) => createProducer({ catalog, transport: service.transport(queue) });
  const publishing = (lanes, publisherOf) =>
    inNewQueue(async (queue) => {
      const [publish, next] = [publisherOf(queue), batch.values()];
      await publish(batch[0]);
      const total = lanes === 1 ? count / 4 : count;
      return timed(() =>
        inLanes(
          lanes,
          () => publish(next.next().value),
          (started) => started < total,
        ),
      );
    });
  const publish = (lanes) => [
    publishing(lanes, (queue) => {
      const producer = producerOf(queue);
      return (command) => producer.publish('payment', command);
    }),
    publishing(lanes, (queue) => (command) => service.add(queue, command)),
  ];
  /** From the first job's start to the last one's. */
  const draining = (fill, start) =>
    inNewQueue(async (queue) => {
      await fill(queue);
      let [handled, startedAt, worker] = [0];
      const rate = await new Promise((resolve) => {
        worker = start(queue, () => {
          startedAt ??= performance.now();
          if (++handled === count) resolve(1 / (performance.now() - startedAt));
        });
      });
      await (await worker).stop();
      return rate;
    });
  const ourFill = (queue) => producerOf(queue).publishAll('payment', batch);
  const plainFill = (queue) => service.addBulk(queue, batch);
  const drain = (concurrency, store) => [
    draining(ourFill, (queue, payment) => {
      const handlers = { payment };
      if (!store) return service.unrecordedWorker(queue, concurrency, handlers);
      const consumer = createRouter({ name: 'bench', catalog, handlers, store });
      return service.worker(queue, { consumer, concurrency });
    }),
    draining(plainFill, (queue, handler) => service.plainWorker(queue, concurrency, handler)),
  ];
  const measures = {
    '`publish`, one at a time': publish(1),
    '`publish`, 64 in flight': publish(64),
    '`publishAll`': [ourFill, plainFill].map((fill) =>
      inNewQueue((queue) => timed(() => fill(queue))),
    ),
  };
  for (const lanes of [8, 64]) {
    if (service.unrecordedWorker) measures[`No store, ${lanes} in flight`] = drain(lanes);
    for (const [name, store] of Object.entries(stores))
      measures[`${name} store, ${lanes} in flight`] = drain(lanes, store);
  }
  return Object.entries(measures).filter(([name]) => name.includes(flags.only));
}

if (skipWithoutPostgres || skipWithoutRedis)
  throw new Error(skipWithoutPostgres || skipWithoutRedis);
const postgres = await startPostgres({ fsync: 'on' });
const redis = await startRedis({ appendonly: 'yes', appendfsync: 'everysec' });
const client = await CLIENTS.ioredis(redis.port);
const rows = new Map();
try {
  const stores = { Redis: redisStore(client), PostgreSQL: postgresStore(postgres.pool()) };
  await stores.PostgreSQL.migrate();
  for (const name of positionals.length > 0 ? positionals : Object.keys(BROKERS)) {
    const { driver, serviceOn, count } = BROKERS[name];
    if (driver.skip) throw new Error(driver.skip);
    const server = await driver.startServer();
    const broker = await driver.connect(server.port);
    try {
      for (const [measure, sides] of measuresOn(await serviceOn(broker), stores, count)) {
        await alternate(sides, WARM_UP_ROUNDS);
        const figure = ratio(...(await alternate(sides, Number(flags.rounds))));
        rows.set(measure, { 'Through a broker': measure, ...rows.get(measure), [name]: figure });
      }
    } finally {
      await broker.close();
      await server.stop();
    }
  }
  printTable('Our throughput as a multiple of that with zod alone', [...rows.values()]);
} finally {
  await closeClient(client);
  await Promise.all([redis.stop(), postgres.stop()]);
}
