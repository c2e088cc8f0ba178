import { anyJson } from '../../../boundary/contract/built-in.js';
import { encodeForPublish, MAX_MESSAGE_BYTES, tryDecodeForConsume } from '../../../index.js';
import { TransportError } from '../../../transport/transport.js';
export const bareFormat = {
    system: 'http',
    maxDelayMs: 0,
    sizeOf: ({ body }) => body.length,
    requestBody: ({ body }) => body,
    needsMessageId: false,
};
const SEVEN_DAYS_MS = 7 * 24 * 60 * 60 * 1000;
export function infraiFormat(queue) {
    const opening = ({ deduplicationId, delayMs }) => {
        const fields = JSON.stringify({
            queue,
            idempotency_key: deduplicationId,
            delay_seconds: delayMs ? Math.ceil(delayMs / 1000) : undefined,
        });
        return `${fields.slice(0, -1)},"payload":`;
    };
    return {
        system: 'infrai',
        url: 'https://api.infrai.cc/v1/queue/publish',
        // Infrai does not say what counts toward its 256 KB, so here the whole request does.
        maxBytes: MAX_MESSAGE_BYTES,
        maxDelayMs: SEVEN_DAYS_MS,
        sizeOf: (message) => Buffer.byteLength(opening(message)) + message.body.length + 1,
        requestBody: (message) => Buffer.concat([Buffer.from(opening(message)), embeddable(message.body), Buffer.from('}')]),
        needsMessageId: true,
    };
}
/** A redriven dead letter may hold any bytes, and those must not break out of the wrapper. */
function embeddable(body) {
    const parsed = tryDecodeForConsume(body, anyJson);
    if (parsed.ok)
        return encodeForPublish(parsed.value, anyJson);
    throw new TransportError('BROKER_REJECTED', 'Infrai takes only JSON as a payload.', {
        cause: parsed.error,
        blamesMessage: true,
    });
}
