import type { Options } from 'amqplib';
import { optionalType, refuseUnknown } from '../../../options.js';
import { sha256 } from '../../../sha256.js';
import { BODY_MARK_HEADER, markOf } from '../../../transport/body-mark.js';
import {
  headersOf,
  type OutgoingMessage,
  orderingKeyOf,
  type Receipt,
  type Transport,
  TransportError,
  warnOfUnsupported,
} from '../../../transport/transport.js';
import { type BrokerTimeoutOptions, splitTiming } from '../../../transport/watchdog.js';
import { type AmqpConnection, requireConnection, sharing } from './connection.js';
import { delayed, MAX_DELAY_MS } from './delay.js';
import { redrivenProperties } from './message.js';
import { AmqpPublisher } from './publisher.js';

/** Batches are large, because a batch of any size waits only once for the broker's disk. */
const BATCH_LIMITS = { maxBatchCount: 1000, maxBatchBytes: 4 << 20 };

/**
 * The options of `rabbitmqTransport`. Give either `queue`, or `exchange` and `routingKey`. Only
 * messages that are sent straight to a queue can be delayed.
 */
export type RabbitmqTransportOptions = BrokerTimeoutOptions &
  (
    | { readonly queue: string; readonly exchange?: undefined; readonly routingKey?: undefined }
    | { readonly exchange: string; readonly routingKey: string; readonly queue?: undefined }
  );

/**
 * Makes a transport that publishes to RabbitMQ, and waits for the broker to confirm each message.
 * Its channel is opened on the first send, and closes with the connection.
 */
export function rabbitmqTransport(
  connection: AmqpConnection,
  options: RabbitmqTransportOptions,
): Transport<Options.Publish> {
  requireConnection(connection);
  const [timing, { queue, exchange = '', routingKey = queue, ...rest }] = splitTiming(options);
  refuseUnknown(rest, 'rabbitmqTransport');
  if (typeof routingKey !== 'string' || (queue ? exchange || routingKey !== queue : !exchange)) {
    throw new TypeError('rabbitmqTransport needs either `queue`, or `exchange` and `routingKey`.');
  }
  optionalType(exchange, 'string', 'exchange');
  const publisher = new AmqpPublisher(sharing(connection), timing);
  const warnOfLoss = warnOfUnsupported(`RabbitMQ's "${queue ?? exchange}"`, ['groupId']);

  const send = async (message: OutgoingMessage<Options.Publish>): Promise<Receipt> => {
    const { body, delayMs, deduplicationId, type, native, redriveOptions } = message;
    warnOfLoss(message);
    if (delayMs && native?.expiration !== undefined) {
      const text =
        'RabbitMQ cannot delay a message that has an `expiration`: leave one of them out.';
      throw new TransportError('BROKER_REJECTED', text, { blamesMessage: true });
    }
    const now = timing.clock.now();
    const defaults = {
      messageId: deduplicationId,
      type,
      contentType: 'application/json',
      timestamp: Math.floor(now / 1000),
    };
    const original = redrivenProperties(redriveOptions);
    const headers = Object.assign(
      headersOf(message),
      original?.headers,
      { timestamp_in_ms: now },
      native?.headers,
    );
    if (message.publishId || message.jobKey) headers[BODY_MARK_HEADER] = markOf(sha256(body));
    const properties = Object.assign(defaults, original, native, { headers });
    await publisher.publish(
      queue && delayMs
        ? delayed(queue, delayMs, body, properties)
        : { exchange, routingKey, body, properties },
    );
    return { messageId: properties.messageId };
  };

  return {
    system: 'rabbitmq',
    groupOf: orderingKeyOf,
    destination: queue ?? exchange,
    limits: () => ({ maxDelayMs: queue ? MAX_DELAY_MS : 0, ...BATCH_LIMITS }),
    send,
    sendBatch: (messages) =>
      Promise.all(messages.map((message) => send(message).catch((error: TransportError) => error))),
  };
}
