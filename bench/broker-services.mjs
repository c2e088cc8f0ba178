// On each broker, our calls, and what a careful team would write with its client and zod alone.
import {
  DeleteMessageCommand,
  DeleteQueueCommand,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
  SendMessageCommand,
} from '@aws-sdk/client-sqs';
import { Worker } from 'bullmq';
import * as bullmq from '../js-tests/brokers/drivers/bullmq.mjs';
import * as rabbitmq from '../js-tests/brokers/drivers/rabbitmq.mjs';
import * as sqs from '../js-tests/brokers/drivers/sqs.mjs';
import * as messages from './messages.mjs';
import { payment } from './schemas.mjs';
import { api, load } from './subject.mjs';

const { bullmqProcessor, bullmqTransport } = await load('./bullmq');
const { rabbitmqTransport, rabbitmqWorker } = await load('./rabbitmq');
const { sqsTransport, sqsWorker } = await load('./sqs');

export const catalog = api.defineCatalog({ name: 'bench', contracts: { payment } });
export const commands = (count) => Array.from({ length: count }, messages.payment);

const textOf = (command) => JSON.stringify(payment.parse(command));

function onBullmq({ native, connection, createQueue }) {
  function start(queue, concurrency, processor) {
    const worker = new Worker(queue, processor, { connection, concurrency });
    return { stop: () => worker.close() };
  }
  const jobOf = (command) => ({ name: 'payment', data: payment.parse(command) });
  return {
    createQueue,
    removeQueue: (queue) => native(queue).obliterate({ force: true }),
    transport: (queue) => bullmqTransport(native(queue)),
    worker: (queue, { consumer, concurrency }) =>
      start(queue, concurrency, bullmqProcessor(consumer)),
    unrecordedWorker: (queue, concurrency, handlers) =>
      start(queue, concurrency, bullmqProcessor({ catalog, handlers })),
    add: (queue, command) => native(queue).add('payment', payment.parse(command)),
    addBulk: (queue, batch) => native(queue).addBulk(batch.map(jobOf)),
    plainWorker: (queue, concurrency, handler) =>
      start(queue, concurrency, async (job) => handler(payment.parse(job.data))),
  };
}

async function onRabbitmq({ connection, createQueue }) {
  const channel = await connection.createConfirmChannel();
  const add = (queue, command) =>
    new Promise((resolve, reject) => {
      const confirmed = (error) => (error ? reject(error) : resolve());
      const properties = { persistent: true, type: 'payment' };
      channel.sendToQueue(queue, Buffer.from(textOf(command)), properties, confirmed);
    });
  return {
    createQueue,
    removeQueue: (queue) => channel.deleteQueue(queue),
    transport: (queue) => rabbitmqTransport(connection, { queue }),
    worker: (queue, options) => rabbitmqWorker(connection, { queue, ...options }),
    add,
    addBulk: (queue, batch) => Promise.all(batch.map((command) => add(queue, command))),
    async plainWorker(queue, concurrency, handler) {
      const own = await connection.createChannel();
      await own.prefetch(concurrency);
      await own.consume(queue, async (message) => {
        await handler(payment.parse(JSON.parse(message.content)));
        own.ack(message);
      });
      return { stop: () => own.close() };
    },
  };
}

function onSqs({ client, createQueue }) {
  return {
    createQueue,
    removeQueue: (QueueUrl) => client.send(new DeleteQueueCommand({ QueueUrl })),
    transport: (queueUrl) => sqsTransport(client, { queueUrl }),
    worker: (queueUrl, options) => sqsWorker(client, { queueUrl, ...options }),
    add: (QueueUrl, command) =>
      client.send(new SendMessageCommand({ QueueUrl, MessageBody: textOf(command) })),
    async addBulk(QueueUrl, batch) {
      const all = batch.map((command, at) => ({ Id: `${at}`, MessageBody: textOf(command) }));
      while (all.length > 0)
        await client.send(new SendMessageBatchCommand({ QueueUrl, Entries: all.splice(0, 10) }));
    },
    plainWorker(QueueUrl, concurrency, handler) {
      let isStopped = false;
      async function handle({ Body, ReceiptHandle }) {
        await handler(payment.parse(JSON.parse(Body)));
        await client.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
      }
      async function poll() {
        const request = { QueueUrl, MaxNumberOfMessages: 8, WaitTimeSeconds: 1 };
        while (!isStopped) {
          const { Messages = [] } = await client.send(new ReceiveMessageCommand(request));
          await Promise.all(Messages.map(handle));
        }
      }
      const polling = Promise.all(Array.from({ length: concurrency / 8 }, poll));
      return {
        stop() {
          isStopped = true;
          return polling;
        },
      };
    },
  };
}

/** `count` is the jobs in one turn. */
export const BROKERS = {
  BullMQ: { driver: bullmq, serviceOn: onBullmq, count: 2000 },
  RabbitMQ: { driver: rabbitmq, serviceOn: onRabbitmq, count: 2000 },
  SQS: { driver: sqs, serviceOn: onSqs, count: 120 },
};
