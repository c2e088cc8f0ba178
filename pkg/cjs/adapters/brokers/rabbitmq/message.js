"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.deliveryOf = deliveryOf;
exports.redeliveriesOf = redeliveriesOf;
exports.propertiesToResend = propertiesToResend;
exports.wasRejectedBy = wasRejectedBy;
const transport_js_1 = require("../../../transport/transport.js");
function deliveryOf(message, queue) {
    const { messageId, timestamp, headers, type, priority, correlationId, replyTo } = message.properties;
    // AMQP's timestamp is in seconds, but many publishers fill it from Date.now().
    const enqueuedAt = headers?.timestamp_in_ms ?? (timestamp < 1e11 ? timestamp * 1000 : timestamp);
    const { jobKey, publishedAt } = (0, transport_js_1.carriedIn)(headers);
    // A message that was published just after an erasure must not pass for an earlier one.
    const endOfSecond = headers?.timestamp_in_ms === undefined && timestamp < 1e11 ? enqueuedAt + 999 : undefined;
    return {
        system: 'rabbitmq',
        destination: queue,
        messageId,
        enqueuedAt: typeof enqueuedAt === 'number' ? enqueuedAt : undefined,
        traceContext: headers,
        type,
        native: message,
        jobKey,
        publishedAt: publishedAt ?? endOfSecond,
        redriveOptions: { rabbitmq: { priority, correlationId, replyTo } },
        deferIfPaused: true,
    };
}
/** How often a quorum queue has had this message back from a worker that did not settle it. */
function redeliveriesOf({ properties }) {
    return Number(properties.headers?.['x-delivery-count']) || 0;
}
/**
 * The broker's own account of the last trip. With `x-death` kept, it would take the next trip
 * through a delay queue for a cycle, and `CC` would send the copy to other queues.
 */
const TRIP_HEADER = /^(x-death|x-(first|last)-death-.*|x-(delivery|acquired)-count|CC)$/;
/**
 * The properties under which to publish a message again. An `expiration` would cut its delay short,
 * and the broker refuses a `userId` that is not the worker's own.
 */
function propertiesToResend({ properties }) {
    const { expiration: _expiration, userId: _userId, headers = {}, ...kept } = properties;
    const entries = Object.entries(headers).filter(([name]) => !TRIP_HEADER.test(name));
    return { ...kept, headers: Object.fromEntries(entries) };
}
/** Whether `queue` has rejected this message before, and its dead-letter exchange led back here. */
function wasRejectedBy({ properties }, queue) {
    const deaths = properties.headers?.['x-death'];
    return (Array.isArray(deaths) &&
        deaths.some((death) => death?.queue === queue && death.reason === 'rejected'));
}
