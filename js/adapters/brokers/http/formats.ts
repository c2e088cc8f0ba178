import { anyJson } from '../../../boundary/contract/built-in.js';
import { encodeForPublish, MAX_MESSAGE_BYTES, tryDecodeForConsume } from '../../../index.js';
import { type OutgoingMessage, TransportError } from '../../../transport/transport.js';

/** How one kind of HTTP endpoint takes a message. */
export interface HttpFormat {
  readonly system: string;
  readonly url?: string;
  readonly maxBytes?: number;
  readonly maxDelayMs: number;
  /** The size of what `requestBody` returns. */
  sizeOf(message: OutgoingMessage): number;
  requestBody(message: OutgoingMessage): Buffer;
  /** Whether a 2xx reply must contain a message id to count as a confirmation. */
  readonly needsMessageId: boolean;
}

export const bareFormat: HttpFormat = {
  system: 'http',
  maxDelayMs: 0,
  sizeOf: ({ body }) => body.length,
  requestBody: ({ body }) => body,
  needsMessageId: false,
};

const SEVEN_DAYS_MS = 7 * 24 * 60 * 60 * 1000;

export function infraiFormat(queue: string): HttpFormat {
  const opening = ({ deduplicationId, delayMs }: OutgoingMessage): string => {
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
    // Infrai does not say what counts toward its limit of 256 KB, so the whole request is counted.
    maxBytes: MAX_MESSAGE_BYTES,
    maxDelayMs: SEVEN_DAYS_MS,
    sizeOf: (message) => Buffer.byteLength(opening(message)) + message.body.length + 1,
    requestBody: (message) =>
      Buffer.concat([Buffer.from(opening(message)), embeddable(message.body), Buffer.from('}')]),
    needsMessageId: true,
  };
}

/**
 * Checks that a body is JSON before it is put inside the request's JSON. A redriven dead letter may
 * hold any bytes, which could otherwise add fields to the request.
 */
function embeddable(body: Buffer): Buffer {
  const parsed = tryDecodeForConsume(body, anyJson);
  if (parsed.ok) return encodeForPublish(parsed.value, anyJson);
  throw new TransportError('BROKER_REJECTED', 'Infrai takes only JSON as a payload.', {
    cause: parsed.error,
    blamesMessage: true,
  });
}
