// Converts an outgoing message to a Pub/Sub message, and a pulled message to a delivery.
import type { protos } from '@google-cloud/pubsub';
import { publishIdOf } from '../../../store/job-key.js';
import type { Delivery } from '../../../transport/delivery.js';
import {
  carriedIn,
  headersOf,
  type OutgoingMessage,
  orderingKeyOf,
  withoutCarried,
} from '../../../transport/transport.js';

type PubsubMessage = protos.google.pubsub.v1.IPubsubMessage;

/** Pub/Sub's own settings for one message, given as the `native` option of a publish. */
export interface PubsubMessageOptions {
  /**
   * Messages with the same ordering key are handled in order, if the subscription has ordering
   * enabled. Default: a hash of the producer's `groupId`, or else of the message's subject, or else
   * no key. A delayed message does not get its subject's key.
   */
  readonly orderingKey?: string | undefined;
  /**
   * Extra attributes. They replace any of this package's attributes with the same name. Default:
   * none.
   */
  readonly attributes?: Readonly<Record<string, string>> | undefined;
}

/**
 * The attribute that holds the time at which a delayed message is due. Pub/Sub cannot delay a
 * message, so the worker that pulls the message holds it until then.
 */
const NOT_BEFORE = 'queue-contract-not-before';
/** A delayed message waits in a worker's memory, and holds back its ordering key. */
export const LONGEST_DELAY_MS = 3_600_000;
const MOST_ATTRIBUTE_BYTES = 1024;

export function messageOf(message: OutgoingMessage<PubsubMessageOptions>, now: number) {
  const { body, type, delayMs, hasDefaultGroup, native, redriveOptions } = message;
  const original: PubsubMessageOptions = redriveOptions?.gcp_pubsub ?? {};
  // Drop a header that is too long, such as a large `baggage`, or Pub/Sub would refuse the message.
  const headers = Object.entries(headersOf(message)).filter(
    ([, value]) => Buffer.byteLength(value) <= MOST_ATTRIBUTE_BYTES,
  );
  const attributes: Record<string, string> = {
    ...original.attributes,
    ...Object.fromEntries(headers),
    ...(type !== undefined && { type }),
    ...(delayMs && { [NOT_BEFORE]: String(now + delayMs) }),
    ...native?.attributes,
  };
  // With its subject's ordering key, a delayed message would hold back that subject's later
  // messages.
  const defaultKey = delayMs && hasDefaultGroup ? undefined : orderingKeyOf(message);
  const orderingKey = native?.orderingKey ?? original.orderingKey ?? defaultKey ?? '';
  return { data: body, attributes, orderingKey };
}

export const notBeforeOf = ({ attributes }: PubsubMessage): number =>
  Number(attributes?.[NOT_BEFORE]) || 0;

export function deliveryOf(message: PubsubMessage, subscription: string): Delivery {
  const { messageId, orderingKey, publishTime, attributes } = message;
  const { seconds, nanos } = publishTime ?? {};
  const visibleAttributes = withoutCarried(attributes ?? undefined);
  const carried = carriedIn(attributes ?? undefined);
  const published = {
    messageId: messageId ?? undefined,
    enqueuedAt: Number(seconds) * 1000 + Math.floor(Number(nanos) / 1e6) || undefined,
  };
  // Google adds attributes of its own, and refuses them in a publish.
  const publishable = Object.entries(visibleAttributes).filter(([name]) => !/^goog/i.test(name));
  const original: PubsubMessageOptions = {
    ...(orderingKey && { orderingKey }),
    ...(publishable.length > 0 && { attributes: Object.fromEntries(publishable) }),
  };
  return {
    system: 'gcp_pubsub',
    destination: subscription,
    ...published,
    traceContext: visibleAttributes,
    type: visibleAttributes.type,
    native: { ...message, attributes: visibleAttributes },
    ...carried,
    // A redrive reaches every subscription. It carries this id, which is the same in all of them,
    // so that those which have run the job see a duplicate.
    publishId: carried.publishId ?? publishIdOf(published),
    redriveOptions: { gcp_pubsub: original },
    deferIfPaused: true,
  };
}
