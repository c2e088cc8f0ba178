"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.deliveryOf = deliveryOf;
exports.propertiesToResend = propertiesToResend;
exports.wasRejectedBy = wasRejectedBy;
function deliveryOf({ properties }, queue) {
    const { messageId, timestamp, headers } = properties;
    // AMQP's timestamp is in seconds, but many publishers fill it from Date.now().
    const enqueuedAt = headers?.timestamp_in_ms ?? (timestamp < 1e11 ? timestamp * 1000 : timestamp);
    return {
        system: 'rabbitmq',
        destination: queue,
        messageId,
        enqueuedAt: typeof enqueuedAt === 'number' ? enqueuedAt : undefined,
        traceContext: headers,
    };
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
