import type { Message, Options, XDeath } from 'amqplib';
import type { Clock } from '../../../clock.js';
import { extended } from '../../../extended.js';
import { sha256 } from '../../../sha256.js';
import { anonymousId } from '../../../store/job-key.js';
import { BODY_MARK_HEADER, markOf } from '../../../transport/body-mark.js';
import type { Delivery } from '../../../transport/delivery.js';
import { asManyAsFit } from '../../../transport/limits.js';
import {
  type BrokerOptions,
  carriedIn,
  PUBLISH_ID_HEADER,
  revivedHeaders,
  withoutCarried,
} from '../../../transport/transport.js';
import { encodedSizeOf, MOST_HEADER_BYTES } from './header-size.js';

/**
 * Gives a publish id to a message from another producer, in a header that copies of the message
 * keep. RabbitMQ assigns no id, and a publisher may reuse a `messageId`, so the id is a hash that
 * also covers the timestamp, the type, the routing key and the body. Returns true if the message
 * has no `messageId`, and so got a newly generated id.
 */
export function identify(message: Message, clock: Clock): boolean {
  const { properties, content } = message;
  if (carriedIn(properties.headers).publishId) return false;
  const { timestamp, type } = properties;
  const messageId = properties.messageId ?? celeryTaskIn(properties)?.id;
  const bodyHash = sha256(content);
  const id = messageId
    ? sha256(JSON.stringify([messageId, timestamp, type, firstRoutingKeyOf(message), bodyHash]))
    : anonymousId(clock);
  const ours = { [PUBLISH_ID_HEADER]: id, [BODY_MARK_HEADER]: markOf(bodyHash) };
  properties.headers = { ...properties.headers, ...ours };
  return !messageId;
}

/**
 * Celery puts a task's name and id in headers, and repeats the id as the correlation id. Without
 * that sign, a header named `id` may be about anything.
 */
function celeryTaskIn({ headers, correlationId }: Message['properties']) {
  if (typeof headers?.task !== 'string') return undefined;
  return { name: headers.task, id: headers.id === correlationId ? correlationId : undefined };
}

export function deliveryOf(message: Message, queue: string): Delivery {
  const { messageId, timestamp, headers, type, priority, correlationId, replyTo } =
    message.properties;
  // AMQP's timestamp is in seconds, but many publishers fill it from Date.now().
  const enqueuedAt = headers?.timestamp_in_ms ?? (timestamp < 1e11 ? timestamp * 1000 : timestamp);
  const { jobKey, publishId, publishedAt } = carriedIn(headers);
  // A timestamp in seconds is rounded up to the end of its second. Otherwise a message published
  // just after an erasure could seem to be from before it, and would not run.
  const endOfSecond =
    headers?.timestamp_in_ms === undefined && timestamp < 1e11 ? enqueuedAt + 999 : undefined;
  const task = celeryTaskIn(message.properties);
  const visibleHeaders = withoutCarried(headers);
  return {
    system: 'rabbitmq',
    destination: queue,
    messageId: messageId ?? task?.id,
    enqueuedAt: typeof enqueuedAt === 'number' ? enqueuedAt : undefined,
    traceContext: visibleHeaders,
    type: type ?? task?.name,
    native: extended(message, {
      properties: extended(message.properties, { headers: visibleHeaders }),
    }),
    jobKey,
    publishId,
    publishedAt: publishedAt ?? endOfSecond,
    redriveOptions: { rabbitmq: { priority, correlationId, replyTo, headers: visibleHeaders } },
    deferIfPaused: true,
  };
}

/**
 * How many times this message has returned to a quorum queue from a worker that did not settle it.
 */
export function redeliveriesOf({ properties }: Message): number {
  return Number(properties.headers?.['x-delivery-count']) || 0;
}

/**
 * Headers that a republished copy must not keep. Most are the broker's record of earlier
 * deliveries. With `x-death`, the broker would take another pass through a delay queue for a cycle.
 * `CC` would send the copy to other queues.
 */
const HEADER_NOT_TO_COPY = /^(x-death|x-(first|last)-death-.*|x-(delivery|acquired)-count|CC)$/;

/**
 * The properties under which to publish a message again. An `expiration` would cut its delay short,
 * and the broker refuses a `userId` that is not the worker's own.
 */
export function propertiesToResend({ properties }: Message): Options.Publish {
  const { expiration: _expiration, userId: _userId, headers = {}, ...kept } = properties;
  const entries = Object.entries(headers).filter(([name]) => !HEADER_NOT_TO_COPY.test(name));
  return { ...kept, headers: Object.fromEntries(entries) };
}

/** Plugins would drop or delay a redriven message that kept one of these. */
const PLUGIN_HEADERS = ['x-deduplication-header', 'x-delay'];

/** This leaves room for the headers that a redrive adds. */
const MOST_REDRIVEN_BYTES = MOST_HEADER_BYTES - 1024;

/** The properties that a redriven message had when it became a dead letter. */
export function redrivenProperties(
  options: BrokerOptions | undefined,
): Options.Publish | undefined {
  if (!options?.rabbitmq) return undefined;
  const { headers, ...properties }: Options.Publish = options.rabbitmq;
  const entries = Object.entries(revivedHeaders(headers) ?? {}).filter(
    ([name]) => !HEADER_NOT_TO_COPY.test(name) && !PLUGIN_HEADERS.includes(name),
  );
  const kept = asManyAsFit(entries, MOST_REDRIVEN_BYTES, encodedSizeOf);
  return { ...properties, headers: Object.fromEntries(kept) };
}

/** The broker's record of each queue that has dead-lettered this message, and why. */
function deathsOf({ properties }: Message): Partial<XDeath>[] {
  const deaths = properties.headers?.['x-death'];
  return Array.isArray(deaths) ? deaths.map(Object) : [];
}

/** A dead-letter exchange may change the routing key. The earliest death comes last. */
function firstRoutingKeyOf(message: Message): unknown {
  return deathsOf(message).at(-1)?.['routing-keys']?.[0] ?? message.fields.routingKey;
}

/** Whether `queue` has rejected this message before, and its dead-letter exchange led back here. */
export function wasRejectedBy(message: Message, queue: string): boolean {
  return deathsOf(message).some((death) => death.queue === queue && death.reason === 'rejected');
}

/** Whether a length limit has pushed this message out of one of the delay queues of `queue`. */
export function wasEvicted(message: Message, queue: string): boolean {
  return deathsOf(message).some(
    (death) => death.reason === 'maxlen' && String(death.queue).startsWith(`${queue}.delay.`),
  );
}
