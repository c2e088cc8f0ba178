import { refuseUnknown } from '../options/checks.js';
import { delayed, MAX_DELAY_MS } from './delay.js';
import { Publisher, requireConnection } from './publisher.js';
/** Publishes on one confirm channel, which opens with the first message and ends with the connection. */
export function rabbitmqTransport(connection, options) {
    requireConnection(connection);
    const publisher = new Publisher(connection);
    const { queue, exchange = '', routingKey = queue, ...rest } = options;
    refuseUnknown(rest, 'rabbitmqTransport');
    if (typeof routingKey !== 'string' || (queue ? exchange || routingKey !== queue : !exchange)) {
        throw new TypeError('rabbitmqTransport needs either `queue`, or `exchange` and `routingKey`.');
    }
    const send = async (message) => {
        const { body, delayMs, deduplicationId: messageId } = message;
        const now = Date.now();
        const properties = {
            messageId,
            contentType: 'application/json',
            timestamp: Math.floor(now / 1000),
            headers: { ...message.traceContext, timestamp_in_ms: now },
        };
        await publisher.publish(queue && delayMs
            ? delayed(queue, delayMs, body, properties)
            : { exchange, routingKey, body, properties });
        return { messageId };
    };
    return {
        system: 'rabbitmq',
        destination: queue ?? exchange,
        limits: () => ({ maxDelayMs: queue ? MAX_DELAY_MS : 0 }),
        send,
        sendBatch: (messages) => Promise.all(messages.map((message) => send(message).catch((error) => error))),
    };
}
