import type { PubSub } from '@google-cloud/pubsub';
import { checkName, refuseUnknown } from '../../../options.js';
import { type SendResults, sendInParts } from '../../../transport/parts.js';
import {
  type OutgoingMessage,
  onlyReceipt,
  orderingKeyOf,
  type Transport,
  TransportError,
  type TransportErrorCode,
} from '../../../transport/transport.js';
import { type BrokerTimeoutOptions, splitTiming } from '../../../transport/watchdog.js';
import {
  checkPubSub,
  codeOf,
  INVALID_ARGUMENT,
  ifPermitted,
  NOT_FOUND,
  PERMISSION_DENIED,
  PubsubConnection,
  RESOURCE_EXHAUSTED,
} from './connection.js';
import { LONGEST_DELAY_MS, messageOf, type PubsubMessageOptions } from './message.js';

/** The options of `pubsubTransport`. */
export interface PubsubTransportOptions extends BrokerTimeoutOptions {
  /**
   * The topic to publish to, as a short name or as `projects/…/topics/…`. It must exist, and have a
   * subscription or retain messages itself.
   */
  readonly topic: string;
}

/**
 * A transport to one Pub/Sub topic. It has a connection of its own, so close it when you are done.
 */
export interface PubsubTransport extends Transport<PubsubMessageOptions> {
  /** Closes the connection, which is opened on the first send. A later send opens another. */
  close(): Promise<void>;
}

type PubsubOutgoing = OutgoingMessage<PubsubMessageOptions>;

/**
 * A publish request may have 10 MB, including the topic's name. Delays are limited to an hour,
 * because a delayed message waits in a worker's memory.
 */
const MAX_BYTES = 10_000_000 - 1_000;
const LIMITS = {
  maxBytes: MAX_BYTES,
  maxBatchBytes: MAX_BYTES,
  maxBatchCount: 1_000,
  maxDelayMs: LONGEST_DELAY_MS,
};
/** An upper bound on the framing of a message, or of one attribute. */
const FRAMING_BYTES = 16;

const CODES = new Map<unknown, TransportErrorCode>([
  [INVALID_ARGUMENT, 'BROKER_REJECTED'],
  [NOT_FOUND, 'BROKER_REJECTED'],
  [PERMISSION_DENIED, 'BROKER_REJECTED'],
  [RESOURCE_EXHAUSTED, 'BROKER_RATE_LIMITED'],
]);

/**
 * Makes a transport that publishes to a Pub/Sub topic. It refuses to publish to a topic that has no
 * subscription and no retention, because Pub/Sub would drop every message.
 */
export function pubsubTransport(pubsub: PubSub, options: PubsubTransportOptions): PubsubTransport {
  checkPubSub(pubsub);
  const [timing, { topic: name, ...rest }] = splitTiming(options);
  refuseUnknown(rest, 'pubsubTransport');
  checkName(name, 'topic');
  const connection = new PubsubConnection(pubsub, timing);

  function explain(cause: unknown): TransportError {
    const text = `Pub/Sub has not confirmed a message for "${name}": ${Object(cause).message}`;
    return new TransportError(CODES.get(codeOf(cause)) ?? 'BROKER_UNAVAILABLE', text, { cause });
  }

  async function sendBatch(batch: readonly PubsubOutgoing[]): Promise<SendResults> {
    const topic = await connection.fullName('topics', name);
    const all = batch.map((message) => messageOf(message, timing.clock.now()));
    async function publish(messages: typeof all): Promise<SendResults> {
      try {
        const [{ messageIds }] = await connection.call((clients, options) =>
          clients.publisher.publish({ topic, messages }, options),
        );
        return messages.map((_, at) => ({ messageId: messageIds?.[at] }));
      } catch (cause) {
        return messages.map(() => explain(cause));
      }
    }
    // One request may hold only one ordering key.
    return sendInParts(all, ({ orderingKey }) => orderingKey, publish);
  }

  return {
    system: 'gcp_pubsub',
    groupOf: (message) => message.native?.orderingKey ?? orderingKeyOf(message),
    delaysInWorker: true,
    destination: name,
    async limits() {
      const topic = await connection.fullName('topics', name);
      const isDropped = await dropsMessages(connection, topic).catch((cause) => {
        throw explain(cause);
      });
      if (!isDropped) return LIMITS;
      const text = `"${name}" has no subscription, so Pub/Sub would drop each message. Create one first.`;
      throw new TransportError('BROKER_REJECTED', text, { blamesMessage: false });
    },
    sizeOf(message) {
      const { data, attributes, orderingKey } = messageOf(message, timing.clock.now());
      const texts = [orderingKey, ...Object.entries(attributes).flat()];
      return texts.reduce(
        (sum, text) => sum + Buffer.byteLength(text) + FRAMING_BYTES,
        data.length,
      );
    },
    send: (message) => sendBatch([message]).then(onlyReceipt),
    sendBatch,
    close: () => connection.close(),
  };
}

/**
 * Whether a topic has neither a subscription nor message retention. False if the role may not list
 * the topic's subscriptions.
 */
export async function dropsMessages(connection: PubsubConnection, topic: string): Promise<boolean> {
  const found = await ifPermitted(
    connection.call((clients, options) =>
      clients.publisher.listTopicSubscriptions(
        { topic, pageSize: 1 },
        { ...options, autoPaginate: false },
      ),
    ),
  );
  if (found?.[0].length !== 0) return false;
  const topicSettings = await ifPermitted(
    connection.call((clients, options) => clients.publisher.getTopic({ topic }, options)),
  );
  return !topicSettings?.[0].messageRetentionDuration;
}
