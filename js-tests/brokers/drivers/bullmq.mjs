import { randomUUID } from 'node:crypto';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { bullmqTransport, bullmqWorker } from 'queue-contract/bullmq';

export { skipWithoutRedis as skip, startRedis as startServer } from '../../support/redis.mjs';
export const system = 'bullmq';
export const textOf = (job) => JSON.stringify(job.data);

export async function connect(port, { redeliverAfterMs = 30_000 } = {}) {
  const connection = { host: '127.0.0.1', port, retryStrategy: () => 100 };
  const redis = new Redis(connection).on('error', () => {});
  const queues = new Map();
  function native(name, options) {
    if (!queues.has(name)) {
      const queue = new Queue(name, { connection: redis, ...options });
      queues.set(name, queue);
      queue.on('error', () => {});
    }
    return queues.get(name);
  }
  const timing = {
    lockDuration: redeliverAfterMs,
    stalledInterval: redeliverAfterMs / 2,
    runRetryDelay: 100,
  };
  return {
    connection,
    redis,
    native,
    createQueue: async (options) => native(`jobs-${randomUUID()}`, options).name,
    transport: (queue, options) => bullmqTransport(native(queue), options),
    worker: (queue, { settings, ...options }) =>
      bullmqWorker(connection, { queue, settings: { ...timing, ...settings }, ...options }),
    async sendRaw(queue, texts) {
      // BullMQ's client can only write JSON, so each job is held back until its data is replaced.
      for (const text of texts) {
        const job = await native(queue).add('raw', {}, { delay: 3_600_000 });
        await redis.hset(native(queue).toKey(job.id), 'data', text);
        await job.promote();
      }
    },
    backlog: (queue) => native(queue).getJobCountByTypes('waiting', 'delayed', 'active'),
    async close() {
      await Promise.all([...queues.values()].map((queue) => queue.close()));
      redis.disconnect();
    },
  };
}
