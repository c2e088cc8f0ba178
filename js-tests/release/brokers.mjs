// The three brokers, each with a transport and a worker from whichever release `api` is.
import { CreateQueueCommand } from '@aws-sdk/client-sqs';
import amqplib from 'amqplib';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { loopbackSqsClient, skipWithoutMoto, startMoto } from '../support/moto.mjs';
import { skipWithoutRabbitmq, startRabbitmq } from '../support/rabbitmq.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';

export const skipWithoutBrokers = skipWithoutRedis || skipWithoutRabbitmq || skipWithoutMoto;

export async function startBrokers() {
  const [bullmq, rabbitmq, sqs] = await Promise.all([openBullmq(), openRabbitmq(), openSqs()]);
  const stop = () => Promise.all([bullmq.stop(), rabbitmq.stop(), sqs.stop()]);
  return { bullmq, rabbitmq, sqs, stop };
}

async function openBullmq() {
  const server = await startRedis();
  const redis = new Redis(server.connection);
  return {
    port: server.port,
    redis,
    // The first job creates it.
    createQueue: async () => {},
    transport: (api, queue) => api.bullmqTransport(new Queue(queue, { connection: redis })),
    worker: (api, queue, consumer) => api.bullmqWorker(server.connection, { queue, consumer }),
    stop: () => redis.quit().then(server.stop),
  };
}

async function openRabbitmq() {
  const server = await startRabbitmq();
  const connection = await amqplib.connect(server.url);
  const channel = await connection.createConfirmChannel();
  return {
    url: server.url,
    channel,
    createQueue: (queue) => channel.assertQueue(queue, { arguments: { 'x-queue-type': 'quorum' } }),
    transport: (api, queue) => api.rabbitmqTransport(connection, { queue }),
    worker: (api, queue, consumer) => api.rabbitmqWorker(connection, { queue, consumer }),
    stop: () => connection.close().then(server.stop),
  };
}

async function openSqs() {
  const server = await startMoto();
  const client = loopbackSqsClient(server.port);
  // moto polls on for a client that has gone, and would take the next worker's message.
  const shortenPolls = (next) => (request) =>
    next({ ...request, input: { ...request.input, WaitTimeSeconds: 0 } });
  client.middlewareStack.add(shortenPolls, { step: 'initialize' });
  const urlOf = (queue) => `http://127.0.0.1:${server.port}/123456789012/${queue}`;
  return {
    port: server.port,
    client,
    urlOf,
    createQueue: (QueueName) => client.send(new CreateQueueCommand({ QueueName })),
    transport: (api, queue) => api.sqsTransport(client, { queueUrl: urlOf(queue) }),
    worker: (api, queue, consumer) =>
      api.sqsWorker(client, { queueUrl: urlOf(queue), consumer, visibilityMs: 5000 }),
    stop() {
      client.destroy();
      return server.stop();
    },
  };
}
