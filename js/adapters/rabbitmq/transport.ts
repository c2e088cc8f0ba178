import { refuseUnknown } from '../../options.js';
import type {
  OutgoingMessage,
  Receipt,
  Transport,
  TransportError,
} from '../../transport/transport.js';
import { delayed, MAX_DELAY_MS } from './delay.js';
import { type Connection, Publisher, requireConnection } from './publisher.js';

/** Where messages go. Only those sent straight to a queue can be delayed. */
export type RabbitmqTransportOptions =
  | { readonly queue: string; readonly exchange?: undefined; readonly routingKey?: undefined }
  | { readonly exchange: string; readonly routingKey: string; readonly queue?: undefined };

/** Publishes on one confirm channel, which opens with the first message and ends with the connection. */
export function rabbitmqTransport(
  connection: Connection,
  options: RabbitmqTransportOptions,
): Transport {
  requireConnection(connection);
  const publisher = new Publisher(connection);
  const { queue, exchange = '', routingKey = queue, ...rest } = options;
  refuseUnknown(rest, 'rabbitmqTransport');
  if (typeof routingKey !== 'string' || (queue ? exchange || routingKey !== queue : !exchange)) {
    throw new TypeError('rabbitmqTransport needs either `queue`, or `exchange` and `routingKey`.');
  }

  const send = async (message: OutgoingMessage): Promise<Receipt> => {
    const { body, delayMs, deduplicationId: messageId } = message;
    const now = Date.now();
    const properties = {
      messageId,
      contentType: 'application/json',
      timestamp: Math.floor(now / 1000),
      headers: { ...message.traceContext, timestamp_in_ms: now },
    };
    await publisher.publish(
      queue && delayMs
        ? delayed(queue, delayMs, body, properties)
        : { exchange, routingKey, body, properties },
    );
    return { messageId };
  };

  return {
    system: 'rabbitmq',
    destination: queue ?? exchange,
    limits: () => ({ maxDelayMs: queue ? MAX_DELAY_MS : 0 }),
    send,
    sendBatch: (messages) =>
      Promise.all(messages.map((message) => send(message).catch((error: TransportError) => error))),
  };
}
