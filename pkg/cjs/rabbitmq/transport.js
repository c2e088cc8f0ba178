"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.rabbitmqTransport = rabbitmqTransport;
const checks_js_1 = require("../options/checks.js");
const delay_js_1 = require("./delay.js");
const publisher_js_1 = require("./publisher.js");
/** Publishes on one confirm channel, which opens with the first message and ends with the connection. */
function rabbitmqTransport(connection, options) {
    (0, publisher_js_1.requireConnection)(connection);
    const publisher = new publisher_js_1.Publisher(connection);
    const { queue, exchange = '', routingKey = queue, ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, 'rabbitmqTransport');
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
            ? (0, delay_js_1.delayed)(queue, delayMs, body, properties)
            : { exchange, routingKey, body, properties });
        return { messageId };
    };
    return {
        system: 'rabbitmq',
        destination: queue ?? exchange,
        limits: () => ({ maxDelayMs: queue ? delay_js_1.MAX_DELAY_MS : 0 }),
        send,
        sendBatch: (messages) => Promise.all(messages.map((message) => send(message).catch((error) => error))),
    };
}
