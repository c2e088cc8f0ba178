import type { PubSub } from '@google-cloud/pubsub';
import { checkName, refuseUnknown } from '../../../options.js';
import {
  type OutgoingMessage,
  type Receipt,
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
import { messageOf, type PubsubMessageOptions } from './message.js';

export interface PubsubTransportOptions extends BrokerTimeoutOptions {
  /** The name of a topic that exists and has a subscription: short, or as `projects/…/topics/…`. */
  readonly topic: string;
}

export interface PubsubTransport extends Transport<PubsubMessageOptions> {
  /** Closes the connection that the first message has opened. */
  close(): Promise<void>;
}

type PubsubOutgoing = OutgoingMessage<PubsubMessageOptions>;

/** A request may have 10 MB, with the topic's name. A delayed message waits in a worker's memory. */
const MAX_BYTES = 10_000_000 - 1_000;
const LIMITS = {
  maxBytes: MAX_BYTES,
  maxBatchBytes: MAX_BYTES,
  maxBatchCount: 1_000,
  maxDelayMs: 3_600_000,
};
/** More than the framing of a message, or of one attribute. */
const FRAMING_BYTES = 16;

const CODES = new Map<unknown, TransportErrorCode>([
  [INVALID_ARGUMENT, 'BROKER_REJECTED'],
  [NOT_FOUND, 'BROKER_REJECTED'],
  [PERMISSION_DENIED, 'BROKER_REJECTED'],
  [RESOURCE_EXHAUSTED, 'BROKER_RATE_LIMITED'],
]);

/** Publishes to a topic. It refuses one without a subscription, where Pub/Sub would drop every message. */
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

  async function sendBatch(
    batch: readonly PubsubOutgoing[],
  ): Promise<(Receipt | TransportError)[]> {
    const topic = await connection.fullName('topics', name);
    const all = batch.map((message) => messageOf(message, timing.clock.now()));
    // One request may hold only one ordering key.
    const byKey = new Map<string, number[]>();
    for (const [index, { orderingKey }] of all.entries()) {
      if (!byKey.get(orderingKey)?.push(index)) byKey.set(orderingKey, [index]);
    }
    const results: (Receipt | TransportError)[] = [];
    async function publish(indexes: number[]): Promise<void> {
      const request = { topic, messages: indexes.map((index) => all[index]) };
      try {
        const [{ messageIds }] = await connection.call((it, options) =>
          it.publisher.publish(request, options),
        );
        for (const [at, index] of indexes.entries())
          results[index] = { messageId: messageIds?.[at] };
      } catch (cause) {
        for (const index of indexes) results[index] = explain(cause);
      }
    }
    await Promise.all(Array.from(byKey.values(), publish));
    return results;
  }

  return {
    system: 'gcp_pubsub',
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
    async send(message) {
      const [result] = await sendBatch([message]);
      if (result instanceof TransportError) throw result;
      return result;
    },
    sendBatch,
    close: () => connection.close(),
  };
}

/** False also where the role may not look. */
export async function dropsMessages(connection: PubsubConnection, topic: string): Promise<boolean> {
  const found = await ifPermitted(
    connection.call((it, options) =>
      it.publisher.listTopicSubscriptions(
        { topic, pageSize: 1 },
        { ...options, autoPaginate: false },
      ),
    ),
  );
  if (found?.[0].length !== 0) return false;
  const about = await ifPermitted(
    connection.call((it, options) => it.publisher.getTopic({ topic }, options)),
  );
  return !about?.[0].messageRetentionDuration;
}
