import { optionalType, refuseUnknown } from '../../../options.js';
import { headersOf, warnOfUnsupported, } from '../../../transport/transport.js';
import { splitTiming } from '../../../transport/watchdog.js';
import { requireConnection, sharing } from './connection.js';
import { delayed, MAX_DELAY_MS } from './delay.js';
import { Publisher } from './publisher.js';
/** Publishes on one confirm channel, which opens with the first message and ends with the connection. */
export function rabbitmqTransport(connection, options) {
    requireConnection(connection);
    const [timing, { queue, exchange = '', routingKey = queue, ...rest }] = splitTiming(options);
    refuseUnknown(rest, 'rabbitmqTransport');
    if (typeof routingKey !== 'string' || (queue ? exchange || routingKey !== queue : !exchange)) {
        throw new TypeError('rabbitmqTransport needs either `queue`, or `exchange` and `routingKey`.');
    }
    optionalType(exchange, 'string', 'exchange');
    const publisher = new Publisher(sharing(connection), timing);
    const warnOfLoss = warnOfUnsupported(`RabbitMQ's "${queue ?? exchange}"`, ['groupId']);
    const send = async (message) => {
        const { body, delayMs, deduplicationId, type, native, redriveOptions } = message;
        warnOfLoss(message);
        const now = timing.clock.now();
        const properties = {
            messageId: deduplicationId,
            type,
            contentType: 'application/json',
            timestamp: Math.floor(now / 1000),
            ...redriveOptions?.rabbitmq,
            ...native,
            headers: { ...headersOf(message), timestamp_in_ms: now, ...native?.headers },
        };
        await publisher.publish(queue && delayMs
            ? delayed(queue, delayMs, body, properties)
            : { exchange, routingKey, body, properties });
        return { messageId: properties.messageId };
    };
    return {
        system: 'rabbitmq',
        destination: queue ?? exchange,
        limits: () => ({ maxDelayMs: queue ? MAX_DELAY_MS : 0 }),
        send,
        sendBatch: (messages) => Promise.all(messages.map((message) => send(message).catch((error) => error))),
    };
}
