// Converts an outgoing message to a Kafka record, and a consumed record to a delivery.
import type { Delivery } from '../../../transport/delivery.js';
import {
  carriedIn,
  headersOf,
  MESSAGE_ID_HEADER,
  type OutgoingMessage,
  orderingKeyOf,
  withoutCarried,
} from '../../../transport/transport.js';
import type { KafkaRecord, OutgoingRecord } from './client.js';

/** Kafka's own settings for one record, given as the `native` option of a publish. */
export interface KafkaRecordOptions {
  /**
   * The record's key. Records with the same key go to one partition and are handled in order.
   * Default: a hash of the producer's `groupId`, or else of the message's subject, or else no key.
   */
  readonly key?: Buffer | string | undefined;
  /** The partition to write to, whatever the key. Default: the client's partitioner chooses. */
  readonly partition?: number | undefined;
  /** Extra headers. They replace any of this package's headers with the same name. Default: none. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

export function recordOf(message: OutgoingMessage<KafkaRecordOptions>): OutgoingRecord {
  const { body, deduplicationId, type, native, redriveOptions } = message;
  const { key: originalKey }: { key?: string } = redriveOptions?.kafka ?? {};
  const defaultHeaders = {
    [MESSAGE_ID_HEADER]: deduplicationId,
    ...(type !== undefined && { type }),
  };
  return {
    key:
      native?.key ??
      (originalKey === undefined
        ? (orderingKeyOf(message) ?? null)
        : Buffer.from(originalKey, 'base64')),
    value: body,
    headers: { ...defaultHeaders, ...headersOf(message), ...native?.headers },
    ...(native?.partition !== undefined && { partition: native.partition }),
  };
}

export function deliveryOf(record: KafkaRecord, topic: string, partition: number): Delivery {
  const { key, offset, timestamp } = record;
  const headers: Record<string, string> = {};
  for (const name in record.headers) {
    const last = [record.headers[name]].flat().at(-1);
    if (last !== null && last !== undefined) headers[name] = String(last);
  }
  return {
    system: 'kafka',
    destination: topic,
    messageId: headers[MESSAGE_ID_HEADER] ?? `${partition}:${offset}`,
    enqueuedAt: Number(timestamp) > 0 ? Number(timestamp) : undefined,
    traceContext: withoutCarried(headers),
    type: headers.type,
    native: { ...record, topic, partition, headers: withoutCarried(record.headers) },
    ...carriedIn(headers),
    redriveOptions: key ? { kafka: { key: key.toString('base64') } } : undefined,
    deferIfPaused: true,
  };
}
