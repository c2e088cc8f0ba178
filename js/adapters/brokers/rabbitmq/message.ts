import type { Message, Options } from 'amqplib';
import type { Clock } from '../../../clock.js';
import { extended } from '../../../extended.js';
import { anonymousId } from '../../../store/job-key.js';
import { sha256 } from '../../../store/keys.js';
import type { Delivery } from '../../../transport/delivery.js';
import { carriedIn, PUBLISH_ID_HEADER, withoutCarried } from '../../../transport/transport.js';

/**
 * Gives another producer's message a publish id, in the header that its copies keep. Returns whether
 * the id is made up. RabbitMQ has none of its own, and a publisher may give `messageId` to many
 * messages, so the time and the body count too.
 */
export function identify({ properties, content }: Message, clock: Clock): boolean {
  if (carriedIn(properties.headers).publishId) return false;
  const { messageId, timestamp, type } = properties;
  const id = messageId
    ? sha256(JSON.stringify([messageId, timestamp, type, sha256(content)]))
    : anonymousId(clock);
  properties.headers = { ...properties.headers, [PUBLISH_ID_HEADER]: id };
  return !messageId;
}

export function deliveryOf(message: Message, queue: string): Delivery {
  const { messageId, timestamp, headers, type, priority, correlationId, replyTo } =
    message.properties;
  // AMQP's timestamp is in seconds, but many publishers fill it from Date.now().
  const enqueuedAt = headers?.timestamp_in_ms ?? (timestamp < 1e11 ? timestamp * 1000 : timestamp);
  const { jobKey, publishId, publishedAt } = carriedIn(headers);
  // A message that was published just after an erasure must not pass for an earlier one.
  const endOfSecond =
    headers?.timestamp_in_ms === undefined && timestamp < 1e11 ? enqueuedAt + 999 : undefined;
  const shown = withoutCarried(headers);
  return {
    system: 'rabbitmq',
    destination: queue,
    messageId,
    enqueuedAt: typeof enqueuedAt === 'number' ? enqueuedAt : undefined,
    traceContext: shown,
    // Celery has the name of its task in a header.
    type: type ?? (typeof headers?.task === 'string' ? headers.task : undefined),
    native: extended(message, { properties: extended(message.properties, { headers: shown }) }),
    jobKey,
    publishId,
    publishedAt: publishedAt ?? endOfSecond,
    redriveOptions: { rabbitmq: { priority, correlationId, replyTo } },
    deferIfPaused: true,
  };
}

/** How often a quorum queue has had this message back from a worker that did not settle it. */
export function redeliveriesOf({ properties }: Message): number {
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
export function propertiesToResend({ properties }: Message): Options.Publish {
  const { expiration: _expiration, userId: _userId, headers = {}, ...kept } = properties;
  const entries = Object.entries(headers).filter(([name]) => !TRIP_HEADER.test(name));
  return { ...kept, headers: Object.fromEntries(entries) };
}

/** Whether `queue` has rejected this message before, and its dead-letter exchange led back here. */
export function wasRejectedBy({ properties }: Message, queue: string): boolean {
  const deaths = properties.headers?.['x-death'];
  return (
    Array.isArray(deaths) &&
    deaths.some((death) => death?.queue === queue && death.reason === 'rejected')
  );
}
