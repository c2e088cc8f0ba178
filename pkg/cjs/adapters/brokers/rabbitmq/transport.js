"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.rabbitmqTransport = rabbitmqTransport;
const options_js_1 = require("../../../options.js");
const transport_js_1 = require("../../../transport/transport.js");
const watchdog_js_1 = require("../../../transport/watchdog.js");
const connection_js_1 = require("./connection.js");
const delay_js_1 = require("./delay.js");
const publisher_js_1 = require("./publisher.js");
/** Publishes on one confirm channel, which opens with the first message and ends with the connection. */
function rabbitmqTransport(connection, options) {
    (0, connection_js_1.requireConnection)(connection);
    const [timing, { queue, exchange = '', routingKey = queue, ...rest }] = (0, watchdog_js_1.splitTiming)(options);
    (0, options_js_1.refuseUnknown)(rest, 'rabbitmqTransport');
    if (typeof routingKey !== 'string' || (queue ? exchange || routingKey !== queue : !exchange)) {
        throw new TypeError('rabbitmqTransport needs either `queue`, or `exchange` and `routingKey`.');
    }
    (0, options_js_1.optionalType)(exchange, 'string', 'exchange');
    const publisher = new publisher_js_1.Publisher((0, connection_js_1.sharing)(connection), timing);
    const warnOfLoss = (0, transport_js_1.warnOfUnsupported)(`RabbitMQ's "${queue ?? exchange}"`, ['groupId']);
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
            headers: { ...(0, transport_js_1.headersOf)(message), timestamp_in_ms: now, ...native?.headers },
        };
        await publisher.publish(queue && delayMs
            ? (0, delay_js_1.delayed)(queue, delayMs, body, properties)
            : { exchange, routingKey, body, properties });
        return { messageId: properties.messageId };
    };
    return {
        system: 'rabbitmq',
        destination: queue ?? exchange,
        limits: () => ({ maxDelayMs: queue ? delay_js_1.MAX_DELAY_MS : 0 }),
        send,
        sendBatch: (messages) => Promise.all(messages.map((message) => send(message).catch((error) => error))),
    };
}
