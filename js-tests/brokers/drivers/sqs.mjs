import { randomUUID } from 'node:crypto';
import {
  CreateQueueCommand,
  GetQueueAttributesCommand,
  SendMessageCommand,
} from '@aws-sdk/client-sqs';
import { sqsTransport, sqsWorker } from 'queue-contract/sqs';
import { loopbackSqsClient } from '../../support/moto.mjs';

export { skipWithoutMoto as skip, startMoto as startServer } from '../../support/moto.mjs';
export const system = 'aws_sqs';
export const textOf = (message) => message.Body;
export const groupOf = (message) => message.Attributes.MessageGroupId;
export const groupsOnlyOnRequest = true;

const COUNTS = ['', 'NotVisible', 'Delayed'].map((kind) => `ApproximateNumberOfMessages${kind}`);

/** moto polls on for a client that has gone, and a poll does not notice a FIFO group come free. */
const shortenPolls = (next) => (request) => {
  const { input } = request;
  return next(
    input.WaitTimeSeconds ? { ...request, input: { ...input, WaitTimeSeconds: 1 } } : request,
  );
};

export async function connect(port, { redeliverAfterMs = 30_000 } = {}) {
  const client = loopbackSqsClient(port);
  client.middlewareStack.add(shortenPolls, { step: 'initialize' });
  async function attributes(QueueUrl) {
    const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] });
    return (await client.send(command)).Attributes;
  }
  return {
    client,
    attributes,
    async createQueue(Attributes = {}) {
      const QueueName = `jobs-${randomUUID()}${Attributes.FifoQueue ? '.fifo' : ''}`;
      return (await client.send(new CreateQueueCommand({ QueueName, Attributes }))).QueueUrl;
    },
    transport: (queueUrl, options) => sqsTransport(client, { queueUrl, ...options }),
    worker: (queueUrl, options) =>
      sqsWorker(client, { queueUrl, visibilityMs: redeliverAfterMs, ...options }),
    async sendRaw(QueueUrl, texts) {
      for (const MessageBody of texts) {
        await client.send(new SendMessageCommand({ QueueUrl, MessageBody }));
      }
    },
    async backlog(queueUrl) {
      const counts = await attributes(queueUrl);
      return COUNTS.reduce((sum, name) => sum + Number(counts[name]), 0);
    },
    close: async () => client.destroy(),
  };
}
