import { randomUUID } from 'node:crypto';
import { PubSub, v1 } from '@google-cloud/pubsub';
import { pubsubTransport, pubsubWorker } from 'queue-contract/pubsub';

export { skipWithoutPubsub as skip, startPubsub as startServer } from '../../support/pubsub.mjs';
export const system = 'gcp_pubsub';
export const textOf = (message) => String(message.data);
export const groupOf = (message) => message.orderingKey || undefined;
export const keepsItsRetries = true;
export const withKeysInOrder = { enableMessageOrdering: true };

// With this, an address and a project, the client looks nowhere else.
process.env.METADATA_SERVER_DETECTION = 'none';
const PROJECT = 'projects/test';

/** A queue is a topic, and a subscription of the same name. */
export async function connect(port, { redeliverAfterMs = 30_000 } = {}) {
  const apiEndpoint = `127.0.0.1:${port}`;
  const pubsub = new PubSub({ projectId: 'test', apiEndpoint, emulatorMode: true });
  const config = await pubsub.getClientConfig();
  const [publisher, subscriber] = [new v1.PublisherClient(config), new v1.SubscriberClient(config)];
  const closing = [publisher, subscriber];

  async function createTopic() {
    const [{ name }] = await publisher.createTopic({
      name: `${PROJECT}/topics/jobs-${randomUUID()}`,
    });
    return name;
  }

  return {
    createTopic,
    /** With ordering, the emulator mishandles messages that have no key, so it is off unless asked for. */
    async createQueue(settings) {
      const topic = await createTopic();
      const name = topic.replace('topics', 'subscriptions');
      await subscriber.createSubscription({ name, topic, ...settings });
      return topic.split('/').at(-1);
    },
    deleteTopic: (name) => publisher.deleteTopic({ topic: `${PROJECT}/topics/${name}` }),
    async subscribeTo(queue, name) {
      const topic = `${PROJECT}/topics/${queue}`;
      await subscriber.createSubscription({ name: `${PROJECT}/subscriptions/${name}`, topic });
    },
    transport(topic, options) {
      closing.push(pubsubTransport(pubsub, { topic, ...options }));
      return closing.at(-1);
    },
    worker: (subscription, options) =>
      pubsubWorker(pubsub, { subscription, ackDeadlineMs: redeliverAfterMs, ...options }),
    async sendRaw(queue, texts, attributes) {
      const messages = texts.map((text) => ({ data: Buffer.from(text), attributes }));
      await publisher.publish({ topic: `${PROJECT}/topics/${queue}`, messages });
    },
    /** Pub/Sub gives no count, so this takes what it can get, and gives it back. */
    async backlog(queue) {
      // The connection that made the queue may have been silenced since.
      const fresh = new v1.SubscriberClient({ ...config, 'grpc.use_local_subchannel_pool': 1 });
      const subscription = `${PROJECT}/subscriptions/${queue}`;
      const request = { subscription, maxMessages: 1_000, returnImmediately: true };
      const [{ receivedMessages }] = await fresh.pull(request);
      const ackIds = receivedMessages.map(({ ackId }) => ackId);
      if (ackIds.length > 0) {
        await fresh.modifyAckDeadline({ subscription, ackIds, ackDeadlineSeconds: 0 });
      }
      await fresh.close();
      return ackIds.length;
    },
    close: () => Promise.all(closing.map((one) => one.close())),
  };
}
