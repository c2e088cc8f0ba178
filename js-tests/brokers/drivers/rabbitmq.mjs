import { randomUUID } from 'node:crypto';
import amqplib from 'amqplib';
import { rabbitmqTransport, rabbitmqWorker } from 'queue-contract/rabbitmq';

export {
  skipWithoutRabbitmq as skip,
  startRabbitmq as startServer,
} from '../../support/rabbitmq.mjs';
export const system = 'rabbitmq';
export const textOf = (message) => String(message.content);

export async function connect(port, { redeliverAfterMs = 30_000 } = {}) {
  // RabbitMQ takes messages back from a silent worker after two or three missed heartbeats.
  const heartbeat = Math.max(5, Math.ceil(redeliverAfterMs / 1000));
  const recovery = { maxDelay: 200 };
  const connection = await amqplib.connect(`amqp://127.0.0.1:${port}?heartbeat=${heartbeat}`, {
    recovery,
    noDelay: true,
    timeout: 5000,
  });
  connection.on('error', () => {});

  /** Each use has its own channel, because any refusal closes one. */
  async function withChannel(use) {
    const channel = await connection.createConfirmChannel();
    channel.on('error', () => {});
    const result = await use(channel);
    await channel.close();
    return result;
  }
  const readyIn = (queue) =>
    withChannel((channel) => channel.checkQueue(queue)).then(
      ({ messageCount }) => messageCount,
      (error) => (error.code === 404 ? undefined : Promise.reject(error)),
    );

  return {
    connection,
    withChannel,
    readyIn,
    async createQueue(options) {
      const settings = { arguments: { 'x-queue-type': 'quorum' }, ...options };
      const name = `jobs-${randomUUID()}`;
      await withChannel((channel) => channel.assertQueue(name, settings));
      return name;
    },
    transport: (queue, options) => rabbitmqTransport(connection, { queue, ...options }),
    worker: (queue, options) => rabbitmqWorker(connection, { queue, ...options }),
    sendRaw: (queue, texts, properties) =>
      withChannel((channel) => {
        for (const text of texts) channel.sendToQueue(queue, Buffer.from(text), properties);
        return channel.waitForConfirms();
      }),
    /** AMQP does not count what a worker holds, so this is whole only once they have stopped. */
    async backlog(queue) {
      let delayed = 0;
      for (let seconds = 1; ; seconds *= 2) {
        const count = await readyIn(`${queue}.delay.${seconds}s`);
        if (count === undefined) return delayed + (await readyIn(queue));
        delayed += count;
      }
    },
    close: () => connection.close(),
  };
}
