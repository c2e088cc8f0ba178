// A message as Pub/Sub has it, in both directions.
import type { protos } from '@google-cloud/pubsub';
import type { Delivery } from '../../../transport/delivery.js';
import {
  carriedIn,
  headersOf,
  type OutgoingMessage,
  orderingKeyOf,
  withoutCarried,
} from '../../../transport/transport.js';

type PubsubMessage = protos.google.pubsub.v1.IPubsubMessage;

/** What a message can be given beside its data. */
export interface PubsubMessageOptions {
  /** Default: the group's id, or else a hash of the subject, or else none. */
  readonly orderingKey?: string | undefined;
  readonly attributes?: Readonly<Record<string, string>> | undefined;
}

/** Pub/Sub cannot delay a message, so the worker that takes it waits until then. */
const NOT_BEFORE = 'queue-contract-not-before';
const MOST_ATTRIBUTE_BYTES = 1024;

export function messageOf(message: OutgoingMessage<PubsubMessageOptions>, now: number) {
  const { body, type, delayMs, hasDefaultGroup, native, redriveOptions } = message;
  const kept: PubsubMessageOptions = redriveOptions?.gcp_pubsub ?? {};
  // A long `baggage` must not cost the message.
  const headers = Object.entries(headersOf(message)).filter(
    ([, value]) => Buffer.byteLength(value) <= MOST_ATTRIBUTE_BYTES,
  );
  const attributes: Record<string, string> = {
    ...Object.fromEntries(headers),
    ...(type !== undefined && { type }),
    ...(delayMs && { [NOT_BEFORE]: String(now + delayMs) }),
    ...native?.attributes,
  };
  // A delayed message would hold back all the later ones of its subject.
  const usualKey = delayMs && hasDefaultGroup ? undefined : orderingKeyOf(message);
  const orderingKey = native?.orderingKey ?? kept.orderingKey ?? usualKey ?? '';
  return { data: body, attributes, orderingKey };
}

export const notBeforeOf = ({ attributes }: PubsubMessage): number =>
  Number(attributes?.[NOT_BEFORE]) || 0;

export function deliveryOf(message: PubsubMessage, subscription: string): Delivery {
  const { messageId, orderingKey, publishTime, attributes } = message;
  const { seconds, nanos } = publishTime ?? {};
  const shown = withoutCarried(attributes ?? undefined);
  return {
    system: 'gcp_pubsub',
    destination: subscription,
    messageId: messageId ?? undefined,
    enqueuedAt: Number(seconds) * 1000 + Math.floor(Number(nanos) / 1e6) || undefined,
    traceContext: shown,
    type: shown.type,
    native: { ...message, attributes: shown },
    ...carriedIn(attributes ?? undefined),
    redriveOptions: orderingKey ? { gcp_pubsub: { orderingKey } } : undefined,
    deferIfPaused: true,
  };
}
